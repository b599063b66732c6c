package recheck

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"formal/internal/report"
	"formal/internal/sys/version"
	"formal/internal/untrusted/export"
	"formal/internal/untrusted/warrant"
	"formal/inventory"
)

func (r *run) identifyInventory(commit *workspace) (warrant.Inventory, error) {
	if r.Inventory != "" {
		return warrant.Identify(r.Inventory, warrant.FromReviewer)
	}
	found, err := warrant.Identify(filepath.Join(commit.root, inventory.FileName), warrant.FromCommit)
	if errors.Is(err, os.ErrNotExist) {
		err = fmt.Errorf("the commit holds no %s\n  commit it, or pass your own with --inventory FILE", filepath.Join(r.folder, inventory.FileName))
	}
	return found, err
}

func (r *run) warrant(revision export.Revision, identity warrant.Inventory, commit *workspace, result *report.Report) warrant.Warrant {
	w := warrant.Warrant{
		Result: warrant.Passed, Formal: version.Release,
		Commit: revision.Commit, Tree: revision.Tree, Package: r.folder,
		Toolchain: result.Toolchain, Inventory: identity,
		Sandbox: r.box.String(), Replay: result.Replay, FirstPhase: r.firstPhaseName(),
		Dependencies: append([]warrant.Dependency{}, commit.dependencies...),
		Trusted:      []warrant.Trusted{{Kind: "toolchain", Dependency: warrant.Dependency{Name: result.Toolchain.Resolved, Commit: result.Toolchain.Commit}}},
		Findings:     []report.Code{},
	}
	for _, d := range commit.dependencies {
		if slices.Contains(r.Prebuilt, d.Name) {
			w.Trusted = append(w.Trusted, warrant.Trusted{Kind: "prebuilt", Dependency: d})
		}
	}
	for _, f := range result.Findings {
		w.Findings, w.Result = append(w.Findings, f.Code), warrant.Failed
	}
	for _, c := range result.Constants {
		w.Constants = append(w.Constants, warrant.Constant{
			Name: c.Name, Module: c.Module, StatementDigest: c.StatementDigest, MeaningDigest: c.MeaningDigest,
			Assumptions: append([]string{}, c.Assumptions...), Verdict: c.Verdict,
		})
		if c.Verdict != report.OK {
			w.Result = warrant.Failed
		}
	}
	return w
}
