package kernel_test

import (
	"bytes"
	"cmp"
	"testing"

	"formal/internal/dev/oleantest"
	"formal/internal/lean/kernel"
	"formal/internal/lean/leanname"
	"formal/internal/lean/ndjson"
	"formal/internal/lean/term"
)

// lookAlikes copies each function with all the definitions that it uses, under Same. Under Off, one constant or number in those is changed.
const lookAlikes = `import Lean.Elab.Command
open Lean
partial def copy (space : Name) (change : Expr → Option Expr) (name : Name) (own : Name → Bool) : CoreM Unit := do
  let .defnInfo v ← getConstInfo name | return
  if (← getEnv).contains (space ++ name) then return
  for used in v.value.getUsedConstants do
    if own used then copy space change used own
  let env ← getEnv
  let value := v.value.replace fun e => change e <|> match e with
    | .const n levels => if env.contains (space ++ n) then some (.const (space ++ n) levels) else none
    | _ => none
  withOptions (debug.skipKernelTC.set · true) <| addDecl (.defnDecl { v with name := space ++ name, value })
run_meta for f in ["div", "mod", "gcd", "land", "lor", "xor", "log2"] do
  let name := Name.mkStr2 "Nat" f
  let own := fun n => [name, .mkStr2 "Nat" "bitwise", .mkStr2 "Nat" "modCore"].any (·.isPrefixOf n)
  copy (.mkSimple "Same") (fun _ => none) name own
  copy (.mkSimple "Off") (fun e => if e.rawNatLit? == some 0 || e.isConstOf (.mkStr2 "Nat" "zero") then mkRawNatLit 7 else none) name own
def Off.Nat.add (x y : Nat) := _root_.Nat.add x (_root_.Nat.add y 1)
def Off.Nat.sub (x y : Nat) := _root_.Nat.sub y x
def Off.Nat.mul (x y : Nat) := _root_.Nat.add x y
def Off.Nat.pow (x y : Nat) := _root_.Nat.mul (_root_.Nat.pow x y) 2
def Off.Nat.beq (x y : Nat) := _root_.Nat.ble x y
def Off.Nat.ble (x y : Nat) := _root_.Nat.beq x y
def Off.Nat.shiftLeft (x y : Nat) := _root_.Nat.shiftRight x y
def Off.Nat.shiftRight (x y : Nat) := _root_.Nat.shiftLeft x y
`

// A substitution offers one constant under the name of another.
type substitution struct {
	term.Source
	name    leanname.Name
	instead term.Const
}

func (s substitution) Builtin(name leanname.Name) term.Const {
	if name == s.name {
		return s.instead
	}
	return s.Source.Builtin(name)
}

func TestArithmeticInAnExportIsAdmittedOnlyIfItIsLeans(t *testing.T) {
	folder := oleantest.NewFolder(t)
	folder.Compile("M", lookAlikes)
	l := folder.Load("M")
	var roots []term.Const
	for _, name := range kernel.ArithmeticNames() {
		for _, space := range []string{"", "Same.", "Off."} {
			roots = append(roots, l.Named(oleantest.Name(space+name))...)
		}
	}
	var text bytes.Buffer
	writeErr := ndjson.Write(t.Context(), &text, l, roots)
	file, readErr := ndjson.Read(&text)
	if err := cmp.Or(writeErr, readErr); err != nil {
		t.Fatal(err)
	}
	for _, name := range kernel.ArithmeticNames() {
		for space, want := range map[string]bool{"": true, "Same.": true, "Off.": false} {
			source := file.NewReader()
			id := source.Builtin(oleantest.Name(space + name))
			if id == 0 && space == "Same." {
				continue
			}
			primitives, err := kernel.FindPrimitives(t.Context(), substitution{source, oleantest.Name(name), id}, false)
			if err != nil || id == 0 || primitives.Computes(id) != want {
				t.Errorf("%s%s (constant %d) should be admitted: %v; error: %v", space, name, id, want, err)
			}
		}
	}
}
