package inspect

import (
	"slices"

	"formal/internal/engine/snapshot"
	"formal/internal/lean/decl"
	"formal/internal/lean/kernel"
	"formal/internal/lean/leanname"
	"formal/internal/lean/term"
)

// What takes more work than this to see is not plain. Unfolding a statement can mean any amount of computation.
const (
	glanceSteps    = 50_000
	mostUnfoldings = 32
)

// unfoldings returns a type, and what it becomes as the definition at its head is unfolded again and again.
func (f *Former) unfoldings(typ kernel.Value) (all []kernel.Value) {
	for typ != 0 && len(all) < mostUnfoldings {
		typ = f.Query.WhnfCore(typ)
		all, typ = append(all, typ), f.Query.Unfold(typ)
	}
	return all
}

func (f *Former) unfolded(typ kernel.Value) kernel.Value {
	all := f.unfoldings(typ)
	return all[len(all)-1]
}

// applied returns the arguments of v if it applies the constant of this name to count of them.
func (f *Former) applied(v kernel.Value, count int, name ...string) ([]kernel.Value, bool) {
	head, args := f.Query.Spine(v)
	return args, head != 0 && len(args) == count && f.Name(head) == leanname.Of(name...)
}

// inductiveOf returns the inductive type that an unfolded type applies, or zero.
func (f *Former) inductiveOf(typ kernel.Value) term.Const {
	if head, _ := f.Query.Spine(typ); head != 0 && f.Query.Declaration(head).Kind == term.Inductive {
		return head
	}
	return 0
}

// isBaseless reports whether each constructor of an inductive type needs a value of a type that is being built, or has no base case either.
func (f *Former) isBaseless(typ kernel.Value, building []term.Const) bool {
	id := f.inductiveOf(typ)
	if id == 0 || slices.Contains(building, id) {
		return id != 0
	}
	q, ctors := f.Query, f.Query.Declaration(id).Ctors
	// A hierarchy of structures is too large to look through.
	if f.Home(id).InToolchain || !q.Declaration(id).IsRec && (f.origin(id) > snapshot.Repository || !q.IsProp(typ)) {
		return len(ctors) == 0
	}
	building = append(slices.Clip(building), id)
	var isNeedy func(field kernel.Value) bool
	isNeedy = func(field kernel.Value) bool {
		field = f.unfolded(field)
		if sides, isAnd := f.applied(field, 2, "And"); isAnd {
			return slices.ContainsFunc(sides, isNeedy)
		}
		return f.isBaseless(field, building)
	}
	return !slices.ContainsFunc(ctors, func(ctor term.Const) bool {
		for field, rest := q.Intro(q.Eval(q.Term(ctor, 0), kernel.Scope{})); field != 0; field, rest = q.Intro(rest) {
			if isNeedy(field) {
				return false
			}
		}
		return true
	})
}

// A hollowSearch looks through one statement.
type hollowSearch struct {
	*Former
	baseless leanname.Name
}

func (f *Former) hollow(statement term.Expr) (h decl.Hollow) {
	s := &hollowSearch{Former: f}
	f.Query.Briefly(glanceSteps, func() { h = s.conclusion(f.Query.Eval(statement, kernel.Scope{}), nil) })
	h.Baseless = s.baseless
	return h
}

func (s *hollowSearch) conclusion(goal kernel.Value, hypotheses []kernel.Value) decl.Hollow {
	q := s.Query
	q.Step()
	defer q.Return()
	for _, goal = range s.unfoldings(goal) {
		if slices.ContainsFunc(hypotheses, func(h kernel.Value) bool { return s.isAlike(h, goal) }) {
			return decl.Hollow{IsAssumed: true}
		}
	}
	if domain, body := q.Intro(goal); domain != 0 {
		return s.conclusion(body, s.assume(hypotheses, domain))
	}
	if sides, isAnd := s.applied(goal, 2, "And"); isAnd {
		left, right := s.conclusion(sides[0], slices.Clip(hypotheses)), s.conclusion(sides[1], slices.Clip(hypotheses))
		isTrue := left.IsTrue && right.IsTrue
		return decl.Hollow{IsTrue: isTrue, IsAssumed: !isTrue && left != decl.Hollow{} && right != decl.Hollow{}}
	}
	_, isTrue := s.applied(goal, 0, "True")
	return decl.Hollow{IsTrue: isTrue}
}

