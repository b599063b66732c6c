package walk_test

import (
	"fmt"
	"strings"
	"testing"

	"formal/internal/dev/oleantest"
	"formal/internal/lean/term"
	"formal/internal/lean/walk"
	"formal/internal/sys/lists"
)

func never(term.Const) bool { return false }

// graphOf expands theorems, each given as its name and the constants of its proof, from the first.
func graphOf(t *testing.T, theorems ...string) (*walk.Graph, []term.Const) {
	f := oleantest.NewFile()
	for _, theorem := range theorems {
		words, proof := strings.Fields(theorem), f.Prop()
		for _, used := range words[1:] {
			proof = f.App(proof, f.Const(used))
		}
		f.Theorem(words[0], f.Prop(), proof)
	}
	g := &walk.Graph{Library: oleantest.Load(t, "M", map[string][]byte{"M": f.Finish(nil)}), Jobs: 2}
	roots := g.Library.Named(oleantest.Name(strings.Fields(theorems[0])[0]))
	if err := g.Expand(t.Context(), roots, never); err != nil {
		t.Fatal(err)
	}
	return g, roots
}

func TestComponentsComeAfterWhatTheyReach(t *testing.T) {
	g, roots := graphOf(t, "top a", "a b", "b a self", "self self leaf", "leaf", "unreached top")
	got := lists.Map(g.Components(roots, never), func(members []term.Const) string {
		return fmt.Sprint(lists.Map(members, g.Library.Name), g.IsCircular(members))
	})
	if want := "[leaf] false, [self] true, [a b] true, [top] false"; strings.Join(got, ", ") != want {
		t.Errorf("got %q", got)
	}
}

func TestAPathIsShortest(t *testing.T) {
	g, roots := graphOf(t, "top long short", "long longer", "longer leaf", "short leaf", "leaf")
	path, err := g.Path(t.Context(), roots[0], g.Library.Named(oleantest.Name("leaf"))[0], func(term.Const) bool { return true })
	if got := fmt.Sprint(lists.Map(path, g.Library.Name)); err != nil || got != "[top short leaf]" {
		t.Error(got, err)
	}
}

func TestANameThatNothingDeclaresIsAFault(t *testing.T) {
	g, roots := graphOf(t, "top nowhere")
	if node := g.Node(roots[0]); node.Extra == nil || !strings.Contains(node.Fault, "nowhere") {
		t.Errorf("%+v", node.Extra)
	}
}

func TestALongChain(t *testing.T) {
	const length = 50_000
	var theorems []string
	for i := range length {
		theorems = append(theorems, fmt.Sprintf("t%d t%d", i, i+1))
	}
	g, roots := graphOf(t, append(theorems, fmt.Sprint("t", length))...)
	if components := g.Components(roots, never); len(components) != length+1 || components[length][0] != roots[0] {
		t.Errorf("%d components", len(components))
	}
}
