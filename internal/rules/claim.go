package rules

import (
	"fmt"
	"strings"

	"formal/internal/report"
	"formal/internal/sys/lists"
	"formal/inventory"
)

// claimFindings holds the claim to the bindings and to its own lists.
func claimFindings(inv *Inventory) (findings []report.Finding) {
	claim := inv.Claim
	if claim == nil {
		return nil
	}
	bound := map[string]bool{}
	for _, target := range claim.Targets {
		unbound := func(line int, hint, why string) {
			findings = append(findings, report.Finding{Code: report.CodeProofTargetUnbound, Constant: target, Location: inv.At(line), Hint: hint,
				Message: fmt.Sprintf("the claim's target `%s` %s", target, why)})
		}
		const form = `bind it to the code that it models: binding = "path::item; test path::name", relative to the repository's top`
		row, hasRow := inv.RowNamed(target)
		binding, err := inventory.ParseBinding(row.Binding)
		switch {
		case !hasRow:
			unbound(claim.LineOf("targets"), fmt.Sprintf("run `formal add %s`, or drop the target", report.ShellWord(target)), "has no row")
		case strings.TrimSpace(row.Binding) == "":
			unbound(row.Line, form, "has no binding")
		case err != nil:
			unbound(row.LineOf("binding"), form, "has a malformed binding: "+err.Error())
		default:
			if bound[binding.Item.Key()] = true; claim.RequireTest && len(binding.Tests) == 0 {
				unbound(row.LineOf("binding"), form, "is bound to no test, and the claim requires one")
			}
			for _, ref := range binding.Refs() {
				if err := inv.Unresolved[ref]; err != nil {
					unbound(row.LineOf("binding"), form, fmt.Sprintf("is bound to %s: %v", ref, err))
				}
			}
		}
	}
	for _, decision := range claim.Verified {
		if ref, err := inventory.ParseRef(decision); err != nil || !bound[ref.Key()] {
			findings = append(findings, report.Finding{Code: report.CodeClaimBeyondNamedDecisions, Cause: decision, Location: inv.At(claim.LineOf("verified")),
				Message: fmt.Sprintf("the claim calls `%s` verified, but no target is bound to it", decision),
				Hint:    "bind a target to it, or drop it from `verified`"})
		}
	}
	for _, component := range claim.RestsOn {
		if !report.ContainsName(claim.Trusted, component) {
			findings = append(findings, report.Finding{Code: report.CodeTrustedDependencyUnnamed, Cause: component, Location: inv.At(claim.LineOf("rests_on")),
				Message: fmt.Sprintf("the claim rests on `%s`, which `trusted` does not name", component), Hint: "add it to `trusted` under [claim]"})
		}
	}
	return findings
}

// targetFindings holds a target to being a proof, and the trusted base that was found under it to the claim's list.
func targetFindings(inv *Inventory, c report.Constant) (findings []report.Finding) {
	if !inv.IsTarget(c.Name) {
		return nil
	}
	if !c.Evidence.CanCarry() {
		findings = append(findings, report.Finding{Code: report.CodeProofTargetUnbound, Constant: c.Name, Location: inv.At(inv.Claim.LineOf("targets")),
			Message: fmt.Sprintf("the claim's target `%s` is %s, and only a proof can carry a claim", c.Name, c.Evidence), Hint: "make a proved theorem the target"})
	}
	for _, code := range c.TrustedBase {
		if report.ContainsName(inv.Claim.Trusted, code.Name) {
			continue
		}
		f := report.Finding{Code: report.CodeTrustedDependencyUnnamed, Constant: c.Name, Cause: code.Name, Location: code.Location,
			Message: fmt.Sprintf("the target `%s` speaks of `%s`, in whose place other code runs (`%s`), and `trusted` does not name it", c.Name, code.Name, code.Reason),
			Hint:    fmt.Sprintf("make it a plain definition, or add %q to `trusted` under [claim]", code.Name)}
		if code.Lemma != "" {
			f.Detail = fmt.Sprintf("the compiler may run `%s` instead, by `%s`, which has a hole or an axiom that is not admitted", code.Replacement, code.Lemma)
			f.Hint = fmt.Sprintf("prove `%s`, or add %q to `trusted` under [claim]", code.Lemma, code.Name)
		}
		findings = append(findings, f)
	}
	return findings
}

func claimOf(inv *Inventory) *report.Claim {
	c := inv.Claim
	if c == nil {
		return nil
	}
	return &report.Claim{Targets: lists.OrEmpty(c.Targets), Verified: lists.OrEmpty(c.Verified), Trusted: lists.OrEmpty(c.Trusted), RestsOn: lists.OrEmpty(c.RestsOn), Location: inv.At(c.Line)}
}

func coverageOf(inv *Inventory) *report.Coverage {
	if len(inv.Criteria) == 0 {
		return nil
	}
	claimants := map[string][]string{}
	for _, row := range inv.Rows {
		for _, id := range row.Covers {
			claimants[id] = append(claimants[id], row.Key)
		}
	}
	return &report.Coverage{
		Caveat: "A link does not show that the theorem captures the requirement; a reader must judge that.",
		Criteria: lists.Map(inv.Criteria, func(c inventory.Criterion) report.Criterion {
			criterion := report.Criterion{ID: c.ID, Says: c.Says, Rows: lists.OrEmpty(claimants[c.ID]), Location: inv.At(c.Line)}
			if c.Waiver != nil {
				criterion.WaiverKind, criterion.WaiverReason = c.Waiver.Kind, c.Waiver.Reason
			}
			return criterion
		}),
	}
}
