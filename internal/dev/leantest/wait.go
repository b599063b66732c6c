package leantest

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"formal/internal/sys/proc"
)

// HangLimit is far above any honest wait, that for the helper to compile included, so that only a hang meets it.
const HangLimit = 4 * time.Minute

// Await waits until a condition holds.
func Await(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(HangLimit); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("waited in vain for", what)
		}
	}
}

// Endless returns a command whose elaboration never ends. started waits until
// Lean is in it, and returns a way to ask, on Linux, whether that Lean has ended.
func Endless(t testing.TB) (command string, started func() (hasEnded func() bool)) {
	file := filepath.Join(t.TempDir(), "pid")
	command = fmt.Sprintf("#eval show IO Unit from do\n  IO.FS.writeFile %q (toString (← IO.Process.getPID))\n  repeat IO.sleep 50\n", file)
	return command, func() func() bool {
		t.Helper()
		var pid int
		Await(t, "Lean to start", func() bool {
			text, _ := os.ReadFile(file)
			pid, _ = strconv.Atoi(string(text))
			return pid > 0
		})
		return func() bool { return proc.CommandLine(pid) == "" }
	}
}
