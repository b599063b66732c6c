package snapshot

import (
	"os"
	"path/filepath"
	"testing"

	"formal/internal/lean/lake"
)

func TestAPackageIsNoPartOfABuildFolder(t *testing.T) {
	top, _ := filepath.EvalSymlinks(t.TempDir())
	root := filepath.Join(top, ".lake", "p")
	checkout := filepath.Join(root, ".lake", "deps", "d")
	packages := []lake.Dependency{{Dir: root}, {Dir: filepath.Join(checkout, "sub"), Checkout: checkout}}
	b := buildFoldersOf(packages, &lake.Layout{SourceDirs: []string{root}, LibDirs: []string{filepath.Join(root, "out", "lib", "lean"), filepath.Join(root, "lib", "lean")}})
	for path, want := range map[string]bool{
		".lake/made": true, "out/made": true, ".lake/deps/d/sub/.lake/build/made": true,
		"made": false, "../made": false, ".lake/deps/d/made": false, ".lake/deps/d/sub/made": false,
	} {
		if got := b.hold(filepath.Join(root, path)); got != want {
			t.Errorf("%s: %v, not %v", path, got, want)
		}
	}

	if err := os.Symlink("..", filepath.Join(top, ".lake")); err != nil {
		t.Fatal(err)
	}
	if buildFoldersOf([]lake.Dependency{{Dir: top}}, &lake.Layout{}).hold(filepath.Join(top, "..", "notes")) {
		t.Error("a .lake that holds the package counts as a build folder")
	}
}
