package kernel

import (
	"slices"

	"formal/internal/lean/term"
)

func (c *Checker) length(list term.Level) (count int) {
	for ; list != term.Nil; list = c.store.LevelOf(list).B {
		count++
	}
	c.spend(int64(count))
	return count
}

func (c *Checker) succ(l term.Level) term.Level { return c.store.Level(term.Succ, l, term.Zero) }

// max simplifies only the commonest cases, so that equal levels are mostly the same level.
func (c *Checker) max(a, b term.Level) term.Level {
	x, y := c.store.LevelOf(a), c.store.LevelOf(b)
	switch {
	case a == term.Zero || y.Kind == term.Max && (y.A == a || y.B == a):
		return b
	case a == b || b == term.Zero || x.Kind == term.Max && (x.A == b || x.B == b):
		return a
	}
	for p, q := x, y; p.Kind == term.Succ && q.Kind == term.Succ; p, q = c.store.LevelOf(p.A), c.store.LevelOf(q.A) {
		c.spend(1)
		if p.A == term.Zero {
			return b
		} else if q.A == term.Zero {
			return a
		}
	}
	return c.store.Level(term.Max, a, b)
}

// imax is 0 if b is, and otherwise the greater of a and b.
func (c *Checker) imax(a, b term.Level) term.Level {
	switch {
	case b == term.Zero || a == term.Zero || a == b || a == c.succ(term.Zero):
		return b
	case c.isNeverZero(b):
		return c.max(a, b)
	}
	return c.store.Level(term.IMax, a, b)
}

// substitute replaces the parameters in a level, or in a list of them, as an environment's root cell says.
func (c *Checker) substitute(l term.Level, root uint32) term.Level {
	n := c.store.LevelOf(l)
	if root == 0 || !n.HasParams {
		return l
	}
	if n.Kind == term.Param {
		s := c.substitutions[c.cells[root].value]
		for params, levels := s.params, s.levels; params != term.Nil; c.spend(1) {
			param, level := c.store.LevelOf(params), c.store.LevelOf(levels)
			if param.A == l {
				return level.A
			}
			params, levels = param.B, level.B
		}
		return l
	}
	if known := c.remembered.Get(uint32(l), root, askSubstituted); known != 0 {
		return term.Level(known - 1)
	}
	c.enter()
	var result term.Level
	switch a, b := c.substitute(n.A, root), c.substitute(n.B, root); n.Kind {
	case term.Max:
		result = c.max(a, b)
	case term.IMax:
		result = c.imax(a, b)
	default:
		result = c.store.Level(n.Kind, a, b)
	}
	c.leave()
	*c.remembered.Slot(uint32(l), root, askSubstituted) = uint32(result) + 1
	return result
}

// checkLevel requires that a level, or a list of them, uses only the parameters of the declaration.
func (c *Checker) checkLevel(l term.Level) {
	n := c.store.LevelOf(l)
	if !n.HasParams || l == c.levelParams || c.remembered.Get(uint32(l), 0, askDeclared) != 0 {
		return
	}
	c.enter()
	switch n.Kind {
	case term.LevelMeta:
		c.reject("a declaration must not hold a universe metavariable")
	case term.Param:
		c.spend(int64(c.length(c.levelParams)))
		if !slices.Contains(c.store.Elements(c.levelParams), l) {
			c.reject("a universe must be a parameter of the declaration", shown{"found", c.sort(l)})
		}
	default:
		c.checkLevel(n.A)
		c.checkLevel(n.B)
	}
	c.leave()
	c.remember(askDeclared, uint32(l), 0, true)
}

// isZero reports whether l is 0 whatever its parameters are.
func (c *Checker) isZero(l term.Level) bool {
	switch n := c.store.LevelOf(l); n.Kind {
	case term.Max, term.IMax:
		c.enter()
		defer c.leave()
		return c.isZero(n.B) && (n.Kind == term.IMax || c.isZero(n.A))
	default:
		return l == term.Zero
	}
}

// isNeverZero reports whether l is above 0 whatever its parameters are.
func (c *Checker) isNeverZero(l term.Level) bool {
	switch n := c.store.LevelOf(l); n.Kind {
	case term.Max, term.IMax:
		c.enter()
		defer c.leave()
		return c.isNeverZero(n.B) || n.Kind == term.Max && c.isNeverZero(n.A)
	default:
		return n.Kind == term.Succ
	}
}

