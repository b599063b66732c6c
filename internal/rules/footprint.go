package rules

import (
	"cmp"
	"fmt"
	"slices"

	"formal/allowlist"
	"formal/internal/lean/decl"
	"formal/internal/report"
	"formal/internal/sys/lists"
)

// A fault is an assumption that nothing may rest on. Its Message is a noun phrase, such as "a `sorry` in `f`".
type fault = report.Finding

// faultOf judges one assumption.
func faultOf(src *SourceMap, a Assumption, policy allowlist.Policy, trusted []string) (f fault, faulty bool) {
	f = fault{Cause: authorOf(a.Decl), Location: src.Location(a.Decl), Path: src.path(a.Path)}
	switch {
	case a.Kind == decl.CauseRejected || a.Kind == decl.CauseEvaluates && a.Refuted != "":
		f.Code, f.Cause, f.Detail = report.CodeKernelRejectedDeclaration, NameOf(a.Decl), cmp.Or(a.Reason, a.Refuted)
		f.Message = fmt.Sprintf("`%s`, which the kernel refuses", f.Cause)
		f.Hint = "find what added it unchecked (`debug.skipKernelTC`, a metaprogram), and prove it"
	case a.Kind == decl.CauseHole:
		f.Code, f.Assumption = report.CodeProofHoleAssumption, allowlist.Hole
		f.Path = append(f.Path, report.Step{Name: allowlist.Hole})
		f.Sites, f.Location = src.sites(a.Cause)
		f.Message = fmt.Sprintf("a `sorry` in `%s`", f.Cause)
		f.Hint = fmt.Sprintf("finish the proof in `%s`; nothing admits a `sorry`", f.Cause)
	case len(untrusted(a.Replaced, trusted)) > 0:
		names := untrusted(a.Replaced, trusted)
		f.Code, f.Assumption, f.Cause, f.Location = report.CodeNativeEvaluationAssumption, NameOf(a.Decl), NameOf(names[0]), src.Location(names[0])
		f.Message = fmt.Sprintf("native evaluation in `%s`, which runs other code in place of %s", minterOf(a), report.Quoted(lists.Map(names, NameOf)))
		f.Hint = "remove the `implemented_by` or `extern`, or vouch for that code by naming it in `trusted` under [claim]"
	case !a.isAxiom() || policy.Admits(a.axiom()):
		return f, false
	default:
		return axiomFault(src, a, f)
	}
	return f, true
}

func axiomFault(src *SourceMap, a Assumption, f fault) (fault, bool) {
	f.Assumption = NameOf(a.Decl)
	if a.InToolchain {
		// The place to fix is the last of the package's own declarations on the way.
		f.Cause = f.Assumption
		for _, d := range a.Path {
			if src.InRepository(d.Module) {
				f.Cause, f.Location = authorOf(d), src.Location(d)
			}
		}
	}
	admit := func(word string) string {
		return fmt.Sprintf("prove it without, or admit it with a record: `formal add --admit %s --reason TEXT`", word)
	}
	switch allowlist.Classify(a.axiom()) {
	case allowlist.ClassHole:
		// Each declaration that uses it is an assumption of its own, unless it is the constant itself or only a table says so.
		f.Code, f.Message = report.CodeProofHoleAssumption, "a `sorry`"
		f.Hint = "finish the proof; nothing admits a `sorry`"
	case allowlist.ClassNative:
		if a.Minter != nil {
			f.Cause = authorOf(*a.Minter)
			f.Location = cmp.Or(src.Location(*a.Minter), f.Location)
		}
		f.Code, f.Message = report.CodeNativeEvaluationAssumption, fmt.Sprintf("native evaluation in `%s`, which trusts the compiler", f.Cause)
		f.Hint = admit(allowlist.NativeEvaluation)
	default:
		f.Code, f.Message = report.CodeAssumptionOutsideAllowlist, fmt.Sprintf("the axiom `%s`, which is not admitted", f.Assumption)
		f.Hint = admit(f.Assumption)
		if a.Refuted != "" {
			f.Detail = "it has the shape of native evaluation, but evaluated again, " + a.Refuted
		} else if !a.InToolchain && slices.Contains(allowlist.Standard, f.Assumption) {
			f.Detail = fmt.Sprintf("this is module %s's own `%s`, not Lean's", a.Decl.Module, f.Assumption)
			f.Hint = "prove it from Lean's own library"
		}
	}
	return f, true
}

