//go:build frontends

package lake

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestLakeSeesTheCacheThatElanGivesIt(t *testing.T) {
	installed, home := must(FindToolchain(t.Context(), ".")), folderOf(t, map[string]string{"bin/.keep": "", "toolchains/.keep": ""})
	for _, proxy := range []string{"lean", "lake"} {
		must(0, os.Symlink(must(exec.LookPath("elan")), filepath.Join(home, "bin", proxy)))
	}
	t.Setenv("ELAN_HOME", home)
	t.Setenv("PATH", filepath.Join(home, "bin")+":/usr/bin:/bin")
	// Both are in place before elan runs, so it downloads nothing.
	for pin, folder := range map[string]string{"mine": "mine", "leanprover/lean4:v" + installed.Version: "leanprover--lean4---v" + installed.Version} {
		must(0, os.Symlink(installed.Dir, filepath.Join(home, "toolchains", folder)))
		root := filepath.Join(folderOf(t, map[string]string{PinFile: pin + "\nsecond line", "p/lakefile.toml": "name = 'p'"}), "p")
		w := &Workspace{Root: root, Toolchain: must(FindToolchain(t.Context(), root))}
		printsAs(t, []string{w.Toolchain.Dir, w.Toolchain.ElanName}, "["+installed.Dir+" "+pin+"]")
		users := exec.Command("lake", "--keep-toolchain", "env", "printenv", "LAKE_CACHE_DIR")
		users.Dir = root
		printsAs(t, string(must(w.Layout(t.Context())).ArtifactCache), strings.TrimSpace(string(must(users.Output()))))
	}
}
