package snapshot

import (
	"path/filepath"
	"testing"

	"formal/internal/lean/lake"
	"formal/internal/lean/leanname"
)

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

func TestWeakArgumentsOfEachModule(t *testing.T) {
	root := t.TempDir()
	write(t, root, map[string]string{
		"lakefile.toml": "weakLeanArgs = [\r\n\"-Da=]\"]\r\n[[lean_lib]]\nname = \"P\"\nweakLeanArgs = [\"-Db=1\"]\n" +
			"[[lean_lib]]\nname = \"T\"\nroots = [\"P\"]\nglobs = [\"P.Test.+\"]\n" +
			"[[lean_lib]]\nname = \"Q\"\n# weakLeanArgs = [\"-Dc=1\"]\n[[lean_exe]]\nname = \"e\"\nroot = \"Main\"\nweakLeanArgs = [\"-Dd=1\"]\n",
		"plain/lakefile.lean": "package plain", "weak/lakefile.lean": "package weak where weakLeanArgs := #[]",
	})
	layout := &lake.Layout{}
	for _, name := range []string{"plain", "weak"} {
		dir := filepath.Join(root, name)
		layout.Dependencies = append(layout.Dependencies, lake.Dependency{Dir: dir, ByPath: true, Lakefiles: []string{filepath.Join(dir, "lakefile.lean")}})
	}
	packages := (&lake.Workspace{Root: root}).Packages(layout)
	config, _ := packages[0].QuickConfig()
	of := func(source string) string {
		name := leanname.Of(filepath.Base(source))
		return settingsOf(packages, config, nil).of(Module{Name: name, Source: filepath.Join(root, source+".lean")}).WeakArguments
	}
	for source, want := range map[string]string{"P": "-Da=] -Db=1", "Q": "-Da=]", "Main": "-Da=] -Dd=1", "plain/D": ""} {
		if got := of(source); got != want {
			t.Errorf("%s has %q, not %q", source, got, want)
		}
	}
	was := of("weak/D")
	if write(t, root, map[string]string{"weak/lakefile.lean": `package weak where weakLeanArgs := #["-De=1"]`}); of("weak/D") == was {
		t.Error("an edit of a dependency's lakefile.lean is not seen")
	}
}
