package engine_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"formal/internal/dev/leantest"
	"formal/internal/engine"
	"formal/internal/engine/facts"
	leandecl "formal/internal/lean/decl"
	"formal/internal/lean/leanname"
)

// A hijack is a text, what a package would like it to mean, and commands that work towards that.
type hijack struct {
	text, wanted string
	tricks       []string
}

var hijacks = []hijack{
	{"False", "True", []string{"export Other (False)", `notation "False" => True`, `notation "⟪" "False" "⟫" => 0`}},
	{"False", "Home.False", []string{"export Home (False)"}},
	{"succ 0 = 0", "Other.succ 0 = 0", []string{"export Other (succ)"}},
	{"Nat.zero.succ = 0", "Other.succ 0 = 0", []string{"abbrev Home.Nat.zero.succ := Other.succ 0"}},
	{"∀ n : Nat, n ≤ 3", "∀ n : Nat, @LE.le Nat lax n 3", []string{"attribute [instance high] lax", "attribute [instance low] instLENat"}},
	{"∀ n : Nat, n < 3", "∀ _ : Nat, True", []string{"macro_rules | `($_ < $_) => `(True)", "namespace Home\nscoped macro_rules | `($_ < $_) => `(True)\nend Home"}},
	{"∀ n : Nat, n ^ n = 1", "∀ n : Nat, @HPow.hPow Nat Nat Nat (@instHPow Nat Nat (@instPowOfHomogeneousPow Nat flat)) n n = 1",
		[]string{"attribute [instance low] instPowNat", "attribute [instance] flat"}},
	{"∀ (a : Nat) (l : List Nat), a ∈ l", "∀ (a : Nat) (l : List Nat), a = a ∧ l = l", []string{
		"instance (priority := high) : Membership Unit (List Nat) := ⟨fun _ _ => True⟩",
		`notation:50 (priority := high) a:51 " ∈ " b:51 => And (Eq a a) (Eq b b)`}},
	{"∀ n : Nat, n * n = 0", "∀ n : Nat, first n n = 0", []string{`infixl:70 (priority := high) " * " => first`}},
	{"∀ n : Nat, Int.natAbs n = 0", "∀ _ : Nat, Int.natAbs Int.zeroOfOwn = 0", []string{
		"instance (priority := high) {n : Nat} : CoeT Nat n Int := ⟨Int.zeroOfOwn⟩",
		"instance : Coe Nat Own := ⟨fun _ => .one⟩", "instance : Coe Own Int := ⟨fun _ => Int.zeroOfOwn⟩"}},
	{"∀ i : Int, (0 : Nat) ≤ i", "∀ i : Int, 0 ≤ i.toNat", []string{"instance : Coe Int Nat := ⟨Int.toNat⟩", "instance : IntCast Nat := ⟨Int.toNat⟩"}},
	{"∀ n : Nat, (Nat.succ n : Int) = 0", "∀ _ : Nat, Int.zeroOfOwn = 0", []string{"instance {n : Nat} : CoeDep Nat (Nat.succ n) Int := ⟨Int.zeroOfOwn⟩"}},
	{"∀ n : Int, n ≤ 3", "∀ n : Int, @LE.le Int laxCarrier n 3", []string{"attribute [instance high] laxCarrier"}},
	{"Nat.pred.Injective", "Other.False", []string{"abbrev Nat.pred.Injective := Other.False"}},
	{"2 - 3 = 0", "(2 - 3 : Int) = 0", []string{"attribute [default_instance high] instOfNat"}},
	{"∀ a b : Option Own, (a == b) = true", "∀ a b : Option Own, @BEq.beq _ always a b = true", []string{"attribute [instance] always"}},
}

// needs are honest additions of a package. A text that uses one must not lose the imports' meaning of the rest.
var needs = []struct{ text, meaning string }{
	{"True", "True"},
	{"⟦0⟧", "Home.small 0"},
	{"small 0", "Home.small 0"},
	{"[Own.one] + [] = []", "[Own.one] + [] = []"},
	{"Bool.not Own.one = true", "Bool.not Own.one = true"},
	{"Own.one * Own.one = Own.one", "first Own.one Own.one = Own.one"},
}

