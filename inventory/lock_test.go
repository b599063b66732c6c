package inventory

import (
	"slices"
	"strings"
	"testing"
)

func windows(data []byte) []byte {
	return []byte("\ufeff" + strings.ReplaceAll(string(data), "\n", "\r\n"))
}

func sampleLock() *Lock {
	a, b := strings.Repeat("a", 64), strings.Repeat("b", 64)
	return &Lock{
		Rows:    map[string]SealedRow{"A.«b c»": {Row: a, Term: b, Meaning: a, Statement: "∀ x,\n  x = \"\\\"", Source: "A.lean"}, "version": {Row: a, Term: a, Meaning: a}},
		Tables:  map[string]string{`allowlist."X"`: a, "claim": b},
		Records: map[string]string{"A: B": a},
		Definitions: []SealedDefinition{
			{"ax", "axiom", a, ""}, {"f", "definition", a, "def f :=\n<<<<<<< 1"}, {"f", "dependency", b, ""},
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
		"upgrade":          {"version = 1", "version = 2\nnew = 1"},
		"no `version`":     {"version = 1", ""},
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
	data := (&Baseline{[]BaselineEntry{{"B", "x.y", []string{"sorryAx"}}, {"A", "z", []string{"b", "a"}}, {"B", "x.y", []string{"ax", "sorryAx"}}}}).Bytes()
	want := &Baseline{[]BaselineEntry{{"A", "z", []string{"a", "b"}}, {"B", "x.y", []string{"ax", "sorryAx"}}}}
	for _, saved := range [][]byte{data, windows(data)} {
		got, err := ParseBaseline(BaselineFileName, saved)
		equal(t, []any{got, err}, []any{want, nil})
	}
	if _, err := ParseBaseline(BaselineFileName, []byte("version = 1\n[modules.A]")); err == nil || !strings.Contains(err.Error(), "--write-baseline") {
		t.Errorf("got %v", err)
	}
}
