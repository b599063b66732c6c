package kernel

import (
	"fmt"
	"slices"

	"formal/internal/lean/leanname"
	"formal/internal/lean/term"
)

// An elimination is what the recursors of a family share. Their type is
//
//	∀ params motives minors indices (major : member indices), motive indices major
//
// with a motive for each member and a minor premise for each constructor. A stored recursor is held to this
// binder by binder, over the variables and the recursive fields that checkFamily found. So its type and its
// rules cannot disagree on which fields are recursive.
type elimination struct {
	*Checker
	rec *constant
	// level is the universe that the motives return.
	level   term.Level
	motives []value
	minors  map[*constructor]value
	// shared holds the parameters, motives and minor premises.
	shared []value
}

const (
	wrongRecursorType = "a recursor must have the type that follows from its inductive type"
	wrongRecursorRule = "a recursor must have the rules that follow from its inductive type"
)

func (c *Checker) checkRecursor(rec *constant) {
	c.require(len(rec.All) > 0, "a recursor must belong to an inductive type")
	f := c.checkFamily(c.constant(rec.All[0]))
	c.require(slices.Equal(rec.All, f.types[0].All), "a recursor must list the types that were declared together")
	at := 0
	for at < len(f.members) && f.recursorName(at) != rec.Name {
		at++
	}
	c.require(at < len(f.members), "a recursor must have the name of one that its inductive type gives")
	m := f.members[at]

	e := &elimination{Checker: c, rec: rec, minors: map[*constructor]value{}}
	params := rec.params
	if c.eliminatesIntoAnySort() {
		c.require(params != term.Nil, "a recursor into any sort must have a universe parameter for it")
		e.level, params = c.store.LevelOf(params).A, c.store.LevelOf(params).B
	}
	c.require(params == f.types[0].params, "a recursor must have the universe parameters of its type, and one more only if it may eliminate into any sort")
	c.levelParams = rec.params
	typ := c.instantiate(rec, 0, rec.params)
	c.sortOf(typ, true)
	e.matchType(typ, at)

	c.require(rec.NumParams == len(f.params) && rec.NumMotives == len(e.motives) && rec.NumMinors == len(e.minors) && rec.NumIndices == len(m.indices),
		"a recursor must count its parameters, motives, minor premises and indices rightly")
	isK := len(f.members) == 1 && c.isZero(f.level) && len(m.ctors) == 1 && len(m.ctors[0].fields) == 0
	c.require(rec.K == isK, "a recursor is K-like exactly when its type is a proposition with one constructor and no field")
	c.require(len(rec.Rules) == len(m.ctors), "a recursor must have one rule for each constructor")
	// The rules may mention the family's recursors, though those do not compute yet.
	f.known = term.Recursor + 1
	for i, ctor := range m.ctors {
		c.require(rec.Rules[i] == term.Rule{Ctor: ctor.id, NumFields: len(ctor.fields)}, "a recursor's rules must follow the constructors, and count their fields rightly")
		e.matchRule(c.instantiate(rec, 1+i, rec.params), at, ctor)
	}
}

func (f *family) recursorName(member int) leanname.Name {
	if member < len(f.types) {
		return f.types[member].Name.Append("rec")
	}
	return f.types[0].Name.Append(fmt.Sprint("rec_", member-len(f.types)+1))
}

// eliminatesIntoAnySort is the rule of large elimination. A family that may be a proposition can give data only if
// its proofs hold none: it has at most one constructor, and each field of that is a proof or one of the indices.
func (c *Checker) eliminatesIntoAnySort() bool {
	f := c.family
	if c.isNeverZero(f.level) {
		return true
	}
	if len(f.members) > 1 || len(f.members[0].ctors) > 1 {
		return false
	}
	for _, ctor := range f.members[0].ctors {
		for _, field := range ctor.fields {
			if !c.isProof(field) && !slices.Contains(c.indicesOf(ctor.result), field) {
				return false
			}
		}
	}
	return true
}

// take opens one binder of v for each variable, and requires it to bind that variable's type.
func (e *elimination) take(rule string, binder kind, v value, variables ...value) value {
	for _, x := range variables {
		e.requireEqual(rule, e.nodes[x].typ, e.nextDomain(rule, binder, v))
		v = e.open(v, x)
	}
	return v
}

func (e *elimination) nextDomain(rule string, binder kind, v value) value {
	if e.nodes[v].kind != binder {
		e.reject(rule, shown{"one more binder is expected before", v})
	}
	return e.domain(v)
}

