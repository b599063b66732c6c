package snapshot

import (
	"fmt"
	"strings"
	"testing"

	"formal/internal/lean/lake"
	"formal/internal/lean/leanname"
)

// Each text is a module that imports the one before, and the last is asked about.
func TestWhichModulesMayRead(t *testing.T) {
	for chain, want := range map[string]bool{
		`def main := IO.FS.readFile "a" | theorem t : True := trivial`:    false,
		`def main := IO.FS.readFile "a" | #eval main`:                     true,
		`import Lean | open IO in def a := FS.lines p | theorem t := a`:   true,
		`import Lean | def a := IO.Process.run c`:                         true,
		`import Lean | def a := IO.Process.exit 1`:                        false,
		`import Lean | def a := IO.FS.createDir p`:                        true,
		`import Lean | def a := IO.FS.writeFile p ""`:                     true,
		`import Lean | structure Process`:                                 false,
		`import Lake | #check Nat`:                                        true,
		`def a := path.pathExists | @[inline, init a] opaque b : Bool`:    true,
		`def a := path.pathExists | def b := [x].foldl f (init := 0)`:     false,
		`def a := include_str "a" | #eval a`:                              false,
		`notation "a" => include_str "a" | def b := a`:                    true,
		`example : x = x := by bv_check "proof.lrat"`:                     true,
		`import Lean | batteries: def a := IO.FS.readFile p | def b := 1`: false,
		`import Lean | other: def a := IO.FS.readFile p | def b := 1`:     true,
		`@[extern "a"] opaque a : Nat | def b := 1`:                       false,
		`@[extern "a"] opaque a : Nat | def loadsLibraries := 1`:          true,
		`def a := 1 | def loadsLibraries := 1`:                            false,
	} {
		var modules []Module
		var candidates []candidate
		for i, text := range strings.Split(chain, " | ") {
			c := candidate{Module: Module{Name: leanname.Of(fmt.Sprint("M", i)), Source: "/root/M.lean"}, now: provenance{Use: fileUseOf([]byte(text))}}
			if i > 0 {
				c.Imports = []int{i - 1}
			}
			if name, _, isDependency := strings.Cut(text, ": def"); isDependency {
				c.Origin, c.Source = Dependency, "/"+name+"/M.lean"
			}
			if strings.Contains(text, "loadsLibraries") {
				c.now.Libraries = []string{"a.so"}
			}
			if name, isToolchain := strings.CutPrefix(text, "import "); isToolchain {
				c.Origin, c.Name = Toolchain, leanname.Of(name)
			} else {
				candidates = append(candidates, c)
			}
			modules = append(modules, c.Module)
		}
		taking := &taking{snapshot: Of(modules)}
		for _, name := range []string{"root", "batteries", "other"} {
			taking.packages = append(taking.packages, configuredPackage{Dependency: lake.Dependency{Name: name, Dir: "/" + name}})
		}
		if taking.markReaders(candidates); candidates[len(candidates)-1].now.MayRead != want {
			t.Errorf("%s: the last module may read: %t", chain, !want)
		}
	}
}
