package inventory

import (
	"errors"
	"slices"
	"strings"
	"testing"
)

func TestInventoriesMergeTableByTable(t *testing.T) {
	row := func(name string) string {
		return "# About " + name + ".\n[constant." + name + "]\nmodule = 'P'\nstatement = '''\n[not.a.header]\n'''\nnegative = 'x' # why\n"
	}
	admit := func(axiom string) string { return "[allowlist." + axiom + "]\nrecord = 'A: B'\n" }
	file := func(tables ...string) string { return strings.Join(tables, "\n") }
	const top, claim, criterion = "#:schema ./s.json\n# Promises.\n", "[claim]\ntargets = ['a']\n", "[criterion.R]\nsays = 'r'\n"
	a, b, c, d := row("a"), row("b"), row("c"), row("d")
	edited := func(value string) string { return strings.Replace(a, "'x'", value, 1) }
	for name, test := range map[string]struct{ base, ours, theirs, want, fault string }{
		"at the end":      {base: file(top, a), ours: file(top, a, c), theirs: file(top, a, b, d), want: file(top, a, b, c, d)},
		"at the start":    {base: file(d, claim), ours: file(a, d, claim), theirs: file(b, d, claim), want: file(a, b, d, claim)},
		"no base":         {ours: b, theirs: a, want: file(a, b)},
		"the same row":    {base: a, ours: file(a, b), theirs: file(a, b, c), want: file(a, b, c)},
		"after an edit":   {base: a, ours: edited("'y'"), theirs: file(a, b), want: file(edited("'y'"), b)},
		"withdrawn":       {base: file(a, admit("X")), ours: a, theirs: file(a, admit("X"), admit("Y")), want: file(a, admit("Y"))},
		"edited twice":    {base: a, ours: edited("'y'"), theirs: edited("'z'"), fault: "both branches changed constant.a"},
		"edited, removed": {base: file(a, b), ours: b, theirs: file(edited("'z'"), b), fault: "both branches changed constant.a"},
		"no longer valid": {base: file(criterion, a), ours: a, theirs: file(criterion, a, b+"covers = ['R']\n"), fault: "no such [criterion]"},
	} {
		for _, sides := range []Sides[[]byte]{
			{[]byte(test.base), []byte(test.ours), []byte(test.theirs)}, {windows([]byte(test.base)), windows([]byte(test.theirs)), []byte(test.ours)},
		} {
			got, err := Merge(sides, func(Sides[string]) (string, error) { return "", errors.New("overlap") })
			if test.fault == "" && (err != nil || string(got) != test.want) || test.fault != "" && (err == nil || !strings.Contains(err.Error(), test.fault)) {
				t.Errorf("%s: %v\n%s", name, err, got)
			}
		}
	}
}

func TestLocksMergeEntryByEntry(t *testing.T) {
	lock := func(admitted, content string, rows ...string) *Lock {
		l := &Lock{Rows: map[string]SealedRow{}, Tables: map[string]string{admitted: "1"}, Definitions: []SealedDefinition{{Name: "f", Digest: content}}}
		for _, name := range rows {
			l.Rows[name] = SealedRow{Row: name, Meaning: content, Uses: []string{"f"}}
		}
		return l
	}
	base := lock("X", "old", "a", "gone")

	// They add a row over the definition that we changed. It keeps its old seal, so a check fails and shows the change.
	merged, contested := MergeLocks(Sides[*Lock]{base, lock("Y", "new", "a"), lock("X", "old", "a", "b", "gone")})
	equal(t, []any{merged.Rows["a"].Meaning, merged.Rows["b"].Meaning, len(merged.Rows), len(merged.Versions("f")), len(contested)}, []any{"new", "old", 2, 2, 0})
	equal(t, merged.Tables, map[string]string{"Y": "1"})

	theirs := lock("X", "old", "a", "gone")
	theirs.Rows["a"] = SealedRow{Row: "reworded", Meaning: "old"}
	merged, _ = MergeLocks(Sides[*Lock]{base, lock("X", "new", "a", "gone"), theirs})
	equal(t, []any{merged.Rows["a"].Row, merged.Rows["a"].Meaning, len(merged.Versions("f"))}, []any{"reworded", "new", 1})

	merged, contested = MergeLocks(Sides[*Lock]{base, lock("X", "ours", "a"), lock("X", "theirs", "a", "gone")})
	equal(t, []any{merged.Rows["a"].Meaning, contested}, []any{"ours", []string{"a", "gone"}})

	old := &Lock{IsV1: true, Rows: theirs.Rows}
	if merged, contested = MergeLocks(Sides[*Lock]{old, old, base}); merged != base || !slices.Contains(contested, "version") {
		t.Errorf("two versions were mixed: %+v", merged)
	}
}
