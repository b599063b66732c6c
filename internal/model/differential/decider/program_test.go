package decider

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"
)

// module assembles a command with one page of memory, whose _start is code.
func module(code ...byte) []byte {
	section := func(id byte, content ...byte) []byte { return append([]byte{id}, sized(content)...) }
	return slices.Concat([]byte(wasmHeader),
		section(1, 1, 0x60, 0, 0), section(3, 1, 0), section(memorySection, 1, 0, 1),
		section(exportSection, slices.Concat([]byte{1}, sized([]byte("_start")), []byte{0, 0})...),
		section(codeSection, append([]byte{1}, sized(slices.Concat([]byte{0}, code, []byte{opEnd}))...)...))
}

func compiled(t *testing.T, code []byte) (Program, error) {
	t.Helper()
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	path := filepath.Join(t.TempDir(), "decider.wasm")
	if err := os.WriteFile(path, code, 0o644); err != nil {
		t.Fatal(err)
	}
	return WASI(t.Context(), path)
}

func TestFailingModules(t *testing.T) {
	const opBranch = 0x0c
	spin := []byte{opLoop, noResult, opBranch, 0, opEnd}
	vector := slices.Concat([]byte{0xfd, 12}, make([]byte, 16), []byte{opDrop})
	for name, c := range map[string]struct {
		code    []byte
		counted bool
		want    Symptom
	}{
		"loop":                          {spin, true, Hung},
		"loop after vector instruction": {slices.Concat(vector, spin), false, Hung},
		"trap":                          {[]byte{opUnreachable}, true, Crashed},
		"constant that spells a loop":   {[]byte{0x43, opLoop, noResult, opLoop, noResult, opDrop}, true, Crashed},
	} {
		t.Run(name, func(t *testing.T) {
			if _, counted := interruptible(module(c.code...)); counted != c.counted {
				t.Errorf("interruptible = %t", counted)
			}
			program, err := compiled(t, module(c.code...))
			if err != nil {
				t.Fatal(err)
			}
			timeout := time.Minute
			if c.want == Hung {
				timeout = 200 * time.Millisecond
			}
			s, err := Start(t.Context(), program, timeout)
			if err != nil {
				t.Fatal(err)
			}
			defer s.Close()
			// A collection never ends if the module cannot be preempted.
			time.Sleep(20 * time.Millisecond)
			runtime.GC()
			if _, fault := s.Ask([]string{"{}"}); fault == nil || fault.Symptom != c.want {
				t.Errorf("fault = %+v, want %s", fault, c.want)
			}
		})
	}
}

func TestDamagedModulesAreRefused(t *testing.T) {
	whole := module(opLoop, noResult, opConst, 1, opDrop, opEnd)
	for size := range len(whole) {
		if _, err := compiled(t, whole[:size]); err == nil || !strings.Contains(err.Error(), "decider.wasm is not a W") {
			t.Errorf("the first %d bytes: %v", size, err)
		}
	}
}
