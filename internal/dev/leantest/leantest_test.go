package leantest

import (
	"os"
	"path/filepath"
	"testing"
)

func TestPackageKeepsTheFilesGivenAndSkipsOnlyUnderShort(t *testing.T) {
	ran := false
	t.Run("package", func(t *testing.T) {
		root := Package(t, map[string]string{"lakefile.lean": "import Lake", "lean-toolchain": "mine"})
		ran = true
		pin, _ := os.ReadFile(filepath.Join(root, "lean-toolchain"))
		if _, err := os.Stat(filepath.Join(root, "lakefile.toml")); err == nil || string(pin) != "mine" {
			t.Errorf("the pin is %q, and looking for a second lakefile gives %v", pin, err)
		}
	})
	if ran == testing.Short() {
		t.Errorf("ran: %v, with -short: %v", ran, testing.Short())
	}
}
