package leanname

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"testing"
)

func parse(t *testing.T, text string) Name {
	t.Helper()
	n, err := Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return n
}

func TestParse(t *testing.T) {
	for _, c := range []struct{ text, spelt, json string }{
		{"Quot.sound", "Quot.sound", `["Quot","sound"]`},
		{"«Quot.sound»", "«Quot.sound»", `["Quot.sound"]`},
		{"«A».«two words»", "A.«two words»", `["A","two words"]`},
		{"π_pos'.x₁?", "π_pos'.x₁?", `["π_pos'","x₁?"]`},
		{"_private.M.0.x", "_private.M.0.x", `["_private","M",0,"x"]`},
		{"a.«0».007", "a.«0».«007»", `["a","0","007"]`},
		{"λ.a-b.«»", "«λ».«a-b».«»", `["λ","a-b",""]`},
	} {
		n := parse(t, c.text)
		if data, _ := json.Marshal(n); n.String() != c.spelt || string(data) != c.json {
			t.Errorf("%s: got %s and %s, want %s and %s", c.text, n, data, c.spelt, c.json)
		}
	}
	for _, text := range []string{"", ".", "a.", ".a", "a..b", "two words", "«open", "a»", "«a»b", "a«b»", "\xff"} {
		if n, err := Parse(text); err == nil {
			t.Errorf("%q was read as %s", text, n)
		}
	}
}

func TestNamesAreComparedByComponents(t *testing.T) {
	for prefix, want := range map[string]bool{"A": true, "A.bc": true, "A.b": false, "«A.bc»": false, "A.bc.d": false} {
		if got := Of("A", "bc").HasPrefix(parse(t, prefix)); got != want {
			t.Errorf("HasPrefix(%s) = %v", prefix, got)
		}
	}
	if sorted := []Name{{}, Of("A"), Of("A", "z"), Of("A!"), Of("B")}; !slices.IsSortedFunc(sorted, Compare) {
		t.Errorf("%v is not in order", sorted)
	}
	if got := parse(t, "A.«b.c»").File("src", ".lean"); got != filepath.Join("src", "A", "b.c.lean") {
		t.Errorf("File = %s", got)
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"a.b", "«a.b».0", "«»", "«a«b».1.«1»", "\x00.é", "a.99999999999999999999"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		n, err := Parse(text)
		if err != nil {
			return
		}
		var viaJSON, viaBinary Name
		data, _ := json.Marshal(n)
		binary, _ := n.MarshalBinary()
		if json.Unmarshal(data, &viaJSON) != nil || viaBinary.UnmarshalBinary(binary) != nil || viaJSON != n || viaBinary != n || parse(t, n.String()) != n {
			t.Errorf("%q does not survive being written and read", text)
		}
	})
}
