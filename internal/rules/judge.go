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

// JudgeFacts is all that has been gathered of a solution.
type JudgeFacts struct {
	Problem   decl.Problem
	Sources   *SourceMap
	Toolchain report.Toolchain
	Kernels   []string
	Answers   []*AnswerFacts
	// Permitted says of each axiom in reach whether it is one of the problem's, as the challenge states it.
	Permitted map[decl.Ref]bool
}

// AnswerFacts are those of one theorem or hole.
type AnswerFacts struct {
	decl.Answer
	Unsafe      bool
	Assumptions []Assumption
}

// Judge gives the verdict on a solution that has been built.
func Judge(f *JudgeFacts) *report.Judgement {
	result := &report.Judgement{Verdict: report.Accepted, Findings: []report.Finding{}}
	result.Kernels, result.Notes = kernelsUsed(f.Sources, f.Kernels, f.Toolchain, lists.Map(f.Answers, func(a *AnswerFacts) []Assumption { return a.Assumptions }))
	result.Notes = lists.OrEmpty(result.Notes)
	for _, a := range f.Answers {
		target := report.Target{Name: a.Name.String(), Status: report.Proven, Axioms: axiomNames(a.Assumptions), Body: a.Body}
		findings := slices.Concat(shapeFindings(f.Sources, a), permissionFindings(f, a))
		switch {
		case len(findings) > 0:
			target.Status, result.Verdict = report.Rejected, report.Rejected
		case undecided(a.Assumptions) != nil:
			if target.Status = report.Undetermined; result.Verdict == report.Accepted {
				result.Verdict = report.Undetermined
			}
		case a.IsHole:
			target.Status = report.Filled
		case a.Disproves:
			target.Status = report.Disproven
		}
		for i := range findings {
			findings[i].Constant = target.Name
		}
		slices.SortStableFunc(findings, func(a, b report.Finding) int { return a.Code.Rank() - b.Code.Rank() })
		result.Targets, result.Findings = append(result.Targets, target), append(result.Findings, findings...)
	}
	return result
}

// shapeFindings holds an answer's kind and statement to the challenge's.
func shapeFindings(src *SourceMap, a *AnswerFacts) []report.Finding {
	if a.Decl == nil {
		return []report.Finding{{Code: report.CodeTheoremConstantMissing, Message: fmt.Sprintf("the solution does not declare `%s`", a.Name),
			Hint: "declare it under the challenge's name, in the same namespace"}}
	}
	f := report.Finding{Code: report.CodeTheoremStatementDrift, Location: src.Location(*a.Decl), Hint: "state it exactly as the challenge does"}
	switch m := a.Mismatch; {
	case a.Unsafe:
		f.Code, f.Message, f.Hint = report.CodeUnsafeDeclaration, fmt.Sprintf("`%s` is unsafe, so it proves nothing", a.Name), ""
	case m != nil && len(m.Path) > 1:
		cause := m.Path[len(m.Path)-1]
		f.Code, f.Cause, f.Path, f.Location = report.CodeDefinitionDrift, NameOf(cause), src.path(m.Path), cmp.Or(src.Location(cause), f.Location)
		f.Message, f.Hint = fmt.Sprintf("`%s` is about `%s`, which is not the challenge's", a.Name, f.Cause), "leave the challenge's definitions as they are"
		f.Change = report.NewChange(m.Expected, m.Actual)
	case m != nil && a.Disproves:
		f.Message, f.Hint = fmt.Sprintf("`%s` does not disprove `%s`", NameOf(*a.Decl), a.Name), "state it as `¬ T` or `T → False`, where T is the challenge's statement"
		f.Change = report.NewChange(m.Expected, m.Actual)
	case m != nil:
		f.Message, f.Change = fmt.Sprintf("`%s` is not what the challenge asks for", a.Name), report.NewChange(m.Expected, m.Actual)
	case !a.IsHole && a.Decl.Kind != "theorem":
		f.Message, f.Hint = fmt.Sprintf("`%s` must be a theorem, and its kind is %s", NameOf(*a.Decl), a.Decl.Kind), "prove it as a `theorem`"
	default:
		return nil
	}
	return []report.Finding{f}
}

// permissionFindings judges what an answer rests on, by the rules of a check that admits nothing.
func permissionFindings(f *JudgeFacts, a *AnswerFacts) (findings []report.Finding) {
	open := lists.Filter(a.Assumptions, func(on Assumption) bool { return !on.isAxiom() || !f.Permitted[on.Decl.Ref] })
	for i, on := range open {
		// A judge runs no code of a solution to see whether it is right.
		if on.Kind == decl.CauseEvaluates {
			open[i].Refuted = "it needs compiled code to be run, which a judge does not do"
		}
	}
	faultsOf(f.Sources, open, allowlist.Of(), nil, func(found fault, on Assumption) {
		found.Message = fmt.Sprintf("`%s` rests on %s", NameOf(*a.Decl), found.Message)
		switch {
		case found.Code == report.CodeProofHoleAssumption || found.Code == report.CodeKernelRejectedDeclaration:
		case slices.Contains(f.Problem.Axioms, on.Decl.Name):
			found.Detail, found.Hint = "the challenge permits an axiom of this name, but not this one", "state it exactly as the challenge does"
		default:
			found.Hint = "prove it without"
		}
		findings = append(findings, found)
	})
	return findings
}
