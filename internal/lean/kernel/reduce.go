package kernel

import "formal/internal/lean/term"

// whnf reduces v until its head cannot be reduced: to weak head normal form.
func (c *Checker) whnf(v value) value {
	if n := &c.nodes[v]; n.head == headRigid {
		return v
	} else if n.whnf != 0 {
		return n.whnf
	}
	c.enter()
	start := len(c.trail)
	for c.nodes[v].whnf == 0 {
		c.trail = append(c.trail, v)
		v = c.whnfCore(v)
		next := c.reduceProjFully(v)
		if next == 0 {
			next = c.reduceNat(v)
		}
		if next == 0 && c.nodes[v].head == headDefinition {
			next = c.unfold(v, true)
		}
		if next == 0 {
			c.nodes[v].whnf, c.stuckOnNative = v, c.stuckOnNative || c.operationOf(v, 1) == opNative
			break
		}
		v = next
		c.spend(1)
	}
	v = c.nodes[v].whnf
	for _, passed := range c.trail[start:] {
		c.nodes[passed].whnf = v
	}
	c.trail = c.trail[:start]
	c.leave()
	return v
}

// whnfCore reduces v by β, ζ, ι and projection, and unfolds no definition at its head or under a projection there.
// Equality tries such forms first, since they are often equal already.
func (c *Checker) whnfCore(v value) value {
	if n := &c.nodes[v]; n.head <= headDefinition {
		return v
	} else if n.next != 0 {
		return n.next
	}
	c.enter()
	start := len(c.trail)
	for n := &c.nodes[v]; n.head > headDefinition; n = &c.nodes[v] {
		if n.next != 0 {
			v = n.next
			break
		}
		c.trail = append(c.trail, v)
		next := c.step(v)
		if next == 0 {
			break
		}
		v = next
		c.spend(1)
	}
	for _, passed := range c.trail[start:] {
		c.nodes[passed].next = v
	}
	c.trail = c.trail[:start]
	c.leave()
	return v
}

// step makes one reduction of whnfCore, or returns 0.
func (c *Checker) step(v value) value {
	f := c.bottom(v)
	switch n := &c.nodes[f]; n.kind {
	case kindLocal:
		f = value(n.a)
	case kindLet:
		f = c.open(f, c.bound(f))
	case kindProj:
		if f = c.field(f, c.whnfCore(value(n.a))); f == 0 {
			return 0
		}
	case kindConst:
		if k := c.constants[n.a]; k.Kind == term.Recursor {
			return c.reduceRecursor(k, v)
		}
		return c.reduceQuotient(c.constants[n.a], v)
	}
	return c.reapply(f, v, false)
}

// reapply applies f to the arguments of v.
func (c *Checker) reapply(f, v value, throughAbbreviations bool) value {
	start := len(c.args)
	c.args = c.appendArgs(c.args, v)
	return c.beta(f, start, throughAbbreviations)
}

// unfold is δ: it replaces the definition or theorem at the head of v by its value.
// A caller that wants only the normal form lets it go on through abbreviations.
func (c *Checker) unfold(v value, throughAbbreviations bool) value {
	f := c.bottom(v)
	if throughAbbreviations && f != v {
		return c.reapply(c.unfold(f, false), v, true)
	}
	if c.nodes[v].next == 0 {
		var next value
		if f == v {
			next = c.instantiate(c.headConstant(v), 1, c.headLevels(v))
		} else {
			next = c.reapply(c.unfold(f, false), v, false)
		}
		c.nodes[v].next = next
	}
	return c.nodes[v].next
}

func (k *constant) isAbbreviation() bool {
	return k.Kind == term.Definition && k.Height == term.AbbrevHeight && k.op == opNone
}

// reduceProjFully reduces a projection at the head of v, unfolding under it as far as needed, or returns 0.
func (c *Checker) reduceProjFully(v value) value {
	if c.nodes[v].head != headProj {
		return 0
	}
	proj := c.bottom(v)
	field := c.field(proj, c.whnf(value(c.nodes[proj].a)))
	if field == 0 {
		return 0
	}
	return c.reapply(field, v, false)
}

// field returns what proj takes of structure, if that is a constructor's application, or else 0.
func (c *Checker) field(proj, structure value) value {
	if c.nodes[structure].kind == kindString {
		structure = c.whnf(c.expandString(structure))
	}
	if c.nodes[structure].head != headConstructor {
		return 0
	}
	ctor, p := c.headConstant(structure), &c.nodes[proj]
	if ctor.Induct != term.Const(p.c) || int(p.b) >= ctor.NumFields || !c.isSaturated(ctor, structure) {
		return 0
	}
	return c.argument(structure, ctor.NumParams+int(p.b))
}

