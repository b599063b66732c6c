package plain

import (
	"fmt"
	"strings"
	"testing"

	"formal/internal/dev/oleantest"
)

func TestLeanReadsBackWhatIsPrinted(t *testing.T) {
	source, cases := "universe u v\nnotation \"Collatz\" => True\ndef x := 1\n", [][2]string{
		{"Collatz", "True"},
		{"∀ {α : Type u} [Inhabited α] (a : α), (a = a → False) → a = a", "∀ {α : Type u}, ∀ [inst : Inhabited α], ∀ (a : α), (@Eq α a a → False) → @Eq α a a"},
		{"∀ x : Nat, ∃ y, x = y ∧ ∀ x, x = _root_.x", "∀ (x : Nat), @Exists Nat (fun (y : Nat) => And (@Eq Nat x y) (∀ (x_2 : Nat), @Eq Nat x_2 _root_.x))"},
		{`let s := "a\n"; s = s`, `let s : String := "a\n"; @Eq String s s`},
		{"Sort (max u v) → Type (u + 1) → Nonempty (Type 2) → Prop", "Sort (max u v) → Type (u + 1) → Nonempty (Type 2) → Prop"},
	}
	check := "import M\nuniverse u v\n"
	for i, c := range cases {
		source += fmt.Sprintf("axiom a%d : %s\n", i, c[0])
		check += fmt.Sprintf("noncomputable example : %s := @a%d\n", c[1], i)
	}
	source += "axiom long : " + strings.Repeat("True ∧ ", 3) + fmt.Sprintf("%q = \"\"\n", strings.Repeat("a", MaxLength))
	folder := oleantest.NewFolder(t)
	folder.Compile("M", source)
	folder.Compile("Check", check)
	lib := folder.Load("M")
	for i, c := range cases {
		if got, err := Type(lib, lib.Named(oleantest.Name(fmt.Sprint("a", i)))[0]); got != c[1] || err != nil {
			t.Errorf("got  %s (%v)\nwant %s", got, err, c[1])
		}
	}
	if got, _ := Type(lib, lib.Named(oleantest.Name("long"))[0]); !strings.HasSuffix(got, `a"…`) {
		t.Errorf("a long type ends in %q", got[len(got)-20:])
	}
}
