// Package oleantest makes compiled files for tests: with real Lean, or object by object.
package oleantest

import (
	"os"
	"path/filepath"
	"testing"

	"formal/internal/dev/leantest"
	"formal/internal/lean/lake"
	"formal/internal/lean/leanname"
	"formal/internal/lean/library"
)

// A Folder holds modules that real Lean compiles, without Lake.
type Folder struct {
	Dir       string
	t         testing.TB
	toolchain *lake.Toolchain
}

// NewFolder returns an empty one.
func NewFolder(t testing.TB) *Folder {
	t.Helper()
	dir := leantest.Package(t, nil)
	toolchain, err := lake.FindToolchain(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	return &Folder{dir, t, toolchain}
}

// Compile compiles a module, which may import those compiled before it, and returns what Lean printed.
func (f *Folder) Compile(module, source string) string {
	f.t.Helper()
	leantest.Write(f.t, f.Dir, map[string]string{module + ".lean": source})
	cmd := f.toolchain.Command(f.Dir, f.toolchain.Tool("lean"), "-o", f.Path(module), module+".lean")
	cmd.Env = append(cmd.Env, "LEAN_PATH="+f.Dir)
	output, err := cmd.CombinedOutput()
	if err != nil {
		f.t.Fatalf("%v\n%s", err, output)
	}
	return string(output)
}

// Path is the first compiled file of a module.
func (f *Folder) Path(module string) string { return filepath.Join(f.Dir, module+".olean") }

// Load loads a module of the folder or of the toolchain, with its imports, until the test ends.
func (f *Folder) Load(module string) *library.Library {
	f.t.Helper()
	l, err := library.Load([]leanname.Name{Name(module)}, func(module leanname.Name) (string, bool) {
		if _, err := os.Stat(module.File(f.Dir, ".lean")); err == nil {
			return module.File(f.Dir, ".olean"), false
		}
		return module.File(f.toolchain.LibDir(), ".olean"), true
	})
	if err != nil {
		f.t.Fatal(err)
	}
	f.t.Cleanup(l.Close)
	return l
}

// Name reads a name that a test spells out.
func Name(text string) leanname.Name {
	name, err := leanname.Parse(text)
	if err != nil {
		panic(err)
	}
	return name
}
