package main

import (
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"formal/internal/lean/leanname"
	"formal/internal/sys/atomicfile"
	"formal/inventory"
)

var (
	//go:embed Promise.lean
	promiseSource string
	//go:embed Probe.lean
	probeSource string
)

// A theorem is a row in the making.
type theorem struct{ Name, Module, Statement string }

// A work is a package with an inventory.
type work struct {
	dir      string
	theorems []theorem
}

func (w work) write(files map[string]string) error {
	for name, text := range files {
		if err := atomicfile.Write(filepath.Join(w.dir, name), []byte(text)); err != nil {
			return err
		}
	}
	return nil
}

func (w work) modules() (modules []string) {
	for _, t := range w.theorems {
		modules = append(modules, t.Module)
	}
	slices.Sort(modules)
	return slices.Compact(modules)
}

func (w work) names() (names []string) {
	for _, t := range w.theorems {
		names = append(names, t.Name)
	}
	return names
}

// promise writes the inventory, and the probe that audits the same theorems.
func (w work) promise() error {
	var rows []inventory.Row
	for _, t := range w.theorems {
		module, err := leanname.Parse(t.Module)
		if err != nil {
			return err
		}
		rows = append(rows, inventory.Row{Key: t.Name, Module: module, Statement: t.Statement, Negative: "Leaves open: all else."})
	}
	data, err := inventory.AddRows([]byte("[allowlist.\"Classical.choice\"]\nrecord = \"bench: Choice\"\n"), rows)
	if err != nil {
		return err
	}
	probe := fmt.Sprintf("import Lean\nimport %s\ndef names := (%s.splitOn \"\\n\").map String.toName\n%s",
		strings.Join(w.modules(), "\nimport "), strconv.Quote(strings.Join(w.names(), "\n")), probeSource)
	return w.write(map[string]string{inventory.FileName: string(data), "docs/adr/bench.md": "# Choice\n\n`Classical.choice`\n", ".lake/Probe.lean": probe})
}

func (w work) buildCommand() string {
	command := "lake build"
	for _, module := range w.modules() {
		command += " +" + quote(module)
	}
	return command
}

func (w work) probe() contender {
	return contender{name: "the probe", dir: w.dir, command: w.buildCommand() + " && lake env lean .lake/Probe.lean"}
}

// copyPackage copies the user's package beside itself, where its path dependencies still resolve.
func (b *bench) copyPackage(ctx context.Context) (w work, remove func(), err error) {
	source, err := filepath.Abs(b.pack)
	if err == nil {
		w.dir, err = os.MkdirTemp(filepath.Dir(source), "formal-bench-")
	}
	if err != nil {
		return w, func() {}, err
	}
	command := fmt.Sprintf("cp -a %s/. . && rm -f %s %s %s && lake build --no-build +%s",
		quote(source), inventory.FileName, inventory.LockFileName, inventory.BaselineFileName, quote(b.module))
	return w, func() { _ = os.RemoveAll(w.dir) }, shell(ctx, w.dir, command)
}

// sample promises a seeded choice of the package's theorems, as Lean prints them.
func (b *bench) sample(ctx context.Context, w *work) error {
	script := fmt.Sprintf("import Lean\nimport %s\ndef root := %s.toName\n%s", b.module, strconv.Quote(b.module), promiseSource)
	if err := w.write(map[string]string{".lake/Promise.lean": script}); err != nil {
		return err
	}
	if err := shell(ctx, w.dir, "lake env lean .lake/Promise.lean > .lake/theorems.json"); err != nil {
		return err
	}
	data, err := os.ReadFile(filepath.Join(w.dir, ".lake", "theorems.json"))
	if err != nil {
		return err
	}
	for line := range strings.Lines(string(data)) {
		var t theorem
		if json.Unmarshal([]byte(line), &t) == nil {
			w.theorems = append(w.theorems, t)
		}
	}
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(w.theorems), func(i, j int) { w.theorems[i], w.theorems[j] = w.theorems[j], w.theorems[i] })
	w.theorems = w.theorems[:min(b.rows, len(w.theorems))]
	return w.promise()
}

// generate writes a package P of the files, promising the theorems.
func (b *bench) generate(ctx context.Context, name string, files map[string]string, theorems []theorem) (work, error) {
	w := work{dir: filepath.Join(b.scratch, name), theorems: theorems}
	files["lakefile.toml"] = "name = \"p\"\ndefaultTargets = [\"P\"]\n\n[[lean_lib]]\nname = \"P\"\n"
	if err := w.write(files); err != nil {
		return w, err
	}
	if err := w.promise(); err != nil {
		return w, err
	}
	return w, b.pinAndCheck(ctx, w)
}

// pinAndCheck pins the Lean on PATH, and builds by a check.
func (b *bench) pinAndCheck(ctx context.Context, w work) error {
	if err := shell(ctx, w.dir, `lean --version | sed 's/.*version \([^,]*\),.*/leanprover\/lean4:v\1/' > lean-toolchain`); err != nil {
		return err
	}
	// Here nothing may be found: a failing check could be a faster one.
	return shell(ctx, w.dir, quote(b.formal)+" check")
}

// lemmas returns a package of count small theorems about its own definitions, a hundred to a module.
func lemmas(count int) (files map[string]string, theorems []theorem) {
	files = map[string]string{}
	for i := range count {
		module := fmt.Sprintf("P.M%d", i/100)
		file := fmt.Sprintf("P/M%d.lean", i/100)
		if i%100 == 0 {
			files["P.lean"] += "import " + module + "\n"
		}
		t := theorem{fmt.Sprintf("pad%d_length", i), module, fmt.Sprintf("∀ (xs : List Nat), xs.length ≤ (pad%d xs).length", i)}
		files[file] += fmt.Sprintf("def pad%d (xs : List Nat) := xs ++ [%d]\ntheorem %s : %s := by simp [pad%d]\n", i, i, t.Name, t.Statement, i)
		theorems = append(theorems, t)
	}
	return files, theorems
}
