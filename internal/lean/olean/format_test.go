package olean_test

import (
	"fmt"
	"os"
	"slices"
	"testing"

	"formal/internal/dev/oleantest"
)

// This Lean can write version 3. Version 4 has its layout.
func TestLaterVersionsOfTheFormat(t *testing.T) {
	folder := oleantest.NewFolder(t)
	folder.Compile("M", "theorem t (n : Nat) : n + 18446744073709551616 = n + 18446744073709551616 := rfl")
	folder.Compile("Save", fmt.Sprintf("import Lean.Environment\nopen Lean\n#eval show IO Unit from do\n  let (data, _) ← readModuleData %q\n"+
		"  discard <| unsafe CompactedRegion.save %q `M data #[] none (allowClosures := true)", folder.Path("M"), folder.Path("Three")))
	two, _ := os.ReadFile(folder.Path("M"))
	three, _ := os.ReadFile(folder.Path("Three"))
	want, err := readBytes(two)
	if err != nil || three[5] != 3 {
		t.Fatalf("%v; Lean wrote version %d", err, three[5])
	}
	for _, version := range []byte{3, 4} {
		three[5] = version
		if got, err := readBytes(three); err != nil || !slices.Equal(got.Nodes, want.Nodes) {
			t.Errorf("version %d reads differently: %v", version, err)
		}
		_, err := readBytes(three[:100])
		wantError(t, err, "M.olean", "ends in its header")
	}
}
