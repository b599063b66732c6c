package kernel

import (
	"slices"

	"formal/internal/lean/term"
)

// A family is one declaration of inductive types, as derived here from the types and constructors alone.
//
// A nested occurrence such as List T is treated as a further type of the family, with the constructors of List.
// No auxiliary declaration is made for it, so there is none that a name could clash with or a check could miss.
type family struct {
	// types are the declared ones. members holds those, and then the nested ones in the order in which they occur.
	types   []*constant
	members []*member
	params  []value
	// level is the universe of every member.
	level term.Level
	// recursive holds the recursive fields. Nothing may depend on one, so to mention one is to mention the family.
	recursive map[value]bool
	// known is the first kind of the family's own constants that is not yet declared: types, constructors, recursors.
	known term.DeclKind
}

// A member is an inductive type applied to its parameters.
type member struct {
	*constant
	applied value
	indices []value
	ctors   []*constructor
}

// A constructor is one of a member, opened with a variable for each field.
type constructor struct {
	*constant
	fields    []value
	recursive []recursiveField
	// result is the member at some indices.
	result value
}

// A recursiveField has the type ∀ args, result, where result is a member at some indices.
type recursiveField struct {
	field  value
	args   []value
	member int
	result value
}

// owns reports whether k is one of the family's types, or says that it is one of their constructors or recursors.
func (f *family) owns(k *constant) bool {
	return f != nil && slices.ContainsFunc(f.types, func(t *constant) bool {
		return t == k || k.Kind == term.Constructor && k.Induct == t.id || k.Kind == term.Recursor && slices.Contains(k.All, t.id)
	})
}

// withholds reports whether k belongs to the family under check, and is not declared at this stage of it.
func (f *family) withholds(k *constant) bool { return f != nil && k.Kind >= f.known && f.owns(k) }

// checkFamily checks the types and constructors that were declared with k.
func (c *Checker) checkFamily(k *constant) *family {
	c.require(k.Kind == term.Inductive && slices.Contains(k.All, k.id) && distinct(k.All), "an inductive type must be listed once among those declared with it")
	f := &family{known: term.Inductive, recursive: map[value]bool{}}
	for _, id := range k.All {
		t := c.constant(id)
		c.spend(int64(len(k.All)))
		c.require(t.Kind == term.Inductive && t.Safety == term.Safe && slices.Equal(t.All, k.All), "the types of one declaration must all be safe, and list each other")
		c.require(t.params == k.params && t.NumParams == k.NumParams, "the types of one declaration must have the same parameters and universe parameters")
		f.types = append(f.types, t)
	}
	c.family, c.levelParams = f, k.params
	for _, t := range f.types {
		c.checkTypeFormer(t)
	}
	f.known = term.Constructor
	// Opening a constructor may add members.
	for i := 0; i < len(f.members); i++ {
		m := f.members[i]
		c.require(distinct(m.Ctors), "an inductive type must list each constructor once")
		for index, id := range m.Ctors {
			m.ctors = append(m.ctors, c.openConstructor(m, index, c.constant(id), i < len(f.types)))
		}
	}
	isRec, isReflexive := false, false
	for _, m := range f.members {
		for _, ctor := range m.ctors {
			for _, field := range ctor.fields {
				c.checkField(ctor, field)
				if typ := c.nodes[field].typ; c.mentionsFamily(typ) {
					isRec, isReflexive = true, isReflexive || c.isPi(typ)
				}
			}
			if at := c.memberOf(ctor.result); at < 0 || f.members[at] != m {
				c.reject("a constructor must return its own type, at indices that do not mention the types being declared", shown{"expected", m.applied}, shown{"found", ctor.result})
			}
		}
	}
	for _, t := range f.types {
		c.require(t.IsRec == isRec, "an inductive type must say rightly whether it is recursive")
		c.require(t.IsReflexive == isReflexive, "an inductive type must say rightly whether it is reflexive")
		c.require(t.NumNested == len(f.members)-len(f.types), "an inductive type must count its nested occurrences rightly")
	}
	f.known = term.Recursor
	return f
}