// isAlike compares only what starts alike, since the kernel would unfold all the rest.
func (s *hollowSearch) isAlike(a, b kernel.Value) bool {
	x, _ := s.Query.Spine(a)
	y, _ := s.Query.Spine(b)
	return x == y && s.Query.IsPi(a) == s.Query.IsPi(b) && s.Query.Equal(a, b)
}

// assume adds a hypothesis, with what it unfolds to and its conjuncts.
func (s *hollowSearch) assume(hypotheses []kernel.Value, typ kernel.Value) []kernel.Value {
	all := s.unfoldings(typ)
	last := all[len(all)-1]
	if s.baseless.IsZero() && s.isBaseless(last, nil) {
		s.baseless = s.Name(s.inductiveOf(last))
	}
	if sides, isAnd := s.applied(last, 2, "And"); isAnd {
		hypotheses = s.assume(s.assume(hypotheses, sides[0]), sides[1])
	}
	return append(hypotheses, all...)
}

// isAbsurd reports whether a type plainly has no value, as `False` and `∀ p, p` have none.
func (f *Former) isAbsurd(typ term.Expr) (absurd bool) {
	f.Query.Briefly(glanceSteps, func() { absurd = f.isEmpty(f.Query.Eval(typ, kernel.Scope{}), nil) })
	return absurd
}

// isEmpty takes the variables that stand for any proposition or type.
func (f *Former) isEmpty(typ kernel.Value, anyType []kernel.Value) bool {
	q := f.Query
	q.Step()
	defer q.Return()
	typ = f.unfolded(typ)
	// The two sides could need different values for a variable.
	if sides, isOr := f.applied(typ, 2, "Or"); isOr {
		return f.isEmpty(sides[0], nil) && f.isEmpty(sides[1], nil)
	}
	if sides, isEq := f.applied(typ, 3, "Eq"); isEq {
		return !q.IsOpen(typ) && f.plainlyDiffer(sides[0], sides[1], sides[2])
	}
	if !q.IsPi(typ) {
		return slices.Contains(anyType, typ) || f.isBaseless(typ, nil) || f.hasEmptyField(typ, anyType)
	}
	domain, variable, body := q.Variable(typ)
	if domain = f.unfolded(domain); q.IsSort(domain) {
		return f.isEmpty(body, append(slices.Clip(anyType), variable))
	}
	// A variable that is assumed can stand for a type with a value, and then for no other.
	if at := slices.Index(anyType, domain); at >= 0 {
		return f.isEmpty(body, slices.Delete(slices.Clone(anyType), at, at+1))
	}
	return f.hasConstant(f.inductiveOf(domain)) && f.isEmpty(body, anyType)
}

// hasEmptyField looks into ∧, ↔, ∃ and their like, but not into a hierarchy of classes.
func (f *Former) hasEmptyField(typ kernel.Value, anyType []kernel.Value) bool {
	q, id := f.Query, f.inductiveOf(typ)
	if id == 0 || !f.Home(id).InToolchain && !q.IsProp(typ) || q.Fields(typ) == 0 {
		return false
	}
	for field, rest := q.Intro(q.Fields(typ)); field != 0; field, rest = q.Intro(rest) {
		if f.isEmpty(field, anyType) {
			return true
		}
	}
	return false
}

// plainlyDiffer reports whether two closed values of a type are different numerals or constructors, or `True` and an empty proposition.
func (f *Former) plainlyDiffer(typ, a, b kernel.Value) bool {
	q := f.Query
	typ, a, b = f.unfolded(typ), f.unfolded(a), f.unfolded(b)
	x, _ := q.Spine(a)
	y, _ := q.Spine(b)
	if q.IsNumeral(a) && q.IsNumeral(b) {
		return !q.Equal(a, b)
	}
	if _, isTrue := f.applied(a, 0, "True"); isTrue {
		return f.isEmpty(b, nil)
	}
	if _, isTrue := f.applied(b, 0, "True"); isTrue {
		return f.isEmpty(a, nil)
	}
	return x != y && x != 0 && y != 0 && q.Declaration(x).Kind == term.Constructor && q.Declaration(y).Kind == term.Constructor && f.inductiveOf(typ) != 0 && !q.IsProp(typ)
}

// hasConstant reports whether an inductive type has no index, and a constructor without fields, as Nat and True have.
func (f *Former) hasConstant(id term.Const) bool {
	return id != 0 && f.Query.Declaration(id).NumIndices == 0 &&
		slices.ContainsFunc(f.Query.Declaration(id).Ctors, func(ctor term.Const) bool { return f.Query.Declaration(ctor).NumFields == 0 })
}
