package audit

import (
	"fmt"
	"slices"

	"formal/internal/lean/decl"
	"formal/internal/lean/leanname"
)

// mediation is the one kind that has a rule of its own.
const mediation = "mediation"

// kindFindings holds a statement to the rule of what it is offered as.
func kindFindings(g *guide, p *promises, r *rowFacts) (findings []Finding) {
	offered, key := r.row.OfferedAs, r.row.Key
	if offered == "" {
		return nil
	}
	kind := p.Kinds[offered]
	breach := func(code Code, hint, format string, args ...any) {
		message := fmt.Sprintf("`%s` is offered as %s, but ", key, offered) + fmt.Sprintf(format, args...)
		findings = append(findings, Finding{Code: code, Message: message, Location: p.at(r.row.LineOf("offered_as")), Hint: hint})
	}
	isReachability := func(h decl.Hypothesis) bool {
		if len(kind.Reachability) > 0 {
			return slices.Contains(kind.Reachability, h.Name.UserFacing())
		}
		return h.Recursive && !g.InToolchain(h.Module)
	}
	if (offered == mediation || len(kind.Reachability) > 0) && !slices.ContainsFunc(r.hypotheses, isReachability) {
		code := CodeTheoremNotAsOffered
		if offered == mediation {
			code = CodeMediationClaimedFromComposition
		}
		breach(code, fmt.Sprintf("state it for every reachable state, offer it as composition, or name the predicate in `reachability` under [kind.%s]", offered),
			"no hypothesis of it is a reachability predicate, so it says nothing of the states of an execution")
	}
	mentioned := slices.Clone(r.Form.Constants)
	for _, d := range r.beneath {
		if g.InRepository(d.Module) {
			mentioned = append(mentioned, d.Mentions...)
		}
	}
	mentioned = mapped(mentioned, leanname.Name.UserFacing)
	hint := fmt.Sprintf("change the statement or its `offered_as`; the rule is at %s", p.at(kind.Line))
	for _, name := range kind.MustMention {
		if !slices.Contains(mentioned, name) {
			breach(CodeTheoremNotAsOffered, hint, "its statement does not mention `%s`", name)
		}
	}
	for _, name := range kind.MustNotMention {
		if slices.Contains(mentioned, name) {
			breach(CodeTheoremNotAsOffered, hint, "its statement mentions `%s`", name)
		}
	}
	return findings
}
