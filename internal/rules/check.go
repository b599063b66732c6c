package rules

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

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
	Kernels      []string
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
// report has no finding, yet is no pass since a row could not be judged.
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
		result.Findings = append(result.Findings, targetFindings(inv, c)...)
	}
	for _, r := range f.Rows {
		result.Helper = cmp.Or(result.Helper, r.Statement.Helper)
		result.Findings = append(result.Findings, upgradeFindings(inv, r, f.Locked)...)
	}
	var notes []report.Note
	result.Kernels, notes = kernelsUsed(src, f.Kernels, f.Origin.Toolchain, lists.Map(f.Rows, func(r *RowFacts) []Assumption { return r.Assumptions }))
	result.Notes = append(result.Notes, notes...)
	result.Conclude()
	for _, r := range f.Rows {
		if err := r.Unfinished(); err != nil && len(result.AllFindings()) == 0 {
			return result, err
		}
	}
	return result, nil
}

// ToolchainFindings holds the Lean that was resolved, and is installed in dir, to the pin.
func ToolchainFindings(t report.Toolchain, dir string) []report.Finding {
	colon := strings.LastIndex(t.Pinned, ":")
	publisher, release := t.Pinned[:max(0, colon)], strings.TrimPrefix(t.Pinned[colon+1:], "v")
	// A fork reports the version that it was forked from, so only the folder that elan made for it tells.
	published := slices.Contains([]string{"", "leanprover/lean4", "leanprover/lean4-nightly"}, publisher) ||
		filepath.Base(dir) == strings.NewReplacer("/", "--", ":", "---").Replace(t.Pinned)
	f := report.Finding{
		Code: report.CodeProofToolchainDrift, Location: report.Location{File: "lean-toolchain", Line: 1},
		Hint: fmt.Sprintf("pin one release: write leanprover/lean4:v%s to lean-toolchain", t.Resolved),
	}
	switch {
	case published && (release == t.Resolved || strings.HasPrefix(release, "nightly-") && strings.HasSuffix(t.Resolved, "-"+release)):
		return nil
	case t.Pinned == "":
		f.Message = fmt.Sprintf("the package pins no toolchain, and Lean %s was resolved", t.Resolved)
	case !strings.ContainsAny(release, "0123456789"):
		f.Message = fmt.Sprintf("the pin `%s` names no fixed release; today it resolved to Lean %s", t.Pinned, t.Resolved)
	default:
		f.Message = fmt.Sprintf("the package pins `%s`, but Lean %s was resolved", t.Pinned, t.Resolved)
		f.Hint = fmt.Sprintf("install the pinned release (`elan toolchain install %s`) and put it on PATH, or move the pin", t.Pinned)
	}
	return []report.Finding{f}
}

// dependencyFindings holds the package's requires to the model's list.
func dependencyFindings(inv *Inventory, requires []string) (findings []report.Finding) {
	if inv.Model == nil || inv.Model.Dependencies == nil {
		return nil
	}
	for _, name := range requires {
		if !slices.Contains(inv.Model.Dependencies, name) {
			findings = append(findings, report.Finding{Code: report.CodeFormalPackageDependency, Cause: name, Location: inv.At(inv.Model.LineOf("dependencies")),
				Message: fmt.Sprintf("the package requires `%s`, which the model does not allow", name),
				Hint:    "remove the `require`, or add it to `dependencies` under [model]"})
		}
	}
	return findings
}

// totalityFindings holds each definition to being a total function that runs.
func totalityFindings(src *SourceMap, decls []decl.Decl) (findings []report.Finding) {
	for _, d := range decls {
		if trait := firstTrait(d, "partial", "unsafe", "opaque", "noncomputable"); trait != "" && !isDerived(src, d) {
			findings = append(findings, report.Finding{Code: report.CodeModelDefinitionNotTotal, Cause: NameOf(d), Location: src.Location(d),
				Message: fmt.Sprintf("`%s` is %s, but the model must be total", NameOf(d), trait),
				Hint:    "define it by structural or well-founded recursion, or move it out of the package's libraries"})
		}
	}
	return findings
}

// isDerived reports whether Lean generated d: for a `deriving` clause, whose instances it names inst…, or as a member of a type.
func isDerived(src *SourceMap, d decl.Decl) bool {
	if d.Projection || d.Kind == "constructor" {
		return true
	}
	return !src.IsWritten(d) && src.isInDerivingClause(d) && slices.ContainsFunc(d.Name.UserFacing().Components(), func(part string) bool { return strings.HasPrefix(part, "inst") })
}
