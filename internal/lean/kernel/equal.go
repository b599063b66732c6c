package kernel

import "formal/internal/lean/term"

// equal decides definitional equality, for two well-typed values. True is always right. False means only that
// the algorithm found no proof, so no caller may accept anything because of it.
//
// The order of its attempts follows Lean's, since proofs are written to be quick under that order.
// The relation that it computes is not transitive, so answers are remembered pair by pair.
func (c *Checker) equal(a, b value) bool {
	if a == b {
		return true
	}
	question := askEqual
	if c.eager {
		question = askEqualEagerly
	}
	if known := c.remembered.Get(uint32(a), uint32(b), question); known != 0 {
		return known == yes
	}
	c.enter()
	equal := c.compare(a, b)
	c.leave()
	return c.remember(question, uint32(a), uint32(b), equal)
}

func (c *Checker) compare(a, b value) bool {
	if equal, decided := c.compareAtOnce(a, b); decided {
		return equal
	}
	if c.evaluatesToTrue(a, b) || c.evaluatesToTrue(b, a) {
		return true
	}
	if x, y := c.whnfCore(a), c.whnfCore(b); x != a || y != b {
		if equal, decided := c.compareAtOnce(x, y); decided {
			return equal
		}
		a, b = x, y
	}
	// Proof irrelevance: any two proofs of a proposition are equal.
	if c.isProof(a) {
		return c.equal(c.infer(a, false), c.infer(b, false))
	}
	for {
		if equal, decided := c.compareNats(a, b); decided {
			return equal
		}
		x, y, equal := c.unfoldOneSide(a, b)
		if equal {
			return true
		} else if x == 0 {
			return c.compareStuck(a, b)
		}
		a, b = x, y
		if equal, decided := c.compareAtOnce(a, b); decided {
			return equal
		}
	}
}

// compareAtOnce settles the cases that need no reduction at the head.
func (c *Checker) compareAtOnce(a, b value) (equal, decided bool) {
	x, y := &c.nodes[a], &c.nodes[b]
	switch {
	case a == b:
		return true, true
	case x.kind == kindLambda && y.kind == kindLambda || c.isPi(a) && c.isPi(b):
		if !c.equal(c.domain(a), c.domain(b)) {
			return false, true
		}
		return c.equal(c.openBoth(a, b)), true
	case x.kind == kindSort && y.kind == kindSort:
		return c.levelsEqual(term.Level(x.a), term.Level(y.a)), true
	case x.kind == y.kind && (x.kind == kindNat || x.kind == kindString):
		return false, true
	}
	same := c.same(a, b)
	return same, same
}

// openBoth returns the bodies of two closures, over a variable that occurs in neither.
func (c *Checker) openBoth(a, b value) (value, value) {
	x := c.variable(c.domain(b), max(c.nodes[a].rank, c.nodes[b].rank))
	return c.open(a, x), c.open(b, x)
}

// same reports whether two values are the same term, with no reduction but that of a let's variable to its value.
func (c *Checker) same(a, b value) bool {
	x, y := &c.nodes[a], &c.nodes[b]
	if a == b || x.shape != y.shape || (x.flags|y.flags)&flagHides == 0 {
		return a == b
	}
	if known := c.remembered.Get(uint32(a), uint32(b), askSame); known != 0 {
		return known == yes
	}
	c.enter()
	same := false
	switch p, q := *x, *y; {
	case p.kind == kindLocal:
		same = c.same(value(p.a), b)
	case q.kind == kindLocal:
		same = c.same(a, value(q.a))
	case p.kind == kindApp && q.kind == kindApp:
		same = c.same(value(p.a), value(q.a)) && c.same(value(p.b), value(q.b))
	case p.kind == kindProj && q.kind == kindProj:
		same = p.b == q.b && p.c == q.c && c.same(value(p.a), value(q.a))
	case p.kind == kindLet && q.kind == kindLet:
		same = c.same(c.bound(a), c.bound(b)) && c.same(c.open(a, c.bound(a)), c.open(b, c.bound(a)))
	case p.kind == kindLambda && q.kind == kindLambda || c.isPi(a) && c.isPi(b):
		same = c.same(c.domain(a), c.domain(b)) && c.same(c.openBoth(a, b))
	}
	c.leave()
	return c.remember(askSame, uint32(a), uint32(b), same)
}

