// Package leantest lays out real Lean packages for tests and benchmarks.
package leantest

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"formal/internal/sys/atomicfile"
	"formal/leanrpc"
)

// Lakefile declares one library, P.
const Lakefile = "name = \"p\"\ndefaultTargets = [\"P\"]\n\n[[lean_lib]]\nname = \"P\"\n"

// NeedsLean skips a test under -short. Otherwise a missing Lean fails it. Package and Furnish call this.
func NeedsLean(t testing.TB) {
	t.Helper()
	if testing.Short() {
		t.Skip("runs Lean")
	}
}

// Package writes the files to a new folder, with Lakefile and the tested toolchain unless they have their own.
func Package(t testing.TB, files map[string]string) string {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	Furnish(t, dir, files["lakefile.lean"] == "")
	Write(t, dir, files)
	return dir
}

// Furnish pins the tested toolchain, or FORMAL_TEST_RELEASE, in dir and, if asked, writes Lakefile; it replaces neither.
func Furnish(t testing.TB, dir string, lakefile bool) {
	t.Helper()
	NeedsLean(t)
	files := map[string]string{"lean-toolchain": "leanprover/lean4:v" + cmp.Or(os.Getenv("FORMAL_TEST_RELEASE"), leanrpc.TestedRelease) + "\n"}
	if lakefile {
		files["lakefile.toml"] = Lakefile
	}
	for name, text := range files {
		if _, err := os.Stat(filepath.Join(dir, name)); err != nil {
			Write(t, dir, map[string]string{name: text})
		}
	}
}

// Write lays files over dir.
func Write(t testing.TB, dir string, files map[string]string) {
	t.Helper()
	for name, text := range files {
		if err := atomicfile.Write(filepath.Join(dir, name), []byte(text)); err != nil {
			t.Fatal(err)
		}
	}
}

// Row returns the text of an inventory row that admits the allowlist.
func Row(name, module, statement string) string {
	return fmt.Sprintf("[constant.%q]\nmodule = %q\nstatement = %q\nnegative = \"Leaves open: all else.\"\n\n", name, module, statement)
}
