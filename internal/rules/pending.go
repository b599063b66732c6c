package rules

import (
	"slices"

	"formal/internal/lean/decl"
	"formal/internal/lean/leanname"
	"formal/internal/report"
	"formal/internal/sys/lists"
)

// withoutPendingHoles drops the findings about holes that a pending row tolerates: those in proofs.
func withoutPendingHoles(r *RowFacts, findings []report.Finding) []report.Finding {
	if !r.Row.Pending || r.Decl == nil {
		return findings
	}
	isHole := func(f report.Finding) bool { return f.Code == report.CodeProofHoleAssumption }
	holes, others := lists.Filter(findings, isHole), slices.DeleteFunc(slices.Clone(findings), isHole)
	inMeaning := holesInMeaning(r)
	if len(inMeaning) == 0 {
		return others
	}
	if atFault := lists.Filter(holes, func(f report.Finding) bool { return slices.Contains(inMeaning, f.Cause) }); len(atFault) > 0 {
		holes = atFault
	}
	for i := range holes {
		holes[i].Detail = "a pending row may have a hole in its proof, but not in its statement or in the data of a definition under it"
		holes[i].Hint = "write out what the `sorry` stands for"
	}
	return append(others, holes...)
}

// holesInMeaning names the declarations in which a hole leaves open what the row says.
func holesInMeaning(r *RowFacts) (names []string) {
	if r.HasHole || slices.Contains(r.Form.Constants, leanname.Of("sorryAx")) {
		names = append(names, authorOf(*r.Decl))
	}
	for _, d := range r.Definitions() {
		if d.Hole != (decl.Ref{}) {
			names = append(names, d.Hole.Name.UserFacing().String())
		}
	}
	return names
}

// RestsOnHole reports whether a `sorry` is among the causes.
func RestsOnHole(causes []decl.Cause) bool {
	return slices.ContainsFunc(causes, func(c decl.Cause) bool {
		return c.Kind == decl.CauseHole || c.Kind == decl.CauseAxiom && c.Decl.Name.UserFacing() == leanname.Of("sorryAx")
	})
}

// restsOnHole counts the lemmas that rewrite natively evaluated code too.
func (r *RowFacts) restsOnHole() bool {
	return RestsOnHole(lists.Map(r.Assumptions, func(a Assumption) decl.Cause { return a.Cause }))
}
