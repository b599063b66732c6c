package rules

import (
	"errors"
	"strings"
	"testing"

	"formal/internal/lean/decl"
	"formal/internal/lean/leanname"
	"formal/internal/report"
	"formal/internal/sys/lists"
)

// scanOf scans a module in which each assumption taints `top`.
func scanOf(t *testing.T, all ...Assumption) *report.ScanReport {
	f, r := passing(t, "")
	for i := range all {
		all[i].Tainted = []decl.Decl{*r.Decl}
	}
	result, err := Scan(&ScanFacts{Inventory: f.Inventory, Sources: f.Sources, Policy: r.Policy, Modules: []leanname.Name{own}, Declarations: 1, Assumptions: [][]Assumption{all}})
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestAScanOfNothingIsNoPass(t *testing.T) {
	if _, err := Scan(&ScanFacts{Inventory: NoInventory(), Sources: &SourceMap{}}); !errors.Is(err, report.ErrNothingToScan) {
		t.Errorf("got %v", err)
	}
}

func TestBaseline(t *testing.T) {
	inherited, rejected := cause(decl.CauseHole, "gap"), cause(decl.CauseRejected, "forged")
	baseline := CompareBaseline(scanOf(t, inherited, rejected), nil, nil, true).Update(false)
	for _, c := range []struct {
		name       string
		now        Assumption
		want, note string
		grows      bool
	}{
		{"known hole", inherited, "", "", false},
		{"a hole of its own", cause(decl.CauseHole, "top"), "ProofHoleAssumption top", "BaselineEntryFixed", true},
		{"new axiom", axiom("given", own), "AssumptionOutsideAllowlist given", "BaselineEntryFixed", true},
		{"a refusal is never tolerated", rejected, "KernelRejectedDeclaration forged", "BaselineEntryFixed", false},
		{"fixed", axiom("propext", core), "", "BaselineEntryFixed", false},
	} {
		result := CompareBaseline(scanOf(t, c.now), nil, baseline, true).Apply()
		notes := strings.Join(lists.Map(result.Notes, func(n report.Note) string { return n.Kind }), " ")
		if got := summary(result.AllFindings()); got != c.want || notes != c.note {
			t.Errorf("%s: got %q with the notes %q", c.name, got, notes)
		}
		if refused := CompareBaseline(scanOf(t, c.now), nil, baseline, true).Update(false) == nil; refused != c.grows {
			t.Errorf("%s: the update was refused: %v", c.name, refused)
		}
	}
}

func TestTheFirstBaselineNeedsEveryModuleToBuild(t *testing.T) {
	scan := scanOf(t, cause(decl.CauseHole, "gap"))
	scan.Findings = append(scan.Findings, report.Finding{Code: report.CodeModuleBuildFailed})
	if baseline := CompareBaseline(scan, nil, nil, true).Update(false); baseline != nil || scan.Notes[0].Kind != "BaselineNotWritten" {
		t.Errorf("wrote %v, with the notes %v", baseline, scan.Notes)
	}
}
