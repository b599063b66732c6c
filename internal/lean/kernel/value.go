package kernel

import "formal/internal/lean/term"

// A value is a term with no loose bound variable. Values with the same parts are the same number. Zero is no value.
type value uint32

type kind uint8

// The kinds of value. The comments say what a node's a, b and c hold.
const (
	kindVar        kind = iota + 1 // type, rank
	kindSort                       // level
	kindConst                      // Const, levels
	kindApp                        // function, argument; c is the head of the spine
	kindProj                       // value, field, Const of the structure
	kindNat                        // low and high word; if c is 1, a indexes bigs, from 1
	kindString                     // Text
	kindLocal                      // value, declared type: a variable that a `let` binds
	kindLambda                     // a closure: the binder's term, then the cell and depth of its environment
	kindPi                         // likewise
	kindLet                        // likewise
	kindLambdaType                 // a lambda: this is its type, a Pi whose body is inferred when it is opened
	// These only set apart keys of the table that values are interned in.
	keyCell
	keyLevelCell
)

// A head says what kind of reduction may apply to a value, from the function at the bottom of its spine.
type head uint8

const (
	headRigid head = iota
	headConstructor
	// headDefinition unfolds. Those after it reduce without unfolding.
	headDefinition
	headEliminator
	headProj
	// headRedex is an applied lambda, a let, or a let's variable.
	headRedex
)

type flags uint8

const (
	// flagChecked says that the value is well typed, and not only assumed to be.
	flagChecked flags = 1 << iota
	// flagHides says that it holds a closure or a let's variable, so that another value may stand for the same term.
	flagHides
	flagOpenKnown
	flagOpen
	flagProofKnown
	flagProof
)

type node struct {
	kind    kind
	head    head
	flags   flags
	a, b, c uint32
	numArgs uint32
	// rank is at least that of every variable in the value, or 0 if there is none.
	rank uint32
	// shape is a hash that leaves out what is under binders. Values that are the same term have the same shape.
	shape uint32
	// Results, where they are known. next is the domain of a lambda or a Pi, what a definition unfolds to, or else the result of whnfCore.
	typ, whnf, next value
	// The first application and the first cell that were made with this value as their youngest part; see app.
	firstApp  value
	firstCell uint32
}

const nodeSize = 48

func mix(a, b uint32) uint32 {
	return uint32((uint64(a)<<32 | uint64(b) + 1) * 0x9e3779b97f4a7c15 >> 29)
}

func key(k kind, c uint32) uint32 { return c<<4 | uint32(k) }

// intern returns the value with n's kind and parts, and makes it from n if it is new.
func (c *Checker) intern(n node) value {
	slot := c.interned.Slot(n.a, n.b, key(n.kind, n.c))
	if *slot == 0 {
		*slot, c.nodes = uint32(len(c.nodes)), append(c.nodes, n)
	}
	return value(*slot)
}

// leaf makes a value that holds no other.
func (c *Checker) leaf(k kind, h head, a, b, third uint32) value {
	return c.intern(node{kind: k, head: h, a: a, b: b, c: third, shape: mix(mix(a, b), key(k, third))})
}

func (c *Checker) sort(level term.Level) value {
	return c.leaf(kindSort, headRigid, uint32(level), 0, 0)
}

func (c *Checker) constantAt(id term.Const, levels term.Level) value {
	// A declaration mostly uses a constant at one list of levels, so the last spares a lookup.
	k := c.constant(id)
	if int(k.last) < len(c.nodes) {
		if n := &c.nodes[k.last]; n.kind == kindConst && n.a == uint32(id) && n.b == uint32(levels) {
			return k.last
		}
	}
	k.last = c.leaf(kindConst, k.head, uint32(id), uint32(levels), 0)
	return k.last
}

// variable returns a variable of this type whose rank is above the one given, so that it occurs in no value of that rank.
// Asking twice gives the same variable, which lets later questions under a binder reuse earlier answers.
func (c *Checker) variable(typ value, above uint32) value {
	rank := max(above, c.nodes[typ].rank) + 1
	c.newest = max(c.newest, rank)
	return c.intern(node{kind: kindVar, flags: flagChecked, a: uint32(typ), b: rank, rank: rank, shape: mix(uint32(typ), rank), typ: typ})
}

