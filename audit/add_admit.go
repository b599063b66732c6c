package audit

import (
	"context"
	"fmt"
	"slices"

	"formal/allowlist"
	"formal/internal/engine/facts"
	"formal/internal/lean/decl"
	"formal/internal/lean/lake"
	"formal/internal/lean/leanname"
	"formal/internal/text/suggest"
	"formal/inventory"
)

// findAdmitted requires each new admission to name an axiom that the modules, the rows or the package can reach.
func (a *adding) findAdmitted(ctx context.Context, modules []leanname.Name) error {
	given := append([]string{allowlist.NativeEvaluation}, allowlist.Standard...)
	for _, admission := range a.draft.admissions {
		if slices.Contains(given, admission.Assumption) {
			continue
		}
		name, err := leanname.Parse(admission.Assumption)
		if err != nil {
			return err
		}
		// The modules whose text has the name are few, and usually enough.
		found, err := a.locateByText(ctx, []leanname.Name{name})
		if err != nil {
			return err
		} else if slices.ContainsFunc(found[0], declaresAxiom) {
			continue
		}
		all, err := a.packageModules(ctx)
		if err != nil {
			return err
		}
		all = lake.SortedSet(slices.Concat(all, modules, mapped(a.draft.before.Rows, func(row inventory.Row) leanname.Name { return row.Module })))
		if err := a.consult(ctx, need{modules: all}, func(s *facts.Session) error { return findAxiom(ctx, a.guide(s), all, name, given) }); err != nil {
			return err
		}
	}
	return nil
}

func declaresAxiom(d decl.Decl) bool { return d.Kind == "axiom" }

// findAxiom looks in the modules and their imports. Near names are among the modules' own axioms and those given.
func findAxiom(ctx context.Context, g *guide, modules []leanname.Name, name leanname.Name, given []string) error {
	usable, failures := buildFindings(g, modules)
	found, err := g.Locate(ctx, usable, []leanname.Name{name})
	if err != nil || slices.ContainsFunc(found[0], declaresAxiom) {
		return err
	}
	declared, err := g.Declarations(ctx, usable)
	if err != nil {
		return err
	}
	axioms := append(mapped(where(slices.Concat(declared...), declaresAxiom), nameOf), given...)
	err = &UnknownName{Kind: "axiom", Name: name.String(), Near: suggest.Near(name.String(), sortedSet(axioms)),
		Unbuilt: mapped(failures, func(f Finding) string { return f.Cause })}
	if len(found[0]) > 0 {
		err = fmt.Errorf("%w\n  the %s of that name needs no admission; `formal why %s` lists the axioms under it", err, found[0][0].Kind, shellWord(name.String()))
	}
	return err
}
