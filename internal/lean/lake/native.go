package lake

import (
	"context"
	"maps"
	"os/exec"
	"strings"
)

// Native builds and runs a package's compiled code. Hold Lock while it builds.
type Native struct {
	*Workspace
	// Env holds the search paths that `lake env` sets, for modules and shared libraries.
	Env map[string]string
}

// OpenNative finds the environment that `lake exe` would give a program.
func OpenNative(ctx context.Context, w *Workspace) (n *Native, err error) {
	n = &Native{Workspace: w}
	n.Env, err = n.Variables(ctx)
	maps.DeleteFunc(n.Env, func(name, _ string) bool { return !strings.HasSuffix(name, "PATH") })
	return n, err
}

// Program prepares a program to run in the package's folder and environment.
func (n *Native) Program(path string, args ...string) *exec.Cmd {
	cmd := n.Toolchain.Command(n.Root, path, args...)
	for name, value := range n.Env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	// After a `panic!`, Lean would otherwise go on with a default value. A native backtrace would bury its message.
	cmd.Env = append(cmd.Env, "LEAN_ABORT_ON_PANIC=1", "LEAN_BACKTRACE=0")
	return cmd
}

// Run runs a build command; a failure carries what it printed.
func Run(ctx context.Context, cmd *exec.Cmd) error {
	_, err := output(ctx, cmd)
	return err
}
