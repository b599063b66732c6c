package inspect

import (
	"context"

	"formal/internal/lean/leanname"
	"formal/internal/lean/term"
)

// A theorem is false if it is false at some universes. A disproof may take each to be its own parameter of that
// place, or a small number. Past this many ways to choose, the rest are not tried.
const (
	highestInstance = 3
	mostInstances   = 4096
)

// startAtNegation requires the given declaration to state ¬ T or T → False, where T is the asked statement at some universes.
func (s *search) startAtNegation(ctx context.Context, root *pair) error {
	s.failed = root
	return s.ask(ctx, root.given, func(f *Former) {
		negated := f.negated(f.Query.Term(root.given, 0))
		if negated == 0 {
			return
		}
		given, params := f.Term("", nil, negated), f.Store.Elements(f.Store.Params(f.Query.Declaration(root.asked).LevelParams))
		choices := append([]term.Level{term.Zero}, f.Store.Elements(f.Store.Params(f.Query.Declaration(root.given).LevelParams))...)
		for level, i := term.Zero, 0; i < highestInstance; i++ {
			level = f.Store.Level(term.Succ, level, term.Zero)
			choices = append(choices, level)
		}
		// The digits of way choose a level for each parameter. The first try leaves them all as they are.
		levels := map[term.Level]term.Level{}
		for way := 0; way < mostInstances; way++ {
			if s.match(root, f.Term("", nil, f.instantiate(f.Query.Term(root.asked, 0), levels, map[term.Expr]term.Expr{})), given) {
				s.failed = nil
				return
			}
			digits := way
			for _, param := range params {
				levels[param], digits = choices[digits%len(choices)], digits/len(choices)
			}
			if digits > 0 || len(params) == 0 {
				return
			}
		}
	})
}

// negated returns T if e is Lean's own ¬ T or T → False, and otherwise zero.
func (f *Former) negated(e term.Expr) term.Expr {
	is := func(part uint32, name string) bool {
		n := f.Store.Nodes[part]
		return n.Kind == term.Constant && f.Home(term.Const(n.A)).InToolchain && f.Name(term.Const(n.A)) == leanname.Of(name)
	}
	switch n := f.Store.Nodes[e]; {
	case n.Kind == term.App && is(n.A, "Not"):
		return term.Expr(n.B)
	case n.Kind == term.Pi && is(n.B, "False"):
		return term.Expr(n.A)
	}
	return 0
}

// instantiate copies e with other levels for its universe parameters.
func (f *Former) instantiate(e term.Expr, levels map[term.Level]term.Level, copies map[term.Expr]term.Expr) term.Expr {
	n := f.Store.Nodes[e]
	if !n.HasParams {
		return e
	}
	if copies[e] == 0 {
		f.Query.Step()
		part := func(part uint32) term.Expr { return f.instantiate(term.Expr(part), levels, copies) }
		switch n.Kind {
		case term.Sort:
			copies[e] = f.Store.Sort(f.instantiateLevel(term.Level(n.A), levels))
		case term.Constant:
			copies[e] = f.Store.Constant(term.Const(n.A), f.instantiateLevel(term.Level(n.B), levels))
		case term.App:
			copies[e] = f.Store.App(part(n.A), part(n.B))
		case term.Proj:
			copies[e] = f.Store.Proj(term.Const(n.C), uint64(n.B), part(n.A))
		default:
			copies[e] = f.Store.Binder(n.Kind, n.Name, n.Info, part(n.A), part(n.C), part(n.B))
		}
		f.Query.Return()
	}
	return copies[e]
}

func (f *Former) instantiateLevel(l term.Level, levels map[term.Level]term.Level) term.Level {
	n := f.Store.LevelOf(l)
	if chosen, ok := levels[l]; ok {
		return chosen
	} else if !n.HasParams || n.Kind == term.Param {
		return l
	}
	f.Query.Step()
	defer f.Query.Return()
	return f.Store.Level(n.Kind, f.instantiateLevel(n.A, levels), f.instantiateLevel(n.B, levels))
}
