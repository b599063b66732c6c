package differential

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"

	"formal/internal/lean/lake"
	"formal/internal/model/config"
	"formal/internal/model/differential/decider"
	"formal/internal/report/outcome"

	"go.uber.org/zap"
)

// build brings a decider up to date, and returns the way to start it.
func build(ctx context.Context, w outcome.Workspace, d config.Decider) (decider.Program, error) {
	unlock, err := lake.Lock(ctx, w.Root)
	if err != nil {
		return nil, err
	}
	defer unlock()
	if len(d.Build) > 0 || d.Lake != "" {
		w.Progress("building decider "+d.Name, 0, 0)
		defer w.Log.Debug("built", zap.String("decider", d.Name))
	}
	if len(d.Build) > 0 {
		cmd := command(w.Root, d.Build)
		cmd.Env = append(cmd.Environ(), d.BuildEnv...)
		if err := lake.Run(ctx, cmd); err != nil {
			return nil, err
		}
	}
	switch {
	case d.Lake != "":
		return lakeExecutable(ctx, w.Root, d.Lake)
	case d.WASI != "":
		return decider.WASI(ctx, config.Path(w.Root, d.WASI))
	}
	if _, err := exec.LookPath(command(w.Root, d.Command).Path); err != nil {
		return nil, fmt.Errorf("%w\n  give the program and each argument as its own item; a path counts from the package's folder", err)
	}
	return decider.Process(func() *exec.Cmd { return command(w.Root, d.Command) }), nil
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

func lakeExecutable(ctx context.Context, root, target string) (decider.Program, error) {
	native, err := lake.OpenNative(ctx, root)
	if err != nil {
		return nil, err
	}
	paths, err := lake.Query[string](ctx, native.Workspace, target+":exe")
	if err != nil {
		return nil, err
	}
	return decider.Process(func() *exec.Cmd { return native.Program(paths[0]) }), nil
}
