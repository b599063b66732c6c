package kernelcompare

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"formal/internal/lean/kernel"
	"formal/internal/lean/leanname"
	"formal/internal/lean/library"
)

// A workspace is a folder of compiled modules, beside the toolchain's.
type workspace struct{ dir, toolchain string }

func newWorkspace(t *testing.T) workspace {
	t.Helper()
	if testing.Short() {
		t.Skip("runs Lean")
	}
	w := workspace{dir: t.TempDir()}
	w.toolchain = strings.TrimSpace(w.lean(t, "--print-libdir"))
	return w
}

func (w workspace) lean(t *testing.T, args ...string) string {
	t.Helper()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), "lean", args...)
	cmd.Env, cmd.Stderr = append(os.Environ(), "LEAN_PATH="+w.dir), &stderr
	output, err := cmd.Output()
	if err != nil {
		t.Fatalf("lean %q: %v\n%s\n%s", args, err, output[max(len(output)-4000, 0):], &stderr)
	}
	return string(output)
}

func (w workspace) compiled(module string) string { return filepath.Join(w.dir, module+".olean") }

// compile builds a source file as the module of its name.
func (w workspace) compile(t *testing.T, source string) {
	t.Helper()
	module := strings.TrimSuffix(filepath.Base(source), ".lean")
	w.lean(t, "--root", filepath.Dir(source), "-o", w.compiled(module), source)
}

// A loaded module comes with all that it imports.
type loaded struct {
	*library.Library
	module     *library.Module
	primitives *kernel.Primitives
}

func (w workspace) load(t *testing.T, module string) loaded {
	t.Helper()
	l, err := library.Load([]leanname.Name{leanname.Of(module)}, func(name leanname.Name) (string, bool) {
		if _, err := os.Stat(name.File(w.dir, ".olean")); err == nil {
			return name.File(w.dir, ".olean"), false
		}
		return name.File(w.toolchain, ".olean"), true
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(l.Close)
	primitives, err := kernel.FindPrimitives(t.Context(), l.NewReader(false), true)
	if err != nil {
		t.Fatal(err)
	}
	return loaded{l, l.Module(leanname.Of(module)), primitives}
}

func (l loaded) newChecker(limits kernel.Limits) *kernel.Checker {
	return kernel.New(l.NewReader(false), l.primitives, limits)
}
