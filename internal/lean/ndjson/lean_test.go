package ndjson

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"formal/internal/dev/oleantest"
	"formal/internal/lean/library"
	"formal/internal/lean/term"
)

// spell writes out the terms of a constant, without the names and brackets of binders.
func spell(source term.Source, c term.Const) string {
	s, d := source.Store(), must(source.Declaration(c))
	name := func(c uint32) string { return must(source.Declaration(term.Const(c))).Name.String() }
	var level func(l term.Level) string
	level = func(l term.Level) string {
		switch n := s.LevelOf(l); n.Kind {
		case term.LevelZero:
			return "0"
		case term.Param:
			return s.NameOf(term.Name(n.A)).String()
		default:
			return fmt.Sprintf("(%d %s %s)", n.Kind, level(n.A), level(n.B))
		}
	}
	var expr func(e uint32) string
	expr = func(e uint32) string {
		switch n := s.Nodes[e]; n.Kind {
		case term.Invalid:
			return ""
		case term.Var:
			return fmt.Sprint("#", n.A)
		case term.Sort:
			return level(term.Level(n.A))
		case term.Constant:
			return name(n.A) + level(term.Level(n.B))
		case term.Proj:
			return fmt.Sprint(expr(n.A), name(n.C), n.B)
		case term.Nat:
			return fmt.Sprint(s.NatOf(&n))
		case term.String:
			return s.TextOf(term.Text(n.A))
		default:
			return fmt.Sprintf("(%d %s %s %s)", n.Kind, expr(n.A), expr(n.B), expr(n.C))
		}
	}
	text := fmt.Sprint(d.Kind, d.Safety, d.Height, d.LevelParams)
	for _, e := range must(source.Decode(c, 0, d.NumTerms())) {
		text += " " + expr(uint32(e))
	}
	return text
}

func TestRoundTrip(t *testing.T) {
	folder := oleantest.NewFolder(t)
	folder.Compile("M", oleantest.Sample)
	l := folder.Load("M")
	m := l.Module(oleantest.Name("M"))
	roots := slices.DeleteFunc(Roots(l, m), func(c term.Const) bool { return l.Home(c) != m })
	var out strings.Builder
	if err := Write(t.Context(), &out, l, roots); err != nil {
		t.Fatal(err)
	}
	text := out.String()
	expect(t, text, "accepted", "")

	compiled, exported := l.NewReader(false), must(Read(strings.NewReader(text))).NewReader()
	for _, c := range roots {
		switch found := exported.Builtin(l.Name(c)); {
		case (found == 0) != (must(compiled.Declaration(c)).Safety == term.Unsafe):
			t.Errorf("%s must be left out exactly if it is unsafe", l.Name(c))
		case found != 0 && spell(exported, found) != spell(compiled, c):
			t.Errorf("got  %.1000s\nwant %.1000s", spell(exported, found), spell(compiled, c))
		}
	}

	seen := map[string]bool{}
	for line := range strings.Lines(regexp.MustCompile(`"(in|il|ie)":\d+`).ReplaceAllString(text, "")) {
		if seen[line] {
			t.Errorf("written twice: %s", line)
		}
		seen[line] = true
	}

	t.Run("literals", func(t *testing.T) { testLiterals(t, l) })
	t.Run("families", func(t *testing.T) { testFamilies(t, l) })
}

func testLiterals(t *testing.T, l *library.Library) {
	// The text of the definition mentions only String.
	lines := slices.Collect(strings.Lines(must(export(t, l, "«two words»"))))
	expect(t, strings.Join(lines, ""), "accepted", "")
	declarations := slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return !strings.HasPrefix(line, `{"def"`) })
	needed := declarations[len(declarations)-2]
	expect(t, strings.Replace(strings.Join(lines, ""), needed, "", 1)+needed, "rejected: `«two words»`", "a string before")
}

type object = map[string]any

// edit changes the last line that declares something of this kind.
func edit(text, kind string, change func(object)) string {
	before := text[:strings.LastIndex(text, "\n{\""+kind+"\"")+1]
	line, after, _ := strings.Cut(text[len(before):], "\n")
	var record map[string]object
	must(0, json.Unmarshal([]byte(line), &record))
	change(record[kind])
	return before + string(must(json.Marshal(record))) + "\n" + after
}

func testFamilies(t *testing.T, l *library.Library) {
	drop := func(key string) func(object) { return func(o object) { o[key] = o[key].([]any)[1:] } }
	last := func(o object, key string) object { return o[key].([]any)[len(o[key].([]any))-1].(object) }
	for name, c := range map[string]struct {
		root   string
		change func(object)
		want   string
	}{
		"a type is missing":         {"Even", drop("types"), "exactly the types"},
		"a constructor is missing":  {"Even", drop("ctors"), "exactly the constructors"},
		"a recursor is missing":     {"Tree", drop("recs"), "one recursor for each"},
		"a constructor is unlisted": {"Tree", func(o object) { drop("ctors")(last(o, "types")) }, "exactly the constructors"},
		"a recursor is unsafe":      {"Tree", func(o object) { last(o, "recs")["isUnsafe"] = true }, "as a whole"},
		"a recursor is another's":   {"Even", func(o object) { drop("all")(last(o, "recs")) }, "exactly the types"},
		"the last constructor lies": {"Even", func(o object) { last(o, "ctors")["numFields"] = 0 }, "as many fields"},
		"the last recursor lies":    {"Tree", func(o object) { last(o, "recs")["k"] = true }, "K-like"},
		"a nested occurrence is hidden": {"Tree", func(o object) {
			o["recs"], last(o, "types")["numNested"] = o["recs"].([]any)[:1], 0
		}, "nested occurrences"},
	} {
		t.Run(name, func(t *testing.T) {
			expect(t, edit(must(export(t, l, c.root)), "inductive", c.change), "rejected", c.want)
		})
	}
	keys := strings.NewReplacer(`"3.1.0"`, `"3.0.0"`, `{"ctors":[`, `{"constructorVals":[`, `"recs":`, `"recursorVals":`, `"types":`, `"inductiveVals":`, `{"quot":`, `{"quotInfo":`)
	expect(t, keys.Replace(must(export(t, l, "Tree.rec_1", "Quot.ind"))), "accepted", "")
}

func TestWhatOnlyLeanCanDecideIsUndecided(t *testing.T) {
	folder := oleantest.NewFolder(t)
	folder.Compile("M", `theorem masked : Nat.land 6 3 = 2 := Eq.refl 2
def yes := true
set_option linter.deprecated false in
theorem native : Lean.reduceBool yes = true := Eq.refl true`)
	l := folder.Load("M")
	expect(t, must(export(t, l, "native")), "undecided", "compiled code")

	// Nat.land gets the body of Nat.lor, so the theorem is false of the file and true of Lean's arithmetic.
	expect(t, must(export(t, l, "masked")), "accepted", "")
	var body any
	edit(must(export(t, l, "Nat.lor")), "def", func(o object) { body = o["value"] })
	forged := edit(must(export(t, l, "Nat.lor", "masked")), "def", func(o object) { o["value"] = body })
	expect(t, forged, "undecided: `masked`", "arithmetic")
	expect(t, edit(forged, "thm", func(o object) { o["value"] = body }), "rejected: `masked`", "declared type")
}
