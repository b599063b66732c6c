package audit

import (
	"context"
	"slices"

	"formal/allowlist"
	"formal/internal/engine/facts"
	"formal/internal/lean/decl"
	"formal/internal/lean/leanname"
	"formal/inventory"
)

// Footprint says what any constant states and rests on. module may be empty unless several declare the name.
func (e *Engine) Footprint(ctx context.Context, name, module string) (*Footprint, error) {
	return about(ctx, e, name, module, func(g *guide, p *promises, r *rowFacts) (*Footprint, error) {
		footprint := footprintOf(g, p, r)
		return &footprint, nil
	})
}

// Why is Footprint with the path to each assumption, and the definitions that a reviewer must read.
func (e *Engine) Why(ctx context.Context, name, module string) (*Explanation, error) {
	return about(ctx, e, name, module, func(g *guide, p *promises, r *rowFacts) (*Explanation, error) {
		x := &Explanation{Footprint: footprintOf(g, p, r), ReadingList: readingList(g, r), TrustedBase: orEmpty(trustedBase(g, r)), Routes: []Route{}}
		// A policy that admits none of the standard axioms gets a path to each.
		loud := allowlist.Of(where(r.policy.Admitted, func(word string) bool { return !slices.Contains(allowlist.Standard, word) })...)
		constants, err := g.Constants(ctx, []decl.Target{{Ref: r.ref(), Quiet: quietAxioms(loud)}})
		if err != nil {
			return nil, err
		}
		all, err := grounds(ctx, g.Session, constants[0].Causes, loud)
		for _, on := range withoutBareHole(all) {
			if on.Kind == decl.CauseHole {
				x.Routes = append(x.Routes, Route{Assumption: allowlist.Hole, Path: append(g.path(on.Path), Step{Name: allowlist.Hole})})
			} else if on.isAxiom() {
				x.Routes = append(x.Routes, Route{Assumption: nameOf(on.Decl), Native: allowlist.Classify(on.axiom()) == allowlist.ClassNative, Path: g.path(on.Path)})
			}
		}
		return x, err
	})
}

// Only narrows an explanation to the routes to one assumption, or to those of native evaluation.
func (x *Explanation) Only(assumption string) error {
	if assumption == "sorry" {
		assumption = allowlist.Hole
	}
	if native := where(x.Routes, func(r Route) bool { return r.Native }); assumption == allowlist.NativeEvaluation && len(native) > 0 {
		x.Routes = native
		return nil
	}
	if !lists(x.Assumptions, assumption) {
		return &UnknownName{Kind: "assumption of `" + x.Name + "` called", Name: assumption, Near: x.Assumptions}
	}
	x.Routes = where(x.Routes, func(r Route) bool { return lists([]string{assumption}, r.Assumption) })
	return nil
}

// about finds a constant, gathers its facts, and describes them.
func about[T any](ctx context.Context, e *Engine, name, module string, describe func(*guide, *promises, *rowFacts) (T, error)) (T, error) {
	return serve(ctx, e, func() (result T, err error) {
		p, err := e.optionalPromises()
		if err != nil {
			return result, err
		}
		ref, err := e.resolve(ctx, p, name, module)
		if err != nil {
			return result, err
		}
		r := p.factsFor(ref)
		err = e.consult(ctx, need{modules: []leanname.Name{ref.Module}, reads: true}, func(s *facts.Session) error {
			if err := gather(ctx, s, []*rowFacts{r}, e.ahead()...); err != nil {
				return err
			}
			if r.Decl == nil {
				return e.notDeclared(r)
			}
			if r.statement.Err != nil && r.row.Statement != "" {
				return r.statement.Err
			}
			result, err = describe(e.guide(s), p, r)
			return err
		})
		return result, err
	})
}

func (e *Engine) notDeclared(r *rowFacts) error {
	if r.failure != nil {
		return &ModuleBuildFailed{buildFinding(e, r.row.Module, *r.failure)}
	}
	return &UnknownName{Kind: "constant in module " + r.row.Module.String() + " called", Name: r.row.Key, Near: r.near}
}

// ahead lists the modules that later requests are likely to ask about.
func (e *Engine) ahead() []leanname.Name {
	if !e.options.LongLived {
		return nil
	}
	return where(e.requested, func(module leanname.Name) bool { return e.session.Module(module) != nil })
}

// resolve finds the module of a constant: the one given, else its row's, else the one that declares it.
func (e *Engine) resolve(ctx context.Context, p *promises, name, module string) (ref decl.Ref, err error) {
	if ref.Name, err = leanname.Parse(name); err != nil {
		return ref, err
	}
	if module != "" {
		ref.Module, err = leanname.Parse(module)
		return ref, err
	}
	if at, ok := p.rowOf(ref.Name); ok {
		ref.Module = p.Rows[at].Module
		return ref, nil
	}
	decls, err := e.locate(ctx, []leanname.Name{ref.Name})
	if err == nil {
		ref.Module = decls[0].Module
	}
	return ref, err
}

// factsFor begins the facts of a constant: with its row if it has one, else with a row that promises nothing.
func (p *promises) factsFor(ref decl.Ref) *rowFacts {
	if at, ok := p.rowOf(ref.Name.UserFacing()); ok && p.Rows[at].Module == ref.Module {
		return p.rowFacts([]int{at})[0]
	}
	return &rowFacts{row: inventory.Row{Key: ref.Name.UserFacing().String(), Name: ref.Name, Module: ref.Module}, policy: p.generalPolicy()}
}

// orNone gives a package with no inventory an empty one.
func (p *promises) orNone() *promises {
	if p == nil {
		return &promises{Inventory: &inventory.Inventory{}}
	}
	return p
}

func footprintOf(g *guide, p *promises, r *rowFacts) Footprint {
	c := judge(g, p.orNone(), r)
	return Footprint{
		Name: c.Name, Module: c.Module, Kind: r.Decl.Kind, Location: c.Location, Statement: c.StatementElaborated,
		Assumptions: c.Assumptions, Inventoried: r.row.Statement != "", Verdict: c.Verdict, Findings: c.Findings,
	}
}

// readingList returns the repository's written definitions under a statement, each after those that it uses.
func readingList(g *guide, r *rowFacts) []Reading {
	list, seen := []Reading{}, map[decl.Ref]bool{}
	var visit func([]decl.Ref)
	visit = func(refs []decl.Ref) {
		for _, ref := range refs {
			if seen[ref] || !g.InRepository(ref.Module) {
				continue
			}
			seen[ref] = true
			d := r.meaning[ref]
			visit(d.Uses)
			// A field is read with its structure.
			if source := g.source(d.Decl); source != "" && !d.Projection {
				list = append(list, Reading{Step: g.step(d.Decl), Source: source})
			}
			visit(d.Family)
		}
	}
	visit(r.Uses)
	return list
}
