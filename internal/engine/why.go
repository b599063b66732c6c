package engine

import (
	"context"
	"errors"
	"slices"

	"formal/allowlist"
	"formal/internal/engine/snapshot"
	"formal/internal/lean/decl"
	"formal/internal/lean/leanname"
	"formal/internal/lean/plain"
	"formal/internal/report"
	"formal/internal/rules"
	"formal/internal/sys/lists"
)

// Footprint says what any constant states and rests on. module may be empty unless several declare the name.
func (e *Engine) Footprint(ctx context.Context, name, module string) (*report.Footprint, error) {
	return about(ctx, e, name, module, func(s *Session, inv *rules.Inventory, r *rules.RowFacts) (*report.Footprint, error) {
		return new(rules.FootprintOf(s.Sources, inv, r)), nil
	})
}

// Why is Footprint with the path to each assumption, and the definitions that a reviewer must read.
func (e *Engine) Why(ctx context.Context, name, module string) (*report.Explanation, error) {
	return about(ctx, e, name, module, func(s *Session, inv *rules.Inventory, r *rules.RowFacts) (*report.Explanation, error) {
		// A policy that admits none of the standard axioms gets a path to each.
		strict := allowlist.Of(lists.Filter(r.Policy.Admitted, func(word string) bool { return !slices.Contains(allowlist.Standard, word) })...)
		constants, err := s.Constants(ctx, []decl.Target{{Ref: r.Ref(), Quiet: quietAxioms(strict)}})
		if err != nil {
			return nil, err
		}
		traced, err := s.assumptions(ctx, constants[0].Causes, strict)
		if err != nil {
			return nil, err
		}
		behind, err := s.behindSource(ctx, r)
		return rules.Explain(s.Sources, inv, r, traced, behind), err
	})
}

// behindSource loads the text of the definitions under a statement, and finds what that does not show.
func (s *Session) behindSource(ctx context.Context, r *rules.RowFacts) (behind rules.BehindSource, err error) {
	own := s.inRepository(lists.Map(r.Beneath, func(d *rules.Reached) decl.Decl { return d.Decl }))
	if behind.Auxiliaries, err = s.Auxiliaries(ctx, append(lists.Map(own, func(d decl.Decl) decl.Ref { return d.Ref }), r.Ref())); err != nil {
		return behind, err
	}
	behind.Auxiliaries = s.inRepository(behind.Auxiliaries)
	behind.Macros, err = s.Macros(ctx, slices.Concat(own, behind.Auxiliaries))
	s.files.LoadDefinitions(s.Sources, r)
	for _, d := range slices.Concat(behind.Auxiliaries, behind.Macros) {
		s.files.loadText(s.Sources, d.Module)
	}
	return behind, err
}

// about finds a constant, gathers its facts, and describes them.
func about[T interface{ SetNote(string) }](ctx context.Context, e *Engine, name, module string, describe func(*Session, *rules.Inventory, *rules.RowFacts) (T, error)) (T, error) {
	return Do(ctx, e, func(pkg *Package) (result T, err error) {
		inv, err := pkg.Files.optionalInventory()
		if err != nil {
			return result, err
		}
		ref, err := pkg.Finder.resolve(ctx, inv, name, module)
		if err != nil {
			return result, err
		}
		r := inv.NewRow(ref)
		need := Need{Modules: []leanname.Name{ref.Module}, Reads: true}
		if need.later, err = pkg.Modules.laterCode(ctx, inv, []*rules.RowFacts{r}); err != nil {
			return result, err
		}
		err = pkg.Builder.WithSession(ctx, need, func(s *Session) error {
			var prefetch []leanname.Name
			if pkg.Options.LongLived {
				prefetch = lists.Filter(pkg.Builder.requested, func(m leanname.Name) bool { return s.Module(m) != nil })
			}
			if err := s.requireBuilt(ref.Module); err != nil {
				return err
			}
			unread := s.Gather(ctx, inv, []*rules.RowFacts{r}, prefetch...)
			// If the rest can be had without the helper, the failure was the helper's.
			if unread != nil && (errors.Is(unread, snapshot.ErrMoved) || s.gatherPlainly(ctx, inv, r, unread) != nil) {
				return unread
			}
			if r.Decl == nil {
				return &report.UnknownName{Kind: "constant in module " + r.Row.Module.String() + " called", Name: r.Row.Key, Near: r.Near}
			}
			if unread == nil && r.ReadErr != nil && r.Row.Statement != "" {
				return r.ReadErr
			}
			if result, err = describe(s, inv, r); err == nil && unread != nil {
				result.SetNote("the statement is printed plainly, since Lean could not be asked: " + unread.Error())
			}
			return err
		})
		return result, err
	})
}

// gatherPlainly is Gather from the compiled files alone. A row's text stays unjudged, for the reason unread.
func (s *Session) gatherPlainly(ctx context.Context, inv *rules.Inventory, r *rules.RowFacts, unread error) error {
	rows := []*rules.RowFacts{r}
	if err := s.inspect(ctx, rows); err != nil || r.Decl == nil {
		return err
	}
	compiled, err := s.Compiled(ctx)
	if err != nil {
		return err
	}
	if r.Statement.Printed, err = plain.Type(compiled.Library, compiled.Lookup(r.Decl.Ref)); err != nil {
		return err
	}
	if r.Row.Statement != "" {
		r.ReadErr = unread
	}
	return s.gatherBeneath(ctx, inv, rows)
}

func (s *Session) requireBuilt(module leanname.Name) error {
	if failures := rules.BuildFindings(s.Sources, module); len(failures) > 0 {
		return &report.ModuleBuildFailed{Finding: failures[0]}
	}
	return nil
}

// resolve finds the module of a constant: the one given, else its row's, else the one that declares it.
func (f Finder) resolve(ctx context.Context, inv *rules.Inventory, name, module string) (ref decl.Ref, err error) {
	if ref.Name, err = leanname.Parse(name); err != nil {
		return ref, err
	}
	if module != "" {
		ref.Module, err = leanname.Parse(module)
		return ref, err
	}
	if row, ok := inv.RowNamed(name); ok {
		ref.Module = row.Module
		return ref, nil
	}
	decls, err := f.Constants(ctx, ref.Name)
	if err == nil {
		ref.Module = decls[0].Module
	}
	return ref, err
}
