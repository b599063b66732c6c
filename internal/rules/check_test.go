package rules

import (
	"errors"
	"io/fs"
	"slices"
	"testing"

	"formal/allowlist"
	"formal/internal/lean/decl"
	"formal/internal/lean/leanname"
	"formal/internal/report"
	"formal/internal/sys/lists"
	"formal/inventory"
)

func TestRow(t *testing.T) {
	runCases(t, nil, []ruleCase{
		{"passes", "", nil, ""},
		{"missing", "", func(_ *CheckFacts, r *RowFacts) { r.Decl = nil }, "TheoremConstantMissing top"},
		{"unsafe", "", func(_ *CheckFacts, r *RowFacts) { r.Unsafe = true }, "UnsafeDeclaration top"},
		{"another term", "", func(_ *CheckFacts, r *RowFacts) { r.Form.Text = "d" }, "TheoremStatementDrift top"},
		{"another constant", "", func(_ *CheckFacts, r *RowFacts) { r.Form.Constants = []leanname.Name{own} }, "TheoremStatementDrift top"},
		{"unreadable text", "", func(_ *CheckFacts, r *RowFacts) { r.Statement.Form = nil }, "TheoremStatementDrift top"},
		{"blank negative", "", func(_ *CheckFacts, r *RowFacts) { r.Row.Negative = " " }, "TheoremWithoutNegativeSpace top"},
		{"worst first", "", func(_ *CheckFacts, r *RowFacts) { r.Row.Negative, r.Unsafe = "", true }, "UnsafeDeclaration top, TheoremWithoutNegativeSpace top"},
	})
}

func restsOn(a Assumption, admitted ...string) func(*CheckFacts, *RowFacts) {
	return func(_ *CheckFacts, r *RowFacts) {
		r.Assumptions, r.Policy = append(r.Assumptions, a), allowlist.Of(append(admitted, allowlist.Default...)...)
	}
}

func TestFootprint(t *testing.T) {
	refuted, replaced := native(), native()
	refuted.Refuted, replaced.Replaced = "it is false", []decl.Decl{declared("definition", "fast", own)}
	runCases(t, nil, []ruleCase{
		{"default axiom", "", restsOn(axiom("propext", core)), ""},
		{"namesake of a default axiom", "", restsOn(axiom("propext", own)), "AssumptionOutsideAllowlist propext"},
		{"stray axiom", "", restsOn(axiom("given", own)), "AssumptionOutsideAllowlist given"},
		{"admitted axiom", "", restsOn(axiom("given", own), "given"), ""},
		{"sorryAx cannot be admitted", "", restsOn(axiom("sorryAx", core), "sorryAx"), "ProofHoleAssumption sorryAx"},
		{"a hole is told once", "", func(_ *CheckFacts, r *RowFacts) {
			r.Assumptions = []Assumption{axiom("sorryAx", core), cause(decl.CauseHole, "gap")}
		}, "ProofHoleAssumption gap"},
		{"rejected", "", restsOn(cause(decl.CauseRejected, "forged")), "KernelRejectedDeclaration forged"},
		{"native", "", restsOn(native()), "NativeEvaluationAssumption top"},
		{"admitted native", "", restsOn(native(), allowlist.NativeEvaluation), ""},
		{"refuted native", "", restsOn(refuted, allowlist.NativeEvaluation), "AssumptionOutsideAllowlist top._native.native_decide.ax_1"},
		{"native with replaced code", "", restsOn(replaced, allowlist.NativeEvaluation), "NativeEvaluationAssumption fast"},
		{"admission without a record", "", func(_ *CheckFacts, r *RowFacts) { r.Policy.Faults = []allowlist.Fault{{Assumption: "given"}} }, "AssumptionOutsideAllowlist top"},
	})
}

func TestEvidence(t *testing.T) {
	for want, change := range map[report.Evidence]func(*CheckFacts, *RowFacts){
		report.Proved:            restsOn(axiom("propext", core)),
		report.ProvedConditional: restsOn(axiom("given", own), "given"),
		report.NotProved:         restsOn(axiom("given", own)),
		report.Assumed:           func(_ *CheckFacts, r *RowFacts) { r.Decl.Kind = "axiom" },
		report.Unknown:           func(_ *CheckFacts, r *RowFacts) { r.ReadErr = errors.New("the reader died") },
	} {
		f, r := passing(t, "")
		change(f, r)
		result, err := Check(f)
		unknown := want == report.Unknown
		if c := result.Constants[0]; c.Evidence != want || (err != nil) != unknown || (c.Verdict == report.Unfinished) != unknown {
			t.Errorf("%s is %s and %s, %v; want %s", c.Name, c.Verdict, c.Evidence, err, want)
		}
	}
}

