//go:build frontends

package e2e

import (
	"os"
	"path/filepath"
	"testing"

	"formal/internal/dev/leantest"
)

func TestNeovim(t *testing.T) {
	t.Parallel()
	h := newHost(t, map[string]string{
		"P.lean":         "theorem base : 3 < 5 := by decide\n/- 𝔽 -/ theorem top : 3 < 9 := Nat.lt_trans base (by decide)\n",
		"inventory.toml": leantest.Row("top", "P", "3 < 9"),
	})
	here, err := os.Getwd()
	if err != nil {
		t.Fatal(err)
	}
	j := h.prepare("nvim", "--headless", "--clean", "-n", "--cmd", "source "+filepath.Join(here, "../../../editors/neovim/formal.lua"),
		"-l", filepath.Join(here, "testdata/neovim.lua"))
	j.Env = append(j.Env, "PATH="+filepath.Dir(formal)+string(os.PathListSeparator)+os.Getenv("PATH"), "XDG_STATE_HOME="+t.TempDir())
	h.expect(h.launch(j), 0, "every step passed")
}
