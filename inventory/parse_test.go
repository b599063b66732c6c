package inventory

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"formal/internal/lean/leanname"
)

func sample(t testing.TB) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", FileName))
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(data), "\r", "")
}

func mustParse(t testing.TB, text string) *Inventory {
	t.Helper()
	inv, err := Parse(FileName, []byte(text))
	if err != nil {
		t.Fatalf("%v\nin:\n%s", err, text)
	}
	return inv
}

func equal(t *testing.T, got, want any) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %#v\nwant %#v", got, want)
	}
}

const body = "module = 'P'\nstatement = 'True'\n"

func TestParseReadsEveryKey(t *testing.T) {
	inv := mustParse(t, sample(t))
	first, second := inv.Rows[0], inv.Rows[1]
	equal(t, []int{first.LineOf("assumptions"), first.EndLine(), second.LineOf("negative"), inv.Claim.LineOf("trusted"), inv.Model.LineOf("total")}, []int{7, 13, 15, 25, 43})
	first.fields, inv.Claim.fields, inv.Model.fields = nil, nil, nil
	equal(t, first, Row{
		Key: "composed_sound", Name: leanname.Of("composed_sound"), Module: leanname.Of("Policy", "Layer"),
		Statement:   "∀ {ls : List Layer} {r : RowId},\n  composed ls r = true → ∀ l ∈ ls, l r = true",
		Assumptions: []string{"propext", "Quot.sound"}, Negative: "Leaves open: which layers the list holds.",
		Binding: "src/relation.rs::compose_layers; test tests/relation.rs::composes", Record: "A-assurance: Excluded middle",
		OfferedAs: "composition", Open: []leanname.Name{leanname.Of("Policy")}, Covers: []string{"R.1"}, Line: 2,
	})
	equal(t, []any{second.Key, second.Assumptions}, []any{"Zone.floor", []string(nil)})
	equal(t, inv.Allowlist, []Admission{{"Classical.choice", "A-assurance: Excluded middle", 19}})
	equal(t, inv.Claim, &Claim{
		Targets: []string{"composed_sound"}, Verified: []string{"src/relation.rs::compose_layers"},
		Trusted: []string{"json-parser"}, RestsOn: []string{"json-parser"}, Line: 22,
	})
	equal(t, inv.Criteria[1], Criterion{"R2", "Errors are readable.", &Waiver{"judgment", "No theorem can say so."}, 31})
	equal(t, inv.Kinds["mediation"], Kind{Reachability: []leanname.Name{leanname.Of("Policy", "Reach")}, Line: 39})
	equal(t, inv.Model, &Model{Total: true, Dependencies: []string{}, Line: 42})
	equal(t, slices.Sorted(maps.Keys(inv.TableDigests())),
		[]string{`allowlist."Classical.choice"`, "claim", "criterion.R.1", "criterion.R2", "kind.composition", "kind.mediation", "model"})
	equal(t, inv.TableLine("criterion.R2"), 31)
}

func TestRowsKeepTheirOrderWhateverTheirNames(t *testing.T) {
	names := []string{"Foo.bar", "zeta", "Foo", "Foo.negative", "List.map", "list.map", `"«Foo.bar»"`}
	var text string
	for _, name := range names {
		text += "[constant." + name + "]\n" + body
	}
	for i, row := range mustParse(t, text).Rows {
		equal(t, []any{row.Key, row.Line}, []any{strings.Trim(names[i], `"`), 3*i + 1})
	}
}

func TestFaultsNameTheirLineAndFix(t *testing.T) {
	row := "[constant.t]\n" + body
	for _, c := range []struct {
		text string
		line int
		says string
	}{
		{row + "asumptions = []", 4, "did you mean `assumptions`"},
		{row + "Module = 'Q'", 4, "case matters"},
		{row + "module = 'Q'", 4, "already been defined"},
		{row + row, 4, "already been defined"},
		{row + "[Constant.u]\n" + body, 4, "write `constant`"},
		{row + "[constant.\"«t»\"]\n" + body, 4, "repeats \"t\" of line 1"},
		{row + "[constant.u]", 4, "has no `module`"},
		{row + "assumptions = 'propext'", 4, "list of strings"},
		{row + "assumptions = ['two words']", 4, "not a Lean name"},
		{row + "assumptions = {}", 4, "has no `module`"},
		{row + "negative = 3", 4, "must be a string"},
		{row + "covers = ['R2']\n[criterion.R1]\nsays = 'x'", 4, "did you mean `R1`"},
		{row + "[criterion.a]\nsays = 'x'\n[criterion.A]\nsays = 'y'", 6, "repeats"},
		{row + "[criterion.a]\nsays = 'x'\nwaiver = {kind = 'judgement', reason = 'r'}", 6, "did you mean `judgment`"},
		{row + "[criterion.a]\nsays = 'x'\nwaiver = {kind = 'retired'}", 6, "has no `reason`"},
		{row + "[model]\ntotal = 'true'", 5, "true or false"},
		{row + "[allowlist.A.b]\n[allowlist.'A.b']", 5, "repeats"},
		{row + "negative = '''\n<<<<<<< ours\n'''", 5, "merge conflict"},
		{row + "negative = '\xe9'", 4, "UTF-8"},
		{"[constant.t]\rmodule = 'P'", 1, "carriage return"},
		{"\xff\xfe[\x00", 1, "UTF-16"},
		{"[[constant]]\n" + body, 1, "must be a table"},
		{"[constant]\n" + body, 2, `[constant."NAME"]`},
		{"[constant.t]\nmodule = 'P'", 1, "has no `statement`"},
		{"[constant.t]\nmodule = 'P'\nstatement = ' '", 3, "blank"},
		{"[constant.t']\n" + body, 1, "quote keys"},
		{"[constant.t]\nmodule = 'P'\nstatement = '" + strings.Repeat("x", MaxStatementSize+1) + "'", 3, "limit"},
	} {
		_, err := Parse(FileName, []byte(c.text))
		var fault *Error
		if !errors.As(err, &fault) || !strings.HasPrefix(err.Error(), fmt.Sprintf("inventory.toml:%d: ", c.line)) || !strings.Contains(err.Error(), c.says) {
			t.Errorf("%.150q: got %v, want line %d and %q", c.text, err, c.line, c.says)
		}
	}
}