func TestKind(t *testing.T) {
	const mediation, bound = "offered_as = 'mediation'", "offered_as = 'bound'\n[kind.bound]\n"
	assumes := func(module leanname.Name, recursive bool) func(*CheckFacts, *RowFacts) {
		return func(_ *CheckFacts, r *RowFacts) {
			r.Hypotheses = []decl.Hypothesis{{Ref: declared("inductive", "Reach", module).Ref, Recursive: recursive}}
		}
	}
	runCases(t, nil, []ruleCase{
		{"over reachable states", mediation, assumes(own, true), ""},
		{"over a flat predicate", mediation, assumes(own, false), "MediationClaimedFromComposition top"},
		{"over the toolchain's predicate", mediation, assumes(core, true), "MediationClaimedFromComposition top"},
		{"named predicate", bound + "reachability = ['Reach']", assumes(own, false), ""},
		{"mentions", bound + "must_mention = ['True']", nil, ""},
		{"does not mention", bound + "must_mention = ['limit']", nil, "TheoremNotAsOffered top"},
		{"mentions what it must not", bound + "must_not_mention = ['True']", nil, "TheoremNotAsOffered top"},
	})
}

func TestClaim(t *testing.T) {
	const claim = "[claim]\ntargets = ['top']\n"
	const bound = "binding = 'a.go::Decide'\n" + claim
	partial := func(_ *CheckFacts, r *RowFacts) { r.Beneath = []*Reached{definition("loop", "1", "partial")} }
	runCases(t, nil, []ruleCase{
		{"holds", bound + "verified = ['a.go::Decide']", nil, ""},
		{"no binding", claim, nil, "ProofTargetUnbound top"},
		{"no row", "[claim]\ntargets = ['other']", nil, "ProofTargetUnbound other"},
		{"code is gone", bound, func(f *CheckFacts, _ *RowFacts) {
			f.Inventory.Unresolved[inventory.Ref{Path: "a.go", Item: "Decide"}] = fs.ErrNotExist
		}, "ProofTargetUnbound top"},
		{"oversold", bound + "verified = ['a.go::Other']", nil, "ClaimBeyondNamedDecisions a.go::Other"},
		{"untrusted component", bound + "rests_on = ['clock']", nil, "TrustedDependencyUnnamed clock"},
		{"untrusted code", bound, partial, "TrustedDependencyUnnamed loop"},
		{"trusted code", bound + "trusted = ['loop']", partial, ""},
	})
}

func TestCoverage(t *testing.T) {
	const criterion = "[criterion.R1]\nsays = 'It holds.'\n"
	runCases(t, nil, []ruleCase{
		{"covered", "covers = ['R1']\n" + criterion, nil, ""},
		{"uncovered", criterion, nil, "CriterionUncovered R1"},
		{"waived", criterion + "waiver = { kind = 'judgment', reason = 'Read by eye.' }", nil, ""},
		{"covered by a failing row", "covers = ['R1']\n" + criterion, func(_ *CheckFacts, r *RowFacts) { r.Unsafe = true }, "CriterionUncovered R1, UnsafeDeclaration top"},
	})
}

