package kernelcompare

import (
	"flag"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"formal/internal/dev/leantest"
	"formal/internal/lean/kernel"
)

var scale = flag.Int("scale", 1, "multiplies the sizes of the generated modules")

func TestHeavyProofsAreAccepted(t *testing.T) {
	w := newWorkspace(t)
	leantest.Write(t, w.dir, map[string]string{"Diamonds.lean": diamonds(6 * *scale), "Chains.lean": chains(40 * *scale), "Wide.lean": wide(30 * *scale)})
	generated, _ := filepath.Glob(filepath.Join(w.dir, "*.lean"))
	for _, source := range append(generated, "testdata/Heavy.lean", "testdata/Samples.lean") {
		module := strings.TrimSuffix(filepath.Base(source), ".lean")
		t.Run(module, func(t *testing.T) {
			w.compile(t, source)
			l := w.load(t, module)
			// The limit is far below the default, so that a blow-up fails whatever the machine's speed.
			checker, start := l.newChecker(kernel.Limits{Work: int64(*scale**scale) * 30_000_000}), time.Now()
			for id := l.module.First; id < l.module.End(); id++ {
				if err := checker.Check(t.Context(), id); err != nil {
					t.Error(err)
				}
			}
			t.Logf("%d declarations in %v", l.module.NumConstants(), time.Since(start))
		})
	}
}

const generousOptions = `set_option maxRecDepth 100000
set_option maxHeartbeats 0
set_option synthInstance.maxHeartbeats 0
set_option synthInstance.maxSize 100000
`

// repeated writes a text for each number from 1 to count, with that for $i and the one before for $h.
func repeated(count int, text string) string {
	var out strings.Builder
	for i := 1; i <= count; i++ {
		out.WriteString(strings.NewReplacer("$i", fmt.Sprint(i), "$h", fmt.Sprint(i-1)).Replace(text))
	}
	return out.String()
}

// diamonds stacks classes as an algebraic hierarchy does, with instances for products and functions.
// Its theorems compare the instances that come by different paths.
func diamonds(depth int) string {
	return generousOptions + `class C0 (α : Type u) where
  op : α → α → α
  comm : ∀ a b, op a b = op b a
instance prod0 [C0 α] [C0 β] : C0 (α × β) := ⟨fun a b => (C0.op a.1 b.1, C0.op a.2 b.2), fun a b => by rw [C0.comm a.1, C0.comm a.2]⟩
instance pi0 {ι : Type v} [C0 α] : C0 (ι → α) := ⟨fun a b i => C0.op (a i) (b i), fun _ _ => funext fun _ => C0.comm ..⟩
abbrev left0 (c : C0 α) := c
abbrev right0 (c : C0 α) := c
` + repeated(depth, `class L$i (α : Type u) extends C$h α where l$i : α
class R$i (α : Type u) extends C$h α where r$i : α → α
class C$i (α : Type u) extends L$i α, R$i α
instance prod$i [C$i α] [C$i β] : C$i (α × β) := { prod$h with l$i := (L$i.l$i, L$i.l$i), r$i := fun a => (R$i.r$i a.1, R$i.r$i a.2) }
instance pi$i {ι : Type v} [C$i α] : C$i (ι → α) := { pi$h with l$i := fun _ => L$i.l$i, r$i := fun a i => R$i.r$i (a i) }
abbrev left$i (c : C$i α) : C0 α := left$h c.toL$i.toC$h
abbrev right$i (c : C$i α) : C0 α := right$h c.toR$i.toC$h
theorem paths$i (c : C$i α) : left$i c = right$i c := rfl
theorem lifted$i [c : C$i α] : right$i (inferInstance : C$i (Nat → α × (Bool → α))) = @pi0 _ _ (@prod0 _ _ (left$i c) (@pi0 _ _ (right$i c))) := rfl
theorem used$i [c : C$i α] (a b : (α × α) × (Nat → α)) : (right$i inferInstance).op a b = (left$i inferInstance).op b a := C0.comm a b
`)
}

// chains has each instance built on the one before: by a coercion of classes, and through synonyms of a type.
func chains(length int) string {
	return generousOptions + `class K0 (α : Type u) where size : α → Nat
instance : K0 Nat := ⟨id⟩
def T0 (α : Type u) := α
instance add0 [a : Add α] : Add (T0 α) := a
` + repeated(length, `class K$i (α : Type u) where size : α → Nat
instance [K$h α] : K$i α := ⟨fun a => K$h.size a + 1⟩
def T$i (α : Type u) := T$h α
instance add$i [Add α] : Add (T$i α) := ⟨fun (a b : T$h α) => a + b⟩
`) + fmt.Sprintf(`theorem sizes (n : Nat) : K%d.size n = n + %[1]d := rfl
theorem sums [Add α] (a b : α) : @HAdd.hAdd (T%[1]d α) (T%[1]d α) _ _ a b = a + b := rfl
`, length)
}

// wide has a structure of many fields in several universes, an enumeration, and a long block of statements.
func wide(count int) string {
	return generousOptions + "structure Record (α : Type u) (β : Sort v) (γ : Type w) where\n" + repeated(count/3, "  a$i : α\n  b$i : β\n  c$i : γ\n") +
		"inductive Colour where\n" + repeated(count, "  | c$i\n") + "  deriving DecidableEq, Repr, Ord\n" +
		"def program (x0 : Nat) : StateT Nat (ExceptT String Id) Nat := do\n" +
		repeated(count, "  let x$i ← modifyGet fun s => (s + x$h, s + 1)\n  if x$i == 0 then throw \"zero\"\n") + "  get\n" +
		fmt.Sprintf("theorem runs : (program 1 1).toOption.map (·.1) = some %d := by decide +kernel\n", count+1) +
		"theorem steps (p : Nat → Prop) (h0 : p 0) (step : ∀ n, p n → p (n + 1)) : ∃ n, p n :=\n" +
		repeated(count, "  have h$i : p $i := step $h h$h\n") + fmt.Sprintf("  ⟨_, h%d⟩\n", count)
}
