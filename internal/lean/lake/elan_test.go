package lake

import (
	"os"
	"path/filepath"
	"testing"
)

func TestPin(t *testing.T) {
	top := folderOf(t, map[string]string{PinFile: "\ufeff v4.33.0 \r\n# why\n", "a/b/lakefile.toml": "", "c/" + PinFile: "mine"})
	printsAs(t, []any{Pin(filepath.Join(top, "a", "b")), len(PinFiles(filepath.Join(top, "a", "b"))), Pin(filepath.Join(top, "c"))}, "[v4.33.0 3 mine]")
}

func TestElanDir(t *testing.T) {
	t.Setenv("ELAN_HOME", folderOf(t, map[string]string{"toolchains/mine/bin/lean": ""}))
	const release, nightly = "leanprover--lean4---v4.33.0", "leanprover--lean4-nightly---nightly-2026-01-01"
	for pin, want := range map[string]string{
		"leanprover/lean4:v4.33.0": release, "leanprover/lean4:4.33.0": release, "v4.33.0": release, "4.33.0": release, "mine": "mine",
		"leanprover/lean4:nightly-2026-01-01": nightly, "leanprover/lean4-nightly:nightly-2026-01-01": nightly, "nightly-2026-01-01": nightly,
	} {
		printsAs(t, filepath.Base(ElanDir(pin)), want)
	}
}

func TestAToolchainIsKnownByItsNameThroughAFolderOfLinks(t *testing.T) {
	home := must(filepath.EvalSymlinks(folderOf(t, map[string]string{"elsewhere/bin/lean": "", "toolchains/a--b---v1/.keep": ""})))
	t.Setenv("ELAN_HOME", home)
	must(0, os.Symlink(filepath.Join(home, "elsewhere", "bin"), filepath.Join(home, "toolchains", "a--b---v1", "bin")))
	printsAs(t, elanNameOf(filepath.Join(home, "elsewhere"), ""), "a/b:v1")
}
