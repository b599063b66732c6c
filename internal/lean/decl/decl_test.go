package decl

import (
	"testing"

	"formal/internal/lean/leanname"
)

func TestMinterName(t *testing.T) {
	for axiom, want := range map[string]string{
		"A.b._native.native_decide.ax_1": "A.b",
		"c._native.bv_decide.ax_1_2":     "c",
		"A.native.native_decide.ax_1":    "",
		"A._native.native_decide.other":  "",
		"A._native.ax_1":                 "",
		"propext":                        "",
	} {
		name, _ := leanname.Parse(axiom)
		if minter, ok := MinterName(name); ok != (want != "") || ok && minter.String() != want {
			t.Errorf("%s is minted by %s: %v", axiom, minter, ok)
		}
	}
}
