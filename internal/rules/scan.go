package rules

import (
	"fmt"
	"strings"

	"formal/allowlist"
	"formal/internal/lean/decl"
	"formal/internal/lean/leanname"
	"formal/internal/report"
	"formal/internal/sys/lists"
)

// ScanFacts is all that a scan has gathered.
type ScanFacts struct {
	Inventory *Inventory
	Sources   *SourceMap
	Origin    report.Origin
	Policy    allowlist.Policy
	Replay    report.Replay
	Kernels   []string
	Shard     *report.Shard
	// Scope is a digest of the modules of all shards, and Modules are this shard's.
	Scope   string
	Modules []leanname.Name
	// Declarations counts those of the modules that build, and Assumptions holds what each such module rests on.
	Declarations int
	Assumptions  [][]Assumption
	// Progress has each such module's number of theorems.
	Progress []report.ModuleProgress
	// SelfReport is nil unless there is a formalization.yaml.
	SelfReport *SelfReport
	// Twins are groups of theorems and axioms that share a name.
	Twins [][]decl.Decl
}

// Scan judges what the declarations rest on. It applies no baseline.
func Scan(f *ScanFacts) (*report.ScanReport, error) {
	src := f.Sources
	result := &report.ScanReport{
		Schema: report.ScanSchema, Origin: f.Origin, Allowlist: lists.OrEmpty(f.Policy.Admitted), Replay: f.Replay, Shard: f.Shard, Scope: f.Scope,
		Modules: lists.Map(src.Usable(f.Modules), leanname.Name.String), Declarations: f.Declarations, Progress: f.Progress, Findings: BuildFindings(src, f.Modules...),
	}
	if result.Declarations == 0 && len(result.Findings) == 0 && f.Shard == nil {
		return nil, report.ErrNothingToScan
	}
	result.Kernels, result.Notes = kernelsUsed(src, f.Kernels, f.Origin.Toolchain, f.Assumptions)
	rows := map[decl.Ref]bool{}
	for _, row := range f.Inventory.Rows {
		rows[decl.Ref{Name: row.Name, Module: row.Module}] = true
	}
	for _, all := range f.Assumptions {
		// A baseline could tolerate every finding, so they cannot stand in for this.
		if err := undecided(all); err != nil {
			return nil, err
		}
		result.Assumptions = append(result.Assumptions, axiomNames(all)...)
		faultsOf(src, all, f.Policy, f.Inventory.trusted(), func(found fault, a Assumption) {
			tainted := lists.Map(a.Tainted, func(d decl.Decl) report.Tainted {
				return report.Tainted{Step: src.Step(d), Kind: d.Kind, Author: d.Author.UserFacing().String(), IsRow: rows[decl.Ref{Name: d.Name.UserFacing(), Module: d.Module}]}
			})
			result.Causes = append(result.Causes, report.Cause{Finding: found, What: found.Message, Module: a.Decl.Module.String(), Tainted: tainted})
		})
	}
	for _, copies := range lists.Filter(f.Twins, func(copies []decl.Decl) bool { return len(copies) > 1 }) {
		homes := strings.Join(lists.Map(copies, func(d decl.Decl) string { return d.Module.String() }), ", ")
		result.Notes = append(result.Notes, report.Note{Kind: "SameNamedTwins", Location: src.Location(copies[0]),
			Message: fmt.Sprintf("`%s` is declared in each of %s; Lean silently keeps one on import, so every copy was audited", NameOf(copies[0]), homes)})
	}
	if f.SelfReport != nil {
		judgeSelfReport(f, result)
	}
	result.Conclude()
	return result, nil
}
