package ndjson

import (
	"context"
	"errors"
	"fmt"
	"io"
	"reflect"
	"strings"
	"testing"
	"testing/iotest"

	"formal/internal/lean/kernel"
	"formal/internal/lean/term"
)

const meta = `{"meta":{"format":{"version":"3.1.0"}}}` + "\n"

// start has the names p, q and r (1 to 3), and the terms Prop, Type, p, q, r and Prop → Prop (0 to 5).
const start = meta + `{"in":1,"str":{"pre":0,"str":"p"}}
{"in":2,"str":{"pre":0,"str":"q"}}
{"in":3,"str":{"pre":0,"str":"r"}}
{"il":1,"succ":0}
{"ie":0,"sort":0}
{"ie":1,"sort":1}
{"const":{"name":1,"us":[]},"ie":2}
{"const":{"name":2,"us":[]},"ie":3}
{"const":{"name":3,"us":[]},"ie":4}
{"forallE":{"binderInfo":"default","body":0,"name":0,"type":0},"ie":5}
`

func axiom(name, typ int) string {
	return fmt.Sprintf(`{"axiom":{"name":%d,"levelParams":[],"type":%d,"isUnsafe":false}}`+"\n", name, typ)
}

func def(name, typ, value int) string {
	return fmt.Sprintf(`{"def":{"name":%d,"levelParams":[],"type":%d,"value":%d,"hints":"abbrev","safety":"safe"}}`+"\n", name, typ, value)
}

// verdict starts with "accepted", "rejected", "undecided" or "unreadable", and goes on with the error.
func verdict(text string, limits kernel.Limits) string {
	f, err := Read(strings.NewReader(text))
	if err == nil {
		err = f.Check(context.Background(), 3, limits)
	}
	switch {
	case err == nil:
		return "accepted"
	case isRejection(err):
		return "rejected: " + err.Error()
	case errors.As(err, new(*kernel.Undecided)):
		return "undecided: " + err.Error()
	case errors.As(err, new(*SyntaxError)):
		return "unreadable: " + err.Error()
	}
	return err.Error()
}

func expect(t *testing.T, text, prefix, detail string) {
	t.Helper()
	if got := verdict(text, kernel.Limits{}); !strings.HasPrefix(got, prefix) || !strings.Contains(got, detail) {
		t.Errorf("got %.500s\nwant %s … %s", got, prefix, detail)
	}
}

var accepted = map[string]string{
	"no declaration":             meta,
	"in order":                   start + axiom(1, 0) + def(2, 0, 2),
	"CRLF and a BOM":             "\ufeff" + strings.ReplaceAll(start+"\n"+axiom(1, 0)+def(2, 0, 2), "\n", "\r\n"),
	"spaces and no last newline": start + ` { "ie" : 6, "app": {"fn": 2, "arg": 3} } ` + "\n" + axiom(1, 5) + axiom(2, 0) + strings.TrimSpace(def(3, 0, 6)),
	"sparse and out of order": meta + `{"in":18446744073709551615,"num":{"pre":0,"i":7}}
{"in":5,"str":{"pre":18446744073709551615,"str":"\u00e9\n"}}
{"il":9,"succ":0}
{"il":2,"imax":[9,0]}
{"ie":4000000000,"sort":9}
{"ie":3,"sort":2}
` + def(5, 4000000000, 3),
	"metadata":                start + `{"mdata":{"expr":0,"data":{"k":"v"}},"ie":6}` + "\n" + def(1, 1, 6),
	"a value inside its type": start + `{"ie":6,"lam":{"binderInfo":"implicit","body":1,"name":0,"type":1}}` + "\n" + `{"app":{"arg":0,"fn":6},"ie":7}` + "\n" + def(1, 7, 0),
	"version 3.0": strings.Replace(start, "3.1.0", "3.0.0", 1) + `{"axiomInfo":{"name":1,"levelParams":[],"type":0,"isUnsafe":false}}
{"def":[{"name":2,"levelParams":[],"type":0,"value":2,"hints":{"regular":1},"safety":"safe"},{"name":3,"levelParams":[],"type":0,"value":3,"isUnsafe":false}]}
{"thm":[]}`,
}

func TestAccepts(t *testing.T) {
	for name, text := range accepted {
		t.Run(name, func(t *testing.T) { expect(t, text, "accepted", "") })
	}
}

