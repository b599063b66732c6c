package rules

import (
	"fmt"
	"slices"

	"formal/internal/lean/decl"
	"formal/internal/lean/leanname"
	"formal/internal/report"
	"formal/internal/sys/lists"
	"formal/inventory"
)

// CheckFacts is all that a check has gathered.
type CheckFacts struct {
	Inventory *Inventory
	Sources   *SourceMap
	Origin    report.Origin
	// ToolchainDir is where the resolved Lean is installed.
	ToolchainDir string
	Replay       report.Replay
	Shard        *report.Shard
	// Locked requires every row to be sealed.
	Locked bool
	Rows   []*RowFacts
	// ModelModules must be total, and declare ModelDecls. Requires names the package's dependencies.
	ModelModules []leanname.Name
	ModelDecls   []decl.Decl
	Requires     []string
}

// Check judges each row, and then the package. It also returns an error if the
// report has no finding, yet is no pass since a statement could not be read.
func Check(f *CheckFacts) (*report.Report, error) {
	inv, src := f.Inventory, f.Sources
	result := &report.Report{
		Schema: report.ReportSchema, Origin: f.Origin, Allowlist: inv.Policy.Admitted, InventoryRevision: inv.Revision(), Sealed: inv.Lock != nil,
		Replay: f.Replay, Shard: f.Shard, Claim: claimOf(inv), Coverage: coverageOf(inv), Notes: unsealedNotes(inv),
		Admissions: lists.Map(inv.Allowlist, func(a inventory.Admission) report.Admission {
			return report.Admission{Assumption: inventory.CanonicalAssumption(a.Assumption), Record: a.Record, Location: inv.At(a.Line)}
		}),
		Constants: lists.Map(f.Rows, func(r *RowFacts) report.Constant { return Row(src, inv, r) }),
		Findings: slices.Concat(BuildFindings(src, f.ModelModules...), totalityFindings(src, f.ModelDecls), dependencyFindings(inv, f.Requires),
			ToolchainFindings(f.Origin.Toolchain, f.ToolchainDir), LockFindings(inv, f.Locked), admissionFindings(inv, inv.Policy.Faults), claimFindings(inv)),
	}
	for _, c := range result.Constants {
		result.Findings = append(result.Findings, trustFindings(inv, c)...)
	}
	result.Conclude()
	for _, r := range f.Rows {
		if r.ReadErr != nil && r.Decl != nil && len(result.AllFindings()) == 0 {
			return result, fmt.Errorf("could not read the statement of `%s`: %w", r.Row.Key, r.ReadErr)
		}
	}
	return result, nil
}
