package jsontree

import (
	"slices"
	"testing"
)

func TestDiff(t *testing.T) {
	for _, c := range []struct {
		a, b          string
		ignored, want []string
	}{
		{a: `{"a":1,"b":[true]}`, b: ` { "b" : [true], "\u0061" : 1 } `},
		{a: `["é/",100,0,0.5]`, b: `["\u00e9\/",1.0E+2,-0.0,5e-1]`},
		{a: `1e999999999999999999999`, b: `10e999999999999999999998`},
		{a: `{"n":18446744073709551616}`, b: `{"n":18446744073709551617}`, want: []string{"/n"}},
		{a: `[9007199254740993,0.1,-1,10]`, b: `[9007199254740992,0.10000000000000001,1,1]`, want: []string{"/0", "/1", "/2", "/3"}},
		{a: `{"a":null,"x/y":[1]}`, b: `{"b":null,"x/y":[1,2]}`, want: []string{"/a", "/b", "/x~1y/1"}},
		{a: `[true,"1",[]]`, b: `[false,1,{}]`, want: []string{"/0", "/1", "/2"}},
		{a: `{}`, b: `[]`, want: []string{""}},
		{a: `{"why":{"text":1},"whyever":1}`, b: `{"why":{"text":2},"whyever":2}`, ignored: []string{"/why"}, want: []string{"/whyever"}},
	} {
		a, errA := Parse(c.a)
		b, errB := Parse(c.b)
		if errA != nil || errB != nil {
			t.Fatal(errA, errB)
		}
		if got := Diff(&a, &b, c.ignored); !slices.Equal(got, c.want) {
			t.Errorf("%s against %s: differences %q, want %q", c.a, c.b, got, c.want)
		}
	}
}

func TestOnlyLenientParsingKeepsDefects(t *testing.T) {
	for _, text := range []string{"{\"a\":\"\xff\",\"\xc0\":1.50}", `{"a":1,"a":[2]}`} {
		if _, err := Parse(text); err == nil {
			t.Errorf("Parse accepted %q", text)
		}
		if v, err := ParseLeniently(text); err != nil || v.String() != text {
			t.Errorf("ParseLeniently(%q) = %q, %v", text, v.String(), err)
		}
	}
	for _, text := range []string{"", "[1", "[1}", "{1:2}", `{"a"}`, "1 2", "[,]", "]"} {
		if _, err := ParseLeniently(text); err == nil {
			t.Errorf("ParseLeniently accepted %q", text)
		}
	}
}
