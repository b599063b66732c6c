package kernel

import "formal/internal/lean/term"

// infer returns the type of v. With check, it also requires v to be well typed; without, it assumes so.
// The type is the same either way.
func (c *Checker) infer(v value, check bool) value {
	n := &c.nodes[v]
	if n.typ != 0 && (!check || n.flags&flagChecked != 0) {
		return n.typ
	}
	c.enter()
	var typ value
	switch n.kind {
	case kindApp:
		typ = c.inferApp(value(n.a), value(n.b), check)
	case kindConst:
		typ = c.inferConstant(c.constants[n.a], term.Level(n.b), check)
	case kindLambda:
		typ = c.inferLambda(v, check)
	case kindPi, kindLambdaType:
		// (A : Sort u) and (x : A ⊢ B : Sort v) give (∀ x : A, B) : Sort (imax u v).
		domain := c.sortOf(c.domain(v), check)
		typ = c.sort(c.imax(domain, c.sortOf(c.open(v, c.ownVariable(v)), check)))
	case kindSort:
		level := term.Level(n.a)
		if check {
			c.checkLevel(level)
		}
		typ = c.sort(c.succ(level))
	case kindLet:
		typ = c.inferLet(v, check)
	case kindLocal:
		typ = value(n.b)
	case kindProj:
		typ = c.inferProj(term.Const(n.c), int(n.b), value(n.a), check)
	case kindNat:
		c.require(c.primitives.nat != 0, "a number needs Lean's own Nat")
		typ = c.constantAt(c.primitives.nat, term.Nil)
	case kindString:
		c.require(c.primitives.text != 0, "a string needs Lean's own String, Char and List")
		typ = c.constantAt(c.primitives.text, term.Nil)
	}
	c.leave()
	n = &c.nodes[v]
	if n.typ = typ; check {
		n.flags |= flagChecked
	}
	return typ
}

// inferApp: (f : ∀ x : A, B) and (a : A) give f a : B[a/x].
func (c *Checker) inferApp(f, arg value, check bool) value {
	pi := c.infer(f, check)
	if !c.isPi(pi) {
		if pi = c.whnf(pi); !c.isPi(pi) {
			c.reject("only a function can be applied", shown{"term", f}, shown{"type", pi})
		}
	}
	if check {
		if found, expected := c.infer(arg, true), c.domain(pi); found != expected {
			k := c.headConstant(arg)
			c.eager = k != nil && k.op == opEagerReduce
			equal := c.equal(expected, found)
			if c.eager = false; !equal {
				c.reject("an argument must have the type that its function takes", shown{"function", f}, shown{"expected", expected}, shown{"found", found})
			}
		}
	}
	return c.open(pi, arg)
}

func (c *Checker) inferConstant(k *constant, levels term.Level, check bool) value {
	if check {
		if k.Safety != term.Safe {
			c.reject("a safe declaration must not use the unsafe or partial `" + k.Name.String() + "`")
		}
		if c.family.withholds(k) {
			c.reject("an inductive declaration must not use `" + k.Name.String() + "` before that is declared")
		}
		c.checkLevel(levels)
	}
	return c.instantiate(k, 0, levels)
}

// inferLambda: (x : A ⊢ b : B) gives (fun x : A => b) : ∀ x : A, B.
func (c *Checker) inferLambda(v value, check bool) value {
	if check {
		c.sortOf(c.domain(v), true)
		c.infer(c.open(v, c.ownVariable(v)), true)
	}
	return c.intern(node{kind: kindLambdaType, flags: flagHides, a: uint32(v), rank: c.nodes[v].rank, shape: uint32(kindPi)})
}

// inferLet: (v : A) and (b[v/x] : B) give (let x : A := v; b) : B.
func (c *Checker) inferLet(let value, check bool) value {
	declared, v := c.domain(let), c.bound(let)
	if check {
		c.sortOf(declared, true)
		c.requireEqual("the value of a let must have its declared type", declared, c.infer(v, true))
	}
	if c.infer(v, false) != declared {
		v = c.local(v, declared)
	}
	return c.infer(c.open(let, v), check)
}

