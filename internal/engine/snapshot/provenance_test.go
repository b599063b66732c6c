package snapshot

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"formal/internal/lean/lake"
	"formal/internal/lean/leanname"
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
		"a computed path":           {{doubtful, false, "a", false}, {computed, true, "a", true}, {doubtful, false, "a", true}, {doubtful, false, "b", false}},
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

func TestFilesNamedByImports(t *testing.T) {
	root := t.TempDir()
	write(t, root, map[string]string{"one.txt": "", "data/spec": "", "spec (v2).txt": "", "own.txt": "", "other.txt": ""})
	var modules []Module
	var entries []provenance
	for i, m := range []struct {
		text    string
		imports []int
	}{
		{`def slurp := IO.FS.readFile`, nil},
		{`def a := "spec" def b := "a.b"`, nil},
		{`def s := include_str "own.txt"`, nil},
		{`def c := slurp "one.txt" ++ slurp "spec (v2).txt"`, []int{0}},
		{`def d := "data"`, []int{1, 2, 3}},
		{`elab "e" : term => slurp "gone.txt" <|> slurp "other.txt"`, []int{0}},
		{``, []int{5}},
	} {
		module := Module{Name: leanname.Of(fmt.Sprint("M", i)), Source: filepath.Join(root, "M.lean"), Imports: m.imports}
		if i == 0 {
			module.Origin = Dependency
		}
		modules, entries = append(modules, module), append(entries, provenance{Use: fileUseOf([]byte(m.text), i > 0)})
	}
	taking := &taking{Project: &Project{Workspace: lake.Workspace{Root: root}}, snapshot: Of(modules), alsoRead: map[string]bool{}}
	absent := taking.addReadFiles(readLedger(root), modules, entries)
	for i, want := range map[int]string{
		1: "[] false",
		2: "[source:own.txt] false",
		4: "[root:data/spec root:one.txt root:spec (v2).txt source:data/spec source:one.txt source:spec (v2).txt] false",
		6: "[root:other.txt source:other.txt] true",
	} {
		if got := fmt.Sprint(slices.Sorted(maps.Keys(entries[i].Files)), len(absent[i]) > 0); got != want {
			t.Errorf("module %d gives %s, not %s", i, got, want)
		}
	}
}

func TestWhatAnImportLooksForBesideItself(t *testing.T) {
	root := t.TempDir()
	write(t, root, map[string]string{"tactic/todo/one": "", "build/lib/lean/P.olean": ""})
	modules := []Module{
		{Name: leanname.Of("M"), Source: filepath.Join(root, "tactic", "M.lean")},
		{Name: leanname.Of("P"), Source: filepath.Join(root, "P.lean"), Imports: []int{0}},
	}
	entries := []provenance{{Use: fileUseOf([]byte(`readDir "todo" <|> pathExists "gone.txt" <|> isDir "build"`), true)}, {}}
	taking := &taking{Project: &Project{Workspace: lake.Workspace{Root: root}}, snapshot: Of(modules), alsoRead: map[string]bool{}}
	taking.buildFolders = buildFoldersOf(&lake.Layout{LibDirs: []string{filepath.Join(root, "build", "lib", "lean")}}, nil)
	absent := taking.addReadFiles(readLedger(root), modules, entries)
	if got := slices.Sorted(maps.Keys(entries[1].Files)); !slices.Equal(got, []string{"M source:todo"}) {
		t.Errorf("the importer has the inputs %q", got)
	}
	if !slices.Contains(absent[1], filepath.Join(root, "tactic")) {
		t.Errorf("the importer looked only in %q", absent[1])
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

func TestWhatImportersInherit(t *testing.T) {
	for text, want := range map[string]string{
		"macro \"m\" n:str : term => `(include_str (f $n))": "true false",
		`notation "m" => include_str name`:                  "true false",
		`def s := include_str name`:                         "false false",
		`include_str name`:                                  "false false",
		`def save := IO.FS.writeFile`:                       "false true",
	} {
		root := t.TempDir()
		modules := []Module{{Name: leanname.Of("A")}, {Name: leanname.Of("B"), Imports: []int{0}}, {Name: leanname.Of("C"), Imports: []int{1}}}
		entries := []provenance{{Use: fileUseOf([]byte(text), true)}, {}, {}}
		taking := &taking{Project: &Project{Workspace: lake.Workspace{Root: root}}, snapshot: Of(modules), alsoRead: map[string]bool{}}
		taking.addReadFiles(readLedger(root), modules, entries)
		if got := fmt.Sprint(entries[2].Computed, entries[2].Writes); got != want {
			t.Errorf("%s gives %s, not %s", text, got, want)
		}
	}
}

func TestLakefileIsConfiguredOnceWhenUnknown(t *testing.T) {
	dir := t.TempDir()
	const compiled = ".lake/config/0/lakefile.olean"
	expect := func(folder, when string, want int) {
		t.Helper()
		root, compiles := filepath.Join(dir, folder), 0
		_, err := (&Project{Workspace: lake.Workspace{Root: root}}).configured(t.Context(), func() (*lake.Layout, error) {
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
