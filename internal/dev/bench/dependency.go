package main

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/pflag"
)

var dependencyModules = pflag.Int("dependency-modules", 8000, "give the suite \"dependency\" a git dependency of `N` modules")

// dependency checks rows that import all of a large git dependency, and the same rows importing only what they reach.
func (b *bench) dependency(ctx context.Context) error {
	const rows, declarations = 100, 30
	count := *dependencyModules
	origin, files := work{dir: filepath.Join(b.scratch, "origin")}, map[string]string{"lakefile.toml": "name = \"big\"\n[[lean_lib]]\nname = \"Big\"\n"}
	var imports []string
	for i := range count {
		// With no import, not even Init, Lean takes the least time over a module.
		text := "prelude\n"
		for j := range declarations {
			text += fmt.Sprintf("axiom Big.M%d.a%d (p : Prop) : p → p\n", i, j)
		}
		files[fmt.Sprintf("Big/M%d.lean", i)] = text + fmt.Sprintf("theorem Big.M%d.t (p : Prop) (h : p) : p := h\n", i)
		imports = append(imports, fmt.Sprintf("import Big.M%d\n", i))
	}
	files["Big.lean"] = strings.Join(imports, "")
	if err := origin.write(files); err != nil {
		return err
	}
	if err := shell(ctx, origin.dir, "git init -q -b main && git add . && git -c user.name=bench -c user.email=bench@example.com commit -q -m big"); err != nil {
		return err
	}
	w, proofs := work{dir: filepath.Join(b.scratch, "dependant")}, ""
	for i := range rows {
		t := theorem{fmt.Sprint("t", i), "P", "∀ (p : Prop), p → p"}
		w.theorems, proofs = append(w.theorems, t), proofs+fmt.Sprintf("theorem %s : %s := Big.M%d.t\n", t.Name, t.Statement, i%count)
	}
	lakefile := fmt.Sprintf("name = \"p\"\n[[lean_lib]]\nname = \"P\"\n[[require]]\nname = \"big\"\ngit = %q\nrev = \"main\"\n", origin.dir)
	for _, header := range []string{strings.Join(imports[:min(rows, count)], ""), "import Big\n"} {
		if err := w.write(map[string]string{"lakefile.toml": lakefile, "P.lean": header + proofs}); err != nil {
			return err
		}
		if err := w.promise(); err != nil {
			return err
		}
		if err := b.pinAndCheck(ctx, w); err != nil {
			return err
		}
		job := fmt.Sprintf("check, %d rows that import only the modules that they reach, cold", rows)
		if header == "import Big\n" {
			job = fmt.Sprintf("check, the same rows importing %d modules, cold", count)
		}
		warm := b.ours(w.dir, "check")
		warm.name = "formal, nothing changed"
		if err := b.race(ctx, job, b.cold(w.dir, "check"), warm, contender{name: "lake, nothing to build", dir: w.dir, command: w.buildCommand()}); err != nil {
			return err
		}
	}
	return nil
}
