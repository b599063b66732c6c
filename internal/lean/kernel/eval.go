package kernel

import (
	"math/bits"
	"slices"

	"formal/internal/lean/term"
)

// An env gives values to the loose variables of a term, and levels to its universe parameters.
// The variable of index i is in the cell whose depth is depth-i. A variable that is never used may have no cell.
type env struct{ cell, depth uint32 }

// A cell is an entry of an environment. At the end of each chain is a cell of depth 0, which holds levels
// in place of a value. Cell 0 is the one that leaves levels as they are.
type cell struct {
	value         value
	depth, parent uint32
	// jump is an ancestor, so chosen that a search takes logarithmic time (Myers' skew-binary lists).
	jump, length uint32
	rank, root   uint32
	// born is the first value that is younger than the cell. firstCell and firstClosure serve as a node's firstApp does.
	born, firstClosure value
	firstCell          uint32
}

const cellSize = 40

// A substitution gives levels for a list of universe parameters. A root cell's value is the number of one.
type substitution struct{ params, levels term.Level }

// An evaluation is the last one of a term. One evaluation has one environment throughout, since it stops at binders,
// so keeping the last is enough to visit a shared subterm once.
type evaluation struct {
	epoch uint32
	in    env
	value value
}

func (c *Checker) makeRoomForEvaluations() {
	if missing := len(c.store.Nodes) - len(c.evaluations); missing > 0 {
		c.evaluations = append(c.evaluations, make([]evaluation, missing)...)
	}
}

// instantiate returns one of a constant's terms at some levels.
func (c *Checker) instantiate(k *constant, index int, levels term.Level) value {
	return c.eval(c.termOf(k, index), c.rootOf(k, levels))
}

// rootOf returns the environment that gives levels to a constant's universe parameters.
func (c *Checker) rootOf(k *constant, levels term.Level) (in env) {
	if levels != k.params {
		slot := c.interned.Slot(uint32(k.params), uint32(levels), uint32(keyLevelCell))
		if *slot == 0 {
			c.require(c.length(levels) == len(k.LevelParams), "a constant must have as many levels as it has universe parameters")
			id := uint32(len(c.cells))
			*slot, c.cells = id, append(c.cells, cell{value: value(len(c.substitutions)), jump: id, root: id, born: value(len(c.nodes))})
			c.substitutions = append(c.substitutions, substitution{k.params, levels})
		}
		in.cell = *slot
	}
	return in
}

// bind extends an environment for the body of a binder.
func (c *Checker) bind(in env, body term.Expr, v value) env {
	if in.depth++; c.store.Nodes[body].Free&1 == 0 {
		return in
	}
	parent := &c.cells[in.cell]
	slot := &parent.firstCell
	if v >= parent.born {
		slot = &c.nodes[v].firstCell
	}
	if *slot != 0 {
		if first := &c.cells[*slot]; first.value == v && first.parent == in.cell && first.depth == in.depth {
			return env{*slot, in.depth}
		}
		if slot = c.interned.Slot(uint32(v), in.cell, key(keyCell, in.depth)); *slot != 0 {
			return env{*slot, in.depth}
		}
	}
	id, jump := uint32(len(c.cells)), in.cell
	if far := &c.cells[parent.jump]; parent.length-far.length == far.length-c.cells[far.jump].length {
		jump = far.jump
	}
	*slot = id
	c.cells = append(c.cells, cell{})
	made := &c.cells[id]
	made.value, made.depth, made.parent, made.jump, made.length = v, in.depth, in.cell, jump, parent.length+1
	made.rank, made.root, made.born = max(parent.rank, c.nodes[v].rank), parent.root, value(len(c.nodes))
	return env{id, in.depth}
}

// cellOf returns the cell of a variable, or if it has none, the nearest outside it.
func (c *Checker) cellOf(in env, index uint32) uint32 {
	at, depth := in.cell, in.depth-index
	for {
		here := &c.cells[at]
		if here.depth <= depth {
			return at
		}
		if at = here.parent; c.cells[here.jump].depth >= depth {
			at = here.jump
		}
	}
}

// eval replaces the loose variables and universe parameters of a term. It reduces nothing.
func (c *Checker) eval(e term.Expr, in env) value {
	t := &c.store.Nodes[e]
	switch {
	case t.Kind == term.Var:
		return c.cells[c.cellOf(in, t.A)].value
	case t.Loose == 0 && t.HasParams:
		in = env{cell: c.cells[in.cell].root}
	case t.Loose == 0:
		in = env{}
	}
	mayRecur := t.Loose == 0 || t.IsShared()
	if mayRecur {
		if last := &c.evaluations[e]; last.in == in && last.epoch == c.epoch {
			return last.value
		}
	}
	c.enter()
	var v value
	switch t.Kind {
	case term.App:
		f := c.eval(term.Expr(t.A), in)
		// Most arguments are variables, and a call would cost more than the lookup.
		if arg := &c.store.Nodes[t.B]; arg.Kind == term.Var {
			v = c.app(f, c.cells[c.cellOf(in, arg.A)].value)
		} else {
			v = c.app(f, c.eval(term.Expr(t.B), in))
		}
	case term.Constant:
		v = c.constantAt(term.Const(t.A), c.substitute(term.Level(t.B), in.cell))
	case term.Lambda:
		v = c.closure(kindLambda, headRigid, e, in)
	case term.Pi:
		v = c.closure(kindPi, headRigid, e, in)
	case term.Let:
		v = c.closure(kindLet, headRedex, e, in)
	case term.Sort:
		v = c.sort(c.substitute(term.Level(t.A), in.cell))
	case term.Proj:
		v = c.proj(term.Const(t.C), int(t.B), c.eval(term.Expr(t.A), in))
	case term.Nat:
		v = c.nat(natural(c.store.NatOf(t)))
	case term.String:
		v = c.leaf(kindString, headRigid, t.A, 0, 0)
	default:
		c.reject("a declaration must not hold " + c.store.TextOf(term.Text(t.A)))
	}
	if c.leave(); mayRecur {
		c.evaluations[e] = evaluation{c.epoch, in, v}
	}
	return v
}

