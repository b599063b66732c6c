package rules

import (
	"fmt"

	"formal/internal/lean/decl"
	"formal/internal/report"
)

// hollowReason completes "the statement …", or is empty.
func hollowReason(h decl.Hollow) string {
	switch {
	case !h.Baseless.IsZero():
		return fmt.Sprintf("assumes `%s`, which has no base case", h.Baseless.UserFacing())
	case h.IsTrue:
		return "unfolds to `True`"
	case h.IsAssumed:
		return "concludes one of its own hypotheses"
	}
	return ""
}

// absurdityFindings refuses to admit an axiom from which anything follows, whether or not the proof uses it yet.
func absurdityFindings(src *SourceMap, r *RowFacts) (findings []report.Finding) {
	for _, beneath := range r.Admitted {
		if axiom := beneath[0]; axiom.IsAbsurd {
			name := NameOf(axiom.Decl)
			findings = append(findings, report.Finding{Code: report.CodeAssumptionOutsideAllowlist, Assumption: name, Cause: name, Location: src.Location(axiom.Decl),
				Message: fmt.Sprintf("`%s` admits the axiom `%s`, which is plainly false, so that anything follows from it", r.Row.Key, name),
				Hint:    "state what you mean to assume, or make the row pending while its proof is open"})
		}
	}
	return findings
}
