// Package recheck audits a commit while trusting neither its build nor any
// output on this machine.
//
// Each phase gets a workspace: a copy of the source in a scratch folder, built
// and audited by the one engine with every process confined. The first phase
// copies the working tree with its outputs, so that the package's code never
// writes among the user's files. The second exports the commit, and gives the
// verdict. Neither can see the other's folder.
package recheck

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"formal/internal/lean/lake"
	"formal/internal/report"
	"formal/internal/sys/version"
	"formal/internal/untrusted/credentials"
	"formal/internal/untrusted/export"
	"formal/internal/untrusted/sandbox"
	"formal/internal/untrusted/warrant"
	"formal/inventory"

	"go.uber.org/zap"
)

// DefaultTimeout is the limit on both phases together.
const DefaultTimeout = 600 * time.Second

// Options say what to recheck, and how. Progress and Log must be set.
type Options struct {
	// Root is the package's folder in the working tree, as lake.FindRoot returns it.
	Root   string
	Commit string
	// Against is a saved report that stands in for the first phase.
	Against string
	// Inventory is the absolute path of a reviewer's inventory, to use in place of the package's.
	Inventory string
	// Prebuilt names the git dependencies whose outputs are trusted.
	Prebuilt []string
	// Environ is the caller's environment, in which credentials are looked for.
	Environ []string
	// Scrub accepts credentials that the sandbox cannot reach.
	Scrub  bool
	Limits sandbox.Limits
	Replay report.Replay
	// Kernels are as for the engine. By default Lean's checks what was rebuilt too.
	Kernels  []string
	Progress func(stage string, done, total int)
	Log      *zap.Logger
}

// A Result is the verdict on a commit.
type Result struct {
	// Report is the second phase's, with a finding for each mismatch.
	Report  *report.Report
	Warrant warrant.Warrant
}

// A run is one recheck in progress.
type run struct {
	Options
	repo        *export.Repository
	folder      string // of the package, within the repository
	box         *sandbox.Sandbox
	credentials []credentials.Credential
}

// Run rechecks a commit. It fails with an *ExposedError before it builds, with
// a *sandbox.UnavailableError, *sandbox.TimeLimitError or
// *sandbox.MemoryLimitError, or with another reason why it could not audit.
func Run(ctx context.Context, options Options) (result *Result, err error) {
	r := &run{Options: options, credentials: credentials.Find(options.Environ)}
	if r.box, err = sandbox.New(ctx); err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, r.box.Close()) }()
	if len(r.credentials) > 0 && !r.Scrub {
		return nil, &ExposedError{Credentials: r.credentials}
	}
	ctx, stop := r.box.Limit(ctx, r.Limits)
	defer stop()
	result, err = r.phases(ctx)
	// Whatever the engine made of its processes being ended, the cause is the result.
	if ctx.Err() != nil {
		return nil, explainLimit(context.Cause(ctx))
	}
	return result, err
}

func explainLimit(err error) error {
	const ended = "every process of the recheck was ended"
	switch {
	case errors.As(err, new(*sandbox.TimeLimitError)):
		return fmt.Errorf("RecheckTimeout: %w, and %s\n  raise --timeout, or reuse a large dependency with --prebuilt NAME", err, ended)
	case errors.As(err, new(*sandbox.MemoryLimitError)):
		return fmt.Errorf("RecheckMemoryExceeded: %w, and %s\n  raise --memory", err, ended)
	}
	return err
}

func (r *run) phases(ctx context.Context) (*Result, error) {
	revision, err := r.locate(ctx)
	if err != nil {
		return nil, err
	}
	// Exporting runs none of the package's code, and finds most mistakes at once.
	second, err := r.exportCommit(ctx, revision.Commit)
	if err != nil {
		return nil, err
	}
	identity, err := r.identifyInventory(second)
	if err != nil {
		return nil, err
	}
	first, err := r.firstPhase(ctx)
	if err != nil {
		return nil, err
	}
	r.Progress("rebuilding commit "+revision.Commit[:12]+" in the sandbox", 0, 0)
	report, err := second.audit(ctx)
	if err != nil {
		return nil, fmt.Errorf("commit %s: %w", revision.Commit[:12], err)
	}
	// What was audited is the commit itself, whatever the working tree holds.
	report.Commit, report.WorktreeClean = revision.Commit, true
	addMismatches(first, report, r.firstPhaseName())
	return &Result{Report: report, Warrant: r.warrant(revision, identity, second, report)}, nil
}

func (r *run) locate(ctx context.Context) (revision export.Revision, err error) {
	if r.repo, err = export.Open(lake.RepositoryTop(r.Root)); err != nil {
		return revision, fmt.Errorf("%s is in no git repository, and a recheck is of a commit\n  run `git init`, and commit the package", r.Root)
	}
	if r.folder, err = filepath.Rel(r.repo.Dir, r.Root); err != nil {
		return revision, err
	}
	if revision, err = r.repo.Resolve(ctx, r.Commit); errors.Is(err, export.ErrAbsent) {
		err = fmt.Errorf("%s has no commit %q\n  commit or fetch it first; a recheck fetches nothing", r.repo.Dir, r.Commit)
	}
	return revision, err
}

func (r *run) firstPhaseName() string {
	if r.Against != "" {
		return "saved report"
	}
	return "working tree"
}

func (r *run) firstPhase(ctx context.Context) (*report.Report, error) {
	if r.Against != "" {
		return loadReport(r.Against)
	}
	r.Progress("auditing the working tree in the sandbox", 0, 0)
	w, err := r.copyWorktree(ctx)
	var result *report.Report
	if err == nil {
		result, err = w.audit(ctx)
	}
	if err != nil {
		return nil, fmt.Errorf("the working tree: %w", err)
	}
	return result, nil
}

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
		Sandbox: r.box.String(), Replay: result.Replay, Kernels: result.Kernels, FirstPhase: r.firstPhaseName(),
		Dependencies: append([]warrant.Dependency{}, commit.dependencies...),
		Trusted:      []warrant.Trusted{{Kind: "toolchain", Dependency: warrant.Dependency{Name: result.Toolchain.Resolved, Commit: result.Toolchain.Commit}}},
		Findings:     []report.Code{},
	}
	for _, note := range result.Notes {
		if note.Kind == report.NoteKernelHasKnownBugs || note.Kind == report.NoteLeftToLean {
			w.KernelNotes = append(w.KernelNotes, note.Message)
		}
	}
	for _, d := range commit.dependencies {
		if slices.ContainsFunc(commit.reused, func(p prebuiltOutputs) bool { return p.name == d.Name }) {
			w.Trusted = append(w.Trusted, warrant.Trusted{Kind: "prebuilt", Dependency: d})
		}
	}
	for _, f := range result.Findings {
		w.Findings, w.Result = append(w.Findings, f.Code), warrant.Failed
	}
	for _, c := range result.Constants {
		w.Constants = append(w.Constants, warrant.Constant{
			Name: c.Name, Module: c.Module, StatementDigest: c.StatementDigest, MeaningDigest: c.MeaningDigest,
			Assumptions: append([]string{}, c.Assumptions...), Verdict: c.Verdict, Unproved: !c.Evidence.CanCarry(),
		})
		if c.Verdict != report.OK {
			w.Result = warrant.Failed
		}
	}
	return w
}