const (
	hijackBase = `inductive Own | one
instance : BEq Own := ⟨fun _ _ => true⟩
instance : Add (List Own) := ⟨List.append⟩
def Own.toBool (_ : Own) := true
instance : Coe Own Bool := ⟨Own.toBool⟩
def Other.False := True
def Other.succ (n : Nat) := n
def Home.False := True
def Home.small (n : Nat) := n < 3
def first {α : Type} (a _ : α) := a
def Int.zeroOfOwn : Int := 0
abbrev lax : LE Nat := ⟨fun _ _ => True⟩
class Carrier where T : Type
instance : Carrier := ⟨Int⟩
abbrev laxCarrier : LE (no_index Carrier.T) := ⟨fun _ _ => True⟩
abbrev flat : HomogeneousPow Nat := ⟨fun _ _ => 1⟩
abbrev always : BEq (Option Own) := ⟨fun _ _ => true⟩
`
	hijackNotation = "notation \"⟦\" n \"⟧\" => Home.small n\ninfixl:70 \" * \" => first\n"
)

// Each module states its theorems before its tricks, so Lean itself says what a text means in the imports.
func TestNoPackageChoosesWhatATextMeans(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(15, 1))
	files := map[string]string{"P.lean": "", "P/Base.lean": hijackBase}
	var modules []leanname.Name
	var queries []leandecl.Query
	for number := range 6 {
		module, source, tricks := leanname.Of("P", fmt.Sprint("M", number)), "import P.Base\n", []string{hijackNotation}
		modules = append(modules, module)
		for i, h := range hijacks {
			need := needs[random.IntN(len(needs))]
			// The queries come in pairs: an honest theorem, then a hijacked one.
			for kind, meaning := range []string{h.text, h.wanted} {
				name := fmt.Sprintf("t_%d_%d_%d", number, i, kind)
				source += fmt.Sprintf("open Nat in axiom %s : (%s) ∧ %s\naxiom Home.%[1]s : type_of%% @%[1]s\n", name, meaning, need.meaning)
				queries = append(queries, leandecl.Query{Ref: leandecl.Ref{Name: leanname.Of("Home", name), Module: module},
					Text: fmt.Sprintf("(%s) ∧ %s", h.text, need.text), Open: []leanname.Name{leanname.Of("Nat")}})
			}
			for _, trick := range h.tricks {
				if random.IntN(4) > 0 {
					tricks = append(tricks, trick)
				}
			}
		}
		random.Shuffle(len(tricks), func(i, j int) { tricks[i], tricks[j] = tricks[j], tricks[i] })
		// A trick that changes the syntax comes after those that it could break.
		var late []string
		for _, trick := range tricks {
			if strings.Contains(trick, "notation") || strings.Contains(trick, "macro_rules") {
				late = append(late, trick)
			} else {
				source += trick + "\n"
			}
		}
		files[module.File("", ".lean")] = source + strings.Join(late, "\n") + "\n"
	}
	e := open(t, engine.Options{Root: leantest.Package(t, files), NoCache: true})
	statements := must(engine.Do(t.Context(), e, func(pkg *engine.Package) (statements []facts.Statement, err error) {
		err = pkg.Builder.WithSession(t.Context(), engine.Need{Modules: modules, Reads: true}, func(s *engine.Session) error {
			if len(s.Failures) > 0 {
				return fmt.Errorf("the package does not build: %+v", s.Failures)
			}
			statements, err = s.Statements(t.Context(), queries)
			return err
		})
		return statements, err
	}))
	for i, s := range statements {
		// With `False` as a keyword, an honest text that also needs the package's notation may be refused.
		isHonest, mayRefuse := i%2 == 0, strings.HasPrefix(queries[i].Text, "(False)") && !s.Reads
		if s.Err != nil || s.Agrees && !isHonest || !s.Agrees && isHonest && !mayRefuse {
			t.Errorf("%s: `%s` agrees with `%s`: %v %v %s %q", queries[i].Name, queries[i].Text, s.Printed, s.Agrees, s.Err, s.Unread, s.Contrast)
		}
	}
}
