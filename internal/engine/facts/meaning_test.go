package facts

import (
	"testing"

	"formal/internal/lean/decl"
	"formal/internal/lean/leanname"
)

func TestADeepDigestCoversAllBeneath(t *testing.T) {
	ref := func(name string) decl.Ref { return decl.Ref{Name: leanname.Of(name)} }
	// top uses even, whose family holds odd, which alone uses leaf.
	deep := func(changed string) (string, decl.Ref) {
		family := []decl.Ref{ref("even"), ref("odd")}
		m := Meaning{
			ref("top"):   {Uses: []decl.Ref{ref("even")}},
			ref("even"):  {Family: family, Uses: []decl.Ref{ref("odd")}},
			ref("odd"):   {Family: family, Uses: []decl.Ref{ref("even"), ref("leaf")}},
			ref("leaf"):  {Hole: ref("leaf")},
			ref("apart"): {},
		}
		for at, d := range m {
			if d.Ref, d.Own = at, at.Name.String(); d.Own == changed {
				d.Own = "changed"
			}
		}
		return m.deepen(m[ref("top")], current, map[*Definition]bool{}), m[ref("top")].Hole
	}
	before, hole := deep("")
	if hole != ref("leaf") {
		t.Errorf("the hole is %v", hole)
	}
	for _, changed := range []string{"top", "even", "odd", "leaf", "apart"} {
		if after, _ := deep(changed); (after == before) != (changed == "apart") {
			t.Errorf("a change of %s gives %s, after %s", changed, after, before)
		}
	}
}
