package daemon

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"formal/internal/dev/leantest"
	"formal/internal/engine"
	"formal/internal/report"
	"formal/internal/sys/proc"
	"formal/inventory"
	"formal/leanrpc"

	"golang.org/x/sys/unix"
)

// The build does not check `greedy`, and the kernel cannot without a lot of memory.
const greedy = `def grow : Nat → Nat → Bool
  | 0, _ => true
  | n + 1, a => Nat.beq ((1 <<< (8000000 + a)) % 2) 0 && grow n (a + 1)
set_option debug.skipKernelTC true in
theorem greedy : grow 2000 0 = true := by decide +kernel
`

// suspendInspector stops the inspector that this process's daemon has started.
func suspendInspector(t *testing.T) (pid int) {
	for _, child := range proc.Children(os.Getpid()) {
		if strings.HasSuffix(proc.CommandLine(child), " inspector ") {
			pid = child
		}
	}
	if pid == 0 || unix.Kill(pid, unix.SIGSTOP) != nil {
		t.Fatal("found no inspector")
	}
	return pid
}

// hasInput reports whether a request lies unread in a process's standard input.
func hasInput(pid int) bool {
	pipe, err := unix.Open(fmt.Sprintf("/proc/%d/fd/0", pid), unix.O_RDONLY|unix.O_NONBLOCK, 0)
	defer unix.Close(pipe)
	unread, _ := unix.IoctlGetInt(pipe, unix.TIOCINQ)
	return err == nil && unread > 0
}

func TestHelperFaults(t *testing.T) {
	s := serve(t, engine.Options{NoCache: true, Jobs: 1, Timeout: 8 * time.Second, Memory: 500 << 20}, map[string]string{
		"P.lean":           "theorem top : True := trivial\ntheorem crash : 1 = 2 := sorry\ntheorem hang : 2 = 3 := sorry\ntheorem fine : 3 = 3 := rfl\n" + greedy,
		inventory.FileName: leantest.Row("top", "P", "True"),
	})
	c := s.dial(t, Listeners{})
	c.expectFindings()
	ask := func(name string) error {
		_, err := c.Footprint(c.ctx, name, "P")
		return err
	}

	pid, answer := suspendInspector(t), make(chan error)
	go func() { answer <- ask("crash") }()
	leantest.Await(t, "the request to reach the helper", func() bool { return hasInput(pid) })
	_ = unix.Kill(pid, unix.SIGKILL)
	expectError(t, <-answer, leanrpc.HelperCrashed)
	c.expect("crash", report.CodeProofHoleAssumption)

	suspendInspector(t)
	expectError(t, ask("hang"), leanrpc.HelperHung)
	c.expect("hang", report.CodeProofHoleAssumption)

	expectError(t, ask("greedy"), leanrpc.HelperOutOfMemory)
	c.expect("fine", report.OK)
}