func TestModel(t *testing.T) {
	runCases(t, nil, []ruleCase{
		{"partial", "", func(f *CheckFacts, _ *RowFacts) { f.ModelDecls = []decl.Decl{definition("loop", "", "partial").Decl} }, "ModelDefinitionNotTotal loop"},
		{"noncomputable", "", func(f *CheckFacts, _ *RowFacts) {
			f.ModelDecls = []decl.Decl{definition("pick", "", "noncomputable").Decl}
		}, "ModelDefinitionNotTotal pick"},
		{"derived", "", func(f *CheckFacts, _ *RowFacts) {
			f.ModelDecls, f.Sources.Lines[own] = []decl.Decl{definition("instReprT.repr", "", "partial").Decl}, []string{"inductive T deriving BEq, Repr"}
		}, ""},
		{"derived in a comment", "", func(f *CheckFacts, _ *RowFacts) {
			f.ModelDecls, f.Sources.Lines[own] = []decl.Decl{definition("instReprT.repr", "", "partial").Decl}, []string{"stepper -- deriving Repr"}
		}, "ModelDefinitionNotTotal instReprT.repr"},
		{"does not build", "", func(f *CheckFacts, _ *RowFacts) {
			f.ModelModules, f.Sources.Failures[core] = []leanname.Name{core}, BuildFailure{}
		}, "ModuleBuildFailed Init"},
		{"requires", "[model]\ndependencies = ['batteries']", func(f *CheckFacts, _ *RowFacts) { f.Requires = []string{"batteries", "mathlib"} }, "FormalPackageDependency mathlib"},
		{"any dependency", "", func(f *CheckFacts, _ *RowFacts) { f.Requires = []string{"mathlib"} }, ""},
	})
}

func TestLock(t *testing.T) {
	seal := func(f *CheckFacts, r *RowFacts) {
		given := definition("given", "a")
		given.Kind = "axiom"
		r.Beneath, r.Admitted = []*Reached{definition("limit", "1"), definition("other", "2")}, [][]*Reached{{given}}
		f.Inventory.Sections["A: Given"] = Section{Digest: "text"}
		f.Inventory.Lock = &inventory.Lock{
			Rows:   map[string]inventory.SealedRow{"top": {Row: r.Row.Digest(), Term: "term", Meaning: "meaning", Uses: []string{"limit", "other"}, Axioms: map[string]string{"given": "a"}}},
			Tables: f.Inventory.TableDigests(), Records: f.Inventory.SectionDigests(),
			Definitions: []inventory.SealedDefinition{{Name: "given", Digest: "a"}, {Name: "limit", Digest: "1"}, {Name: "other", Digest: "2"}},
		}
	}
	runCases(t, seal, []ruleCase{
		{"holds", "", func(f *CheckFacts, _ *RowFacts) { f.Locked = true }, ""},
		{"required", "", func(f *CheckFacts, _ *RowFacts) { f.Locked, f.Inventory.Lock = true, nil }, "InventorySealBroken"},
		{"row edited", "", func(f *CheckFacts, _ *RowFacts) { f.Inventory.Rows[0].Negative = "Less." }, "InventorySealBroken top"},
		{"row added", "", func(f *CheckFacts, _ *RowFacts) { clear(f.Inventory.Lock.Rows) }, "InventorySealBroken top"},
		{"row removed", "", func(f *CheckFacts, _ *RowFacts) { f.Inventory.Lock.Rows["gone"] = inventory.SealedRow{Row: "x"} }, "InventorySealBroken gone"},
		{"row never sealed", "", func(f *CheckFacts, _ *RowFacts) {
			f.Inventory.Lock.Rows, f.Inventory.Lock.Unsealed = nil, []string{"top"}
		}, ""},
		{"row never sealed, but required", "", func(f *CheckFacts, _ *RowFacts) {
			f.Inventory.Lock.Rows, f.Inventory.Lock.Unsealed, f.Locked = nil, []string{"top"}, true
		}, "InventorySealBroken top"},
		{"record edited", "", func(f *CheckFacts, _ *RowFacts) { f.Inventory.Sections["A: Given"] = Section{Digest: "new"} }, "InventorySealBroken A: Given"},
		{"term changed", "", func(_ *CheckFacts, r *RowFacts) { r.TermDigest, r.MeaningDigest = "new", "new" }, "TheoremStatementDrift top"},
		{"only a name in the term changed", "", func(_ *CheckFacts, r *RowFacts) { r.TermDigest = "new" }, ""},
		{"forged digests of version 1", "", func(f *CheckFacts, _ *RowFacts) {
			row := f.Inventory.Lock.Rows["top"]
			row.V1 = &inventory.SealedRow{Term: "old", Meaning: "old"}
			f.Locked, f.Inventory.Lock.Rows["top"] = true, row
		}, "InventorySealBroken top"},
		{"definition changed", "", func(_ *CheckFacts, r *RowFacts) { r.MeaningDigest, r.Beneath[1].Deep = "new", "3" }, "DefinitionDrift other"},
		{"only the digest changed", "", func(_ *CheckFacts, r *RowFacts) { r.MeaningDigest, r.Beneath = "new", nil }, "DefinitionDrift top"},
		{"admitted axiom changed", "", func(_ *CheckFacts, r *RowFacts) { r.Admitted[0][0].Deep = "b" }, "DefinitionDrift given"},
	})
}

