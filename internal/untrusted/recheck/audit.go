package recheck

import (
	"context"
	"os/exec"
	"path/filepath"
	"strings"

	"formal/audit"
	"formal/internal/lean/lake"
)

// audit builds and judges the workspace's package.
func (w *workspace) audit(ctx context.Context) (*audit.Report, error) {
	report, err := w.check(ctx)
	if err == nil {
		err = w.stalePrebuilt(report)
	}
	if err != nil {
		return nil, &familiarError{w.familiar(err.Error()), err}
	}
	w.familiarize(report)
	report.Notes = append(report.Notes, w.notes...)
	return report, nil
}

func (w *workspace) check(ctx context.Context) (*audit.Report, error) {
	if err := w.configure(ctx); err != nil {
		return nil, err
	}
	recordDirs, err := w.reviewersFolders(ctx)
	if err != nil {
		return nil, err
	}
	engine, err := audit.Open(ctx, audit.Options{
		Root: w.root, Top: w.top, Inventory: w.Inventory, RecordDirs: recordDirs, Toolchain: w.toolchain,
		NoCache: true, Memory: w.Limits.Memory, Replay: w.Replay, Progress: w.Progress, Log: w.Log,
		Confine: func(cmd *exec.Cmd, job audit.Job) (*exec.Cmd, error) { return w.confine(ctx, cmd, job) },
	})
	if err != nil {
		return nil, err
	}
	defer engine.Close()
	return engine.Check(ctx)
}

func (w *workspace) confine(ctx context.Context, cmd *exec.Cmd, job audit.Job) (*exec.Cmd, error) {
	if job == audit.JobBuild {
		return w.box.Command(cmd, w.buildPolicy())
	}
	if err := w.box.Settle(ctx); err != nil {
		return nil, err
	}
	policy := w.readPolicy()
	policy.Read = append(policy.Read, cmd.Path)
	for _, variable := range cmd.Environ() {
		if strings.HasPrefix(variable, "LEAN_NUM_THREADS=") || strings.HasPrefix(variable, "LEAN_ABORT_ON_PANIC=") {
			policy.Env = append(policy.Env, variable)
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
