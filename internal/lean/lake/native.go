package lake

import (
	"context"
	"os/exec"
	"strings"
)

// Native builds and runs a package's compiled code. Hold Lock while it builds.
type Native struct {
	*Workspace
	// variables are those of `lake env`: where modules and shared libraries are.
	variables []string
}

// OpenNative finds root's toolchain, and the environment that `lake exe` would give a program.
func OpenNative(ctx context.Context, root string) (*Native, error) {
	t, err := FindToolchain(ctx, root)
	if err != nil {
		return nil, err
	}
	n := &Native{Workspace: &Workspace{Root: root, Toolchain: t}}
	listing, err := n.ask(ctx, "env")
	if err != nil {
		return nil, err
	}
	for line := range strings.Lines(listing) {
		line = strings.TrimRight(line, "\r\n")
		if name, _, _ := strings.Cut(line, "="); strings.HasSuffix(name, "PATH") {
			n.variables = append(n.variables, line)
		}
	}
	return n, nil
}

// Program prepares a program to run in the package's folder and environment.
func (n *Native) Program(path string, args ...string) *exec.Cmd {
	cmd := n.Toolchain.Command(n.Root, path, args...)
	// After a `panic!`, Lean would otherwise go on with a default value. A native backtrace would bury its message.
	cmd.Env = append(append(cmd.Env, n.variables...), "LEAN_ABORT_ON_PANIC=1", "LEAN_BACKTRACE=0")
	return cmd
}

// Variable returns one of the search paths that `lake env` sets.
func (n *Native) Variable(name string) string {
	for _, variable := range n.variables {
		if value, ok := strings.CutPrefix(variable, name+"="); ok {
			return value
		}
	}
	return ""
}

// Complete runs a build command; a failure carries what it printed.
func Complete(ctx context.Context, cmd *exec.Cmd) error {
	_, err := output(ctx, cmd)
	return err
}
