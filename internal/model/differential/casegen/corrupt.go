package casegen

import (
	"slices"
	"strings"

	"formal/internal/model/differential/jsontree"
)

// A defect is one way to corrupt a value of some kind.
type defect struct {
	name string
	kind jsontree.Kind // 0: any
	// inherent says that the result is malformed even if the schema accepts it.
	inherent bool
	apply    func(g *Generator, v *jsontree.Value)
}

var defects = []defect{
	{"invalid UTF-8", jsontree.String, true, func(g *Generator, v *jsontree.Value) {
		// A stray byte, a lone continuation, a cut sequence, an overlong form, a surrogate, past U+10FFFF.
		bytes := pick(g, "\xff", "\x80", "\xe2\x82", "\xc0\xaf", "\xed\xa0\x80", "\xf4\x90\x80\x80")
		at := pick(g, 1, len(v.Raw)-1)
		v.Raw = v.Raw[:at] + bytes + v.Raw[at:]
	}},
	{"an integer past 64 bits", jsontree.Number, true, func(g *Generator, v *jsontree.Value) {
		v.Raw = pick(g, "18446744073709551616", "18446744073709551617", "-9223372036854775809", "340282366920938463463374607431768211456")
	}},
	{"a missing field", jsontree.Object, false, (*Generator).dropItem},
	{"a repeated field", jsontree.Object, true, (*Generator).repeatItem},
	{"an unknown field", jsontree.Object, false, func(_ *Generator, v *jsontree.Value) {
		v.Items = append(v.Items, jsontree.Value{Key: `"unknown"`, Raw: "0"})
	}},
	{"a value of the wrong type", 0, false, func(g *Generator, v *jsontree.Value) {
		v.Raw, v.Items = pick(g, "null", "true", "0", `"0"`, "[", "{"), nil
	}},
	{"a number out of range", jsontree.Number, false, func(g *Generator, v *jsontree.Value) { v.Raw = pick(g, g.beyond...) }},
	{"a string that is not allowed", jsontree.String, false, func(g *Generator, v *jsontree.Value) {
		text := v.Text()
		v.Raw = jsontree.Text(pick(g, "", strings.ToUpper(text), text+" ", text+strings.Repeat("a", 300))).Raw
	}},
	{"too few items", jsontree.Array, false, (*Generator).dropItem},
	{"an item too many", jsontree.Array, false, (*Generator).repeatItem},
}

func (g *Generator) dropItem(v *jsontree.Value) {
	if len(v.Items) > 0 {
		i := g.IntN(len(v.Items))
		v.Items = slices.Delete(v.Items, i, i+1)
	}
}

func (g *Generator) repeatItem(v *jsontree.Value) {
	if len(v.Items) > 0 {
		v.Items = append(v.Items, pick(g, v.Items...))
	}
}

// corrupt gives a valid line one defect, and names it.
func (g *Generator) corrupt(line string) (corrupted, name string) {
	for tries := 0; tries < 20 && !g.oneIn(20); tries++ {
		// A draft shares its constants with the schema, so a copy is what gets changed.
		root, _ := jsontree.Parse(line)
		d := pick(g, defects...)
		sites := slices.DeleteFunc(slices.Collect(root.All()), func(v *jsontree.Value) bool { return d.kind != 0 && v.Kind() != d.kind })
		if len(sites) == 0 {
			continue
		}
		d.apply(g, pick(g, sites...))
		if corrupted := root.String(); corrupted != line && (d.inherent || !g.root.accepts(&root)) {
			return corrupted, d.name
		}
	}
	if cut := line[:1+g.IntN(len(line))]; strings.ContainsAny(cut[:1], `{["`) && cut != line {
		return cut, "a line cut short"
	}
	return line + "}", "text after the value"
}
