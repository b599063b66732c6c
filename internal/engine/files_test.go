package engine

import (
	"errors"
	"path/filepath"
	"slices"
	"testing"

	"formal/internal/dev/leantest"
	"formal/inventory"
)

func TestTheInventoryFollowsTheRecordThatItCites(t *testing.T) {
	root := t.TempDir()
	files := &Files{options: &Options{Root: root, Top: root, Inventory: filepath.Join(root, inventory.FileName), RecordDirs: []string{root}}}
	if _, err := files.Inventory(); !errors.Is(err, ErrNoInventory) {
		t.Fatalf("got %v", err)
	}
	leantest.Write(t, root, map[string]string{inventory.FileName: "[allowlist.given]\nrecord = 'A: Given'\n" + leantest.Row("top", "P", "True")})
	for _, text := range []string{"`other`", "`given`", "none"} {
		leantest.Write(t, root, map[string]string{"docs/adr/A.md": "# Given\n\n" + text})
		inv, err := files.Inventory()
		if err != nil {
			t.Fatal(err)
		}
		if slices.Contains(inv.RowPolicies[0].Admitted, "given") != (text == "`given`") || inv.Sections["A: Given"].Location.File != "docs/adr/A.md" {
			t.Errorf("with %s: %+v", text, inv)
		}
	}
}
