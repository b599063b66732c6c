package recheck

import (
	"cmp"
	"context"
	"errors"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"formal/internal/engine"
	"formal/internal/lean/lake"
	"formal/internal/report"
)

// audit builds and judges the workspace's package.
func (w *workspace) audit(ctx context.Context) (*report.Report, error) {
	result, err := w.check(ctx)
	if err != nil {
		return nil, &userPathsError{w.toUserPaths(err.Error()), err}
	}
	w.reportWithUserPaths(result)
	result.Notes = append(result.Notes, w.notes...)
	return result, nil
}

func (w *workspace) check(ctx context.Context) (*report.Report, error) {
	if err := w.configure(ctx); err != nil {
		return nil, err
	}
	recordDirs, err := w.reviewersFolders(ctx)
	if err != nil {
		return nil, err
	}
	e, err := engine.Open(engine.Options{
		Root: w.root, Top: w.top, Inventory: w.Inventory, RecordDirs: recordDirs, Toolchain: w.toolchain,
		NoCache: true, Memory: w.Limits.Memory, Replay: w.Replay, Kernels: w.Kernels, Untrusted: w.wasRebuilt, AfterBuild: w.box.WaitForWriters, Progress: w.Progress, Log: w.Log,
		Confine: func(cmd *exec.Cmd, job engine.Job) (*exec.Cmd, error) { return w.confine(ctx, cmd, job) },
	})
	if err != nil {
		return nil, err
	}
	defer e.Close()
	for {
		result, err := e.Check(ctx)
		refused, ok := errors.AsType[*lake.RefusedError](err)
		if !ok {
			return result, err
		}
		if err := w.answerRefusal(ctx, refused); err != nil {
			return nil, err
		}
	}
}

// wasRebuilt reports whether a source file is outside the prebuilt dependencies.
func (w *workspace) wasRebuilt(source string) bool {
	return !slices.ContainsFunc(w.reused, func(p prebuiltOutputs) bool { return lake.Within(p.sources, source) })
}

func (w *workspace) confine(ctx context.Context, cmd *exec.Cmd, job engine.Job) (*exec.Cmd, error) {
	if job == engine.JobBuild {
		return w.box.Command(cmd, w.buildPolicy())
	}
	if err := w.box.WaitForWriters(ctx); err != nil {
		return nil, err
	}
	policy := w.readPolicy()
	policy.Read = append(policy.Read, cmd.Path)
	for _, variable := range cmd.Environ() {
		if strings.HasPrefix(variable, "LEAN_NUM_THREADS=") || strings.HasPrefix(variable, "LEAN_ABORT_ON_PANIC=") {
			policy.Env = append(policy.Env, variable)
		}
		// Lean interprets the portable helper from this folder.
		if folder, ok := strings.CutPrefix(variable, "LEAN_PATH="); ok {
			policy.Env, policy.Read = append(policy.Env, variable), append(policy.Read, folder)
		}
	}
	return w.box.Command(cmd, policy)
}

// reviewersFolders are where the records of a reviewer's inventory are looked up.
func (r *run) reviewersFolders(ctx context.Context) ([]string, error) {
	if r.Inventory == "" {
		return nil, nil
	}
	dir := filepath.Dir(r.Inventory)
	top := lake.RepositoryTop(dir)
	if top != r.repo.Dir {
		return []string{dir, top}, nil
	}
	// An inventory that was only dropped into a stranger's checkout must not cite that checkout's records.
	path, _ := filepath.Rel(top, r.Inventory)
	dropped, err := r.repo.Untracked(ctx, path)
	if dropped {
		return []string{dir}, nil
	}
	return []string{dir, top}, err
}

// toUserPaths names the workspace's files in text as the user knows them, since the workspace will be gone.
func (w *workspace) toUserPaths(text string) string {
	return strings.NewReplacer(w.packages(), filepath.Join(w.repo.Dir, w.checkouts), w.top, w.repo.Dir).Replace(text)
}

func (w *workspace) reportWithUserPaths(result *report.Report) {
	place := func(l *report.Location) {
		if l.File != "" && !filepath.IsAbs(l.File) {
			file, _ := filepath.Rel(w.Root, w.toUserPaths(filepath.Join(w.root, l.File)))
			l.File = cmp.Or(file, l.File)
		}
	}
	findings := func(findings []report.Finding) {
		for i := range findings {
			f := &findings[i]
			f.Message, f.Detail, f.Hint = w.toUserPaths(f.Message), w.toUserPaths(f.Detail), w.toUserPaths(f.Hint)
			place(&f.Location)
			for j := range f.Sites {
				place(&f.Sites[j].Location)
			}
			for j := range f.Path {
				place(&f.Path[j].Location)
			}
		}
	}
	findings(result.Findings)
	for i := range result.Constants {
		c := &result.Constants[i]
		findings(c.Findings)
		place(&c.Location)
		for j := range c.TrustedBase {
			place(&c.TrustedBase[j].Location)
		}
	}
}

// A userPathsError is an error whose message names the user's files.
type userPathsError struct {
	message string
	cause   error
}

func (e *userPathsError) Error() string { return e.message }
func (e *userPathsError) Unwrap() error { return e.cause }
