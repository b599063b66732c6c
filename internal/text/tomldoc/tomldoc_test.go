package tomldoc

import (
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"formal/internal/text/textfile"

	"github.com/BurntSushi/toml"
)

func valueOf(n *Node) any {
	if n.IsList() {
		var tables []map[string]any
		for _, child := range n.Children {
			tables = append(tables, valueOf(child).(map[string]any))
		}
		return tables
	}
	if !n.IsTable() {
		return n.Value
	}
	table := map[string]any{}
	for _, child := range n.Children {
		table[child.Key] = valueOf(child)
	}
	return table
}

func FuzzParseAgreesWithTheDecoder(f *testing.F) {
	for _, seed := range []string{
		"version = 1\n[a.\"b.c\"]\nx = 'y'\nl = [\"a\", 'b',\n]\nt = true\n", "[[d.x]]\nk = \"\"\"\r\na\\\n  b\"\"\"\n[[d.x]]\nk = ''",
		"[a]\n[a]", "a = 1\na = 2", "a = 'x'\n[a.b]", "[a.b]\n[a]\nb = 1", "[[a]]\n[a]", "[a]\n[[a]]", "[[a]]\n[a.b]", "a = []\n[[a]]",
		"a.b = 1\n[a]", "a = {b = 1}\n[a.c]", "a = {b.c = 'x', d = {}}", "\ufeffa = \"\\u00e9\\e\"", "a = \"\x01\"", "a = [{b = 1}]",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		root, fault := Parse([]byte(text))
		if fault != nil || strings.Contains(text, "nan") {
			return
		}
		var want map[string]any
		if _, err := toml.Decode(strings.TrimPrefix(text, textfile.BOM), &want); err != nil {
			t.Fatalf("read %q, which the decoder refuses: %v", text, err)
		}
		if got := valueOf(root); !reflect.DeepEqual(got, want) {
			t.Fatalf("%q: got %#v, want %#v", text, got, want)
		}
	})
}

func FuzzQuoteReadsBack(f *testing.F) {
	for _, seed := range []string{"", `a"b\c`, "a\n\"\"\"\n\"", "\nlead", "x\n<<<<<<< a\n>>>>>>> b\n", "\x1b[0m\u202e\r\n\t", "a\\\n b", "\n\ufeff<<<<<<<"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if !utf8.ValidString(text) {
			return
		}
		for _, quoted := range []string{Quote(text), QuoteLines(text)} {
			if root, fault := Parse([]byte("k = " + quoted)); fault != nil || root.Child("k").Value != text {
				t.Fatalf("%q written as %s does not read back: %v", text, quoted, fault)
			}
		}
	})
}

func TestOffsetsAndLines(t *testing.T) {
	text := "\ufeff# top\r\n[t]\r\n  a . b = '''\r\nx''' # note\r\nc = { d = 'e' }\r\n"
	root, fault := Parse([]byte(text))
	if fault != nil {
		t.Fatal(fault)
	}
	b, c := root.Child("t").Child("a").Child("b"), root.Child("t").Child("c")
	got := []any{b.Line, b.EndLine, text[b.Start:b.KeyStart], text[b.ValueStart:b.End], c.Braced, c.Child("d").Inline, text[c.Start:c.LastEnd]}
	if want := []any{3, 4, "a . ", "'''\r\nx'''", true, true, "c = { d = 'e'"}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %#v, want %#v", got, want)
	}
}

func TestDeepNestingIsRefused(t *testing.T) {
	const deep = 200_000
	for name, text := range map[string]string{
		"header":       "[" + strings.Repeat("a.", deep) + "a]",
		"open header":  "[" + strings.Repeat("a.", deep),
		"key":          strings.Repeat("a.", deep) + "a = 1",
		"array":        "a = " + strings.Repeat("[", deep) + strings.Repeat("]", deep),
		"open array":   "a = " + strings.Repeat("[", deep),
		"inline table": "a = " + strings.Repeat("{a=", deep) + "1" + strings.Repeat("}", deep),
	} {
		if _, fault := Parse([]byte(text)); fault == nil || fault.Line != 1 {
			t.Errorf("%s: got %v", name, fault)
		}
	}
}
