package library_test

import (
	"errors"
	"fmt"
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

var name = oleantest.Name

// module returns a file of axioms, each given as "name" or "name : constant".
func module(imports string, axioms ...string) []byte {
	f := oleantest.NewFile()
	for _, axiom := range axioms {
		if declared, typ, hasType := strings.Cut(axiom, " : "); hasType {
			f.Axiom(declared, f.Const(typ))
		} else {
			f.Axiom(declared, f.Prop())
		}
	}
	return f.Finish(strings.Fields(imports))
}

func diamond(t *testing.T) *library.Library {
	return oleantest.Load(t, "Top", map[string][]byte{
		"Init":  module("", "Nat"),
		"Left":  module("Init", "twin", "left : twin", "early : right", "String"),
		"Right": module("Init", "twin", "right : twin", "sideways : left"),
		"Top":   module("Left Right", "top : twin", "deep : Nat", "Nat.x", "unknown : nowhere"),
	})
}

func TestANameMeansWhatItsModuleImports(t *testing.T) {
	l := diamond(t)
	r := l.NewReader(false)
	for user, want := range map[string]string{"left": "Left", "right": "Right", "top": "Right", "deep": "Init", "early": "", "sideways": "", "unknown": ""} {
		terms, err := r.Decode(l.Named(name(user))[0], 0, 1)
		if err != nil {
			t.Fatal(err)
		}
		got := ""
		if node := r.Store().Nodes[terms[0]]; node.Kind != term.Invalid {
			got = l.Home(term.Const(node.A)).Name.String()
		}
		if got != want {
			t.Errorf("the type of %s is from module %q, want %q", user, got, want)
		}
	}
}

func TestNamesakesAreKeptApart(t *testing.T) {
	l := diamond(t)
	left, right, top := l.Module(name("Left")), l.Module(name("Right")), l.Module(name("Top"))
	twins := []term.Const{left.First, right.First}
	if got := l.Namesakes(); len(got) != 1 || !slices.Equal(got[0], twins) || !slices.Equal(l.Named(name("twin")), twins) {
		t.Errorf("got %v, want %v", got, twins)
	}
	if l.Before(top, right.First) != left.First || l.Before(right, right.First) != 0 {
		t.Error("Before must give the earlier twin only to a module that imports it")
	}
	if l.Declared(left, name("twin")) != left.First || l.Declared(top, name("twin")) != 0 {
		t.Error("Declared must give only a module's own constant")
	}
}

func TestOnlyTheToolchainDeclaresBuiltins(t *testing.T) {
	r := diamond(t).NewReader(false)
	if nat, text := r.Builtin(name("Nat")), r.Builtin(name("String")); nat != 1 || text != 0 {
		t.Errorf("Nat is %d, and String is %d", nat, text)
	}
}

func TestFindSeesPrivateNames(t *testing.T) {
	folder := oleantest.NewFolder(t)
	folder.Compile("M", "private def hidden := 1")
	l := folder.Load("M")
	if got := l.Name(l.Find(l.Module(name("M")), name("hidden"))); got != name("_private.M.0.hidden") {
		t.Errorf("got %s", got)
	}
}

func TestVisibilityPastOneWordOfBits(t *testing.T) {
	// Each module imports the one two before it, so the odd ones and the even ones do not see each other.
	const count = 140
	modules := map[string][]byte{"M0": module(""), "M1": module(""), "Top": module(fmt.Sprint("M", count-2, " M", count-1))}
	for i := 2; i < count; i++ {
		modules[fmt.Sprint("M", i)] = module(fmt.Sprint("M", i-2))
	}
	l := oleantest.Load(t, "Top", modules)
	for i := range count {
		for j := range count {
			if got := l.Module(name(fmt.Sprint("M", i))).Sees(l.Module(name(fmt.Sprint("M", j)))); got != (j <= i && (i-j)%2 == 0) {
				t.Fatalf("M%d sees M%d: %v", i, j, got)
			}
		}
	}
}

func TestModulesThatCannotBeLoaded(t *testing.T) {
	locate := oleantest.Locate(t, map[string][]byte{
		"A": module("B"), "B": module("A"), "Self": module("Self"), "Orphan": module("Missing"),
		"Short": module("", "a")[:200], "BadName": module("", "\xff"), "Fine": module(""),
	})
	for root, want := range map[string]string{"A": "imports itself", "Self": "imports itself", "Orphan": "Missing.olean", "Short": "Short.olean", "BadName": "BadName.olean"} {
		if _, err := library.Load([]leanname.Name{name(root)}, locate); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", root, err, want)
		}
	}

	var order []string
	for _, m := range library.Open([]leanname.Name{name("Orphan"), name("Fine")}, locate) {
		var unreadable *olean.Error
		if isMissing := errors.As(m.Err, &unreadable) && errors.Is(m.Err, os.ErrNotExist); isMissing != (m.Name == name("Missing")) {
			t.Errorf("%s: %v", m.Name, m.Err)
		}
		if order = append(order, m.Name.String()); m.Err == nil {
			m.Close()
		}
	}
	if !slices.Equal(order, []string{"Missing", "Orphan", "Fine"}) {
		t.Errorf("Open gave %v", order)
	}
}