func (c *Checker) isSaturated(ctor *constant, v value) bool {
	return int(c.nodes[v].numArgs) == ctor.NumParams+ctor.NumFields
}

// reduceRecursor is ι: a recursor on a constructor's application becomes its rule for that constructor.
func (c *Checker) reduceRecursor(rec *constant, v value) value {
	shared := rec.NumParams + rec.NumMotives + rec.NumMinors
	majorAt := shared + rec.NumIndices
	if int(c.nodes[v].numArgs) <= majorAt || len(rec.Rules) == 0 || c.family.owns(rec) {
		return 0
	}
	major := c.asConstructor(rec, c.argument(v, majorAt))
	if c.nodes[major].head != headConstructor {
		return 0
	}
	ctor := c.headConstant(major)
	if ctor.Index >= len(rec.Rules) || rec.Rules[ctor.Index].Ctor != ctor.id || !c.isSaturated(ctor, major) {
		return 0
	}
	rule := c.instantiate(rec, 1+ctor.Index, c.headLevels(v))
	// The rule takes the parameters, motives and minor premises, then the fields. What follows the major premise comes last.
	start := len(c.args)
	c.args = c.appendArgs(c.appendArgs(c.args, v), major)
	end := len(c.args)
	given := c.args[start : end-ctor.NumParams-ctor.NumFields]
	c.args = append(append(append(c.args, given[:shared]...), c.args[end-ctor.NumFields:end]...), given[majorAt+1:]...)
	result := c.beta(rule, end, false)
	c.args = c.args[:start]
	return result
}

// asConstructor reduces a major premise, to a constructor's application if it is equal to one.
func (c *Checker) asConstructor(rec *constant, major value) value {
	if rec.K && c.nodes[major].head != headConstructor {
		if ctor := c.byK(rec, major); ctor != 0 {
			return ctor
		}
	}
	major = c.whnf(major)
	switch n := &c.nodes[major]; {
	case n.kind == kindNat:
		return c.expandNat(major)
	case n.kind == kindString:
		return c.whnf(c.expandString(major))
	case n.head == headConstructor || len(rec.Rules) != 1:
		return major
	}
	// η for structures: s is S.mk s.1 … s.n. Not for a proof, whose fields may be data.
	structure := c.constant(c.constant(rec.Rules[0].Ctor).Induct)
	ctor := c.structureConstructor(structure)
	if ctor == nil {
		return major
	}
	typ := c.whnf(c.infer(major, false))
	if c.headConstant(typ) != structure || c.isProp(typ) {
		return major
	}
	expanded := c.constructorFor(ctor, typ)
	for i := range ctor.NumFields {
		c.spend(1)
		expanded = c.app(expanded, c.proj(structure.id, i, major))
	}
	return expanded
}

// structureConstructor returns the constructor of a structure: an inductive type with one, no index and no recursion.
func (c *Checker) structureConstructor(k *constant) *constant {
	if ctor := c.soleConstructor(k); ctor != nil && k.NumIndices == 0 && !k.IsRec {
		return ctor
	}
	return nil
}

// byK is K-like reduction: a proof of a proposition with one constructor and no field is that constructor, if its type is.
func (c *Checker) byK(rec *constant, major value) value {
	typ := c.whnf(c.infer(major, false))
	ctor := c.constant(rec.Rules[0].Ctor)
	if k := c.headConstant(typ); k == nil || k.id != ctor.Induct {
		return 0
	}
	proof := c.constructorFor(ctor, c.prefix(typ, ctor.NumParams))
	// What a value reduces to is remembered, so it must not depend on who asks.
	eager := c.eager
	c.eager = false
	equal := c.equal(typ, c.infer(proof, false))
	if c.eager = eager; !equal {
		return 0
	}
	return proof
}

// reduceQuotient: Quot.lift f h (Quot.mk r a) is f a, and so is Quot.ind f (Quot.mk r a).
func (c *Checker) reduceQuotient(k *constant, v value) value {
	const functionAt = 3
	majorAt := 4
	if k.op == opQuotLift {
		majorAt = 5
	}
	if int(c.nodes[v].numArgs) <= majorAt {
		return 0
	}
	major := c.whnf(c.argument(v, majorAt))
	if mk := c.headConstant(major); mk == nil || mk.op != opQuotMk || c.nodes[major].numArgs != 3 {
		return 0
	}
	start, args := len(c.args), c.appendArgs(nil, v)
	c.args = append(append(c.args, c.argument(major, 2)), args[majorAt+1:]...)
	return c.beta(args[functionAt], start, false)
}
