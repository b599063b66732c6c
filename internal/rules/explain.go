package rules

import (
	"slices"

	"formal/allowlist"
	"formal/internal/lean/decl"
	"formal/internal/report"
	"formal/internal/sys/lists"
)

// FootprintOf judges a constant that is present, with or without a row.
func FootprintOf(src *SourceMap, inv *Inventory, r *RowFacts) report.Footprint {
	c := Row(src, inv, r)
	return report.Footprint{
		Name: c.Name, Module: c.Module, Kind: r.Decl.Kind, Location: c.Location, Statement: c.StatementElaborated, StatementPlain: c.StatementPlain,
		Assumptions: c.Assumptions, Inventoried: r.Row.Statement != "", Verdict: c.Verdict, Findings: c.Findings, Evidence: c.Evidence, Pending: c.Pending,
	}
}

// Provisional judges only what a constant of unsaved text rests on: its statement is not matched.
func Provisional(src *SourceMap, inv *Inventory, c decl.Constant) report.Footprint {
	r := inv.NewRow(c.Decl.Ref)
	r.Constant, r.Policy.Faults = c, nil
	r.Assumptions = lists.Map(c.Causes, func(c decl.Cause) Assumption {
		_, listed := src.Modules[c.Decl.Module]
		return Assumption{Cause: c, InToolchain: !listed}
	})
	SortAssumptions(r.Assumptions)
	f := report.Footprint{
		Name: r.Row.Key, Module: c.Decl.Module.String(), Kind: c.Decl.Kind, Location: src.Location(*c.Decl), Assumptions: axiomNames(r.Assumptions),
		Inventoried: r.Row.Statement != "", Verdict: report.OK, Findings: report.InOrder(slices.Concat(unsafeFindings(r), footprintFindings(src, inv, r))),
	}
	if len(f.Findings) > 0 {
		f.Verdict = f.Findings[0].Code
	}
	return f
}

// Explain is FootprintOf with its reasons. traced holds the constant's assumptions, each with its path.
// macros are the repository's that the source of the definitions under it may use.
func Explain(src *SourceMap, inv *Inventory, r *RowFacts, traced []Assumption, macros []decl.Decl) *report.Explanation {
	x := &report.Explanation{Footprint: FootprintOf(src, inv, r), ReadingList: readingList(src, r), TrustedBase: lists.OrEmpty(trustedBase(src, r)), Routes: []report.Route{}}
	x.Macros = lists.Map(macros, func(d decl.Decl) report.Reading { return report.Reading{Step: src.Step(d), Source: src.Source(d)} })
	x.Notes = (&report.Constant{Name: x.Name, Location: x.Location, Hollow: hollowReason(r.Hollow)}).HollowNotes()
	for _, a := range withoutBareHole(traced) {
		if a.Kind == decl.CauseHole {
			x.Routes = append(x.Routes, report.Route{Assumption: allowlist.Hole, Path: append(src.path(a.Path), report.Step{Name: allowlist.Hole})})
		} else if a.isAxiom() {
			x.Routes = append(x.Routes, report.Route{Assumption: NameOf(a.Decl), Native: allowlist.Classify(a.axiom()) == allowlist.ClassNative, Path: src.path(a.Path)})
		}
	}
	return x
}

// readingList returns the repository's written definitions under a statement, each after those that it uses.
func readingList(src *SourceMap, r *RowFacts) []report.Reading {
	list, unseen := []report.Reading{}, map[decl.Ref]*Reached{}
	for _, d := range r.Beneath {
		unseen[d.Ref] = d
	}
	var visit func([]decl.Ref)
	visit = func(refs []decl.Ref) {
		for _, ref := range refs {
			d := unseen[ref]
			if d == nil || !src.InRepository(ref.Module) {
				continue
			}
			delete(unseen, ref)
			visit(d.Uses)
			// A field is read with its structure.
			if source := src.Source(d.Decl); source != "" && !d.Projection {
				list = append(list, report.Reading{Step: src.Step(d.Decl), Source: source})
			}
			visit(d.Family)
		}
	}
	visit(r.Roots())
	return list
}