func TestNothingToRead(t *testing.T) {
	if _, err := Parse(FileName, []byte("# none\n[constant]\n")); !errors.Is(err, ErrNoRows) {
		t.Errorf("no rows: %v", err)
	}
	path := filepath.Join(t.TempDir(), FileName)
	if _, err := Load(path); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("no file: %v", err)
	}
	if err := errors.Join(os.WriteFile(path, nil, 0o644), os.Truncate(path, MaxFileSize+1)); err != nil {
		t.Fatal(err)
	}
	if _, err := Load(path); err == nil || !strings.Contains(err.Error(), "limit") {
		t.Errorf("huge file: %v", err)
	}
}

func TestAt(t *testing.T) {
	inv := mustParse(t, sample(t))
	for line, want := range map[int]string{1: "", 2: "composed_sound/", 5: "composed_sound/statement", 14: "", 16: "Zone.floor/module", 20: ""} {
		got := ""
		if row, key := inv.At(line); row != nil {
			got = row.Key + "/" + key
		}
		equal(t, got, want)
	}
}

func TestDigestsIgnoreLayout(t *testing.T) {
	want := mustParse(t, "[constant.\"A.b\"]\nmodule = \"P\"\nstatement = \"a ∧ b\"\nassumptions = [\"x\", \"y\"]\nnegative = \"one two\"\n").Revision()
	for _, text := range []string{
		"\ufeff[ constant . A . b ] # c\r\nnegative='''\r\none\r\n two\r\n'''\r\nassumptions=['y','«x»',]\r\nstatement=\"\"\"\r\n a\r\n\t∧  b\"\"\"\r\nmodule='P'",
		`constant = { "A.«b»" = { module = "P", statement = "a \u2227 b", assumptions = ["x", "y"], negative = "one two", covers = [] } }`,
		"[constant]\nA.b.module = 'P'\nA.b.statement = 'a ∧ b'\nA.b.assumptions = ['x', 'y']\nA.b.negative = 'one two'",
	} {
		equal(t, mustParse(t, text).Revision(), want)
	}
	// Locks hold these digests, so their form may only change with the lock's version.
	equal(t, mustParse(t, "[constant.t]\n"+body).Rows[0].Digest(), "3a581f31a925ef219ed2edc89b9bee5f492abcd2f4fac768521370561e158b63")
}

func TestEveryValueCountsInTheRevision(t *testing.T) {
	text := sample(t)
	seen := map[string]string{mustParse(t, text).Revision(): "no edit"}
	for _, edit := range [][2]string{
		{"Zone.floor", "Zone.ceiling"}, {"Policy.Layer", "Layer"}, {"l r = true", "l r = false"}, {"a  b", "a b"}, {`"propext", `, ""},
		{`"Policy.Zone"`, "'Policy.Zone'\nassumptions = []"}, {"which layers", "what"}, {"::composes", "::other"},
		{"middle\"\noffered", "third\"\noffered"}, {"middle\"\n\n", "third\"\n\n"}, {`= "composition"`, `= "mediation"`}, {`["Policy"]`, "[]"},
		{`["R.1"]`, `["R2"]`}, {"choice\"]", "other\"]"}, {`["composed_sound"]`, "[]"}, {`layers"]`, `x"]`}, {"trusted  = [", "trusted = ['x',"},
		{"rests_on = [", "rests_on = ['x',"}, {"readable", "short"}, {"judgment", "retired"}, {"No theorem", "Nothing"}, {"Policy.composed", "c"},
		{"Policy.Trace", "t"}, {"Policy.Reach", "r"}, {"= true\ndep", "= false\ndep"}, {"dependencies = []", ""},
	} {
		revision := mustParse(t, strings.Replace(text, edit[0], edit[1], 1)).Revision()
		if other, ok := seen[revision]; ok {
			t.Errorf("editing %q gives the same revision as %q", edit[0], other)
		}
		seen[revision] = edit[0]
	}
}

func TestSqueezeKeepsMeaningfulSpace(t *testing.T) {
	for text, want := range map[string]string{
		" a \n\t b ": "a b", `"a  \"  b"  c`: `"a  \"  b" c`, "«a  b»  c": "«a  b» c", "'\t'  h'  x": "'\t' h' x", `'"'  "a  b"`: `'"' "a  b"`,
		"a -- c\n ∧  b": "a -- c\n ∧ b", `r"\"  "a  b"`: `r"\"  "a  b"`, `s!"{"a  b"}"`: `s!"{"a  b"}"`, `/- " -/ "a  b"`: `/- " -/ "a  b"`,
	} {
		equal(t, normalizeSpace(text), want)
	}
}
