// Package kernel checks declarations against Lean 4's type theory, as Mario Carneiro's thesis
// "The Type Theory of Lean" gives it, with Lean 4's additions. It runs no compiled code.
//
// A term is first evaluated to a value: its variables are replaced, except under binders, where the
// replacement waits in a closure (value.go, eval.go). Equal values are one number, so each keeps its type and its
// reduced forms. The rules then work on values: typing (infer.go), reduction (reduce.go),
// equality (equal.go), and inductive types (inductive.go, recursor.go).
//
// Each declaration is checked alone, assuming the others. The caller must check those too, and must refuse
// cycles other than within one inductive family. No value outlives a check, and within a check every cache holds
// the result of a function of its key. So no verdict depends on what was asked before.
package kernel

import (
	"cmp"
	"context"
	"fmt"
	"math/big"
	"runtime"
	"slices"

	"formal/internal/lean/term"
)

// Limits bound the check of one declaration. A field that is zero has its default.
type Limits struct {
	// Work counts steps of evaluation, reduction and comparison.
	Work int64
	// Memory is in bytes.
	Memory int64
}

// The default limits, and those that are fixed.
const (
	DefaultWork   = 4_000_000_000
	DefaultMemory = 4 << 30
	// mostMemory keeps the number of values within 32 bits.
	mostMemory = 64 << 30
	maxDepth   = term.MaxDepth
	// The limits are looked at once in this many steps.
	stepsPerLook = 4096
	// Decoded terms are kept between checks until there are this many.
	mostKeptTerms = 1 << 19
)

// A Checker checks declarations, one at a time.
type Checker struct {
	source     term.Source
	store      *term.Store
	primitives *Primitives
	limits     Limits
	// constants is by Const, and filled as they are met. decoded lists those that have terms in the store.
	constants []*constant
	decoded   []*constant
	// own spans the terms of the declaration last checked, which no later check needs.
	own [2]int

	// All below belongs to one check.
	ctx           context.Context
	nodes         []node
	cells         []cell
	substitutions []substitution
	bigs          []*big.Int
	bigIDs        map[string]uint32
	bigBytes      int64
	interned      term.Table
	remembered    term.Table
	evaluations   []evaluation
	epoch         uint32
	// args and trail are stacks that reduction shares.
	args, trail []value
	// newest is the highest rank of any variable made.
	newest      uint32
	work, look  int64
	depth       int
	levelParams term.Level
	family      *family
	// eager is set while checking an argument marked `eagerReduce`.
	eager bool
	// assumedNative says that an equation was assumed which only running compiled code could show.
	assumedNative bool
	// stuckOnNative says that some reduction stopped where Lean's kernel would run compiled code.
	stuckOnNative bool
}

// A constant is a declaration with those of its terms that have been needed.
type constant struct {
	*term.Declaration
	id     term.Const
	params term.Level
	head   head
	op     operation
	terms  []term.Expr
	// last may be the value that was last made of it.
	last value
}

// New returns a checker, which takes over source.
func New(source term.Source, primitives *Primitives, limits Limits) *Checker {
	limits.Work, limits.Memory = cmp.Or(limits.Work, DefaultWork), min(cmp.Or(limits.Memory, DefaultMemory), mostMemory)
	return &Checker{source: source, store: source.Store(), primitives: primitives, limits: limits}
}

// Check returns nil if the declaration is sound, given the others. If not, it returns a *Rejection, an *Undecided,
// ErrNative, the source's error, or the context's. Unsafe and partial declarations pass unchecked,
// since nothing that is checked may use them. An inductive type is checked with all the types and
// constructors that were declared with it, and so is each of those.
func (c *Checker) Check(ctx context.Context, id term.Const) error {
	return c.run(ctx, id, func() {
		k := c.constant(id)
		if k.Safety != term.Safe {
			return
		}
		c.levelParams = k.params
		c.require(distinct(k.LevelParams), "universe parameters must be distinct")
		switch k.Kind {
		case term.Inductive:
			c.checkFamily(k)
		case term.Constructor:
			owner := c.constant(k.Induct)
			c.require(owner.Kind == term.Inductive && slices.Contains(owner.Ctors, id), "a constructor must be listed by its inductive type")
			c.checkFamily(owner)
		case term.Recursor:
			c.checkRecursor(k)
		case term.Quotient:
			c.require(c.primitives.isQuotient(id), "a quotient must be Lean's Quot, Quot.mk, Quot.lift or Quot.ind, with its type")
		default:
			c.checkDefinition(k)
		}
	})
}

// checkDefinition checks an axiom, a definition, a theorem or an opaque constant.
func (c *Checker) checkDefinition(k *constant) {
	start := len(c.store.Nodes)
	terms := c.decode(k, 0, k.NumTerms())
	c.own = [2]int{start, len(c.store.Nodes)}
	// Decoding more would overwrite terms.
	statement, body := terms[0], terms[len(terms)-1]
	c.interned.Reset(c.own[1] - start)
	declared := c.eval(statement, env{})
	level := c.sortOf(declared, true)
	if k.Kind == term.Theorem && !c.isZero(level) {
		c.reject("the type of a theorem must be a proposition", shown{"type", declared})
	}
	if k.HasValue() {
		c.requireEqual("the value must have the declared type", declared, c.infer(c.eval(body, env{}), true))
	}
}

