package audit

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"formal/allowlist"
	"formal/internal/lean/decl"
	"formal/inventory"
)

// A fault is a ground that nothing may rest on. Its Message is a noun phrase, such as "a `sorry` in `f`".
type fault = Finding

// faultOf judges one ground.
func faultOf(g *guide, on ground, policy allowlist.Policy, trusted []string) (f fault, faulty bool) {
	f = fault{Cause: authorOf(on.Decl), Location: g.location(on.Decl), Path: g.path(on.Path)}
	switch {
	case on.Kind == decl.CauseRejected || on.Kind == decl.CauseEvaluates && on.refuted != "":
		f.Code, f.Cause, f.Detail = CodeKernelRejectedDeclaration, nameOf(on.Decl), cmp.Or(on.Reason, on.refuted)
		f.Message = fmt.Sprintf("`%s`, which the kernel refuses", f.Cause)
		f.Hint = "find what added it unchecked (`debug.skipKernelTC`, a metaprogram), and prove it"
	case on.Kind == decl.CauseHole:
		f.Code, f.Assumption = CodeProofHoleAssumption, allowlist.Hole
		f.Path = append(f.Path, Step{Name: allowlist.Hole})
		f.Message = fmt.Sprintf("a `sorry` in `%s`", f.Cause)
		f.Hint = fmt.Sprintf("finish the proof in `%s`; nothing admits a `sorry`", f.Cause)
	case len(untrusted(on.replaced, trusted)) > 0:
		names := untrusted(on.replaced, trusted)
		f.Code, f.Assumption, f.Cause, f.Location = CodeNativeEvaluationAssumption, nameOf(on.Decl), nameOf(names[0]), g.location(names[0])
		f.Message = fmt.Sprintf("native evaluation in `%s`, which runs other code in place of %s", minterOf(on), quoted(mapped(names, nameOf)))
		f.Hint = "remove the `implemented_by` or `extern`, or vouch for that code by naming it in `trusted` under [claim]"
	case !on.isAxiom() || policy.Admits(on.axiom()):
		return f, false
	default:
		return axiomFault(g, on, f)
	}
	return f, true
}

func axiomFault(g *guide, on ground, f fault) (fault, bool) {
	f.Assumption = nameOf(on.Decl)
	if on.inToolchain {
		// The place to fix is the last of the package's own declarations on the way.
		f.Cause = f.Assumption
		for _, d := range on.Path {
			if g.InRepository(d.Module) {
				f.Cause, f.Location = authorOf(d), g.location(d)
			}
		}
	}
	admit := func(word string) string {
		return fmt.Sprintf("prove it without, or admit it with a record: `formal add --admit %s --reason TEXT`", word)
	}
	switch allowlist.Classify(on.axiom()) {
	case allowlist.ClassHole:
		// Each declaration that uses it is a ground of its own, unless it is the constant itself or only a table says so.
		f.Code, f.Message = CodeProofHoleAssumption, "a `sorry`"
		f.Hint = "finish the proof; nothing admits a `sorry`"
	case allowlist.ClassNative:
		if on.Minter != nil {
			f.Cause = authorOf(*on.Minter)
			f.Location = cmp.Or(g.location(*on.Minter), f.Location)
		}
		f.Code, f.Message = CodeNativeEvaluationAssumption, fmt.Sprintf("native evaluation in `%s`, which trusts the compiler", f.Cause)
		f.Hint = admit(allowlist.NativeEvaluation)
	default:
		f.Code, f.Message = CodeAssumptionOutsideAllowlist, fmt.Sprintf("the axiom `%s`, which is not admitted", f.Assumption)
		f.Hint = admit(f.Assumption)
		if on.refuted != "" {
			f.Detail = "it has the shape of native evaluation, but evaluated again, " + on.refuted
		} else if !on.inToolchain && slices.Contains(allowlist.Standard, f.Assumption) {
			f.Detail = fmt.Sprintf("this is module %s's own `%s`, not Lean's", on.Decl.Module, f.Assumption)
			f.Hint = "prove it from Lean's own library"
		}
	}
	return f, true
}

// faultsOf judges the grounds, and returns each fault with its ground.
func faultsOf(g *guide, all []ground, policy allowlist.Policy, trusted []string, each func(fault, ground)) {
	for _, on := range withoutBareHole(all) {
		if f, faulty := faultOf(g, on, policy, trusted); faulty {
			each(f, on)
		}
	}
}