// evaluatesToTrue is the fast way for a proof by `decide`: the other side is `true`, and this one computes.
func (c *Checker) evaluatesToTrue(v, other value) bool {
	n := &c.nodes[other]
	return n.kind == kindConst && term.Const(n.a) == c.primitives.boolTrue && (c.eager || !c.isOpen(v)) && c.whnf(v) == other
}

// compareNats compares zeros and successors in either spelling, and does arithmetic where there is no variable.
func (c *Checker) compareNats(a, b value) (equal, decided bool) {
	if c.isNatZero(a) && c.isNatZero(b) {
		return true, true
	}
	if c.isSuccessor(a) && c.isSuccessor(b) {
		return c.equal(c.predecessor(a), c.predecessor(b)), true
	}
	if (c.isArithmetic(a) || c.isArithmetic(b)) && (c.eager || !c.isOpen(a) && !c.isOpen(b)) {
		if result := c.reduceNat(a); result != 0 {
			return c.equal(result, b), true
		}
		if result := c.reduceNat(b); result != 0 {
			return c.equal(a, result), true
		}
	}
	return false, false
}

// unfoldOneSide makes a step of lazy δ: it unfolds the side whose definition is the higher, or both.
// It may find them equal instead. It returns zeros if neither side unfolds.
func (c *Checker) unfoldOneSide(a, b value) (x, y value, equal bool) {
	c.spend(1)
	unfolded := func(v value) value { return c.whnfCore(c.unfold(v, false)) }
	switch left, right := c.nodes[a].head == headDefinition, c.nodes[b].head == headDefinition; {
	case !left && !right:
		return 0, 0, false
	case !right:
		if other := c.makeProgress(b, a); other != 0 {
			return a, other, false
		}
		return unfolded(a), b, false
	case !left:
		if other := c.makeProgress(a, b); other != 0 {
			return other, b, false
		}
		return a, unfolded(b), false
	}
	switch p, q := c.headConstant(a), c.headConstant(b); {
	case p.Height > q.Height:
		return unfolded(a), b, false
	case p.Height < q.Height:
		return a, unfolded(b), false
	case p == q && (c.nodes[a].kind == kindConst || p.Height != term.AbbrevHeight && p.Height != term.OpaqueHeight) && c.congruent(a, b):
		return a, b, true
	}
	return unfolded(a), unfolded(b), false
}

// makeProgress reduces a side that is no definition, where that is better than to unfold the other. If not, it returns 0.
func (c *Checker) makeProgress(v, other value) value {
	if c.nodes[v].kind == kindString && c.headConstant(other).id == c.primitives.textOfList {
		return c.expandString(v)
	}
	if reduced := c.reduceProjs(v); reduced != v {
		return reduced
	}
	return 0
}

// reduceProjs is whnfCore that also unfolds under projections at the head.
func (c *Checker) reduceProjs(v value) value {
	for next := c.reduceProjFully(v); next != 0; next = c.reduceProjFully(v) {
		c.spend(1)
		v = c.whnfCore(next)
	}
	return v
}

// congruent reports whether a and b apply equal functions to equal arguments.
func (c *Checker) congruent(a, b value) bool {
	x, y := &c.nodes[a], &c.nodes[b]
	switch {
	case a == b:
		return true
	case x.numArgs != y.numArgs:
		return false
	case x.kind == kindConst && y.kind == kindConst:
		return x.a == y.a && c.levelsEqual(term.Level(x.b), term.Level(y.b))
	case x.kind != kindApp:
		return false
	}
	f, g, p, q := value(x.a), value(y.a), value(x.b), value(y.b)
	c.enter()
	equal := false
	if x.numArgs == 1 && (c.nodes[f].kind != kindConst || c.nodes[g].kind != kindConst) {
		equal = c.equal(f, g)
	} else {
		equal = c.congruent(f, g)
	}
	c.leave()
	return equal && c.equal(p, q)
}