func TestExplainListsDefinitionsAfterThoseThatTheyUse(t *testing.T) {
	f, r := passing(t, "")
	outer, inner := definition("outer", "1"), definition("inner", "2")
	outer.Uses, r.Uses, r.Beneath = []decl.Ref{inner.Ref}, []decl.Ref{outer.Ref}, []*Reached{outer, inner}
	hole := cause(decl.CauseHole, "gap")
	hole.Path = []decl.Decl{*r.Decl, hole.Decl}
	x := Explain(f.Sources, f.Inventory, r, []Assumption{hole}, BehindSource{})
	names := lists.Map(x.ReadingList, func(r report.Reading) string { return r.Name })
	if !slices.Equal(names, []string{"inner", "outer"}) || report.Chain(x.Routes[0].Path) != "top → gap → sorryAx" {
		t.Errorf("got %+v", x)
	}
}

func TestProvisionalJudgesOnlyTheFootprint(t *testing.T) {
	f, r := passing(t, "offered_as = 'mediation'")
	r.Form.Text, r.Causes = "other", []decl.Cause{cause(decl.CauseHole, "gap").Cause}
	if got := Provisional(f.Sources, f.Inventory, r.Constant); summary(got.Findings) != "ProofHoleAssumption gap" || !got.Inventoried {
		t.Errorf("got %+v", got)
	}
}

func TestToolchainDrift(t *testing.T) {
	for _, c := range []struct {
		pinned, resolved string
		drifts           bool
	}{
		{"leanprover/lean4:v4.33.0", "4.33.0", false},
		{"leanprover/lean4:4.33.0", "4.33.0", false},
		{"v4.34.0-rc1", "4.34.0-rc1", false},
		{"leanprover/lean4-nightly:nightly-2026-08-01", "4.34.0-nightly-2026-08-01", false},
		{"leanprover/lean4:v4.33.0-rc2", "4.33.0", true},
		{"leanprover/lean4:v4.33", "4.33.0", true},
		{"leanprover/lean4:nightly", "4.34.0-nightly-2026-08-01", true},
		{"ours/lean4:v4.33.0", "4.33.0", false},
		{"theirs/lean4:v4.33.0", "4.33.0", true},
		{"stable", "4.33.0", true},
		{"", "4.33.0", true},
	} {
		findings := ToolchainFindings(report.Toolchain{Pinned: c.pinned, Resolved: c.resolved}, "toolchains/ours--lean4---v4.33.0")
		if drifts := len(findings) == 1 && findings[0].Code == report.CodeProofToolchainDrift; drifts != c.drifts {
			t.Errorf("%q against %q: %v", c.pinned, c.resolved, findings)
		}
	}
}

func TestDriftThatOnlyAnUpgradeOfLeanCaused(t *testing.T) {
	for toolchain, want := range map[string][]bool{"4.34.0": {false, true}, "4.33.0": {false, false}} {
		f, r := passing(t, "")
		r.Beneath, f.Sources.Toolchain = []*Reached{definition("encoded", "new"), definition("edited", "newer")}, toolchain
		f.Inventory.Lock = &inventory.Lock{
			Pins: inventory.Pins{Toolchain: "4.33.0"}, Rows: map[string]inventory.SealedRow{"top": {Term: "term", Meaning: "old"}},
			Definitions: []inventory.SealedDefinition{{Name: "edited", Digest: "1", Text: "def limit := 2"}, {Name: "encoded", Digest: "2", Text: "def limit := 3"}},
		}
		changes := DriftSinceSeal(f.Sources, f.Inventory, f.Rows)
		isUnedited := func(f report.Finding) bool { return f.Unedited }
		if got := lists.Map(changes, isUnedited); !slices.Equal(got, want) || Accounts(changes, isUnedited) || Accounts(changes[1:], isUnedited) != want[1] {
			t.Errorf("with Lean %s: %+v", toolchain, changes)
		}
	}
}
