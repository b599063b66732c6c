package form_test

import (
	"fmt"
	"testing"

	"formal/internal/dev/oleantest"
	"formal/internal/lean/form"
	"formal/internal/lean/kernel"
	"formal/internal/lean/term"
)

func TestWhatAFormIgnores(t *testing.T) {
	pairs := []struct {
		first, second string
		same          bool
	}{
		{"fun x : Nat => x", "fun y : Nat => y", true},
		{"fun (α : Sort u) => α", "fun (α : Sort v) => α", true},
		{"(⟨0, by decide⟩ : Fin 2)", "(⟨0, Nat.zero_lt_two⟩ : Fin 2)", true},
		{"∀ (n : Nat := 1), n = n", "∀ n : Nat, n = n", true},
		{"fun (x _y : Nat) => x", "fun (_x y : Nat) => y", false},
		{"(⟨0, by decide⟩ : Fin 2)", "(⟨1, by decide⟩ : Fin 2)", false},
		{"∀ n : Nat, n = n", "∀ {n : Nat}, n = n", false},
		{"fun (_ : Sort u) (_ : Sort v) => 0", "fun (_ : Sort u) (_ : Sort u) => 0", false},
		{`"a\n"`, `"a\\n"`, false},
		{"Nat.add", "Nat.mul", false},
	}
	source := "universe u v\n"
	for i, p := range pairs {
		source += fmt.Sprintf("def a%d := %s\ndef b%[1]d := %[3]s\n", i, p.first, p.second)
	}
	folder := oleantest.NewFolder(t)
	folder.Compile("M", source)
	lib := folder.Load("M")
	reader := lib.NewReader(false)
	primitives, err := kernel.FindPrimitives(t.Context(), reader, true)
	if err != nil {
		t.Fatal(err)
	}
	checker := kernel.New(reader, primitives, kernel.Limits{})
	formOf := func(name string) (text string) {
		id := lib.Named(oleantest.Name(name))[0]
		err := checker.Ask(t.Context(), id, func(q kernel.Query) {
			f, _ := form.Of(form.Context{Query: q, Store: reader.Store(), IsWritten: func(term.Const) bool { return false }}, "", nil, q.Term(id, 1))
			text = fmt.Sprint(f.Text, f.Constants)
		})
		if err != nil {
			t.Fatal(err)
		}
		return text
	}
	for i, p := range pairs {
		if a, b := formOf(fmt.Sprint("a", i)), formOf(fmt.Sprint("b", i)); (a == b) != p.same {
			t.Errorf("%s is\n%s\nand %s is\n%s", p.first, a, p.second, b)
		}
	}
}
