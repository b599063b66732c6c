package engine_test

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"formal/internal/dev/leantest"
	"formal/internal/engine"
	"formal/internal/report"
)

// A planted package is a random graph of declarations whose footprints are known by construction.
type planted struct {
	random  *rand.Rand
	imports [][]int
	decls   []*decl
}

type decl struct {
	name, kind string
	module     int
	uses       []*decl
	hole       bool
}

func plant(seed uint64, modules, perModule int) *planted {
	p := &planted{random: rand.New(rand.NewPCG(seed, 0))}
	for module := range modules {
		p.imports = append(p.imports, nil)
		for other := range module {
			if p.random.IntN(3) > 0 {
				p.imports[module] = append(p.imports[module], other)
			}
		}
		for range perModule {
			d := &decl{name: fmt.Sprintf("d%d", len(p.decls)), module: module}
			d.kind = []string{"theorem", "theorem", "theorem", "theorem", "def", "opaque", "inductive", "mutual", "axiom"}[p.random.IntN(9)]
			p.decls = append(p.decls, d)
			p.reroll(d)
		}
	}
	return p
}

// reroll gives a declaration new uses: often the one just before it, for chains, and random others, for diamonds.
func (p *planted) reroll(d *decl) {
	visible := slices.DeleteFunc(slices.Clone(p.decls[:slices.Index(p.decls, d)]), func(o *decl) bool {
		return o.module != d.module && !slices.Contains(p.imports[d.module], o.module)
	})
	d.uses, d.hole = nil, d.kind != "axiom" && p.random.IntN(12) == 0
	for i := range min(p.random.IntN(3), len(visible)) {
		if i == 0 && p.random.IntN(2) == 0 {
			d.uses = append(d.uses, visible[len(visible)-1])
		} else {
			d.uses = append(d.uses, visible[p.random.IntN(len(visible))])
		}
	}
}

func (d *decl) source() string {
	resting := func(on string) string {
		for _, used := range d.uses {
			on = fmt.Sprintf("use @%s (%s)", used.name, on)
		}
		if d.hole {
			on = fmt.Sprintf("use (sorry : Nat) (%s)", on)
		}
		return on
	}
	switch d.kind {
	case "theorem":
		return fmt.Sprintf("theorem %s : True := %s", d.name, resting("trivial"))
	case "axiom":
		return fmt.Sprintf("axiom %s : %s", d.name, resting("True"))
	case "inductive":
		return fmt.Sprintf("inductive %s | stop | step (h : %s) (rest : %[1]s)", d.name, resting("True"))
	case "mutual":
		// What it rests on is reached only through its sibling's constructor.
		return fmt.Sprintf("mutual\ninductive %s | stop | go (other : %[1]s')\ninductive %[1]s' | back (h : %s) (rest : %[1]s)\nend", d.name, resting("True"))
	}
	return fmt.Sprintf("noncomputable %s %s : Nat := %s", d.kind, d.name, resting("0"))
}

func (p *planted) files() map[string]string {
	files := map[string]string{"P/Use.lean": "def use {α : Sort u} {β : Sort v} (_ : α) (b : β) := b\n"}
	for module, imports := range p.imports {
		file := fmt.Sprintf("P/M%d.lean", module)
		files[file] = "import P.Use\n"
		for _, other := range imports {
			files[file] += fmt.Sprintf("import P.M%d\n", other)
		}
	}
	for _, d := range p.decls {
		files[fmt.Sprintf("P/M%d.lean", d.module)] += d.source() + "\n"
		if d.kind == "theorem" {
			files["inventory.toml"] += leantest.Row(d.name, fmt.Sprintf("P.M%d", d.module), "True")
		}
	}
	return files
}

// truth returns the axioms that a declaration reaches, and the declarations with a hole among those that it reaches.
func (d *decl) truth() (axioms, holes []string) {
	reached := []*decl{d}
	for i := 0; i < len(reached); i++ {
		at := reached[i]
		if at.kind == "axiom" {
			axioms = append(axioms, at.name)
		}
		if at.hole {
			axioms, holes = append(axioms, "sorryAx"), append(holes, at.name)
		}
		for _, used := range at.uses {
			if !slices.Contains(reached, used) {
				reached = append(reached, used)
			}
		}
	}
	slices.Sort(axioms)
	slices.Sort(holes)
	return slices.Compact(axioms), holes
}

