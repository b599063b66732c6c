package olean_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"formal/internal/dev/oleantest"
	"formal/internal/lean/leanname"
	"formal/internal/lean/library"
	"formal/internal/lean/olean"
	"formal/internal/lean/term"
)

// describeInLean prints a line for each constant of M and for the quotients, as describe does.
const describeInLean = `import Lean.Elab.Command
import M
open Lean
def list (items : List String) := "[" ++ " ".intercalate items ++ "]"
def name (n : Name) := list (n.components.map (·.toString false))
def bit (b : Bool) := b.toNat
def level : Level → String
  | .succ a => s!"(1 {level a} 0)"
  | .max a b => s!"(2 {level a} {level b})"
  | .imax a b => s!"(3 {level a} {level b})"
  | .param n => name n
  | _ => "0"
def expr : Expr → String
  | .bvar i => s!"#{i}"
  | .sort l => s!"Sort {level l}"
  | .const n ls => name n ++ list (ls.map level)
  | .app f a => s!"({expr f} {expr a})"
  | .lam n t b i => s!"(fun {name n} {i.ctorIdx} {expr t} {expr b})"
  | .forallE n t b i => s!"(all {name n} {i.ctorIdx} {expr t} {expr b})"
  | .letE n t v b _ => s!"(let {name n} {expr t} {expr v} {expr b})"
  | .proj s i e => s!"(proj {name s} {i} {expr e})"
  | .lit (.natVal n) => toString n
  | .lit (.strVal s) => list (s.toUTF8.toList.map toString)
  | .mdata _ e => expr e
  | _ => "?"
def details : ConstantInfo → String × List Expr
  | .defnInfo v => (match v.hints with | .opaque => "-1" | .abbrev => toString (2^32) | .regular n => toString n, [v.value])
  | .thmInfo v => ("", [v.value])
  | .opaqueInfo v => ("", [v.value])
  | .axiomInfo _ => ("", [])
  | .quotInfo v => (toString v.kind.ctorIdx, [])
  | .inductInfo v => (s!"{v.numParams} {v.numIndices} {v.numNested} {v.isRec} {v.isReflexive} {list (v.all.map name)} {list (v.ctors.map name)}", [])
  | .ctorInfo v => (s!"{name v.induct} {v.cidx} {v.numParams} {v.numFields}", [])
  | .recInfo v => (s!"{v.numParams} {v.numIndices} {v.numMotives} {v.numMinors} {v.k} {list (v.all.map name)} " ++
      list (v.rules.map fun r => s!"{name r.ctor} {r.nfields}"), v.rules.map (·.rhs))
run_cmd
  let env ← getEnv
  let quotients := #["", "mk", "lift", "ind"].filterMap fun s => env.find? (if s == "" then .mkSimple "Quot" else .mkStr2 "Quot" s)
  for c in env.header.moduleData[(env.getModuleIdx? (.mkSimple "M")).get!.toNat]!.constants ++ quotients do
    let (more, terms) := details c
    IO.println s!"{name c.name} {c.ctorIdx} {bit c.isUnsafe + 2 * bit c.isPartial} {list (c.levelParams.map name)} {more} {list ((c.type :: terms).map expr)}"
`

type describer struct{ *library.Reader }

func list[T any](items []T, spell func(T) string) string {
	var texts []string
	for _, item := range items {
		texts = append(texts, spell(item))
	}
	return fmt.Sprint(texts)
}

func name(n leanname.Name) string { return fmt.Sprint(n.Components()) }

func (d describer) constant(c term.Const) string { return name(d.Name(c)) }

func (d describer) level(level term.Level) string {
	switch n := d.Store().LevelOf(level); n.Kind {
	case term.LevelZero:
		return "0"
	case term.Param:
		return name(d.Store().NameOf(term.Name(n.A)))
	default:
		return fmt.Sprintf("(%d %s %s)", n.Kind, d.level(n.A), d.level(n.B))
	}
}

func (d describer) expr(e term.Expr) string {
	s := d.Store()
	n, part := s.Nodes[e], func(e uint32) string { return d.expr(term.Expr(e)) }
	switch n.Kind {
	case term.Var:
		return fmt.Sprint("#", n.A)
	case term.Sort:
		return "Sort " + d.level(term.Level(n.A))
	case term.Constant:
		return d.constant(term.Const(n.A)) + list(s.Elements(term.Level(n.B)), d.level)
	case term.App:
		return fmt.Sprintf("(%s %s)", part(n.A), part(n.B))
	case term.Lambda, term.Pi:
		return fmt.Sprintf("(%s %s %d %s %s)", map[term.Kind]string{term.Lambda: "fun", term.Pi: "all"}[n.Kind], name(s.NameOf(n.Name)), n.Info, part(n.A), part(n.B))
	case term.Let:
		return fmt.Sprintf("(let %s %s %s %s)", name(s.NameOf(n.Name)), part(n.A), part(n.C), part(n.B))
	case term.Proj:
		return fmt.Sprintf("(proj %s %d %s)", d.constant(term.Const(n.C)), n.B, part(n.A))
	case term.Nat:
		small, large := s.NatOf(&n)
		if large != nil {
			return large.String()
		}
		return fmt.Sprint(small)
	}
	return fmt.Sprintf("%d", []byte(s.TextOf(term.Text(n.A))))
}