// faultsOf judges the assumptions, and returns each fault with its assumption.
func faultsOf(src *SourceMap, all []Assumption, policy allowlist.Policy, trusted []string, each func(fault, Assumption)) {
	for _, a := range withoutBareHole(all) {
		if f, faulty := faultOf(src, a, policy, trusted); faulty {
			each(f, a)
		}
	}
}

// withoutBareHole drops sorryAx itself where the declarations that use it are known.
func withoutBareHole(all []Assumption) []Assumption {
	if !slices.ContainsFunc(all, func(a Assumption) bool { return a.Kind == decl.CauseHole }) {
		return all
	}
	return lists.Filter(all, func(a Assumption) bool { return !a.isAxiom() || allowlist.Classify(a.axiom()) != allowlist.ClassHole })
}

func minterOf(a Assumption) string { return authorOf(*cmp.Or(a.Minter, &a.Decl)) }

func untrusted(replaced []decl.Decl, trusted []string) []decl.Decl {
	return slices.DeleteFunc(slices.Clone(replaced), func(d decl.Decl) bool { return report.ContainsName(trusted, NameOf(d)) })
}

// footprintFindings judges what a row's constant rests on, and what the row admits.
func footprintFindings(src *SourceMap, inv *Inventory, r *RowFacts) (findings []report.Finding) {
	unrecorded := slices.Clone(r.Policy.Faults)
	faultsOf(src, r.Assumptions, r.Policy, inv.trusted(), func(f fault, a Assumption) {
		if a.Decl.Ref == r.Decl.Ref && a.isAxiom() {
			f.Message = fmt.Sprintf("`%s` is itself %s", r.Row.Key, f.Message)
		} else {
			f.Message = fmt.Sprintf("`%s` rests on %s", r.Row.Key, f.Message)
		}
		word := f.Assumption
		if f.Code == report.CodeNativeEvaluationAssumption {
			word = allowlist.NativeEvaluation
		}
		switch at := slices.IndexFunc(unrecorded, func(u allowlist.Fault) bool { return u.Assumption == word }); {
		case f.Code == report.CodeAssumptionOutsideAllowlist && at >= 0:
			f.Detail, f.Hint = unrecorded[at].Reason, unrecorded[at].Hint
			unrecorded = slices.Delete(unrecorded, at, at+1)
		case r.Row.Assumptions != nil && f.Detail == "" && !slices.Contains(r.Policy.Admitted, word) && slices.Contains(inv.Policy.Admitted, word):
			f.Hint = fmt.Sprintf("prove it without, or add %q to the row's `assumptions`", word)
		}
		findings = append(findings, f)
	})
	return append(withoutPendingHoles(r, findings), admissionFindings(inv, unrecorded)...)
}

func admissionFindings(inv *Inventory, unrecorded []allowlist.Fault) []report.Finding {
	return lists.Map(unrecorded, func(u allowlist.Fault) report.Finding {
		return report.Finding{Code: report.CodeAssumptionOutsideAllowlist, Message: u.Reason, Assumption: u.Assumption, Location: inv.At(u.Line), Hint: u.Hint}
	})
}

// setEvidence fills in how strongly a judged row is supported.
func setEvidence(c *report.Constant, r *RowFacts) {
	for _, a := range r.Assumptions {
		if !a.isAxiom() || !r.Policy.Admits(a.axiom()) {
			continue
		}
		word, class := NameOf(a.Decl), allowlist.Classify(a.axiom())
		if class != allowlist.ClassStandard {
			c.Conditions = lists.SortedSet(append(c.Conditions, word))
		}
		if class == allowlist.ClassNative {
			word = allowlist.NativeEvaluation
		}
		c.AdmissionsUsed = append(c.AdmissionsUsed, word)
	}
	c.AdmissionsUsed = lists.SortedSet(c.AdmissionsUsed)
	switch {
	case len(c.Findings) > 0 && c.Findings[0].Code.Rank() <= report.CodeAssumptionOutsideAllowlist.Rank():
		c.Evidence = report.NotProved
	case r.Unfinished() != nil:
		c.Evidence = report.Unknown
	case r.restsOnHole():
		c.Evidence = report.Pending
	case r.isDefinition():
		c.Evidence = report.Defined
	case r.Decl.Kind == "axiom":
		c.Evidence = report.Assumed
	case len(c.Conditions) > 0:
		c.Evidence = report.ProvedConditional
	default:
		c.Evidence = report.Proved
	}
}
