package edit

import (
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"formal/internal/dev/leantest"
	"formal/internal/engine"
	"formal/internal/report"
	"formal/internal/rules"
	"formal/inventory"
)

func TestASealTakesOnlyWhatIsAccepted(t *testing.T) {
	inv := rules.NewInventory(&inventory.Inventory{})
	inv.Lock = &inventory.Lock{
		Rows:        map[string]inventory.SealedRow{"a": {Term: "t", Meaning: "old", Statement: "x = x"}, "b": {Term: "u", Meaning: "old"}},
		Definitions: []inventory.SealedDefinition{{Name: "limit", Digest: "1"}},
	}
	changed := []inventory.SealedDefinition{{Name: "limit", Digest: "2", Row: "a"}}
	seals := map[string]rowSeal{
		"a": {inventory.SealedRow{Term: "t", Meaning: "new", Statement: "y = y"}, changed},
		"b": {inventory.SealedRow{Term: "u", Meaning: "new"}, changed},
	}
	// The old definition stays for as long as a row is sealed with it.
	lock := resealed(inv, seals, func(name string) bool { return name == "a" }, inventory.Pins{})
	if a := lock.Rows["a"]; a.Meaning != "new" || a.Statement != "x = x" || lock.Rows["b"].Meaning != "old" || len(lock.Definitions) != 2 {
		t.Errorf("after accepting a: %+v", lock)
	}
	if lock = resealed(inv, seals, func(string) bool { return true }, inventory.Pins{}); lock.Rows["b"].Meaning != "new" || !reflect.DeepEqual(lock.Definitions, changed) {
		t.Errorf("after accepting all: %+v", lock)
	}
	_, err := acceptance(inv, nil, SealOptions{Accept: true, Names: []string{"c"}})
	if unknown, ok := errors.AsType[*report.UnknownName](err); !ok || unknown.Name != "c" {
		t.Errorf("accepting a name of no row: %v", err)
	}
}

func TestADiscardedDraftLeavesNoFile(t *testing.T) {
	root := t.TempDir()
	leantest.Write(t, root, map[string]string{"lakefile.toml": leantest.Lakefile})
	e, err := engine.Open(engine.Options{Root: root, NoCache: true})
	if err != nil {
		t.Fatal(err)
	}
	defer e.Close()
	// The record is written before the bad name is met.
	_, err = Add(t.Context(), e, AddOptions{Admit: []string{"Classical.choice", "sorryAx"}, Reason: "For case splits."})
	if err == nil || !strings.Contains(err.Error(), "nothing admits `sorryAx`") {
		t.Errorf("got %v", err)
	}
	for _, name := range []string{"docs", inventory.FileName} {
		if _, err := os.Stat(filepath.Join(root, name)); err == nil {
			t.Errorf("%s was left", name)
		}
	}
}