// compareStuck compares two values of which neither unfolds.
func (c *Checker) compareStuck(a, b value) bool {
	if x, y := &c.nodes[a], &c.nodes[b]; x.kind == kindProj && y.kind == kindProj && x.b == y.b && x.c == y.c && c.compareProjs(a, b) {
		return true
	}
	if x, y := c.reduceProjs(a), c.reduceProjs(b); x != a || y != b {
		return c.equal(x, y)
	}
	switch x, y := c.nodes[a].kind, c.nodes[b].kind; {
	case c.congruent(a, b):
		return true
	case c.claimsNativeResult(a, b) || c.claimsNativeResult(b, a):
		c.assumedNative = true
		return true
	case x == kindLambda:
		return c.equalByEta(a, b)
	case y == kindLambda:
		return c.equalByEta(b, a)
	case x == kindString:
		return c.equal(c.expandString(a), b)
	case y == kindString:
		return c.equal(a, c.expandString(b))
	}
	return c.equalByStructureEta(a, b) || c.equalByStructureEta(b, a) || c.equalAsUnits(a, b)
}

// claimsNativeResult reports whether request asks to run a constant's compiled code, and result could be the answer.
// The check then goes on, so that the rest of the declaration is held to the rules, but it can no longer pass.
func (c *Checker) claimsNativeResult(request, result value) bool {
	return c.operationOf(request, 1) == opNative && c.nodes[c.nodes[request].b].kind == kindConst &&
		(c.nodes[result].kind == kindNat || c.nodes[result].head == headConstructor && !c.isOpen(result))
}

// compareProjs compares the same field of two structures, and unfolds those lazily: they may be equal early on.
func (c *Checker) compareProjs(a, b value) bool {
	s, t := c.whnfCore(value(c.nodes[a].a)), c.whnfCore(value(c.nodes[b].a))
	for !c.same(s, t) {
		x, y, equal := c.unfoldOneSide(s, t)
		if equal {
			break
		}
		if x == 0 {
			if p, q := c.field(a, s), c.field(b, t); p != 0 && q != 0 {
				return c.equal(p, q)
			}
			return c.equal(s, t)
		}
		s, t = x, y
	}
	return true
}

// equalByEta is η for functions: f is fun x => f x.
func (c *Checker) equalByEta(lambda, f value) bool {
	pi := c.whnf(c.infer(f, false))
	if !c.isPi(pi) || !c.equal(c.domain(lambda), c.domain(pi)) {
		return false
	}
	x := c.variable(c.domain(lambda), max(c.nodes[lambda].rank, c.nodes[f].rank))
	return c.equal(c.open(lambda, x), c.app(f, x))
}

// equalByStructureEta is η for structures: s is S.mk s.1 … s.n.
func (c *Checker) equalByStructureEta(built, s value) bool {
	if c.nodes[built].head != headConstructor || c.nodes[s].head == headConstructor {
		return false
	}
	ctor := c.headConstant(built)
	if c.structureConstructor(c.constant(ctor.Induct)) != ctor || !c.isSaturated(ctor, built) || !c.equal(c.infer(built, false), c.infer(s, false)) {
		return false
	}
	for i, field := range c.appendArgs(nil, built)[ctor.NumParams:] {
		if !c.equal(c.proj(ctor.Induct, i, s), field) {
			return false
		}
	}
	return true
}

// equalAsUnits: any two values of a structure with no field are equal.
func (c *Checker) equalAsUnits(a, b value) bool {
	typ := c.whnf(c.infer(a, false))
	ctor := c.structureConstructor(c.headConstant(typ))
	return ctor != nil && ctor.NumFields == 0 && c.equal(typ, c.infer(b, false))
}
