package snapshot

import (
	"path/filepath"
	"testing"

	"formal/internal/lean/lake"
	"formal/internal/lean/leanname"
)

func TestWhatADependencyIncludes(t *testing.T) {
	for text, want := range map[string]struct{ itself, importer, usersFile bool }{
		`def s := include_str "a.txt"`:                   {},
		"/- `include_str` in a macro -/":                 {},
		`def s := include_str name`:                      {itself: true},
		"macro \"m\" p:str : term => `(include_str $p)":  {true, true, false},
		"macro \"m\" : term => `(include_str \"a.txt\")": {true, true, true},
	} {
		root := t.TempDir()
		write(t, root, map[string]string{"a.txt": ""})
		modules := []Module{
			{Name: leanname.Of("A"), Origin: Dependency, Source: filepath.Join(root, "d", "A.lean")},
			{Name: leanname.Of("B"), Origin: Dependency, Source: filepath.Join(root, "d", "B.lean"), Imports: []int{0}},
			{Name: leanname.Of("P"), Source: filepath.Join(root, "P.lean"), Imports: []int{1}},
		}
		entries := []provenance{{Use: fileUseOf([]byte(text), false)}, {}, {}}
		taking := &taking{Project: &Project{Workspace: lake.Workspace{Root: root}}, snapshot: Of(modules), alsoRead: map[string]bool{}}
		taking.addReadFiles(readLedger(root), modules, entries)
		if got := len(entries[2].Files) > 0; got != want.usersFile {
			t.Errorf("%s gives the user's module %v", text, entries[2].Files)
		}
		for i, outdated := range []bool{want.itself, want.importer} {
			updated := entries[i]
			updated.Settings.Revision = "next"
			if outdatedBySettings(modules[i], entries[i], updated) != outdated || outdatedBySettings(modules[i], updated, updated) {
				t.Errorf("%s: a new revision should outdate module %d: %t", text, i, outdated)
			}
		}
	}
}

func TestUnderMathlib(t *testing.T) {
	under := Of([]Module{
		{Name: leanname.Of("Below"), Origin: Dependency},
		{Name: leanname.Of("Mathlib").Append("Init"), Origin: Dependency, Imports: []int{0}},
		{Name: leanname.Of("Above"), Origin: Dependency, Imports: []int{1}},
	}).underMathlib()
	if len(under) != 2 || under[leanname.Of("Above")] {
		t.Errorf("got %v", under)
	}
}

func TestOnlyWeakArgumentsOutdateTheUsersOutputs(t *testing.T) {
	root := t.TempDir()
	under := func(lakefile string) provenance {
		write(t, root, map[string]string{"lakefile.toml": lakefile})
		packages := (&lake.Workspace{Root: root}).Packages(&lake.Layout{})
		return provenance{Outputs: "same", Settings: settingsOf(packages).of(filepath.Join(root, "P.lean"))}
	}
	was := under("weakLeanArgs = [\n\"-Da=]\",\n\"-Db=1\"]\n")
	for lakefile, want := range map[string]bool{
		"name = \"q\"\r\nweakLeanArgs = [\r\n  \"-Da=]\",\r\n  \"-Db=1\"]\r\nsrcDir = \".\"": false,
		"weakLeanArgs = [\n\"-Da=]\",\n\"-Db=2\"]\n":                                         true,
		"": true,
	} {
		now := under(lakefile)
		if outdatedBySettings(Module{}, was, now) != want || (was.key(leanname.Of("P")) != now.key(leanname.Of("P"))) != want {
			t.Errorf("%q gives %+v after %+v", lakefile, now.Settings, was.Settings)
		}
	}
}
