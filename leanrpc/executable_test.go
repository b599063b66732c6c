package leanrpc

import (
	"strings"
	"testing"
	"testing/fstest"

	"formal/internal/lean/lake"
)

func TestAHelperThatDoesNotWorkIsPassedOverAndSaysWhy(t *testing.T) {
	if testing.Short() {
		t.Skip("runs Lean")
	}
	toolchain, err := lake.FindToolchain(t.Context(), ".")
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	t.Setenv("HOME", t.TempDir())
	programOf := func(text string, native bool) program {
		return program{source: fstest.MapFS{"Formal/Tiny.lean": {Data: []byte(text)}}, main: "Tiny", native: native}
	}
	working := programOf("def main : IO Unit := pure ()", false)
	for says, text := range map[string]string{
		"noSuchName":          "def main : IO Unit := noSuchName",
		"no_such_symbol":      "@[extern \"no_such_symbol\"] opaque missing : IO Unit\ndef main := missing",
		"fails its self-test": "def main : IO UInt32 := pure 0",
	} {
		broken := programOf(text, true)
		broken.test = selfTest
		if _, err := firstThatWorks(t.Context(), toolchain, func(error) {}, broken); err == nil ||
			!strings.Contains(err.Error(), says) || !strings.Contains(err.Error(), "Lean "+toolchain.Version) {
			t.Errorf("the error should name the release and say %q, but is %v", says, err)
		}
		exe, err := firstThatWorks(t.Context(), toolchain, func(failure error) {
			if failure == nil {
				t.Error("a helper that has failed is built again")
			}
		}, broken, working)
		if err != nil || exe.Kind != Portable {
			t.Errorf("got %+v, %v; want the portable helper", exe, err)
		}
	}
}