// checkTypeFormer checks that t has the type ∀ params indices, Sort level. The first type fixes params and level.
func (c *Checker) checkTypeFormer(t *constant) {
	f := c.family
	typ := c.instantiate(t, 0, t.params)
	c.sortOf(typ, true)
	for i := range t.NumParams {
		c.spend(1)
		// As in Lean, the first type must show its parameters without reduction.
		if len(f.members) > 0 {
			typ = c.whnf(typ)
		}
		c.require(c.isPi(typ), "an inductive type must take as many parameters as it says")
		if len(f.members) == 0 {
			f.params = append(f.params, c.fresh(c.domain(typ)))
		}
		c.requireEqual("the types of one declaration must have the same parameters", c.nodes[f.params[i]].typ, c.domain(typ))
		typ = c.open(typ, f.params[i])
	}
	c.addMember(t, c.apps(c.constantAt(t.id, t.params), f.params...), typ)
}

// addMember takes the type that is left after a member's parameters.
func (c *Checker) addMember(t *constant, applied, typ value) {
	f, m := c.family, &member{constant: t, applied: applied}
	for typ = c.whnf(typ); c.isPi(typ); {
		if c.mentionsFamily(c.domain(typ)) {
			c.reject("the type of an index must not mention the types being declared", shown{"type", applied})
		}
		m.indices = append(m.indices, c.fresh(c.domain(typ)))
		typ = c.whnf(c.open(typ, m.indices[len(m.indices)-1]))
	}
	if c.nodes[typ].kind != kindSort {
		c.reject("an inductive type must end in a sort", shown{"found", typ})
	}
	c.require(len(m.indices) == t.NumIndices, "an inductive type must take as many indices as it says")
	if len(f.members) == 0 {
		f.level = term.Level(c.nodes[typ].a)
	}
	c.requireEqual("the types of one declaration, and those that they nest in, must be in one universe", c.sort(f.level), typ)
	f.members = append(f.members, m)
}

// openConstructor checks that k has the type ∀ params fields, result, and notes the nested occurrences in it.
func (c *Checker) openConstructor(m *member, index int, k *constant, declared bool) *constructor {
	c.require(k.Kind == term.Constructor && k.Safety == term.Safe && k.Induct == m.id && k.Index == index && k.NumParams == m.NumParams && k.params == m.params,
		"a constructor must be safe, and agree with its inductive type on its place, its parameters and its universe parameters")
	typ := c.instantiate(k, 0, c.headLevels(m.applied))
	if declared {
		c.sortOf(typ, true)
	}
	for _, param := range c.appendArgs(nil, m.applied) {
		c.require(c.isPi(typ), "a constructor must take the parameters of its type")
		if declared {
			c.requireEqual("a constructor must take the parameters of its type", c.nodes[param].typ, c.domain(typ))
			c.require(!c.mentionsFamily(c.domain(typ)), "the type of a parameter must not mention the types being declared")
		}
		typ = c.open(typ, param)
	}
	if declared {
		c.checkUniform(typ)
	}
	c.findNested(typ)
	ctor := &constructor{constant: k}
	for c.isPi(typ) {
		ctor.fields = append(ctor.fields, c.fresh(c.domain(typ)))
		typ = c.open(typ, ctor.fields[len(ctor.fields)-1])
	}
	c.require(len(ctor.fields) == k.NumFields, "a constructor must have as many fields as it says")
	ctor.result = typ
	return ctor
}

// checkUniform requires each of the declared types to occur only at the declaration's own levels and parameters.
func (c *Checker) checkUniform(typ value) {
	f := c.family
	c.search(typ, func(v value) bool {
		at := slices.Index(f.types, c.headConstant(v))
		if at < 0 || int(c.nodes[v].numArgs) > len(f.params) {
			return true
		}
		if v != f.members[at].applied {
			c.reject("a type being declared must occur only at its own parameters and universes", shown{"expected", f.members[at].applied}, shown{"found", v})
		}
		return false
	})
}

