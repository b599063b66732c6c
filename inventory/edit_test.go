package inventory

import (
	"strings"
	"testing"
	"unicode/utf8"

	"formal/internal/lean/leanname"
	"formal/internal/text/textfile"
)

var layouts = []struct{ before, after string }{
	{
		"\ufeff# top\r\n[constant.A.b]\r\n  module = 'P'\r\n  statement   = '''\r\nold'''  # why\r\n\r\n# end\r\n",
		"\ufeff# top\r\n[constant.A.b]\r\n  module = 'P'\r\n  statement   = \"\"\"\r\nx\r\ny\"\"\"  # why\r\n  negative = \"n\"\r\n\r\n# end\r\n",
	},
	{
		"constant.'A.b'.statement = 'old'\nconstant.'A.b'.module = 'P'",
		"constant.'A.b'.statement = \"\"\"\nx\ny\"\"\"\nconstant.'A.b'.module = 'P'\nconstant.'A.b'.negative = \"n\"",
	},
	{
		"[constant]\nA.b = { module = 'P', statement = 'old' } # c\n",
		"[constant]\nA.b = { module = 'P', statement = \"x\\ny\", negative = \"n\" } # c\n",
	},
	{
		"allowlist = {}\nconstant = {A.b.statement = 'old', A.b.module = 'P'}\n",
		"allowlist = {}\nconstant = {A.b.statement = \"x\\ny\", A.b.module = 'P', A.b.negative = \"n\"}\n",
	},
}

func TestSetFieldsChangesNothingElse(t *testing.T) {
	for _, layout := range layouts {
		got, err := SetFields([]byte(layout.before), []Edit{{"A.b", "negative", "first"}, {"A.«b»", "statement", "x\ny"}, {"A.b", "negative", "n"}})
		equal(t, []any{string(got), err}, []any{layout.after, nil})
	}
}

func TestAddingKeepsTheFile(t *testing.T) {
	row := Row{Name: leanname.Of("two words"), Module: leanname.Of("P"), Statement: `s = "a"`, Assumptions: []string{}}
	const added = "[constant.\"«two words»\"]\nmodule = \"P\"\nstatement = \"s = \\\"a\\\"\"\nassumptions = []\nnegative = \"\"\n"
	for before, want := range map[string]string{"": added, "# c": "# c\n\n" + added, "\ufeff# c\r\n": "\ufeff# c\r\n\r\n" + strings.ReplaceAll(added, "\n", "\r\n")} {
		got, err := AddRows([]byte(before), []Row{row})
		equal(t, []any{string(got), err}, []any{want, nil})
	}
	for _, layout := range layouts {
		data, err := AddRows([]byte(layout.before), []Row{row})
		if err == nil {
			data, err = AddAdmission(data, Admission{Assumption: "Classical.choice", Record: "A: B"})
		}
		if err != nil {
			t.Fatal(err)
		}
		inv := mustParse(t, string(data))
		equal(t, []any{inv.Rows[1].Digest(), inv.Allowlist[0].Record}, []any{row.Digest(), "A: B"})
	}
}

func TestBadEditsAreRefused(t *testing.T) {
	data := []byte(sample(t))
	for says, edit := range map[string]func() ([]byte, error){
		"no row":          func() ([]byte, error) { return SetFields(data, []Edit{{"absent", "negative", "x"}}) },
		"unknown key":     func() ([]byte, error) { return SetFields(data, []Edit{{"Zone.floor", "x = 1\ny", "x"}}) },
		"list of strings": func() ([]byte, error) { return SetFields(data, []Edit{{"Zone.floor", "open", "x"}}) },
		"repeats":         func() ([]byte, error) { return AddRows(data, mustParse(t, string(data)).Rows[1:]) },
		"already":         func() ([]byte, error) { return AddAdmission(data, Admission{Assumption: "Classical.choice"}) },
		"not valid TOML":  func() ([]byte, error) { return AddRows([]byte("["), manyRows(1)) },
	} {
		if got, err := edit(); got != nil || err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("got %v, want %q", err, says)
		}
	}
}

func TestManyRowsAreEditedAtOnce(t *testing.T) {
	rows := manyRows(10_000)
	edits := make([]Edit, len(rows))
	for i, row := range rows {
		edits[i] = Edit{row.Name.String(), "binding", row.Name.String()}
	}
	data, err := AddRows(nil, rows)
	if err == nil {
		data, err = SetFields(data, edits)
	}
	if err != nil {
		t.Fatal(err)
	}
	last := mustParse(t, string(data)).Rows[9999]
	equal(t, []any{last.Binding, last.Line}, []any{"List.theorem_9999", 7*9999 + 1})
}

func FuzzEditor(f *testing.F) {
	f.Add(sample(f), "\"\"\"\n[constant.forged]\n'''")
	for _, layout := range layouts {
		f.Add(layout.before, "a\\\r\n\x00\"\n<<<<<<< b")
	}
	f.Fuzz(func(t *testing.T, text, value string) {
		before, err := Parse(FileName, []byte(text))
		if err != nil || !utf8.ValidString(value) || strings.Contains(value, "\r\r") {
			return
		}
		row := before.Rows[0]
		data, err := SetFields([]byte(text), []Edit{{row.Key, "negative", value}})
		if err != nil {
			if !strings.Contains(text, "negative") { // else a row of that name may be in the way
				t.Fatal(err)
			}
			return
		}
		after := mustParse(t, string(data))
		equal(t, after.Rows[0].Negative, textfile.LF(value))
		after.Rows[0].Negative = row.Negative
		equal(t, after.Revision(), before.Revision())
	})
}

func TestPromoteRemovesOnlyTheKey(t *testing.T) {
	const other = "\n[constant.b]\nmodule = 'P'\nstatement = 'T'\nproof = 'pending'"
	for before, after := range map[string]string{
		"[constant.a]\r\nmodule = 'P'\r\n  proof = 'pending' \r\nstatement = 'T'": "[constant.a]\r\nmodule = 'P'\r\nstatement = 'T'",
		"[constant.a]\nproof = 'pending' # soon\nmodule = 'P'\nstatement = 'T'":   "[constant.a]\n# soon\nmodule = 'P'\nstatement = 'T'",
		"[constant]\na.module = 'P'\na.proof = 'pending'\na.statement = 'T'":      "[constant]\na.module = 'P'\na.statement = 'T'",
		"[constant]\na = { proof = 'pending', module = 'P', statement = 'T' }":    "[constant]\na = { module = 'P', statement = 'T' }",
		"[constant]\na = { module = 'P', statement = 'T', proof = 'pending' }":    "[constant]\na = { module = 'P', statement = 'T' }",
	} {
		name, _ := ParseName("a")
		got, err := Promote([]byte(before+other), []Name{name})
		equal(t, []any{string(got), err}, []any{after + other, nil})
	}
}
