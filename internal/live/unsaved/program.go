package unsaved

import (
	"context"
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"formal/internal/engine"
	"formal/internal/engine/cache"
	"formal/internal/lean/lake"
	"formal/internal/sys/atomicfile"
	"formal/internal/sys/proc"
	"formal/leanrpc"
)

//go:embed Elaborate.lean
var source string

const (
	module = "FormalElaborate"
	entry  = "Main.lean"
)

// command prepares the process for one file.
func command(ctx context.Context, e *engine.Engine, file, tag string) (*exec.Cmd, error) {
	toolchain, err := e.Toolchain(ctx)
	if err != nil {
		return nil, err
	}
	dir, err := compiled(ctx, toolchain)
	if err != nil {
		return nil, err
	}
	variables, err := (&lake.Workspace{Root: e.Root(), Toolchain: toolchain}).Variables(ctx)
	if err != nil {
		return nil, err
	}
	// Lean runs without `lake env` around it, so that its memory is the process's own.
	cmd := toolchain.Command(e.Root(), toolchain.Tool("lean"), "--run", filepath.Join(dir, entry), file, tag)
	for name, value := range variables {
		if name == "LEAN_PATH" {
			value = dir + string(os.PathListSeparator) + value
		}
		if value != "" {
			cmd.Env = append(cmd.Env, name+"="+value)
		}
	}
	return cmd, nil
}

// compiled returns a folder of the user's cache that holds the program, compiled by the toolchain.
func compiled(ctx context.Context, toolchain *lake.Toolchain) (string, error) {
	dir, err := cache.Dir()
	if err != nil {
		return "", err
	}
	dir = filepath.Join(dir, "helpers", cache.Key(source, toolchain.Dir, toolchain.Commit)[:24])
	if _, err := os.Stat(filepath.Join(dir, entry)); err == nil {
		return dir, nil
	}
	if err := os.MkdirAll(filepath.Dir(dir), 0o755); err != nil {
		return "", err
	}
	work, err := os.MkdirTemp(filepath.Dir(dir), "build-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(work)
	for name, text := range map[string]string{module + ".lean": source, entry: "import " + module + "\n"} {
		if err := atomicfile.Write(filepath.Join(work, name), []byte(text)); err != nil {
			return "", err
		}
	}
	var log proc.Tail
	cmd := toolchain.Command(work, toolchain.Tool("lean"), "-o", module+".olean", module+".lean")
	cmd.Stdout, cmd.Stderr = &log, &log
	if err := proc.Run(ctx, cmd); err != nil {
		return "", fmt.Errorf("unsaved text is not supported with Lean %s, as it is with %s: %w\n%s", toolchain.Version, leanrpc.TestedRelease, err, log.String())
	}
	// If this fails, another process was first.
	_ = os.Rename(work, dir)
	return dir, nil
}
