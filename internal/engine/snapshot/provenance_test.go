package snapshot

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"formal/internal/lean/lake"
	"formal/internal/sys/atomicfile"
)

func write(t *testing.T, root string, files map[string]string) {
	t.Helper()
	for name, text := range files {
		path := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := atomicfile.Write(path, []byte(text)); err != nil {
			t.Fatal(err)
		}
	}
}

func TestWhichOutputsServe(t *testing.T) {
	type round struct {
		standing standing
		ours     bool
		result   string
		serves   bool
	}
	for name, rounds := range map[string][]round{
		"it cannot be observed":     {{doubtful, false, "a", false}, {unobserved, true, "a", true}, {doubtful, false, "a", true}, {doubtful, false, "b", false}},
		"an input changes once":     {{doubtful, false, "a", false}, {doubtful, true, "a", false}},
		"an input keeps changing":   {{doubtful, true, "a", false}, {doubtful, true, "b", false}, {doubtful, true, "c", false}, {doubtful, true, "d", false}},
		"it writes what it reads":   {{doubtful, true, "a", false}, {doubtful, true, "b", false}, {doubtful, true, "b", true}},
		"two stashes":               {{doubtful, true, "a", false}, {doubtful, true, "a", false}},
		"an import is built later":  {{stale, true, "a", false}, {stale, true, "a", false}},
		"only a folder is changing": {{folderChanged, true, "a", false}, {folderChanged, true, "b", false}, {folderChanged, true, "c", true}},
	} {
		var a attempt
		for i, r := range rounds {
			if a = a.next(r.standing, r.ours, r.result, name == "it writes what it reads"); a.serves != r.serves {
				t.Errorf("%s: round %d gives %+v", name, i, a)
			}
		}
	}
}

func TestBuildFolderMovedIntoAnotherCheckout(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, map[string]string{"p/P.lean": "", "p/.lake/build/P.olean": "", "fresh/P.lean": ""})
	built := time.Now().UnixNano() + tick
	movedSince := func() bool {
		taking := &taking{Project: &Project{}, routes: map[string]route{}}
		return taking.lastMove(Module{Source: filepath.Join(dir, "p/P.lean"), Olean: filepath.Join(dir, "p/.lake/build/P.olean")}) >= built
	}
	time.Sleep(3 * time.Duration(tick))
	if write(t, dir, map[string]string{"p/.lake/lock": "", "p/notes": ""}); movedSince() {
		t.Error("new files in the package count as a move")
	}
	for _, move := range [][2]string{{"p", "old"}, {"fresh", "p"}, {"old/.lake", "p/.lake"}} {
		if err := os.Rename(filepath.Join(dir, move[0]), filepath.Join(dir, move[1])); err != nil {
			t.Fatal(err)
		}
	}
	if write(t, dir, map[string]string{"p/.lake/lock": ""}); !movedSince() {
		t.Error("the move is not seen")
	}
}

func TestLakefileIsConfiguredOnceWhenUnknown(t *testing.T) {
	dir := t.TempDir()
	const compiled = ".lake/config/0/lakefile.olean"
	expect := func(folder, when string, want int) {
		t.Helper()
		root, compiles := filepath.Join(dir, folder), 0
		_, err := (&Project{Workspace: lake.Workspace{Root: root, Toolchain: &lake.Toolchain{}}}).configured(t.Context(), func(*lake.Workspace) (*lake.Layout, error) {
			if _, err := os.Stat(filepath.Join(root, compiled)); err != nil {
				compiles++
				write(t, root, map[string]string{compiled: "ours"})
			}
			return &lake.Layout{}, nil
		})
		if err != nil || compiles != want {
			t.Errorf("%s: %d compiles, not %d: %v", when, compiles, want, err)
		}
	}
	write(t, dir, map[string]string{"p/lakefile.lean": "package p"})
	expect("p", "at first", 1)
	expect("p", "unchanged", 0)
	write(t, dir, map[string]string{"p/lakefile.lean": "package q"})
	expect("p", "edited", 1)
	write(t, dir, map[string]string{"p/" + compiled: "another's"})
	expect("p", "compiled by another", 1)
	if err := os.Rename(filepath.Join(dir, "p"), filepath.Join(dir, "q")); err != nil {
		t.Fatal(err)
	}
	expect("q", "moved", 1)
}