func (p *planted) assert(t *testing.T, result *report.Report) {
	t.Helper()
	theorems := slices.DeleteFunc(slices.Clone(p.decls), func(d *decl) bool { return d.kind != "theorem" })
	for i, d := range theorems {
		row := result.Constants[i]
		axioms, holes := d.truth()
		var blamed []string
		for _, f := range row.Findings {
			if f.Code == report.CodeProofHoleAssumption {
				blamed = append(blamed, strings.TrimSuffix(strings.TrimSuffix(f.Cause, ".step"), "'.back"))
			}
		}
		slices.Sort(blamed)
		verdict := report.OK
		if len(holes) > 0 {
			verdict = report.CodeProofHoleAssumption
		} else if len(axioms) > 0 {
			verdict = report.CodeAssumptionOutsideAllowlist
		}
		if row.Name != d.name || row.Verdict != verdict || !slices.Equal(row.Assumptions, axioms) || !slices.Equal(blamed, holes) {
			t.Errorf("%s is %s with %v and holes in %v; planted: %s is %s with %v and holes in %v\n%v",
				row.Name, row.Verdict, row.Assumptions, blamed, d.name, verdict, axioms, holes, row.Findings)
		}
	}
}

func open(t *testing.T, options engine.Options) *engine.Engine {
	t.Helper()
	e, err := engine.Open(options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(e.Close)
	return e
}

func must[T any](result T, err error) T {
	if err != nil {
		panic(err)
	}
	return result
}

func check(t *testing.T, options engine.Options) *report.Report {
	t.Helper()
	e := open(t, options)
	defer e.Close()
	return must(e.Check(t.Context()))
}

func scan(t *testing.T, options engine.Options) *report.ScanReport {
	t.Helper()
	e := open(t, options)
	defer e.Close()
	return must(e.Scan(t.Context(), engine.ScanOptions{}))
}

func TestFootprintsEqualThePlantedTruth(t *testing.T) {
	for seed := range uint64(4) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			p := plant(seed, 4, 16)
			p.assert(t, check(t, engine.Options{Root: leantest.Package(t, p.files()), NoCache: true}))
		})
	}
}

func TestCachedReportsEqualUncachedOnesAfterRandomEdits(t *testing.T) {
	t.Parallel()
	p := plant(7, 3, 10)
	root := leantest.Package(t, p.files())
	living := open(t, engine.Options{Root: root, LongLived: true})
	for round := range 6 {
		fresh := check(t, engine.Options{Root: root, NoCache: true})
		p.assert(t, fresh)
		if cached := check(t, engine.Options{Root: root}); !reflect.DeepEqual(cached, fresh) {
			t.Fatalf("round %d: cached\n%+v\nuncached\n%+v", round, cached, fresh)
		}
		if warm := must(living.Check(t.Context())); !reflect.DeepEqual(warm, fresh) {
			t.Fatalf("round %d: a long-lived engine gives\n%+v\nuncached\n%+v", round, warm, fresh)
		}
		if cached, fresh := scan(t, engine.Options{Root: root}), scan(t, engine.Options{Root: root, NoCache: true}); !reflect.DeepEqual(cached, fresh) {
			t.Fatalf("round %d: cached scan\n%+v\nuncached\n%+v", round, cached, fresh)
		}
		before := p.files()
		for range 3 {
			p.reroll(p.decls[p.random.IntN(len(p.decls))])
		}
		for name, text := range p.files() {
			if text != before[name] {
				leantest.Write(t, root, map[string]string{name: text})
			}
		}
	}
}

func TestMergedShardsEqualTheWhole(t *testing.T) {
	t.Parallel()
	files := plant(11, 3, 10).files()
	files["inventory.toml"] += "covers = [\"R1\"]\n\n[criterion.R1]\nsays = \"One.\"\n\n[criterion.R2]\nsays = \"Two.\"\n"
	root := leantest.Package(t, files)
	var checks []*report.Report
	var scans []*report.ScanReport
	for index := range 3 {
		options := engine.Options{Root: root, Shard: &report.Shard{Index: 3 - index, Count: 3}}
		checks, scans = append(checks, check(t, options)), append(scans, scan(t, options))
	}
	whole := check(t, engine.Options{Root: root})
	for _, shard := range checks {
		if gap := 3*len(shard.Constants) - len(whole.Constants); gap < -2 || gap > 2 {
			t.Errorf("a shard has %d of %d rows", len(shard.Constants), len(whole.Constants))
		}
	}
	if merged := must(report.Merge(checks)); !reflect.DeepEqual(merged, whole) {
		t.Errorf("merged\n%+v\nwhole\n%+v", merged, whole)
	}
	if merged, whole := must(report.MergeScans(scans)), scan(t, engine.Options{Root: root}); !reflect.DeepEqual(merged, whole) {
		t.Errorf("merged scan\n%+v\nwhole\n%+v", merged, whole)
	}

	other := *checks[2]
	other.Commit = "c0ffee"
	for want, shards := range map[string][]*report.Report{
		"shard 1/3 is missing": checks[:2], "given twice": {checks[0], checks[0]},
		"different commits": {checks[0], checks[1], &other}, "not a shard": {whole},
	} {
		if _, err := report.Merge(shards); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