// findNested makes members of each earlier inductive type whose parameters mention the family, and of those declared with it.
func (c *Checker) findNested(typ value) {
	f := c.family
	c.search(typ, func(v value) bool {
		k := c.headConstant(v)
		if k == nil || k.Kind != term.Inductive || f.owns(k) || int(c.nodes[v].numArgs) < k.NumParams {
			return true
		}
		applied := c.prefix(v, k.NumParams)
		if !c.mentionsFamily(applied) {
			return true
		}
		if c.mentionsField(applied) {
			c.reject("the parameters of a nested occurrence must not mention a bound variable", shown{"found", applied})
		}
		if !slices.ContainsFunc(f.members, func(m *member) bool { return c.same(m.applied, applied) }) {
			for _, id := range k.All {
				nested := c.apps(c.constantAt(id, c.headLevels(v)), c.appendArgs(nil, applied)...)
				c.addMember(c.constant(id), nested, c.infer(nested, false))
			}
		}
		return false
	})
}

// checkField checks the size of a field, and that the family occurs in its type strictly positively.
func (c *Checker) checkField(ctor *constructor, field value) {
	f, typ := c.family, c.nodes[field].typ
	if level := c.sortOf(typ, false); !c.isZero(f.level) && !c.atMost(level, f.level) {
		c.reject("a field must not be in a higher universe than its inductive type", shown{"field's type", typ}, shown{"its sort", c.sort(level)}, shown{"limit", c.sort(f.level)})
	}
	var args []value
	for typ = c.whnf(typ); c.mentionsFamily(typ); typ = c.whnf(c.open(typ, args[len(args)-1])) {
		if !c.isPi(typ) {
			at := c.memberOf(typ)
			if at < 0 {
				c.reject("a type being declared may occur in a field only as its result, or nested in an inductive type", shown{"found", typ})
			}
			ctor.recursive, f.recursive[field] = append(ctor.recursive, recursiveField{field, args, at, typ}), true
			return
		}
		if c.mentionsFamily(c.domain(typ)) {
			c.reject("a type being declared must not occur to the left of an arrow in a field", shown{"found", typ})
		}
		args = append(args, c.fresh(c.domain(typ)))
	}
}

// memberOf returns the member that v is, at indices that do not mention the family, or else -1.
func (c *Checker) memberOf(v value) int {
	k := c.headConstant(v)
	if k == nil || int(c.nodes[v].numArgs) != k.NumParams+k.NumIndices || slices.ContainsFunc(c.indicesOf(v), c.mentionsFamily) {
		return -1
	}
	c.spend(int64(len(c.family.members)))
	return slices.IndexFunc(c.family.members, func(m *member) bool { return c.same(m.applied, c.prefix(v, k.NumParams)) })
}

func (c *Checker) indicesOf(typ value) []value {
	return c.appendArgs(nil, typ)[c.headConstant(typ).NumParams:]
}

func (c *Checker) mentionsFamily(v value) (found bool) {
	c.search(v, func(part value) bool {
		n := &c.nodes[part]
		found = found || c.family.recursive[part] || n.kind == kindConst && slices.Contains(c.family.types, c.constants[n.a])
		return !found
	})
	return found
}

// mentionsField reports whether v has a free variable besides the family's parameters.
func (c *Checker) mentionsField(v value) (found bool) {
	outside := c.newest
	c.search(v, func(part value) bool {
		n := &c.nodes[part]
		found = found || n.kind == kindVar && n.rank <= outside && !slices.Contains(c.family.params, part)
		return !found
	})
	return found
}

// search visits the parts of v from left to right, each before its own parts, which it skips if visit returns false.
func (c *Checker) search(v value, visit func(value) bool) {
	seen := map[value]bool{}
	var descend func(value)
	descend = func(v value) {
		if seen[v] {
			return
		}
		seen[v] = true
		c.enter()
		defer c.leave()
		if !visit(v) {
			return
		}
		switch n := c.nodes[v]; n.kind {
		case kindApp:
			descend(value(n.a))
			descend(value(n.b))
		case kindProj, kindLocal:
			descend(value(n.a))
		case kindLambda, kindPi, kindLambdaType:
			descend(c.domain(v))
			descend(c.open(v, c.fresh(c.domain(v))))
		case kindLet:
			descend(c.domain(v))
			descend(c.bound(v))
			descend(c.open(v, c.fresh(c.domain(v))))
		}
	}
	descend(v)
}
