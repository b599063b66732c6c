package inventory

import "testing"

func TestAnInventorySurvivesTheCache(t *testing.T) {
	inv, err := Parse(FileName, []byte(`
constant.a = { module = "P", statement = "T", assumptions = [], open = ["A.b"], covers = ["R"] }
constant."b.«c d»" = { module = "P.Q", statement = "U", negative = "n", binding = "b", record = "r", offered_as = "k" }
allowlist.ax = { record = "A: B" }
criterion.R = { says = "s", waiver = { kind = "retired", reason = "r" } }
kind.k = { must_mention = ["x"] }
claim.targets = ["a"]
model.dependencies = []`))
	equal(t, err, nil)
	data, err := inv.GobEncode()
	equal(t, err, nil)
	got := &Inventory{}
	equal(t, []any{got.GobDecode(data), got}, []any{nil, inv})
}
