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

	"golang.org/x/sys/unix"
)

// suspendReader stops the reader that this process's daemon has started.
func suspendReader(t *testing.T) (pid int) {
	for _, child := range proc.Children(os.Getpid()) {
		if strings.HasSuffix(proc.CommandLine(child), " reader ") {
			pid = child
		}
	}
	if pid == 0 || unix.Kill(pid, unix.SIGSTOP) != nil {
		t.Fatal("found no reader")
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

// A reader that dies or hangs in the middle of a request is replaced, and the request is still answered rightly.
func TestHelperFaults(t *testing.T) {
	s := serve(t, engine.Options{NoCache: true, Jobs: 1, Timeout: 8 * time.Second}, map[string]string{
		"P.lean":           "theorem top : True := trivial\ntheorem crash : 1 = 1 := rfl\ntheorem hang : 2 = 2 := rfl\n",
		inventory.FileName: leantest.Row("top", "P", "True"),
	})
	c := s.dial(t, Listeners{})
	c.expectFindings()
	ask := func(name, statement string) {
		if f, err := c.Footprint(c.ctx, name, "P"); err != nil || f.Verdict != report.OK || f.Statement != statement {
			t.Errorf("%s is %+v, %v", name, f, err)
		}
	}

	pid, answered := suspendReader(t), make(chan struct{})
	go func() {
		defer close(answered)
		ask("crash", "1 = 1")
	}()
	leantest.Await(t, "the request to reach the helper", func() bool { return hasInput(pid) })
	_ = unix.Kill(pid, unix.SIGKILL)
	<-answered

	suspendReader(t)
	ask("hang", "2 = 2")
}
