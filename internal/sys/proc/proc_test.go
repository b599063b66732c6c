//go:build linux

package proc

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"
)

// startWithChild runs a shell that starts a long-lived child and then runs script.
// The function that it returns waits until both are gone, which closes their output.
func startWithChild(ctx context.Context, t *testing.T, script string) (*Process, func()) {
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer w.Close()
	cmd := exec.Command("sh", "-c", "sleep 100 & echo; "+script)
	cmd.Stdout = w
	p, err := Start(ctx, cmd)
	if err != nil {
		t.Fatal(err)
	}
	_ = r.SetDeadline(time.Now().Add(time.Minute))
	if _, err := r.Read(make([]byte, 1)); err != nil {
		t.Fatal(err)
	}
	return p, func() {
		defer r.Close()
		if _, err := io.ReadAll(r); err != nil {
			t.Errorf("the child lives on: %v", err)
		}
	}
}

func TestChildrenEndWithTheCommand(t *testing.T) {
	p, waitForChild := startWithChild(t.Context(), t, "exit 3")
	if exit, ok := errors.AsType[*exec.ExitError](p.Wait()); !ok || exit.ExitCode() != 3 {
		t.Errorf("got %v", p.Wait())
	}
	waitForChild()
}

func TestChildrenEndWithTheContext(t *testing.T) {
	ctx, cancel := context.WithCancelCause(t.Context())
	p, waitForChild := startWithChild(ctx, t, "wait")
	if children, memory := Children(p.pid), TreeMemory(p.pid); len(children) != 1 || memory <= 0 || memory > MachineMemory() {
		t.Errorf("the shell has the children %v, and %d bytes", children, memory)
	}
	cause := errors.New("the cause")
	cancel(cause)
	if err := p.Wait(); !errors.Is(err, cause) {
		t.Errorf("got %v", err)
	}
	waitForChild()
	if err := Run(ctx, exec.Command("true")); !errors.Is(err, cause) {
		t.Errorf("a command after the end gave %v", err)
	}
}

func TestTailKeepsTheEnd(t *testing.T) {
	var tail Tail
	for _, text := range []string{"start", strings.Repeat(".", tailSize), "end"} {
		_, _ = io.WriteString(&tail, text)
	}
	if got := tail.String(); got != strings.Repeat(".", tailSize-3)+"end" {
		t.Errorf("got %q", got)
	}
}