func TestRejects(t *testing.T) {
	const later = "which is not declared before it"
	for name, c := range map[string]struct{ text, culprit, rule string }{
		"a wrong type":                    {def(1, 0, 0), "p", "\n  expected: "},
		"itself":                          {def(1, 0, 2), "p", later},
		"a later declaration":             {def(1, 0, 3) + axiom(2, 0), "p", later},
		"a cycle":                         {def(1, 0, 3) + def(2, 0, 2), "p", later},
		"an unknown constant":             {axiom(1, 4), "p", later},
		"a later structure":               {axiom(1, 0) + `{"ie":6,"proj":{"idx":0,"struct":2,"typeName":3}}` + "\n" + def(2, 0, 6) + axiom(3, 0), "q", later},
		"a name twice":                    {axiom(1, 0) + axiom(1, 0), "p", "only once"},
		"a name twice, under two indices": {`{"in":4,"str":{"pre":0,"str":"\u0070"}}` + "\n" + axiom(1, 0) + axiom(4, 0), "p", "only once"},
		"an unsafe axiom":                 {strings.Replace(axiom(1, 0), "false", "true", 1) + def(2, 0, 2), "q", "unsafe"},
		"a partial definition":            {strings.Replace(def(1, 0, 2), `"safe"`, `"partial"`, 1) + def(2, 0, 2), "q", "partial"},
		"a variable that wraps to zero":   {`{"bvar":4294967296,"ie":6}` + "\n" + `{"ie":7,"lam":{"binderInfo":"default","body":6,"name":0,"type":0}}` + "\n" + def(1, 5, 7), "p", "loose"},
		"a number with no Nat":            {`{"ie":6,"natVal":"1"}` + "\n" + def(1, 0, 6), "p", "a number before"},
		"a string with no String":         {`{"ie":6,"strVal":""}` + "\n" + def(1, 0, 6), "p", "a string before"},
	} {
		t.Run(name, func(t *testing.T) { expect(t, start+c.text, "rejected: `"+c.culprit+"`", c.rule) })
	}
}

// chain repeats a line in which %[1]d is one index and %[2]d the next.
func chain(format string, from, count int) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, format+"\n", from+i, from+i+1)
	}
	return text.String()
}

func TestUnreadable(t *testing.T) {
	for text, want := range map[string]string{
		"":                                      "must begin with a `meta`",
		"2.0.0\n1 #NS 0 Nat\n":                  "must begin with a `meta`",
		start[len(meta):]:                       "must begin with a `meta`",
		strings.Replace(meta, "3.1", "3.10", 1): `version "3.10.0"`,
		strings.Replace(meta, "3.1", "4.0", 1):  `version "4.0.0"`,
	} {
		expect(t, text, "unreadable: line 1:", want)
	}
	for _, c := range []struct{ text, want string }{
		{meta, "second `meta`"},
		{`{"app":{"arg":0,"fn":0},"ie":6`, "not valid JSON"},
		{`{"app":{"arg":0,"fn":0},"ie":6}}`, "not valid JSON"},
		{`{"app":{"arg":00,"fn":0},"ie":6}`, "not valid JSON"},
		{`{"app":{"arg":0,"arg":1,"fn":0},"ie":6}`, "duplicate"},
		{"{\"in\":4,\"str\":{\"pre\":0,\"str\":\"\xff\"}}", "UTF-8"},
		{`{"app":{"arg":18446744073709551616,"fn":0},"ie":6}`, "out of range"},
		{`{"app":{"arg":-1,"fn":0},"ie":6}`, "out of range"},
		{`{"app":{"arg":6,"fn":0},"ie":6}`, "no earlier line defines term 6"},
		{`{"app":{"fn":0},"ie":6}`, `"arg" is missing`},
		{`{"app":{"arg":0,"fn":0},"ie":5}`, "term 5 is defined twice"},
		{`{"in":0,"str":{"pre":0,"str":"a"}}`, "name 0 is defined twice"},
		{`{"ie":99999,"sort":0}` + "\n" + `{"ie":99999,"sort":1}`, "defined twice"},
		{`{"ie":6,"sort":0,"bvar":0}`, "exactly one"},
		{`{"unknown":{}}`, "exactly one"},
		{`{"sort":0}`, `"ie"`},
		{`{"ie":6,` + axiom(1, 0)[1:], "only a term"},
		{`{"il":2,"max":[0]}`, "wrong kind"},
		{`{"ie":6,"natVal":"-1"}`, "decimal digits"},
		{`{"ie":6,"natVal":"` + strings.Repeat("1", maxDigits+1) + `"}`, "decimal digits"},
		{`{"thm":null}`, "is missing"},
		{`{"inductive":{"types":[null]}}`, "is missing"},
		{`{"inductive":{}}`, "declares nothing"},
		{strings.Replace(def(1, 1, 0), `"safe"`, `"Safe"`, 1), `"safety" must be one of`},
		{`{"const":{"name":1,"us":[` + strings.Repeat("0,", maxListLength) + `0]},"ie":6}`, "elements"},
		{chain(`{"in":%[2]d,"str":{"pre":%[1]d,"str":"`+strings.Repeat("a", 100)+`"}}`, 3, 200), "a name is longer"},
		{chain(`{"il":%[2]d,"succ":%[1]d}`, 1, maxLevelDepth), "a level is nested deeper"},
		{chain(`{"app":{"arg":0,"fn":%d},"ie":%d}`, 5, term.MaxDepth), "a term is nested deeper"},
		{strings.Repeat(" ", maxLineSize), "longer than 64 MB"},
	} {
		expect(t, start+c.text, "unreadable: line ", c.want)
	}
}