func (d describer) describe(t *testing.T, c term.Const) string {
	v, err := d.Declaration(c)
	if err != nil {
		t.Fatal(err)
	}
	terms, err := d.Decode(c, 0, v.NumTerms())
	if err != nil {
		t.Fatal(err)
	}
	var more []any
	switch v.Kind {
	case term.Definition:
		more = []any{v.Height}
	case term.Quotient:
		more = []any{v.QuotKind}
	case term.Inductive:
		more = []any{v.NumParams, v.NumIndices, v.NumNested, v.IsRec, v.IsReflexive, list(v.All, d.constant), list(v.Ctors, d.constant)}
	case term.Constructor:
		more = []any{d.constant(v.Induct), v.Index, v.NumParams, v.NumFields}
	case term.Recursor:
		more = []any{v.NumParams, v.NumIndices, v.NumMotives, v.NumMinors, v.K, list(v.All, d.constant),
			list(v.Rules, func(r term.Rule) string { return fmt.Sprint(d.constant(r.Ctor), " ", r.NumFields) })}
	}
	return fmt.Sprintf("%s %d %d %s %s %s", name(v.Name), v.Kind, v.Safety, list(v.LevelParams, name), strings.TrimSpace(fmt.Sprintln(more...)), list(terms, d.expr))
}

func TestAgreesWithLean(t *testing.T) {
	for style, source := range map[string]string{"three files": oleantest.Sample, "one file": strings.TrimPrefix(oleantest.Sample, "module\npublic section")} {
		t.Run(style, func(t *testing.T) {
			folder := oleantest.NewFolder(t)
			folder.Compile("M", source)
			want := strings.Split(strings.TrimSpace(folder.Compile("Describe", describeInLean)), "\n")
			l := folder.Load("M")
			d, m := describer{l.NewReader(true)}, l.Module(oleantest.Name("M"))
			if m.IsModule != (style == "three files") {
				t.Errorf("IsModule is %v", m.IsModule)
			}
			var got []string
			for c := m.First; c < m.End(); c++ {
				got = append(got, d.describe(t, c))
			}
			for _, quotient := range []string{"Quot", "Quot.mk", "Quot.lift", "Quot.ind"} {
				got = append(got, d.describe(t, d.Builtin(oleantest.Name(quotient))))
			}
			if len(got) != len(want) {
				t.Fatalf("got %d constants, and Lean has %d", len(got), len(want))
			}
			for i := range got {
				if got[i] != want[i] {
					t.Errorf("got  %.2000s\nwant %.2000s", got[i], want[i])
				}
			}
		})
	}
}

func TestImportsAgreeWithTheSource(t *testing.T) {
	folder := oleantest.NewFolder(t)
	folder.Compile("M", "module\nprelude\npublic import Init.Prelude\nimport Init.Core\nimport all Init.Coe\n")
	want := []olean.Import{{Module: oleantest.Name("Init.Prelude"), Exported: true}, {Module: oleantest.Name("Init.Core")}, {Module: oleantest.Name("Init.Coe"), All: true}}
	if got := folder.Load("M").Module(oleantest.Name("M")).Imports; !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestDamageToWhatLeanWrote(t *testing.T) {
	folder := oleantest.NewFolder(t)
	compile := func(module, source string) (parts [][]byte) {
		folder.Compile(module, source)
		for _, path := range olean.Parts(folder.Path(module)) {
			content, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			parts = append(parts, slices.Clip(content))
		}
		return parts
	}
	parts, others := compile("M", oleantest.Sample), compile("Other", "module\npublic theorem t : True := trivial")
	if _, err := readBytes(parts...); err != nil {
		t.Fatal(err)
	}
	for i, path := range olean.Parts("M.olean") {
		_, err := readBytes(parts[:i]...)
		wantError(t, err, path, "not exist")
		for _, content := range [][]byte{parts[i][:50:50], others[i]} {
			// The middle part of another module may be in place by chance, and the last part may never refer to it.
			if _, err = readBytes(slices.Replace(slices.Clone(parts), i, i+1, content)...); i != 1 || len(content) == 50 {
				wantError(t, err, "M.olean", "damaged")
			}
		}
	}

	random, refused := rand.New(rand.NewPCG(1, 2)), 0
	for range 300 {
		part := parts[2*random.IntN(2)]
		at := random.IntN(len(part))
		before := part[at]
		part[at] ^= 1 << random.IntN(8)
		store, err := readBytes(parts...)
		checkOutcome(t, store, err)
		if part[at] = before; err != nil {
			refused++
		}
	}
	if refused == 0 {
		t.Error("no flipped bit was noticed")
	}
}