// premise opens the next binder of typ with a new variable, once match has accepted its domain.
func (e *elimination) premise(typ value, match func(domain value)) (x, rest value) {
	domain := e.nextDomain(wrongRecursorType, kindPi, typ)
	match(domain)
	x = e.fresh(domain)
	return x, e.open(typ, x)
}

// matchPi requires typ to be ∀ variables, result.
func (e *elimination) matchPi(typ value, variables []value, result value) {
	e.requireEqual(wrongRecursorType, result, e.take(wrongRecursorType, kindPi, typ, variables...))
}

// motiveAt applies a member's motive to the indices of typ, and to v, which has that type.
func (e *elimination) motiveAt(member int, typ, v value) value {
	return e.app(e.apps(e.motives[member], e.indicesOf(typ)...), v)
}

func (e *elimination) conclusion(member int, ctor *constructor) value {
	built := e.apps(e.constructorFor(ctor.constant, e.family.members[member].applied), ctor.fields...)
	return e.motiveAt(member, ctor.result, built)
}

// indicesAndMajor returns variables for a member's indices, and one for the member at those.
func (e *elimination) indicesAndMajor(m *member) []value {
	return append(slices.Clone(m.indices), e.fresh(e.apps(m.applied, m.indices...)))
}

func (e *elimination) matchType(typ value, at int) {
	f := e.family
	typ = e.take(wrongRecursorType, kindPi, typ, f.params...)
	var x value
	for _, m := range f.members {
		x, typ = e.premise(typ, func(motive value) { e.matchPi(motive, e.indicesAndMajor(m), e.sort(e.level)) })
		e.motives = append(e.motives, x)
	}
	e.shared = slices.Concat(f.params, e.motives)
	for i, m := range f.members {
		for _, ctor := range m.ctors {
			x, typ = e.premise(typ, func(minor value) { e.matchMinor(minor, i, ctor) })
			e.minors[ctor], e.shared = x, append(e.shared, x)
		}
	}
	last := e.indicesAndMajor(f.members[at])
	e.matchPi(typ, last, e.apps(e.motives[at], last...))
}

// matchMinor requires ∀ fields hypotheses, motive indices (ctor fields), with the hypothesis ∀ args, motive indices (field args)
// for each recursive field.
func (e *elimination) matchMinor(typ value, member int, ctor *constructor) {
	typ = e.take(wrongRecursorType, kindPi, typ, ctor.fields...)
	for _, r := range ctor.recursive {
		_, typ = e.premise(typ, func(hypothesis value) {
			e.matchPi(hypothesis, r.args, e.motiveAt(r.member, r.result, e.apps(r.field, r.args...)))
		})
	}
	e.requireEqual(wrongRecursorType, e.conclusion(member, ctor), typ)
}

// matchRule requires fun params motives minors fields => minor fields calls, with the call
// fun args => rec params motives minors indices (field args) for each recursive field.
func (e *elimination) matchRule(rule value, member int, ctor *constructor) {
	e.infer(rule, true)
	body := e.take(wrongRecursorRule, kindLambda, rule, slices.Concat(e.shared, ctor.fields)...)
	if minor := e.apps(e.minors[ctor], ctor.fields...); e.prefix(body, len(ctor.fields)) != minor || int(e.nodes[body].numArgs) != len(ctor.fields)+len(ctor.recursive) {
		e.reject(wrongRecursorRule, shown{"expected, with a call for each recursive field", minor}, shown{"found", body})
	}
	for i, r := range ctor.recursive {
		call := e.take(wrongRecursorRule, kindLambda, e.argument(body, len(ctor.fields)+i), r.args...)
		callee := e.headConstant(call)
		if callee == nil || callee.Kind != term.Recursor || !e.family.owns(callee) || callee.Name != e.family.recursorName(r.member) {
			e.reject(wrongRecursorRule, shown{"expected a call of " + e.family.recursorName(r.member).String() + ", found", call})
		}
		expected := e.apps(e.constantAt(callee.id, e.rec.params), slices.Concat(e.shared, e.indicesOf(r.result))...)
		if expected = e.app(expected, e.apps(r.field, r.args...)); !e.same(expected, call) && !e.congruent(expected, call) {
			e.reject(wrongRecursorRule, shown{"expected", expected}, shown{"found", call})
		}
	}
	// This follows from the above. It is checked all the same, so that a mistake there cannot make a rule change a type.
	e.requireEqual("a recursor's rule must preserve the type", e.conclusion(member, ctor), e.infer(body, false))
}
