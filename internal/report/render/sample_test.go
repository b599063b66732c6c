package render

import (
	"fmt"
	"strings"

	"formal/internal/report"
	"formal/internal/report/review"
)

func step(name string, line int) report.Step {
	return report.Step{Name: name, Module: "P.Base", Location: report.Location{File: "P/Base.lean", Line: line, Column: 8, EndLine: line, EndColumn: 12}}
}

func hole(constant, cause string, line int) report.Finding {
	return report.Finding{
		Code: report.CodeProofHoleAssumption, Message: fmt.Sprintf("`%s` rests on a `sorry` in `%s`", constant, cause),
		Constant: constant, Location: step(cause, line).Location, Assumption: "sorryAx", Cause: cause,
		Path: []report.Step{step(constant, 90), step("mid", 60), step(cause, line), {Name: "sorryAx", Module: "Init.Prelude"}},
		Hint: "finish the proof",
	}
}

func row(name, statement string, findings ...report.Finding) report.Constant {
	c := report.Constant{
		Name: name, Module: "P.Base", Present: true, Location: step(name, 90).Location, StatementExpected: statement, StatementElaborated: statement,
		Assumptions: []string{"propext"}, Negative: "Leaves open: which layers the list holds.", Evidence: report.Proved, Verdict: report.OK, Findings: findings,
	}
	if len(findings) > 0 {
		c.Evidence, c.Verdict = report.NotProved, findings[0].Code
	}
	return c
}

var origin = report.Origin{Commit: strings.Repeat("1a", 20), Toolchain: report.Toolchain{Pinned: "v4.33.0", Resolved: "4.33.0", Commit: strings.Repeat("2b", 20)}}

// sampleCheck puts text wherever a user's text can stand.
func sampleCheck(text string) *report.Report {
	drift := report.Finding{
		Code: report.CodeTheoremStatementDrift, Message: "`bound` no longer states what its row says" + text, Constant: "bound" + text,
		Location: report.Location{File: text + "inventory.toml", Line: 7}, Offer: "∀ (n : Nat), n < 3 → n < 10" + text, Detail: text,
		Change: report.NewChange("∀ (n : Nat),\n  n < 10"+text, "∀ (n : Nat), n < 3 → n < 10"+text), Hint: "accept it with `formal add --update bound`" + text,
	}
	sound := row("sound", "∀ l ∈ ls, l r = true"+text)
	sound.TrustedBase = []report.TrustedCode{{Step: step("fastHash"+text, 20), Reason: "extern"}}
	return &report.Report{
		Schema: report.ReportSchema, Origin: origin, Allowlist: []string{"Quot.sound", "propext" + text}, Sealed: true, Replay: report.ReplayDependencies,
		Claim: &report.Claim{Sentence: "`compose` satisfies `sound`, assuming `propext`." + text, Holds: true},
		Coverage: &report.Coverage{Caveat: "A link does not show that the theorem captures the requirement.", Criteria: []report.Criterion{
			{ID: text + "R1", Says: "Layers only narrow." + text, Rows: []string{"sound"}, Status: "covered"},
			{ID: "R2", Says: "Errors are readable.", Status: "waived", WaiverKind: "judgment", WaiverReason: "a matter of taste" + text},
		}},
		Evidence: map[report.Evidence]int{report.Proved: 1, report.NotProved: 3},
		Constants: []report.Constant{
			sound, row("bound"+text, "∀ (n : Nat), n < 3 → n < 10"+text, drift),
			row("top", "7 < 10", hole("top", "sevenSmall"+text, 3)), row("other", "7 < 11", hole("other", "sevenSmall"+text, 3)),
		},
		Findings: []report.Finding{{Code: report.CodeProofToolchainDrift, Message: "the pin `stable` moves" + text}},
		Notes:    []report.Note{{Kind: "UnusedAdmission", Message: "nothing reaches `ax`" + text, Location: report.Location{File: "inventory.toml", Line: 30}}},
	}
}

func sampleScan(text string) *report.ScanReport {
	large := report.Cause{Finding: hole("t0", "sevenSmall"+text, 3)}
	large.Message = "this `sorry` taints 8 theorems" + text
	large.Path = append([]report.Step{step("a", 1), step("b", 1), step("c", 1), step("d", 1), step("e", 1), step("f", 1)}, large.Path...)
	for i := range 8 {
		large.Tainted = append(large.Tainted, report.Tainted{Step: step(fmt.Sprint("t", i, text), 10+i), Kind: "theorem", Known: i == 0})
	}
	known := report.Cause{Finding: hole("old", "old", 40), Tainted: []report.Tainted{{Step: step("old", 40), Kind: "theorem", Known: true}}, Known: true}
	return &report.ScanReport{
		Schema: report.ScanSchema, Origin: origin, Allowlist: []string{"propext"}, Replay: report.ReplayPackage, Modules: []string{"P", "P.Base"},
		Declarations: 120, Assumptions: []string{"propext", "sorryAx"}, Causes: []report.Cause{large, known},
		Findings: []report.Finding{{
			Code: report.CodeModuleBuildFailed, Message: "`P.Bad` does not build", Location: report.Location{File: "P/Bad.lean"}, Detail: "type mismatch\n  n" + text,
		}},
	}
}

func sampleWhy(text string) *report.Explanation {
	f := hole("top", "sevenSmall"+text, 3)
	return &report.Explanation{
		Footprint: report.Footprint{
			Name: "top", Module: "P.Base", Kind: "theorem", Location: step("top", 90).Location, Statement: "small 7" + text,
			Assumptions: []string{"propext", "sorryAx"}, Verdict: f.Code, Findings: []report.Finding{f},
		},
		Routes: []report.Route{
			{Assumption: "propext", Path: []report.Step{f.Path[0], f.Path[1], {Name: "propext", Module: "Init.Core"}}}, {Assumption: "sorryAx", Path: f.Path},
		},
		ReadingList: []report.Reading{{Step: step("small", 1), Source: "def small (n : Nat) :=\n  n < 10" + text}},
		TrustedBase: []report.TrustedCode{{Step: step("fastHash", 20), Reason: "extern"}},
	}
}

func sampleDiff(text string) *review.Report {
	return &review.Report{Schema: review.Schema, Base: origin.Commit, Entries: []review.Entry{
		{Kind: review.PromiseReworded, Message: "`bound` has another statement" + text, Breaks: true, Line: 3, Change: report.NewChange("n < 3"+text, "n < 2")},
		{Kind: review.AssumptionAdmitted, Message: "`ax` is newly admitted", Breaks: true, Rows: []string{"top" + text}},
		{Kind: review.PromiseAdded, Message: "`fresh` is newly promised", Text: "1 = 1" + text},
	}}
}
