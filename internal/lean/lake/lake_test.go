package lake

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"formal/internal/lean/leanname"
	"formal/internal/sys/atomicfile"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func folderOf(t *testing.T, files map[string]string) string {
	dir := must(filepath.EvalSymlinks(t.TempDir()))
	for name, text := range files {
		must(0, atomicfile.Write(filepath.Join(dir, name), []byte(text)))
	}
	return dir
}

func printsAs(t *testing.T, got any, want string) {
	t.Helper()
	if fmt.Sprint(got) != want {
		t.Errorf("got %v, want %s", got, want)
	}
}

func TestFindRoot(t *testing.T) {
	top := folderOf(t, map[string]string{".git/HEAD": "", "formal/lakefile.toml": "", "other/lakefile.lean": "", "other/A/B.lean": "", "src/main.go": ""})
	for from, want := range map[string]string{"other/A": "other", "src": "formal"} {
		t.Chdir(filepath.Join(top, from))
		printsAs(t, must(FindRoot("")), filepath.Join(top, want))
	}
	if _, err := FindRoot(filepath.Join(top, "other", "A")); err == nil || !strings.Contains(err.Error(), "holds no lakefile") {
		t.Errorf("a named folder without a lakefile gave %v", err)
	}
}

func TestModulesOfALibrary(t *testing.T) {
	root := folderOf(t, map[string]string{"src/P.lean": "", "src/P/A.lean": "", "src/P/A/B.lean": "", "src/P/.hidden.lean": "", "src/Q.lean": ""})
	for want, library := range map[string]Library{
		"[P P.A P.A.B]": {Name: "P"},
		"[P.A P.A.B]":   {Name: "P", Globs: globs{"P.+"}},
		"[Q]":           {Name: "P", Roots: []string{"Q"}},
	} {
		printsAs(t, (&Config{SrcDir: "src"}).Modules(root, library), want)
	}
}

func TestOverrides(t *testing.T) {
	const manifest = `{"packages": [{"name": "«a-b»", "type": "git"}, {"name": "c", "type": "path", "dir": "c"}]}`
	w := &Workspace{Root: folderOf(t, map[string]string{
		ManifestFile: "\ufeff" + manifest, OverridesFile: `{"packages": [{"name": "«a-b»", "type": "path", "dir": "mine"}]}`,
	})}
	all := must(w.dependencies())
	printsAs(t, []any{all[0].Name, all[0].Overridden, all[0].ByPath, all[1].ByPath, all[1].Overridden}, "[a-b true true true false]")
	printsAs(t, all[0].Lakefiles[0], filepath.Join(w.Root, "mine", "lakefile.lean"))
}

func TestAnAddressInTheRepositoryIsTheUsers(t *testing.T) {
	for url, want := range map[string]bool{"bundled": true, "nested": false, "https://example.invalid/d": false, "git@example.invalid:d": false} {
		w := &Workspace{Root: folderOf(t, map[string]string{
			ManifestFile:     `{"packages": [{"name": "d", "type": "git", "url": "` + url + `"}]}`,
			"bundled.bundle": "", "nested/.git/HEAD": "", ".lake/packages/d/.git/HEAD": "",
		})}
		if got := must(w.dependencies())[0].ByPath; got != want {
			t.Errorf("%s: %v, not %v", url, got, want)
		}
	}
}

func TestOnlyTheManifestIsMendedByLakeUpdate(t *testing.T) {
	for file, want := range map[string]bool{ManifestFile: true, OverridesFile: false} {
		_, err := (&Workspace{Root: folderOf(t, map[string]string{file: "{"})}).dependencies()
		if err == nil || !strings.HasPrefix(err.Error(), file) || strings.Contains(err.Error(), "lake update") != want {
			t.Errorf("a malformed %s gave %v", file, err)
		}
	}
}

func TestLockExcludesASecondRun(t *testing.T) {
	root := t.TempDir()
	unlock := must(Lock(t.Context(), root))
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Millisecond)
	defer cancel()
	if _, err := Lock(ctx, root); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("a second lock gave %v", err)
	}
	unlock()
	must(Lock(t.Context(), root))()
}

func TestBuildSaysWhyEachModuleFailed(t *testing.T) {
	if testing.Short() {
		t.Skip("needs Lean")
	}
	root := folderOf(t, map[string]string{
		"lakefile.toml": "name = 'p'\n[[lean_lib]]\nname = 'P'\n",
		"P/Good.lean":   "", "P/Bad.lean": "\ndef x : Nat := true", "P/User.lean": "import P.Bad",
	})
	w := &Workspace{Root: root, Toolchain: must(FindToolchain(t.Context(), root))}
	good, user, stray := leanname.Of("P", "Good"), leanname.Of("P", "User"), leanname.Of("Stray")
	build := must(w.Build(t.Context(), []leanname.Name{good, user, stray}, func(int, int) {}))
	failure := build.Failures[user]
	printsAs(t, []any{len(build.Failures), build.Broken, failure.File, failure.Line}, "[2 [P.Bad] P/Bad.lean 2]")
	printsAs(t, build.Failures[stray].Reason, "belongs to no library of the workspace")
	printsAs(t, must(w.Stale(t.Context(), []leanname.Name{good, user})), "[P.User]")
}
