package allowlist

import (
	"slices"
	"strings"
	"testing"

	"formal/internal/lean/leanname"
	"formal/inventory"
)

func TestClassifyAndAdmit(t *testing.T) {
	byName := Of("propext", "Quot.sound", "sorryAx", "Lean.ofReduceBool", "t._native.ax", "«mine»")
	byName.Admitted = append(byName.Admitted, Hole)
	byClass := Of(NativeEvaluation)
	for _, c := range []struct {
		axiom           Axiom
		class           Class
		byName, byClass bool
	}{
		{Axiom{Name: leanname.Of("Quot", "sound"), Toolchain: true}, ClassStandard, true, false},
		{Axiom{Name: leanname.Of("Classical", "choice"), Toolchain: true}, ClassStandard, false, false},
		{Axiom{Name: leanname.Of("propext")}, ClassOther, false, false},
		{Axiom{Name: leanname.Of("Quot.sound"), Toolchain: true}, ClassOther, false, false},
		{Axiom{Name: leanname.Of("sorryAx"), Toolchain: true}, ClassHole, false, false},
		{Axiom{Name: leanname.Of("sorryAx"), Minted: true}, ClassHole, false, false},
		{Axiom{Name: leanname.Of("Lean", "ofReduceBool"), Toolchain: true}, ClassNative, false, true},
		{Axiom{Name: leanname.Of("Lean", "ofReduceBool")}, ClassOther, false, false},
		{Axiom{Name: leanname.Of("t", "_native", "ax"), Minted: true}, ClassNative, false, true},
		{Axiom{Name: leanname.Of("u", "_native", "ax")}, ClassOther, false, false},
		{Axiom{Name: leanname.Of(NativeEvaluation)}, ClassOther, false, false},
		{Axiom{Name: leanname.Of("mine")}, ClassOther, true, false},
	} {
		if class, name, word := Classify(c.axiom), byName.Admits(c.axiom), byClass.Admits(c.axiom); class != c.class || name != c.byName || word != c.byClass {
			t.Errorf("%+v: got class %d, admitted by name %v, by class %v", c.axiom, class, name, word)
		}
	}
}

func TestPolicies(t *testing.T) {
	records := NewRecords(tree(t, "docs/adr/A.md", "# One\n`one` and `sorryAx`\n# Two\n`two`\n"))
	inv := &inventory.Inventory{Allowlist: []inventory.Admission{
		{Assumption: "one", Record: "A: One"}, {Assumption: "propext"}, {Assumption: "two", Record: "A: One"},
		{Assumption: "bare"}, {Assumption: "«sorryAx»", Record: "A: One"}, {Assumption: "lost", Record: "B: One"},
	}}
	expect := func(p Policy, admitted string, reasons ...string) {
		t.Helper()
		if strings.Join(p.Admitted, " ") != admitted ||
			!slices.EqualFunc(p.Faults, reasons, func(f Fault, says string) bool { return strings.Contains(f.Reason, says) && f.Hint != "" }) {
			t.Errorf("got %+v, want %s with the faults %q", p, admitted, reasons)
		}
	}
	pkg := ForPackage(inv, records)
	expect(pkg, "Quot.sound one propext", "does not name it", "without a record", "no record can admit", "there is no spec/adr/B.md")
	row := func(record string, assumptions ...string) Policy {
		return ForRow(pkg, inventory.Row{Record: record, Assumptions: assumptions}, records)
	}
	expect(row("A: Two"), "Quot.sound one propext")
	expect(row("", []string{}...), "")
	expect(row("", "one", "two", "two"), "one", "`two` is admitted without a record")
	expect(row("A: Two", "two", "propext"), "propext two")
	expect(row("A: One", "sorryAx"), "", "no record can admit")
}