// withoutBareHole drops sorryAx itself where the declarations that use it are known.
func withoutBareHole(all []ground) []ground {
	if !slices.ContainsFunc(all, func(on ground) bool { return on.Kind == decl.CauseHole }) {
		return all
	}
	return where(all, func(on ground) bool { return !on.isAxiom() || allowlist.Classify(on.axiom()) != allowlist.ClassHole })
}

func minterOf(on ground) string { return authorOf(*cmp.Or(on.Minter, &on.Decl)) }

func untrusted(replaced []decl.Decl, trusted []string) []decl.Decl {
	return slices.DeleteFunc(slices.Clone(replaced), func(d decl.Decl) bool { return lists(trusted, nameOf(d)) })
}

// lists reports whether a list that a user typed holds name, in any spelling.
func lists(list []string, name string) bool {
	return slices.ContainsFunc(list, func(item string) bool {
		return inventory.CanonicalAssumption(item) == inventory.CanonicalAssumption(name)
	})
}

// footprintFindings judges what a row's constant rests on, and what the row admits.
func footprintFindings(g *guide, p *promises, r *rowFacts) (findings []Finding) {
	unrecorded := slices.Clone(r.policy.Faults)
	faultsOf(g, r.grounds, r.policy, p.trusted(), func(f fault, on ground) {
		if on.Decl.Ref == r.Decl.Ref && on.isAxiom() {
			f.Message = fmt.Sprintf("`%s` is itself %s", r.row.Key, f.Message)
		} else {
			f.Message = fmt.Sprintf("`%s` rests on %s", r.row.Key, f.Message)
		}
		word := f.Assumption
		if f.Code == CodeNativeEvaluationAssumption {
			word = allowlist.NativeEvaluation
		}
		switch at := slices.IndexFunc(unrecorded, func(u allowlist.Fault) bool { return u.Assumption == word }); {
		case f.Code == CodeAssumptionOutsideAllowlist && at >= 0:
			f.Detail, f.Hint = unrecorded[at].Reason, unrecorded[at].Hint
			unrecorded = slices.Delete(unrecorded, at, at+1)
		case r.row.Assumptions != nil && f.Detail == "" && !slices.Contains(r.policy.Admitted, word) && slices.Contains(p.policy.Admitted, word):
			f.Hint = fmt.Sprintf("prove it without, or add %q to the row's `assumptions`", word)
		}
		findings = append(findings, f)
	})
	return append(findings, admissionFindings(p, unrecorded)...)
}

func admissionFindings(p *promises, unrecorded []allowlist.Fault) []Finding {
	return mapped(unrecorded, func(u allowlist.Fault) Finding {
		return Finding{Code: CodeAssumptionOutsideAllowlist, Message: u.Reason, Assumption: u.Assumption, Location: p.at(u.Line), Hint: u.Hint}
	})
}

// weigh fills in how strongly a judged row is supported.
func weigh(c *Constant, r *rowFacts) {
	for _, on := range r.grounds {
		if !on.isAxiom() || !r.policy.Admits(on.axiom()) {
			continue
		}
		word, class := nameOf(on.Decl), allowlist.Classify(on.axiom())
		if class != allowlist.ClassStandard {
			c.Conditions = sortedSet(append(c.Conditions, word))
		}
		if class == allowlist.ClassNative {
			word = allowlist.NativeEvaluation
		}
		c.AdmissionsUsed = append(c.AdmissionsUsed, word)
	}
	c.AdmissionsUsed = sortedSet(c.AdmissionsUsed)
	switch {
	case len(c.Findings) > 0 && c.Findings[0].Code.rank() <= CodeAssumptionOutsideAllowlist.rank():
		c.Evidence = NotProved
	case r.statement.Err != nil:
		c.Evidence = Unknown
	case r.Decl.Kind == "axiom":
		c.Evidence = Assumed
	case len(c.Conditions) > 0:
		c.Evidence = ProvedConditional
	default:
		c.Evidence = Proved
	}
}

func mapped[T, U any](items []T, f func(T) U) []U {
	results := make([]U, len(items))
	for i, item := range items {
		results[i] = f(item)
	}
	return results
}

// quoted writes names as "`a`, `b` and `c`".
func quoted(names []string) string {
	if len(names) < 2 {
		return "`" + strings.Join(names, "") + "`"
	}
	return "`" + strings.Join(names[:len(names)-1], "`, `") + "` and `" + names[len(names)-1] + "`"
}