// fresh returns a variable that occurs nowhere yet.
func (c *Checker) fresh(typ value) value { return c.variable(typ, c.newest) }

// local is v under the type that a `let` declares for it.
func (c *Checker) local(v, typ value) value {
	n := &c.nodes[v]
	return c.intern(node{kind: kindLocal, head: headRedex, flags: flagHides, a: uint32(v), b: uint32(typ),
		rank: max(n.rank, c.nodes[typ].rank), shape: n.shape})
}

// app builds an application, and does not reduce it.
//
// Most values become a part of only one other, right after they are made. So the first application of which a value
// is the youngest part is noted in that value, and only later ones go to the table, where a lookup misses the processor's cache.
func (c *Checker) app(f, arg value) value {
	slot := &c.nodes[max(f, arg)].firstApp
	if *slot != 0 {
		if first := &c.nodes[*slot]; first.a == uint32(f) && first.b == uint32(arg) {
			return *slot
		}
		if slot = (*value)(c.interned.Slot(uint32(f), uint32(arg), uint32(kindApp))); *slot != 0 {
			return *slot
		}
	}
	v := value(len(c.nodes))
	*slot = v
	c.nodes = append(c.nodes, node{})
	n, fn, an := &c.nodes[v], &c.nodes[f], &c.nodes[arg]
	n.kind, n.head, n.flags, n.a, n.b, n.c = kindApp, fn.head, (fn.flags|an.flags)&flagHides, uint32(f), uint32(arg), uint32(f)
	n.numArgs, n.rank, n.shape = fn.numArgs+1, max(fn.rank, an.rank), mix(fn.shape, an.shape)
	switch fn.kind {
	case kindApp:
		n.c = fn.c
	case kindLambda:
		n.head = headRedex
	}
	return v
}

func (c *Checker) apps(f value, args ...value) value {
	c.spend(int64(len(args)))
	for _, arg := range args {
		f = c.app(f, arg)
	}
	return f
}

func (c *Checker) proj(structure term.Const, field int, v value) value {
	n := &c.nodes[v]
	return c.intern(node{kind: kindProj, head: headProj, flags: n.flags & flagHides, a: uint32(v), b: uint32(field), c: uint32(structure),
		rank: n.rank, shape: mix(uint32(field), n.shape)})
}

// bottom returns the function that v applies, or v if it is no application.
func (c *Checker) bottom(v value) value {
	if n := &c.nodes[v]; n.kind == kindApp {
		return value(n.c)
	}
	return v
}

// headConstant returns the constant that v is or applies, or nil.
func (c *Checker) headConstant(v value) *constant {
	if n := &c.nodes[c.bottom(v)]; n.kind == kindConst {
		return c.constants[n.a]
	}
	return nil
}

func (c *Checker) headLevels(v value) term.Level { return term.Level(c.nodes[c.bottom(v)].b) }

// prefix returns v with only its first count arguments.
func (c *Checker) prefix(v value, count int) value {
	for int(c.nodes[v].numArgs) > count {
		v = value(c.nodes[v].a)
	}
	return v
}

// argument returns argument number index of v, which must have it.
func (c *Checker) argument(v value, index int) value { return value(c.nodes[c.prefix(v, index+1)].b) }

// appendArgs appends the arguments of v to list.
func (c *Checker) appendArgs(list []value, v value) []value {
	start := len(list)
	list = append(list, make([]value, c.nodes[v].numArgs)...)
	for i := len(list) - 1; i >= start; i-- {
		n := &c.nodes[v]
		v, list[i] = value(n.a), value(n.b)
	}
	return list
}

func (c *Checker) isPi(v value) bool {
	k := c.nodes[v].kind
	return k == kindPi || k == kindLambdaType
}

// The questions whose answers are remembered, each under a key of two words.
const (
	askSame uint32 = iota
	askEqual
	askEqualEagerly
	askSubstituted
	askLevelsEqual
	askDeclared
)

// The table takes zero for absent.
const (
	no  = 1
	yes = 2
)

func (c *Checker) remember(question, a, b uint32, answer bool) bool {
	slot := c.remembered.Slot(a, b, question)
	if *slot = no; answer {
		*slot = yes
	}
	return answer
}