// inferProj: if s : S params and S has one constructor, s.i has the type of field i, with s.j for each earlier field j.
// Of a proof, only proofs can be taken, since any two proofs are equal.
func (c *Checker) inferProj(structure term.Const, field int, v value, check bool) value {
	typ := c.whnf(c.infer(v, check))
	k := c.headConstant(typ)
	if k == nil || k.id != structure {
		c.reject("a projection must name the type of its term", shown{"term", v}, shown{"type", typ})
	}
	ctor := c.soleConstructor(k)
	if ctor == nil || int(c.nodes[typ].numArgs) != k.NumParams+k.NumIndices || field >= ctor.NumFields {
		c.reject("a projection must take a field of a type with one constructor", shown{"term", v}, shown{"type", typ})
	}
	fields := c.fieldsOf(ctor, c.prefix(typ, k.NumParams))
	ofProof := c.isProp(typ)
	for i := 0; ; i++ {
		c.require(c.nodes[fields].kind == kindPi, "a constructor must have the fields that it says it has")
		t, _ := c.binder(fields)
		if ofProof && (i == field || c.usesVariable(term.Expr(t.B))) && !c.isProp(c.domain(fields)) {
			c.reject("only a proof can be projected out of a proof", shown{"term", v}, shown{"field's type", c.domain(fields)})
		}
		if i == field {
			return c.domain(fields)
		}
		fields = c.open(fields, c.proj(structure, i, v))
	}
}

// usesVariable reports whether the body of a binder may use its variable. It is exact unless 63 binders lie between.
func (c *Checker) usesVariable(body term.Expr) bool { return c.store.Nodes[body].Free&1 != 0 }

// soleConstructor returns the constructor of an inductive type that has exactly one, and otherwise nil.
func (c *Checker) soleConstructor(k *constant) *constant {
	if k == nil || k.Kind != term.Inductive || len(k.Ctors) != 1 {
		return nil
	}
	if ctor := c.constant(k.Ctors[0]); !c.family.withholds(ctor) {
		return ctor
	}
	return nil
}

// constructorFor applies a constructor to the levels and parameters of applied, which is its type applied to those alone.
func (c *Checker) constructorFor(ctor *constant, applied value) value {
	return c.reapply(c.constantAt(ctor.id, c.headLevels(applied)), applied, false)
}

// fieldsOf returns the type of constructorFor: the constructor's fields, then its result.
func (c *Checker) fieldsOf(ctor *constant, applied value) value {
	return c.infer(c.constructorFor(ctor, applied), false)
}

// sortOf returns the universe of a type. If that is stuck, the declaration is rejected: to take it for
// "not a proposition" would let data out of a proof.
func (c *Checker) sortOf(typ value, check bool) term.Level {
	sort := c.whnf(c.infer(typ, check))
	if c.nodes[sort].kind != kindSort {
		c.reject("a type must have a sort", shown{"type", typ}, shown{"its type", sort})
	}
	return term.Level(c.nodes[sort].a)
}

func (c *Checker) isProp(typ value) bool { return c.isZero(c.sortOf(typ, false)) }

// isProof reports whether the type of v is a proposition.
func (c *Checker) isProof(v value) bool {
	n := &c.nodes[v]
	switch {
	case n.flags&flagProofKnown != 0:
		return n.flags&flagProof != 0
	case n.kind == kindSort || n.kind == kindNat || n.kind == kindString || c.isPi(v):
		return false
	}
	// A function is a proof exactly when its results are, so the function at the bottom mostly decides.
	// The sort of ∀ x, B is imax u v, which is 0 exactly when v is, and no argument can change a level.
	proof := false
	switch f, k := c.bottom(v), c.headConstant(v); {
	case k != nil && (k.Kind == term.Theorem || k.Kind == term.Inductive):
		proof = k.Kind == term.Theorem
	case f != v && (k != nil || c.nodes[f].kind == kindVar):
		proof = c.isProof(f)
	default:
		proof = c.isProp(c.infer(v, false))
	}
	if c.nodes[v].flags |= flagProofKnown; proof {
		c.nodes[v].flags |= flagProof
	}
	return proof
}
