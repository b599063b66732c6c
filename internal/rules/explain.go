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

// BehindSource is what the source of the definitions under a statement does not show.
type BehindSource struct {
	// Auxiliaries are sealed as parts of those, or of the statement. Macros are the repository's that their source may use.
	Auxiliaries, Macros []decl.Decl
}

// Explain is FootprintOf with its reasons. traced holds the constant's assumptions, each with its path.
func Explain(src *SourceMap, inv *Inventory, r *RowFacts, traced []Assumption, behind BehindSource) *report.Explanation {
	x := &report.Explanation{Footprint: FootprintOf(src, inv, r), ReadingList: readingList(src, r, behind.Auxiliaries), TrustedBase: lists.OrEmpty(trustedBase(src, r)), Routes: []report.Route{}}
	x.Macros = lists.Map(behind.Macros, src.reading)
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

// reading quotes a declaration, or the one from whose source it was generated.
func (src *SourceMap) reading(d decl.Decl) report.Reading {
	reading := report.Reading{Step: src.Step(d), Source: src.text(d.Module, d.Range)}
	reading.Name = authorOf(d)
	return reading
}

// readingList returns the repository's written definitions under a statement, each after those that it uses.
// Before them come the auxiliaries that stem from none of those, such as an instance that a macro declares.
func readingList(src *SourceMap, r *RowFacts, auxiliaries []decl.Decl) []report.Reading {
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
			if src.Source(d.Decl) != "" && !d.Projection {
				list = append(list, src.reading(d.Decl))
			}
			visit(d.Family)
		}
	}
	visit(r.Roots())
	for _, d := range lists.Map(auxiliaries, src.reading) {
		if !slices.ContainsFunc(list, func(shown report.Reading) bool {
			return shown.Location == d.Location && (d.Source != "" || shown.Name == d.Name)
		}) {
			list = slices.Insert(list, 0, d)
		}
	}
	return list
}