// run starts afresh and calls work, which stops at a failure by panicking with it.
func (c *Checker) run(ctx context.Context, subject term.Const, work func()) (err error) {
	c.reset(ctx)
	defer func() {
		switch failure := recover().(type) {
		case nil:
		case refusal:
			err = c.explain(subject, failure)
		case exhausted:
			err = &Undecided{c.nameOf(subject), string(failure)}
		case halt:
			err = failure.err
		case runtime.Error:
			// The declarations that this one uses may be malformed. They are rejected in their turn.
			err = &Undecided{c.nameOf(subject), "the kernel could not go on: " + failure.Error()}
		default:
			panic(failure)
		}
	}()
	if work(); c.assumedNative {
		return ErrNative
	}
	return nil
}

func (c *Checker) reset(ctx context.Context) {
	if c.own[1] == len(c.store.Nodes) {
		c.store.Truncate(term.Expr(c.own[0]))
	}
	if c.own = [2]int{}; len(c.store.Nodes) > mostKeptTerms {
		c.store.Reset()
		for _, k := range c.decoded {
			k.terms = nil
		}
		c.decoded = c.decoded[:0]
	}
	if c.epoch++; c.epoch == 0 || len(c.nodes) > mostKeptTerms*8 {
		c.epoch, c.evaluations, c.nodes, c.cells = 1, nil, nil, nil
	}
	c.nodes, c.cells = append(c.nodes[:0], node{}), append(c.cells[:0], cell{})
	c.substitutions = c.substitutions[:0]
	c.stuckOnNative = false
	c.makeRoomForEvaluations()
	c.interned.Reset(0)
	c.remembered.Reset(0)
	c.bigs, c.bigIDs, c.bigBytes, c.args, c.trail = nil, nil, 0, c.args[:0], c.trail[:0]
	c.ctx, c.newest, c.work, c.look, c.depth = ctx, 0, 0, stepsPerLook, 0
	c.levelParams, c.family, c.eager, c.assumedNative = term.Nil, nil, false, false
}

// enter counts a step and a level of recursion, until leave.
func (c *Checker) enter() {
	c.depth++
	c.spend(1)
}

func (c *Checker) leave() { c.depth-- }

func (c *Checker) spend(steps int64) {
	if c.work += steps; c.work >= c.look {
		c.enforceLimits()
	}
}

func (c *Checker) enforceLimits() {
	c.look = c.work + stepsPerLook
	// A slice that grows is held twice for a moment.
	memory := int64(2*(len(c.nodes)*nodeSize+len(c.cells)*cellSize+(len(c.args)+len(c.trail))*4)+c.interned.Bytes()+c.remembered.Bytes()) + c.bigBytes
	switch {
	case c.work > c.limits.Work:
		panic(exhausted(fmt.Sprintf("it needs more than %d steps", c.limits.Work)))
	case c.depth > maxDepth:
		panic(exhausted(fmt.Sprintf("it needs recursion deeper than %d", maxDepth)))
	case memory > c.limits.Memory:
		panic(exhausted(fmt.Sprintf("it needs more than %d MB", c.limits.Memory>>20)))
	case c.ctx.Err() != nil:
		panic(halt{context.Cause(c.ctx)})
	}
}

func (c *Checker) constant(id term.Const) *constant {
	if int(id) < len(c.constants) && c.constants[id] != nil {
		return c.constants[id]
	}
	return c.load(id)
}

func (c *Checker) load(id term.Const) *constant {
	c.require(id != 0, "every name in a declaration must be declared")
	declaration, err := c.source.Declaration(id)
	if err != nil {
		panic(halt{err})
	}
	k := &constant{Declaration: declaration, id: id, params: c.store.Params(declaration.LevelParams), op: c.primitives.operations[id]}
	switch {
	case k.Kind == term.Definition || k.Kind == term.Theorem:
		k.head = headDefinition
	case k.Kind == term.Recursor || k.op == opQuotLift || k.op == opQuotInd:
		k.head = headEliminator
	case k.Kind == term.Constructor:
		k.head = headConstructor
	}
	if missing := int(id) + 1 - len(c.constants); missing > 0 {
		c.constants = append(c.constants, make([]*constant, missing)...)
	}
	c.constants[id] = k
	return k
}

// termOf returns one of a constant's terms: 0 is its type, and its value or its rules follow.
func (c *Checker) termOf(k *constant, index int) term.Expr {
	if k.terms == nil {
		k.terms, c.decoded = make([]term.Expr, k.NumTerms()), append(c.decoded, k)
	}
	if k.terms[index] == 0 {
		k.terms[index] = c.decode(k, index, 1)[0]
	}
	return k.terms[index]
}

func (c *Checker) decode(k *constant, first, count int) []term.Expr {
	terms, err := c.source.Decode(k.id, first, count)
	if err != nil {
		panic(halt{err})
	}
	for _, e := range terms {
		c.require(c.store.Nodes[e].Loose == 0, "a declaration must have no loose bound variable")
	}
	c.makeRoomForEvaluations()
	return terms
}

func distinct[T comparable](items []T) bool {
	if len(items) < 2 {
		return true
	}
	seen := make(map[T]bool, len(items))
	for _, item := range items {
		seen[item] = true
	}
	return len(seen) == len(items)
}