// levelsEqual reports whether two levels, or two lists of them, are equal whatever their parameters are.
func (c *Checker) levelsEqual(a, b term.Level) bool {
	if a == b {
		return true
	}
	if known := c.remembered.Get(uint32(a), uint32(b), askLevelsEqual); known != 0 {
		return known == yes
	}
	c.enter()
	var equal bool
	if x, y := c.store.LevelOf(a), c.store.LevelOf(b); x.Kind == term.Cons || y.Kind == term.Cons {
		equal = x.Kind == y.Kind && c.levelsEqual(x.A, y.A) && c.levelsEqual(x.B, y.B)
	} else {
		equal = c.atMost(a, b) && c.atMost(b, a)
	}
	c.leave()
	return c.remember(askLevelsEqual, uint32(a), uint32(b), equal)
}

// Every level is the greatest of some guarded terms (Géran, "A Canonical Form for Universe Levels in Impredicative
// Type Theory"). Such a term is param + offset if all its guards are above 0, and otherwise 0.
type guarded struct {
	// guards and param are sets of parameters. param has at most one, which is among the guards.
	guards, param uint64
	offset        int
}

// covers reports whether t is at least other, whatever the parameters are.
func (t guarded) covers(other guarded) bool {
	if t.guards&^other.guards != 0 {
		return false
	}
	if other.param == 0 && t.param != 0 {
		// t's parameter is among its guards, so it is at least 1.
		return other.offset <= t.offset+1
	}
	return other.param == t.param && other.offset <= t.offset
}

// atMost reports whether a ≤ b whatever their parameters are: each term of a must be under one of b.
func (c *Checker) atMost(a, b term.Level) bool {
	f := flattening{Checker: c, known: map[term.Level][]guarded{}}
	upper := f.flatten(b)
	return !slices.ContainsFunc(f.flatten(a), func(t guarded) bool { return !f.isCovered(t, upper) })
}

// A flattening numbers the parameters that it meets, and keeps the terms of each level.
type flattening struct {
	*Checker
	params []term.Level
	known  map[term.Level][]guarded
	kept   int
}

// mostGuarded bounds the memory of one comparison of levels.
const mostGuarded = 1 << 22

func (f *flattening) bit(param term.Level) uint64 {
	at := slices.Index(f.params, param)
	if at < 0 {
		at, f.params = len(f.params), append(f.params, param)
	}
	if at >= 64 {
		panic(exhausted("it compares levels of more than 64 parameters"))
	}
	return 1 << at
}

func (f *flattening) isCovered(t guarded, terms []guarded) bool {
	f.spend(int64(len(terms)))
	return slices.ContainsFunc(terms, func(other guarded) bool { return other.covers(t) })
}

// add keeps only the terms that no other covers. Without that, a chain of imax has exponentially many.
func (f *flattening) add(terms []guarded, t guarded) []guarded {
	if f.isCovered(t, terms) {
		return terms
	}
	return append(slices.DeleteFunc(terms, t.covers), t)
}

// flatten returns the terms of l. Each is above 0 exactly where its guards are.
func (f *flattening) flatten(l term.Level) []guarded {
	terms, known := f.known[l]
	if known || l == term.Zero {
		return terms
	}
	f.enter()
	switch n := f.store.LevelOf(l); n.Kind {
	case term.Succ:
		terms = []guarded{{offset: 1}}
		for _, t := range f.flatten(n.A) {
			terms = f.add(terms, guarded{t.guards, t.param, t.offset + 1})
		}
	case term.Max:
		for _, t := range slices.Concat(f.flatten(n.A), f.flatten(n.B)) {
			terms = f.add(terms, t)
		}
	case term.IMax:
		// The left side counts where some term of the right side is above 0.
		for _, right := range f.flatten(n.B) {
			terms = f.add(terms, right)
			for _, t := range f.flatten(n.A) {
				terms = f.add(terms, guarded{t.guards | right.guards, t.param, t.offset})
			}
		}
	default:
		terms = []guarded{{guards: f.bit(l), param: f.bit(l)}}
	}
	f.leave()
	if f.kept += len(terms); f.kept > mostGuarded {
		panic(exhausted("it compares levels that are too large"))
	}
	f.known[l] = terms
	return terms
}
