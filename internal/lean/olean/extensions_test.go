package olean_test

import (
	"testing"

	"formal/internal/dev/oleantest"
	"formal/internal/lean/olean"
)

func TestAnExtensionThatThePreludeLacksIsNotConfirmed(t *testing.T) {
	folder := oleantest.NewFolder(t)
	folder.Compile("M", "def a := 1")
	lib := folder.Load("M")
	for _, e := range []olean.Extension{olean.Ranges, olean.Projections, olean.Externs, olean.ImplementedBy, olean.Noncomputable} {
		if err := lib.Module(oleantest.Name("Init.Prelude")).Confirm(e); err != nil {
			t.Error(err)
		}
	}
	// M stands for the prelude of a release that has renamed the extension.
	if lib.Module(oleantest.Name("M")).Confirm(olean.ImplementedBy) == nil {
		t.Error("an extension with no entries is confirmed")
	}
}
