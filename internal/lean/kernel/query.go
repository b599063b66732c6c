package kernel

import (
	"context"

	"formal/internal/lean/term"
)

// A Query answers questions about terms that are assumed to be well typed. No verdict of the kernel depends on it.
type Query struct{ c *Checker }

// A Value is a term with no loose bound variable. It is valid within one call of Ask.
type Value = value

// A Scope gives values to a term's loose variables. The zero Scope is for closed terms.
type Scope = env

// Ask calls questions, under the limits of one check. subject is the declaration that an error names.
// The terms that questions adds to the store stay valid until it returns.
func (c *Checker) Ask(ctx context.Context, subject term.Const, questions func(Query)) error {
	return c.run(ctx, subject, func() {
		questions(Query{c})
		c.assumedNative = false
	})
}

// Step counts one step and one level of the caller's recursion against the limits, until Return.
func (q Query) Step() { q.c.enter() }

// Return ends a Step.
func (q Query) Return() { q.c.leave() }

// Declaration is the source's.
func (q Query) Declaration(id term.Const) *term.Declaration { return q.c.constant(id).Declaration }

// Term returns a declaration's type (0) or value (1).
func (q Query) Term(id term.Const, index int) term.Expr { return q.c.termOf(q.c.constant(id), index) }

// At returns the scope for a declaration's terms at some levels.
func (q Query) At(id term.Const, levels term.Level) Scope {
	return q.c.rootOf(q.c.constant(id), levels)
}

// Eval returns the value of a term.
func (q Query) Eval(e term.Expr, in Scope) Value {
	q.c.makeRoomForEvaluations()
	return q.c.eval(e, in)
}

// Enter returns the scope of the body of a binder.
func (q Query) Enter(binder term.Expr, in Scope) Scope {
	t := q.c.store.Nodes[binder]
	if t.Kind == term.Let {
		return q.c.bind(in, term.Expr(t.B), q.c.local(q.Eval(term.Expr(t.C), in), q.Eval(term.Expr(t.A), in)))
	}
	return q.c.bind(in, term.Expr(t.B), q.c.fresh(q.Eval(term.Expr(t.A), in)))
}

// holds takes a question that breaks a rule for answered with no.
func (q Query) holds(question func() bool) bool {
	depth, args, trail := q.c.depth, len(q.c.args), len(q.c.trail)
	defer func() {
		if failure := recover(); failure != nil {
			if _, refused := failure.(refusal); !refused {
				panic(failure)
			}
			q.c.depth, q.c.args, q.c.trail = depth, q.c.args[:args], q.c.trail[:trail]
		}
	}()
	return question()
}

// IsProof reports whether a term can be shown to be a proof.
func (q Query) IsProof(e term.Expr, in Scope) bool {
	return q.holds(func() bool { return q.c.isProof(q.Eval(e, in)) })
}

// IsProp reports whether a type can be shown to be a proposition.
func (q Query) IsProp(typ Value) bool { return q.holds(func() bool { return q.c.isProp(typ) }) }

// IsOpen reports whether a variable may occur in v.
func (q Query) IsOpen(v Value) bool { return q.c.isOpen(v) }

// Whnf reduces v to weak head normal form.
func (q Query) Whnf(v Value) Value { return q.c.whnf(v) }

// WhnfCore is Whnf without unfolding a definition at the head.
func (q Query) WhnfCore(v Value) Value { return q.c.reduceProjs(q.c.whnfCore(v)) }

// Unfold unfolds the definition at the head of v, or returns zero.
func (q Query) Unfold(v Value) Value {
	if q.c.nodes[v].head != headDefinition {
		return 0
	}
	return q.c.unfold(v, false)
}

// Spine returns the constant that v applies, or zero, and the arguments.
func (q Query) Spine(v Value) (head term.Const, args []Value) {
	if k := q.c.headConstant(v); k != nil {
		head = k.id
	}
	return head, q.c.appendArgs(nil, v)
}

// Intro opens a ∀ with a new variable. It returns zeros for any other value.
func (q Query) Intro(v Value) (domain, body Value) {
	if !q.c.isPi(v) {
		return 0, 0
	}
	domain, _, body = q.Variable(v)
	return domain, body
}

// Fields returns ∀ fields, result for an inductive type with one constructor and no recursion, or else zero.
func (q Query) Fields(typ Value) Value {
	k := q.c.headConstant(typ)
	ctor := q.c.soleConstructor(k)
	if ctor == nil || k.IsRec || int(q.c.nodes[typ].numArgs) < k.NumParams {
		return 0
	}
	return q.c.fieldsOf(ctor, q.c.prefix(typ, k.NumParams))
}

// IsNeverZero reports whether a level is above 0 whatever its parameters are.
func (q Query) IsNeverZero(l term.Level) bool { return q.c.isNeverZero(l) }

// IsSort reports whether v is `Prop`, `Type` or another sort.
func (q Query) IsSort(v Value) bool { return q.c.nodes[v].kind == kindSort }

// IsNumeral reports whether v is a literal of type Nat.
func (q Query) IsNumeral(v Value) bool { return q.c.nodes[v].kind == kindNat }

// IsPi reports whether v is a ∀.
func (q Query) IsPi(v Value) bool { return q.c.isPi(v) }

// Equal reports whether two values can be shown to be definitionally equal.
func (q Query) Equal(a, b Value) bool { return q.holds(func() bool { return q.c.equal(a, b) }) }

// Variable returns a new variable of the domain of a ∀, and the body for it.
func (q Query) Variable(pi Value) (domain, variable, body Value) {
	domain = q.c.domain(pi)
	variable = q.c.fresh(domain)
	return domain, variable, q.c.open(pi, variable)
}

// Briefly gives up on questions once they have taken about this many steps. It must be the last use of q.
func (q Query) Briefly(steps int64, questions func()) {
	limit := q.c.limits.Work
	defer func() {
		q.c.limits.Work = limit
		switch failure := recover(); failure.(type) {
		case nil, refusal, exhausted:
		default:
			panic(failure)
		}
	}()
	q.c.limits.Work = min(limit, q.c.work+steps)
	questions()
}