func TestAFailedReadIsNotTheEndOfTheFile(t *testing.T) {
	if _, err := Read(io.MultiReader(strings.NewReader(start), iotest.ErrReader(io.ErrClosedPipe))); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("got %v", err)
	}
}

func TestAnInterruptedCheckIsNoPass(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := must(Read(strings.NewReader(start+axiom(1, 0)))).Check(ctx, 0, kernel.Limits{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestTheFirstRejectionOutranksAllElse(t *testing.T) {
	// p is Prop → … → Prop, which takes long to check. q and r are wrong.
	slow := start + chain(`{"forallE":{"binderInfo":"default","body":%d,"name":0,"type":0},"ie":%d}`, 5, 20000) + def(1, 1, 20005)
	expect(t, slow, "accepted", "")
	for text, want := range map[string]string{slow: "undecided: `p`", slow + def(2, 0, 0) + def(3, 0, 0): "rejected: `q`"} {
		if got := verdict(text, kernel.Limits{Work: 1}); !strings.HasPrefix(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	expect(t, strings.Replace(slow, def(1, 1, 20005), def(1, 0, 20005), 1)+def(2, 0, 0), "rejected: `p`", "")
}

// FuzzRead also holds the quick way to read a line to the JSON decoder, which gets every line that ends in a space.
func FuzzRead(f *testing.F) {
	for _, text := range accepted {
		f.Add(text)
	}
	f.Add(start + `{"in":4,"str":{"pre":1,"str":"rec"}}
{"ie":6,"letE":{"body":0,"name":0,"type":1,"value":0}}
{"quot":{"name":3,"levelParams":[1],"type":0,"kind":"lift"}}
{"inductive":{"types":[{"name":1,"levelParams":[],"type":6,"numParams":0,"numIndices":0,"numNested":0,"all":[1],"ctors":[2],"isRec":false,"isReflexive":false}],` +
		`"ctors":[{"name":2,"levelParams":[],"type":2,"induct":1,"cidx":0,"numParams":0,"numFields":0}],` +
		`"recs":[{"name":4,"levelParams":[],"type":5,"all":[1],"numParams":0,"numIndices":0,"numMotives":1,"numMinors":1,"k":true,"rules":[{"ctor":2,"nfields":0,"rhs":3}]}]}}`)
	f.Fuzz(func(t *testing.T, text string) {
		quick, err := Read(strings.NewReader(text))
		slow, slowErr := Read(strings.NewReader(strings.ReplaceAll(text+"\n", "\n", " \n")))
		if (err == nil) != (slowErr == nil) {
			t.Fatalf("one way gives %v, and the other %v", err, slowErr)
		}
		if err != nil {
			return
		}
		if !reflect.DeepEqual(quick, slow) {
			t.Fatal("the two ways read different files")
		}
		if got := verdict(text, kernel.Limits{Work: 100_000}); strings.Contains(got, "runtime error") {
			t.Fatal(got)
		}
	})
}
