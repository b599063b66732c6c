package audit

import (
	"fmt"
	"slices"
	"strings"

	"formal/inventory"
)

// claimFindings holds the claim to the bindings and to its own lists. It needs no Lean.
func claimFindings(p *promises, top string) (findings []Finding) {
	claim := p.Claim
	if claim == nil {
		return nil
	}
	bound := map[string]bool{}
	for _, target := range claim.Targets {
		unbound := func(line int, hint, why string) {
			findings = append(findings, Finding{Code: CodeProofTargetUnbound, Constant: target, Location: p.at(line), Hint: hint,
				Message: fmt.Sprintf("the claim's target `%s` %s", target, why)})
		}
		const form = `bind it to the code that it models: binding = "path::item; test path::name", relative to the repository's top`
		row, hasRow := p.rowNamed(target)
		binding, err := inventory.ParseBinding(row.Binding)
		switch {
		case !hasRow:
			unbound(claim.LineOf("targets"), fmt.Sprintf("run `formal add %s`, or drop the target", shellWord(target)), "has no row")
		case strings.TrimSpace(row.Binding) == "":
			unbound(row.Line, form, "has no binding")
		case err != nil:
			unbound(row.LineOf("binding"), form, "has a malformed binding: "+err.Error())
		default:
			bound[binding.Item.Key()] = true
			for _, ref := range binding.Refs() {
				if err := ref.Resolve(top); err != nil {
					unbound(row.LineOf("binding"), form, fmt.Sprintf("is bound to %s: %v", ref, err))
				}
			}
		}
	}
	for _, decision := range claim.Verified {
		if ref, err := inventory.ParseRef(decision); err != nil || !bound[ref.Key()] {
			findings = append(findings, Finding{Code: CodeClaimBeyondNamedDecisions, Cause: decision, Location: p.at(claim.LineOf("verified")),
				Message: fmt.Sprintf("the claim calls `%s` verified, but no target is bound to it", decision),
				Hint:    "bind a target to it, or drop it from `verified`"})
		}
	}
	for _, component := range claim.RestsOn {
		if !lists(claim.Trusted, component) {
			findings = append(findings, Finding{Code: CodeTrustedDependencyUnnamed, Cause: component, Location: p.at(claim.LineOf("rests_on")),
				Message: fmt.Sprintf("the claim rests on `%s`, which `trusted` does not name", component), Hint: "add it to `trusted` under [claim]"})
		}
	}
	return findings
}

// trustFindings holds the trusted base that was found under a target to the claim's list.
func trustFindings(p *promises, c Constant) (findings []Finding) {
	if p.Claim == nil || !lists(p.Claim.Targets, c.Name) {
		return nil
	}
	for _, code := range c.TrustedBase {
		if !lists(p.Claim.Trusted, code.Name) {
			findings = append(findings, Finding{Code: CodeTrustedDependencyUnnamed, Constant: c.Name, Cause: code.Name, Location: code.Location,
				Message: fmt.Sprintf("the target `%s` speaks of `%s`, in whose place other code runs (`%s`), and `trusted` does not name it", c.Name, code.Name, code.Reason),
				Hint:    fmt.Sprintf("make it a plain definition, or add %q to `trusted` under [claim]", code.Name)})
		}
	}
	return findings
}

func claimOf(p *promises) *Claim {
	c := p.Claim
	if c == nil {
		return nil
	}
	return &Claim{Targets: orEmpty(c.Targets), Verified: orEmpty(c.Verified), Trusted: orEmpty(c.Trusted), RestsOn: orEmpty(c.RestsOn), Location: p.at(c.Line)}
}

// concludeClaim says what may be claimed, given every row's verdict.
func concludeClaim(r *Report) {
	c := r.Claim
	if c == nil {
		return
	}
	c.Holds, c.Assumptions = len(c.Targets) > 0 && len(r.Findings) == 0 && r.Shard == nil, nil
	for _, row := range r.Constants {
		if lists(c.Targets, row.Name) {
			c.Holds = c.Holds && row.Verdict == OK
			c.Assumptions = append(c.Assumptions, row.Assumptions...)
		}
	}
	c.Assumptions = sortedSet(c.Assumptions)
	phrase := func(names []string, none, one, many string) string {
		if len(names) == 0 {
			return none
		}
		return fmt.Sprintf([]string{one, many}[min(len(names)-1, 1)], quoted(names))
	}
	c.Sentence = strings.Join(slices.DeleteFunc([]string{
		phrase(c.Verified, "The model, and no named decision, satisfies", "The decision %s satisfies", "The decisions %s satisfy"),
		phrase(c.Targets, "no Lean specification", "the Lean specification %s", "the Lean specifications %s"),
		phrase(c.Assumptions, "under no axiom", "under the assumption %s", "under the assumptions %s"),
		phrase(c.Trusted, "", "and trusting %s", "and trusting %s"),
	}, func(part string) bool { return part == "" }), " ") + "."
	if !c.Holds {
		c.Sentence = "Not established: t" + c.Sentence[1:]
	}
}

func coverageOf(p *promises) *Coverage {
	if len(p.Criteria) == 0 {
		return nil
	}
	claimants := map[string][]string{}
	for _, row := range p.Rows {
		for _, id := range row.Covers {
			claimants[id] = append(claimants[id], row.Key)
		}
	}
	return &Coverage{
		Caveat: "A link does not show that the theorem captures the requirement; a reader must judge that.",
		Criteria: mapped(p.Criteria, func(c inventory.Criterion) Criterion {
			criterion := Criterion{ID: c.ID, Says: c.Says, Rows: orEmpty(claimants[c.ID]), Location: p.at(c.Line)}
			if c.Waiver != nil {
				criterion.WaiverKind, criterion.WaiverReason = c.Waiver.Kind, c.Waiver.Reason
			}
			return criterion
		}),
	}
}

// concludeCoverage gives each criterion its status. A shard gives the benefit of the doubt to rows that it did not judge.
func concludeCoverage(r *Report) {
	if r.Coverage == nil {
		return
	}
	verdicts := map[string]Code{}
	for _, row := range r.Constants {
		verdicts[row.Name] = row.Verdict
	}
	for i := range r.Coverage.Criteria {
		c := &r.Coverage.Criteria[i]
		has := func(verdict Code) bool {
			return slices.ContainsFunc(c.Rows, func(row string) bool { return verdicts[row] == verdict })
		}
		switch {
		case has(OK):
			c.Status = "covered"
		case c.WaiverKind != "":
			c.Status = "waived"
		case r.Shard != nil && has(""):
			c.Status = "undecided"
		default:
			c.Status = "uncovered"
			f := Finding{Code: CodeCriterionUncovered, Cause: c.ID, Location: c.Location, Detail: c.Says,
				Message: fmt.Sprintf("criterion `%s` has neither a passing row nor a waiver", c.ID),
				Hint:    fmt.Sprintf(`give a row covers = [%q], or waive it: waiver = { kind = "judgment", reason = "…" }`, c.ID)}
			if len(c.Rows) > 0 {
				f.Hint = "make " + quoted(c.Rows) + " pass"
			}
			r.Findings = append(r.Findings, f)
		}
	}
}
