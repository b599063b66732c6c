package inventory

import (
	"slices"
	"strings"
	"testing"

	"formal/internal/dev/gittest"
)

func windows(data []byte) []byte {
	return []byte("\ufeff" + strings.ReplaceAll(string(data), "\n", "\r\n"))
}

func sampleLock() *Lock {
	a, b := strings.Repeat("a", 64), strings.Repeat("b", 64)
	return &Lock{
		Rows: map[string]SealedRow{
			"A.«b c»": {Row: a, Term: b, Meaning: a, Statement: "∀ x,\n  x = \"\\\"", Source: "A.lean"},
			"version": {Row: a, Term: a, Meaning: a, Plain: "x", Uses: []string{"f"}, Axioms: map[string]string{"a.x": b}, V1: &SealedRow{Term: b, Meaning: b, Axioms: map[string]string{"a.x": a}}},
		},
		Pins:    Pins{"4.33.0", "dep 0123456789ab"},
		Tables:  map[string]string{`allowlist."X"`: a, "claim": b},
		Records: map[string]string{"A: B": a},
		Definitions: []SealedDefinition{
			{"ax", "axiom", a, b, "", nil, "version"}, {"f", "definition", a, b, "def f :=\n<<<<<<< 1", []string{"ax"}, "A.«b c»"}, {"f", "dependency", b, "", "", nil, "version"},
		},
	}
}

func TestLockReadsBack(t *testing.T) {
	shuffled := sampleLock()
	slices.Reverse(shuffled.Definitions)
	data := shuffled.Bytes()
	equal(t, string(data), string(sampleLock().Bytes()))
	for _, saved := range [][]byte{data, windows(data)} {
		got, err := ParseLock(LockFileName, saved)
		equal(t, []any{got, err}, []any{sampleLock(), nil})
	}
}

func TestDamagedLocksAreRefused(t *testing.T) {
	for says, edit := range map[string][2]string{
		"upgrade":          {"version = 2", "version = 3\nnew = 1"},
		"no `version`":     {"version = 2", ""},
		"unknown key":      {"source", "origin"},
		"not a SHA-256":    {"aaaa", "aaa"},
		"merge conflict":   {"∀ x,", "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> other"},
		"has no `meaning`": {"meaning =", "# "},
		"double brackets":  {`[[definition."ax"]]`, `[definition."ax"]`},
		"cannot be":        {`"axiom"`, `"lemma"`},
	} {
		_, err := ParseLock(LockFileName, []byte(strings.Replace(string(sampleLock().Bytes()), edit[0], edit[1], 1)))
		if err == nil || !strings.Contains(err.Error(), says) || !strings.HasPrefix(err.Error(), "inventory.lock:") {
			t.Errorf("got %v, want %q", err, says)
		}
	}
}

func TestBaselineReadsBackSortedAndMerged(t *testing.T) {
	causes := map[CauseName]BaselineCause{{"B", "x.y"}: {strings.Repeat("a", 64), 2}, {"A", "a"}: {strings.Repeat("b", 64), 0}}
	data := (&Baseline{Causes: causes, Entries: []BaselineEntry{{"B", "x.y", []string{"sorryAx"}}, {"A", "z", []string{"b", "a"}}, {"B", "x.y", []string{"ax", "sorryAx"}}}}).Bytes()
	want := &Baseline{Causes: causes, Entries: []BaselineEntry{{"A", "z", []string{"a", "b"}}, {"B", "x.y", []string{"ax", "sorryAx"}}}}
	for _, saved := range [][]byte{data, windows(data)} {
		got, err := ParseBaseline(BaselineFileName, saved)
		equal(t, []any{got, err}, []any{want, nil})
	}
	if _, err := ParseBaseline(BaselineFileName, []byte("version = 1\n[modules.A]")); err == nil || !strings.Contains(err.Error(), "--write-baseline") {
		t.Errorf("got %v", err)
	}
}

func TestBranchesOfTheLockMerge(t *testing.T) {
	digest := func(c string) string { return strings.Repeat(c, 64) }
	seal := func(l *Lock, row, source, content string) {
		l.Rows[row] = SealedRow{Row: digest("0"), Term: digest("0"), Meaning: digest(content), Source: source}
		l.Definitions = append(slices.DeleteFunc(l.Definitions, func(d SealedDefinition) bool { return d.Row == row }),
			SealedDefinition{Name: "of_" + row, Kind: "definition", Digest: digest(content), Text: content, Row: row})
	}
	ours := func(l *Lock) {
		seal(l, "a", "A.lean", "1")
		seal(l, "x", "A.lean", "2")
		l.Tables["claim"] = digest("3")
	}
	theirs := func(l *Lock) {
		seal(l, "b", "B.lean", "4")
		seal(l, "y", "B.lean", "5")
		l.Tables["model"] = digest("6")
	}
	lock := func(changes ...func(*Lock)) string {
		l := &Lock{Rows: map[string]SealedRow{}, Tables: map[string]string{"claim": digest("0"), "model": digest("0")}}
		seal(l, "a", "A.lean", "0")
		seal(l, "b", "B.lean", "0")
		for _, change := range changes {
			change(l)
		}
		return string(l.Bytes())
	}
	repo := gittest.New(t)
	repo.Write(map[string]string{"ours": lock(ours), "base": lock(), "theirs": lock(theirs)})
	equal(t, repo.Git("merge-file", "--stdout", "ours", "base", "theirs")+"\n", lock(ours, theirs))
}
