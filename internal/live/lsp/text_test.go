package lsp

import (
	"path/filepath"
	"testing"

	"formal/internal/dev/leantest"
)

func TestPositionsCountUTF16Units(t *testing.T) {
	text := newText("\ufeffa\r\n𝕜 → b")
	at := text.position(2, 4)
	if before, after := text.split(at); at != (position{1, 5}) || before != "𝕜 → " || after != "b" {
		t.Errorf("got %v, between %q and %q", at, before, after)
	}
}

func TestIsSavedFollowsTheFile(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "P.lean")
	if newText("").isSaved(path) {
		t.Error("an absent file holds the empty text")
	}
	text := newText("one\n")
	for _, content := range []string{"two\n", "one\r\n", "six\n"} {
		leantest.Write(t, dir, map[string]string{"P.lean": content})
		if saved := text.isSaved(path); saved != (content == "one\r\n") {
			t.Errorf("with %q on disk: %v", content, saved)
		}
	}
}
