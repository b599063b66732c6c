package warrant

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"formal/internal/dev/gittest"
	"formal/internal/untrusted/export"
)

// stored is a warrant of the first format, which every release must go on reading.
func stored(t *testing.T) []byte {
	t.Helper()
	data, err := os.ReadFile("testdata/v1.json")
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestAStoredWarrantReadsInAnyLayout(t *testing.T) {
	want, err := Parse(stored(t))
	if err != nil || want.Result != Passed || want.Constants[0].Assumptions[0] != "propext" {
		t.Fatalf("got %+v, %v", want, err)
	}
	if again, err := want.Marshal(); err != nil || !bytes.Equal(again, stored(t)) {
		t.Errorf("written again, it is\n%s\n%v", again, err)
	}
	var content any
	if err := json.Unmarshal(stored(t), &content); err != nil {
		t.Fatal(err)
	}
	sorted, _ := json.Marshal(content)
	for _, data := range [][]byte{sorted, []byte("\ufeff" + strings.ReplaceAll(string(stored(t)), "\n", "\r\n"))} {
		if got, err := Parse(data); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s\ngave %+v, %v", data, got, err)
		}
	}
}

func TestEditsAreNoticed(t *testing.T) {
	edited := func(old, new string) error {
		_, err := Parse(bytes.Replace(stored(t), []byte(old), []byte(new), 1))
		return err
	}
	for old, new := range map[string]string{`"propext"`: ``, `"passed"`: `"failed"`, `"name": "commit"`: `"name": "x"`, `"formal":`: `"extra": 1, "formal":`} {
		if err := edited(old, new); !errors.Is(err, ErrAltered) {
			t.Errorf("%s → %s gave %v", old, new, err)
		}
	}
	for _, c := range []struct{ old, new, want string }{
		{"warrant:v1", "warrant:v2", "later release"},
		{`"result":`, `"result": "failed", "result":`, "not a warrant"},
		{"Statement/v1", "Other", "not a warrant"},
		{"{", "", "not a warrant"},
	} {
		if err := edited(c.old, c.new); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s → %s gave %v", c.old, c.new, err)
		}
	}
}

func TestDifferences(t *testing.T) {
	g := gittest.New(t)
	g.Write(map[string]string{"A.lean": "a", "inventory.toml": "i"})
	w := Warrant{Commit: g.Commit(), Tree: g.Git("rev-parse", "HEAD^{tree}")}
	want := func(w Warrant, parts ...string) {
		t.Helper()
		lines, err := w.differences(t.Context(), &export.Repository{Dir: g.Dir}, filepath.Join(g.Dir, "w.json"))
		if err != nil || !slices.EqualFunc(lines, parts, strings.Contains) {
			t.Errorf("got %q, %v; want %q", lines, err, parts)
		}
	}
	squashed := Warrant{Commit: strings.Repeat("1", 40), Tree: w.Tree}
	want(w)
	want(squashed)
	want(Warrant{Commit: w.Commit, Tree: squashed.Commit}, "has tree")
	g.Write(map[string]string{"w.json": "the warrant", "w.json.sig": "its signature"})
	g.Commit()
	want(w)
	want(squashed, "not in this repository")
	g.Write(map[string]string{"inventory.toml": "edited", "w.json.lean": "new"})
	want(w, "changed: inventory.toml", "added: w.json.lean")
}
