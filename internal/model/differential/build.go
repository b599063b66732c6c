package differential

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"

	"formal/internal/engine/snapshot"
	"formal/internal/lean/lake"
	"formal/internal/model/config"
	"formal/internal/model/differential/decider"
	"formal/internal/report/outcome"

	"go.uber.org/zap"
)

// build brings a decider up to date, and returns the way to start it.
func build(ctx context.Context, w outcome.Workspace, d config.Decider) (decider.Program, error) {
	if len(d.Build) > 0 || d.Lake != "" {
		w.Progress("building decider "+d.Name, 0, 0)
		defer w.Log.Debug("built", zap.String("decider", d.Name))
	}
	if len(d.Build) > 0 {
		if err := runBuildCommand(ctx, w.Root, d); err != nil {
			return nil, err
		}
	}
	switch {
	case d.Lake != "":
		return lakeExecutable(ctx, w, d.Lake)
	case d.WASI != "":
		return decider.WASI(ctx, config.Path(w.Root, d.WASI))
	}
	if _, err := exec.LookPath(command(w.Root, d.Command).Path); err != nil {
		return nil, fmt.Errorf("%w\n  give the program and each argument as its own item; a path counts from the package's folder", err)
	}
	return decider.Process(func() *exec.Cmd { return command(w.Root, d.Command) }), nil
}

func runBuildCommand(ctx context.Context, root string, d config.Decider) error {
	unlock, err := lake.Lock(ctx, root)
	if err != nil {
		return err
	}
	defer unlock()
	cmd := command(root, d.Build)
	cmd.Env = append(cmd.Environ(), d.BuildEnv...)
	return lake.Run(ctx, cmd)
}

// command looks for a bare name on PATH, and for any other from root. No shell is involved.
func command(root string, words []string) *exec.Cmd {
	program := words[0]
	if filepath.Base(program) != program {
		program = config.Path(root, program)
	}
	cmd := exec.Command(program, words[1:]...)
	cmd.Dir = root
	return cmd
}

func lakeExecutable(ctx context.Context, w outcome.Workspace, target string) (decider.Program, error) {
	native, unlock, err := snapshot.BuildTarget(ctx, w.Root, target+":exe", w.Log)
	if err != nil {
		return nil, err
	}
	defer unlock()
	paths, err := lake.Query[string](ctx, native.Workspace, target+":exe")
	if err != nil {
		return nil, err
	}
	return decider.Process(func() *exec.Cmd { return native.Program(paths[0]) }), nil
}
