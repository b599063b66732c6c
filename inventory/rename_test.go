package inventory

import (
	"errors"
	"testing"

	"formal/internal/lean/leanname"
)

func TestRenamingAndRemovingKeepComments(t *testing.T) {
	const fields, other = "module = 'P'\nstatement = 'T' # why\n", "[constant.z]\nmodule = 'P'\nstatement = 'T'\n"
	for _, c := range []struct{ before, renamed, removed string }{
		{other + "\n[ constant.A.b ] # row\n" + fields, other + "\n[ constant.\"c\" ] # row\n" + fields, other + "# row\n# why\n"},
		{other + "\n[constant.'A.b']\nmodule = 'P'\nstatement = '''\nT'''\n", other + "\n[constant.\"c\"]\nmodule = 'P'\nstatement = '''\nT'''\n", other},
		{"[constant]\nA.b = { module = 'P', statement = 'T' }\n" + other, "[constant]\n\"c\" = { module = 'P', statement = 'T' }\n" + other, "[constant]\n" + other},
		{"constant.A.b.module = 'P'\r\nconstant.A.b.statement = 'T'\r\n", "constant.\"c\".module = 'P'\r\nconstant.\"c\".statement = 'T'\r\n", ""},
	} {
		got, err := RenameRow([]byte(c.before), leanname.Of("A", "b"), leanname.Of("c"))
		equal(t, []any{string(got), err}, []any{c.renamed, nil})
		got, err = RemoveRows([]byte(c.before), []Name{leanname.Of("A", "b")})
		equal(t, []any{string(got), err}, []any{c.removed, nil})
	}
	got, err := RenameRow([]byte(other+"[claim]\ntargets = [ # 'z'\n 'y', '«z»']"), leanname.Of("z"), leanname.Of("c"))
	equal(t, []any{string(got), err}, []any{"[constant.\"c\"]\nmodule = 'P'\nstatement = 'T'\n[claim]\ntargets = [ # 'z'\n 'y', \"c\"]", nil})
}

func TestRowsAreAddedInOrder(t *testing.T) {
	row := func(name, module string) Row {
		return Row{Name: leanname.Of(name), Module: leanname.Of(module), Statement: "T"}
	}
	text := func(name, module string) string {
		return "[constant.\"" + name + "\"]\nmodule = \"" + module + "\"\nstatement = \"T\"\nnegative = \"\"\n"
	}
	got, err := AddRows([]byte("#:schema s\n# of b\n"+text("b", "P")+"\n"+text("a", "R")), []Row{row("z", "R"), row("y", "Q"), row("c", "P"), row("a0", "P")})
	want := "#:schema s\n" + text("a0", "P") + "\n# of b\n" + text("b", "P") + "\n" + text("c", "P") + "\n" + text("y", "Q") + "\n" + text("a", "R") + "\n" + text("z", "R")
	equal(t, []any{string(got), err}, []any{want, nil})
}

func TestANearMissOfAKindIsRefused(t *testing.T) {
	for kind, isRefused := range map[string]bool{"Mediation": true, "meditation": true, "compositions": true, "mediation": false, "composition": false, "safety": false} {
		_, err := Parse(FileName, []byte("[kind.composition]\n[constant.a]\nmodule = 'P'\nstatement = 'T'\noffered_as = '"+kind+"'"))
		if fault, ok := errors.AsType[*Error](err); ok != isRefused || ok && fault.Line != 5 {
			t.Errorf("%s: %v", kind, err)
		}
	}
}
