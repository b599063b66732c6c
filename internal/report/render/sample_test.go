package render

import (
	"fmt"
	"strings"

	"formal/audit"
	"formal/internal/report/review"
)

func step(name string, line int) audit.Step {
	return audit.Step{Name: name, Module: "P.Base", Location: audit.Location{File: "P/Base.lean", Line: line, Column: 8, EndLine: line, EndColumn: 12}}
}

func hole(constant, cause string, line int) audit.Finding {
	return audit.Finding{
		Code: audit.CodeProofHoleAssumption, Message: fmt.Sprintf("`%s` rests on a `sorry` in `%s`", constant, cause),
		Constant: constant, Location: step(cause, line).Location, Assumption: "sorryAx", Cause: cause,
		Path: []audit.Step{step(constant, 90), step("mid", 60), step(cause, line), {Name: "sorryAx", Module: "Init.Prelude"}},
		Hint: "finish the proof",
	}
}

func row(name, statement string, findings ...audit.Finding) audit.Constant {
	c := audit.Constant{
		Name: name, Module: "P.Base", Present: true, Location: step(name, 90).Location, StatementExpected: statement, StatementElaborated: statement,
		Assumptions: []string{"propext"}, Negative: "Leaves open: which layers the list holds.", Evidence: audit.Proved, Verdict: audit.OK, Findings: findings,
	}
	if len(findings) > 0 {
		c.Evidence, c.Verdict = audit.NotProved, findings[0].Code
	}
	return c
}

var origin = audit.Origin{Commit: strings.Repeat("1a", 20), Toolchain: audit.Toolchain{Pinned: "v4.33.0", Resolved: "4.33.0", Commit: strings.Repeat("2b", 20)}}

// sampleCheck puts text wherever a user's text can stand.
func sampleCheck(text string) *audit.Report {
	drift := audit.Finding{
		Code: audit.CodeTheoremStatementDrift, Message: "`bound` no longer states what its row says" + text, Constant: "bound" + text,
		Location: audit.Location{File: text + "inventory.toml", Line: 7}, Offer: "∀ (n : Nat), n < 3 → n < 10" + text, Detail: text,
		Change: audit.NewChange("∀ (n : Nat),\n  n < 10"+text, "∀ (n : Nat), n < 3 → n < 10"+text), Hint: "accept it with `formal add --update bound`" + text,
	}
	sound := row("sound", "∀ l ∈ ls, l r = true"+text)
	sound.TrustedBase = []audit.TrustedCode{{Step: step("fastHash"+text, 20), Reason: "extern"}}
	return &audit.Report{
		Schema: audit.ReportSchema, Origin: origin, Allowlist: []string{"Quot.sound", "propext" + text}, Sealed: true, Replay: audit.ReplayDependencies,
		Claim: &audit.Claim{Sentence: "`compose` satisfies `sound`, assuming `propext`." + text, Holds: true},
		Coverage: &audit.Coverage{Caveat: "A link does not show that the theorem captures the requirement.", Criteria: []audit.Criterion{
			{ID: text + "R1", Says: "Layers only narrow." + text, Rows: []string{"sound"}, Status: "covered"},
			{ID: "R2", Says: "Errors are readable.", Status: "waived", WaiverKind: "judgment", WaiverReason: "a matter of taste" + text},
		}},
		Evidence: map[audit.Evidence]int{audit.Proved: 1, audit.NotProved: 3},
		Constants: []audit.Constant{
			sound, row("bound"+text, "∀ (n : Nat), n < 3 → n < 10"+text, drift),
			row("top", "7 < 10", hole("top", "sevenSmall"+text, 3)), row("other", "7 < 11", hole("other", "sevenSmall"+text, 3)),
		},
		Findings: []audit.Finding{{Code: audit.CodeProofToolchainDrift, Message: "the pin `stable` moves" + text}},
		Notes:    []audit.Note{{Kind: "UnusedAdmission", Message: "nothing reaches `ax`" + text, Location: audit.Location{File: "inventory.toml", Line: 30}}},
	}
}

func sampleScan(text string) *audit.ScanReport {
	large := audit.Cause{Finding: hole("t0", "sevenSmall"+text, 3)}
	large.Message = "this `sorry` taints 8 theorems" + text
	large.Path = append([]audit.Step{step("a", 1), step("b", 1), step("c", 1), step("d", 1), step("e", 1), step("f", 1)}, large.Path...)
	for i := range 8 {
		large.Tainted = append(large.Tainted, audit.Tainted{Step: step(fmt.Sprint("t", i, text), 10+i), Kind: "theorem", Known: i == 0})
	}
	known := audit.Cause{Finding: hole("old", "old", 40), Tainted: []audit.Tainted{{Step: step("old", 40), Kind: "theorem", Known: true}}, Known: true}
	return &audit.ScanReport{
		Schema: audit.ScanSchema, Origin: origin, Allowlist: []string{"propext"}, Replay: audit.ReplayPackage, Modules: []string{"P", "P.Base"},
		Declarations: 120, Assumptions: []string{"propext", "sorryAx"}, Causes: []audit.Cause{large, known},
		Findings: []audit.Finding{{
			Code: audit.CodeModuleBuildFailed, Message: "`P.Bad` does not build", Location: audit.Location{File: "P/Bad.lean"}, Detail: "type mismatch\n  n" + text,
		}},
	}
}

func sampleWhy(text string) *audit.Explanation {
	f := hole("top", "sevenSmall"+text, 3)
	return &audit.Explanation{
		Footprint: audit.Footprint{
			Name: "top", Module: "P.Base", Kind: "theorem", Location: step("top", 90).Location, Statement: "small 7" + text,
			Assumptions: []string{"propext", "sorryAx"}, Verdict: f.Code, Findings: []audit.Finding{f},
		},
		Routes: []audit.Route{
			{Assumption: "propext", Path: []audit.Step{f.Path[0], f.Path[1], {Name: "propext", Module: "Init.Core"}}}, {Assumption: "sorryAx", Path: f.Path},
		},
		ReadingList: []audit.Reading{{Step: step("small", 1), Source: "def small (n : Nat) :=\n  n < 10" + text}},
		TrustedBase: []audit.TrustedCode{{Step: step("fastHash", 20), Reason: "extern"}},
	}
}

func sampleDiff(text string) *review.Report {
	return &review.Report{Schema: review.Schema, Base: origin.Commit, Entries: []review.Entry{
		{Kind: review.PromiseReworded, Message: "`bound` has another statement" + text, Breaks: true, Line: 3, Change: audit.NewChange("n < 3"+text, "n < 2")},
		{Kind: review.AssumptionAdmitted, Message: "`ax` is newly admitted", Breaks: true, Rows: []string{"top" + text}},
		{Kind: review.PromiseAdded, Message: "`fresh` is newly promised", Text: "1 = 1" + text},
	}}
}
