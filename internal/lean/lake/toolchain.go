package lake

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	"formal/internal/sys/lists"
	"formal/internal/sys/proc"
)

// A Toolchain is one installed Lean.
type Toolchain struct {
	Dir     string // holds bin/lean
	Version string // "4.33.0"
	Commit  string
	// ElanName is what elan calls it, if elan chose it.
	ElanName string
}

var versionLine = regexp.MustCompile(`version ([^\s,)]+)(?:.*commit ([0-9a-f]+))?`)

// FindToolchain resolves the Lean that `lake` would use in root: through elan
// where `lean` is elan's proxy, else the one on PATH.
func FindToolchain(ctx context.Context, root string) (*Toolchain, error) {
	dir, elanName, err := ToolchainDir(ctx, root)
	if err != nil {
		return nil, err
	}
	t, err := OpenToolchain(ctx, dir)
	if err == nil {
		t.ElanName = elanName
	}
	return t, err
}

// ToolchainDir returns the folder of the toolchain that FindToolchain finds, and its ElanName.
func ToolchainDir(ctx context.Context, root string) (dir, elanName string, err error) {
	lean, err := exec.LookPath("lean")
	if err != nil {
		lean, err = exec.LookPath(filepath.Join(ElanHome(), "bin", "lean"))
	}
	if err != nil {
		return "", "", fmt.Errorf("no Lean toolchain: `lean` is not on PATH and elan is not installed\n  install elan and run `elan toolchain install %s`, or put a Lean's bin folder on PATH", cmp.Or(Pin(root), "stable"))
	}
	if real, err := filepath.EvalSymlinks(lean); err == nil {
		if dir := filepath.Dir(filepath.Dir(real)); exists(filepath.Join(dir, "lib", "lean", "Init.olean")) {
			return dir, "", nil
		}
	}
	cmd := exec.Command(lean, "--print-prefix")
	cmd.Dir = root
	prefix, err := output(ctx, cmd)
	if err != nil {
		return "", "", fmt.Errorf("no usable Lean toolchain: %w\n  run `elan toolchain install %s`", err, cmp.Or(Pin(root), "stable"))
	}
	dir, err = filepath.EvalSymlinks(strings.TrimSpace(prefix))
	return dir, elanNameOf(dir, Pin(root)), err
}

// OpenToolchain describes the Lean installed in dir.
func OpenToolchain(ctx context.Context, dir string) (*Toolchain, error) {
	t := &Toolchain{Dir: dir}
	line, err := output(ctx, exec.Command(t.Tool("lean"), "--version"))
	if err != nil {
		return nil, err
	}
	m := versionLine.FindStringSubmatch(line)
	if m == nil {
		return nil, fmt.Errorf("%s printed no version: %q", t.Tool("lean"), line)
	}
	t.Version, t.Commit = m[1], m[2]
	return t, nil
}

// Tool returns the path of one of the toolchain's programs.
func (t *Toolchain) Tool(name string) string { return filepath.Join(t.Dir, "bin", name) }

// LibDir holds the toolchain's own compiled modules.
func (t *Toolchain) LibDir() string { return filepath.Join(t.Dir, "lib", "lean") }

// Command prepares program to run in dir with this toolchain, whatever the
// caller's variables say of another.
func (t *Toolchain) Command(dir, program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir = dir
	for _, variable := range os.Environ() {
		switch name, _, _ := strings.Cut(variable, "="); name {
		case "LEAN", "LEAN_PATH", "LEAN_SRC_PATH", "LEAN_SYSROOT", "LEAN_GITHASH", "LAKE", "LAKE_HOME", "LAKE_OVERRIDE_LEAN":
		default:
			cmd.Env = append(cmd.Env, variable)
		}
	}
	cmd.Env = append(cmd.Env,
		"PATH="+filepath.Join(t.Dir, "bin")+string(os.PathListSeparator)+os.Getenv("PATH"),
		// With the artifact cache on, outputs would otherwise not be in the build folder.
		"LAKE_RESTORE_ARTIFACTS=true")
	if t.ElanName != "" {
		// As elan's proxy would. Lake finds its artifact cache by them.
		cmd.Env = append(cmd.Env, "ELAN_HOME="+ElanHome(), "ELAN_TOOLCHAIN="+t.ElanName)
	}
	return cmd
}

// output runs cmd and returns its standard output; a failure carries what it printed.
func output(ctx context.Context, cmd *exec.Cmd) (string, error) {
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := proc.Run(ctx, cmd); err != nil {
		return "", fmt.Errorf("`%s`: %w\n%s", strings.Join(cmd.Args, " "), err, strings.TrimSpace(stdout.String()+stderr.String()))
	}
	return stdout.String(), nil
}

// Folders are what a build reads of a toolchain. Its top may be a
// shared prefix, such as ~/.local, that holds much else.
func (t *Toolchain) Folders() []string {
	names := []string{"bin", "include", "lib", "lib64", "libexec", "share/lean", "src/lean", "x86_64-conda-linux-gnu", "aarch64-conda-linux-gnu"}
	return lists.Map(names, func(name string) string { return filepath.Join(t.Dir, name) })
}