// closure drops the innermost variables that the binder does not use, so that it is one value wherever it stands.
func (c *Checker) closure(k kind, h head, e term.Expr, in env) value {
	if free := c.store.Nodes[e].Free; free != 0 {
		in.cell = c.cellOf(in, uint32(bits.TrailingZeros64(free)))
	}
	held := &c.cells[in.cell]
	slot := &held.firstClosure
	if *slot != 0 {
		if first := &c.nodes[*slot]; first.a == uint32(e) && first.c == in.depth {
			return *slot
		}
		if slot = (*value)(c.interned.Slot(uint32(e), in.cell, key(k, in.depth))); *slot != 0 {
			return *slot
		}
	}
	*slot = value(len(c.nodes))
	c.nodes = append(c.nodes, node{})
	n := &c.nodes[*slot]
	n.kind, n.head, n.flags, n.a, n.b, n.c, n.rank, n.shape = k, h, flagHides, uint32(e), in.cell, in.depth, held.rank, uint32(k)
	return *slot
}

// binder returns the term and the environment of a closure.
func (c *Checker) binder(v value) (*term.Node, env) {
	n := &c.nodes[v]
	return &c.store.Nodes[n.a], env{n.b, n.c}
}

// domain returns the type of the variable that a closure binds.
func (c *Checker) domain(v value) value {
	if n := &c.nodes[v]; n.kind == kindLambdaType {
		return c.domain(value(n.a))
	} else if n.next != 0 && n.kind != kindLet {
		return n.next
	}
	t, in := c.binder(v)
	domain := c.eval(term.Expr(t.A), in)
	if t.Kind != term.Let {
		c.nodes[v].next = domain
	}
	return domain
}

// bound returns the value that a let gives its variable.
func (c *Checker) bound(let value) value {
	t, in := c.binder(let)
	return c.eval(term.Expr(t.C), in)
}

// ownVariable returns the variable with which the body of a closure is typed.
func (c *Checker) ownVariable(v value) value { return c.variable(c.domain(v), c.nodes[v].rank) }

// open returns the body of a closure, with arg for its variable.
func (c *Checker) open(v, arg value) value {
	if n := &c.nodes[v]; n.kind == kindLambdaType {
		return c.infer(c.open(value(n.a), arg), false)
	}
	t, in := c.binder(v)
	return c.eval(term.Expr(t.B), c.bind(in, term.Expr(t.B), arg))
}

// beta applies f to the arguments on the stack from start on, and takes them off it. It binds as many at once as
// f has lambdas for. If the body applies another lambda, it goes on with that, and does not build the application.
// With throughAbbreviations it does the same for one of those, such as a matcher.
func (c *Checker) beta(f value, start int, throughAbbreviations bool) value {
	next := start
	for next < len(c.args) && c.nodes[f].kind == kindLambda {
		t, in := c.binder(f)
		var body term.Expr
		for ; next < len(c.args) && t.Kind == term.Lambda; t, next = &c.store.Nodes[body], next+1 {
			body = term.Expr(t.B)
			in = c.bind(in, body, c.args[next])
		}
		head, count := body, 0
		for ; t.Kind == term.App; t, count = &c.store.Nodes[head], count+1 {
			head = term.Expr(t.A)
		}
		c.spend(1 + int64(count))
		f = c.eval(head, in)
		if n := &c.nodes[f]; throughAbbreviations && n.kind == kindConst && c.constants[n.a].isAbbreviation() {
			f = c.unfold(f, false)
		}
		// The body's arguments go before those that are left.
		left := len(c.args) - next
		c.args = slices.Grow(c.args, count)
		copy(c.args[start+count:start+count+left], c.args[next:])
		c.args, next = c.args[:start+count+left], start
		for ; count > 0; count-- {
			t := &c.store.Nodes[body]
			body, c.args[start+count-1] = term.Expr(t.A), c.eval(term.Expr(t.B), in)
		}
	}
	f = c.apps(f, c.args[next:]...)
	c.args = c.args[:start]
	return f
}

// isOpen reports whether a variable may occur in v. The rank alone would also count what a closure holds but never uses.
// Only the choice of strategy depends on it.
func (c *Checker) isOpen(v value) bool {
	n := c.nodes[v]
	switch {
	case n.rank == 0 || n.flags&flagHides == 0:
		return n.rank != 0
	case n.flags&flagOpenKnown != 0:
		return n.flags&flagOpen != 0
	}
	c.enter()
	open := false
	switch n.kind {
	case kindApp:
		open = c.isOpen(value(n.b)) || c.isOpen(value(n.a))
	case kindProj, kindLocal, kindLambdaType:
		open = c.isOpen(value(n.a))
	default:
		t, in := c.binder(v)
		open = t.Loose > 63
		for free := t.Free; free != 0 && !open; free &= free - 1 {
			open = c.isOpen(c.cells[c.cellOf(in, uint32(bits.TrailingZeros64(free)))].value)
		}
	}
	c.leave()
	if c.nodes[v].flags |= flagOpenKnown; open {
		c.nodes[v].flags |= flagOpen
	}
	return open
}
