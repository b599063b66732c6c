package rules

import (
	"fmt"
	"slices"

	"formal/internal/lean/decl"
	"formal/internal/lean/leanname"
	"formal/internal/report"
	"formal/internal/sys/lists"
	"formal/inventory"
)

// kindFindings holds a statement to the rule of what it is offered as.
func kindFindings(src *SourceMap, inv *Inventory, r *RowFacts) (findings []report.Finding) {
	offered, key := r.Row.OfferedAs, r.Row.Key
	if offered == "" {
		return nil
	}
	kind := inv.Kinds[offered]
	breach := func(code report.Code, hint, format string, args ...any) {
		message := fmt.Sprintf("`%s` is offered as %s, but ", key, offered) + fmt.Sprintf(format, args...)
		findings = append(findings, report.Finding{Code: code, Message: message, Location: inv.At(r.Row.LineOf("offered_as")), Hint: hint})
	}
	if kind.Forbidden {
		breach(report.CodeTheoremNotAsOffered, fmt.Sprintf("offer it as another kind; the rule is at %s", inv.At(kind.Line)), "that kind is forbidden")
	}
	isReachability := func(h decl.Hypothesis) bool {
		if len(kind.Reachability) > 0 {
			return slices.Contains(kind.Reachability, h.Name.UserFacing())
		}
		return h.Recursive && !src.Modules[h.Module].InToolchain
	}
	code, needsReachability := report.CodeTheoremNotAsOffered, offered == inventory.Mediation || len(kind.Reachability) > 0
	if offered == inventory.Mediation {
		code = report.CodeMediationClaimedFromComposition
	}
	if at := slices.IndexFunc(r.Hypotheses, func(h decl.Hypothesis) bool { return h.Baseless }); needsReachability && at >= 0 {
		breach(code, "give the predicate a constructor for the initial states", "it assumes `%s`, which has no base case, so it speaks of no state", r.Hypotheses[at].Name.UserFacing())
	} else if needsReachability && !slices.ContainsFunc(r.Hypotheses, isReachability) {
		breach(code, fmt.Sprintf("state it for every reachable state, offer it as composition, or name the predicate in `reachability` under [kind.%s]", offered),
			"no hypothesis of it is a reachability predicate, so it says nothing of the states of an execution")
	}
	mentioned := slices.Clone(r.Form.Constants)
	for _, d := range r.Beneath {
		if src.InRepository(d.Module) {
			mentioned = append(mentioned, d.Mentions...)
		}
	}
	mentioned = lists.Map(mentioned, leanname.Name.UserFacing)
	hint := fmt.Sprintf("change the statement or its `offered_as`; the rule is at %s", inv.At(kind.Line))
	for _, name := range kind.MustMention {
		if !slices.Contains(mentioned, name) {
			breach(report.CodeTheoremNotAsOffered, hint, "its statement does not mention `%s`", name)
		}
	}
	for _, name := range kind.MustNotMention {
		if slices.Contains(mentioned, name) {
			breach(report.CodeTheoremNotAsOffered, hint, "its statement mentions `%s`", name)
		}
	}
	return findings
}
