package e2e

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"formal/internal/dev/leantest"
	"formal/internal/live/daemon"
	"formal/internal/live/rpc"
	"formal/internal/report"
)

// A host is a package whose daemons have a folder for sockets to themselves.
type host struct {
	t             *testing.T
	root, sockets string
}

func newHost(t *testing.T, files map[string]string) host {
	// A test's own folder may be too deep for a socket.
	sockets, err := os.MkdirTemp("", "run")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(sockets) })
	return host{t, leantest.Package(t, files), sockets}
}

// A job is a command that has been started.
type job struct {
	*exec.Cmd
	stdout, stderr bytes.Buffer
	done           chan struct{}
}

func (h host) prepare(program string, args ...string) *job {
	ctx, cancel := context.WithTimeout(h.t.Context(), hangLimit)
	h.t.Cleanup(cancel)
	j := &job{Cmd: exec.CommandContext(ctx, program, args...), done: make(chan struct{})}
	j.Dir, j.Env, j.Stdout, j.Stderr = h.root, append(os.Environ(), "XDG_RUNTIME_DIR="+h.sockets), &j.stdout, &j.stderr
	return j
}

func (h host) launch(j *job) *job {
	if err := j.Start(); err != nil {
		h.t.Fatal(err)
	}
	go func() {
		defer close(j.done)
		_ = j.Wait()
	}()
	h.t.Cleanup(func() { <-j.done })
	return j
}

func (h host) start(args ...string) *job { return h.launch(h.prepare(formal, args...)) }

func (j *job) status() int {
	<-j.done
	return j.ProcessState.ExitCode()
}

// expect waits for the job, which must have printed text.
func (h host) expect(j *job, status int, text string) *job {
	h.t.Helper()
	if j.status() != status || !strings.Contains(j.stdout.String()+j.stderr.String(), text) {
		h.t.Fatalf("%v should exit %d with %q, but exited %d:\n%s%s", j.Args, status, text, j.status(), &j.stdout, &j.stderr)
	}
	return j
}

func (h host) awaitDaemon() (status daemon.Status) {
	leantest.Await(h.t, "a daemon", func() bool {
		j := h.start("serve", "--status")
		return j.status() == 0 && json.Unmarshal(j.stdout.Bytes(), &status) == nil
	})
	return status
}

var holedPackage = map[string]string{
	"P.lean":         "def limit := 3\ntheorem base : limit < 5 := sorry\ntheorem top : limit < 9 := Nat.lt_trans base (by decide)\ntheorem other : 1 = 1 := rfl\n",
	"inventory.toml": leantest.Row("top", "P", "limit < 9") + leantest.Row("other", "P", "2 = 2"),
}

func TestServeGivesTheSameResults(t *testing.T) {
	t.Parallel()
	h := newHost(t, holedPackage)
	transcript := func(route, flags string) (text string) {
		for _, c := range []struct {
			args, says string
			status     int
		}{
			{"check", "error(ProofHoleAssumption): `top`", 1}, {"check --format json", "TheoremStatementDrift", 1},
			{"why top", "top → base → sorryAx", 0}, {"why top sorry --format json", `"assumption": "sorryAx"`, 0},
			{"why nothing", "no constant `nothing`", 2},
		} {
			j := h.expect(h.start(strings.Fields(c.args+" --verbose --quiet "+flags)...), c.status, c.says)
			if log := j.stderr.String(); !strings.Contains(log, route) || strings.Contains(log, "asking") && strings.Contains(log, "working without") {
				t.Errorf("%s should be %s:\n%s", c.args, route, log)
			}
			_, failure, _ := strings.Cut(j.stderr.String(), "\nformal: ")
			report, _ := os.ReadFile(filepath.Join(h.root, ".lake", "formal-report.json"))
			text += j.stdout.String() + failure + string(report)
		}
		return text
	}
	served := h.start("serve")
	h.awaitDaemon()
	through := transcript("asking the daemon", "")
	h.expect(h.start("check", "--locked", "--verbose"), 1, "the daemon has other options")
	h.expect(h.start("serve", "--stop"), 0, "has stopped")
	h.expect(served, 0, h.sockets)
	// The daemon's cached results must not stand in for the engine's own.
	if alone := transcript("working without a daemon", "--no-cache"); alone != through {
		t.Errorf("through the daemon:\n%s\nalone:\n%s", through, alone)
	}
}

func TestServeOnStandardStreams(t *testing.T) {
	t.Parallel()
	h := newHost(t, holedPackage)
	j := h.prepare(formal, "serve", "--stdio")
	output, childOutput := io.Pipe()
	j.Stdout = childOutput
	input, err := j.StdinPipe()
	if err != nil {
		t.Fatal(err)
	}
	h.launch(j)
	ctx, cancel := context.WithTimeout(t.Context(), hangLimit)
	defer cancel()
	c := daemon.NewClient(rpc.Link(output, input), daemon.Listeners{})
	defer c.Close()
	if f, err := c.Footprint(ctx, "base", ""); err != nil || f.Verdict != report.CodeProofHoleAssumption || f.Statement != "limit < 5" {
		t.Errorf("footprint: %+v, %v", f, err)
	}
	if x, err := c.Why(ctx, "top", ""); err != nil || report.Chain(x.Routes[0].Path) != "top → base → sorryAx" {
		t.Errorf("why: %+v, %v", x, err)
	}
	if r, err := c.Check(ctx); err != nil || r.Constants[0].Verdict != report.CodeProofHoleAssumption || r.Constants[1].Verdict != report.CodeTheoremStatementDrift {
		t.Errorf("check: %+v, %v", r, err)
	}
	_ = input.Close()
	h.expect(j, 0, "")
}

func TestServeOnePerPackage(t *testing.T) {
	t.Parallel()
	h := newHost(t, nil)
	h.expect(h.start("serve", "--status"), 2, "no daemon is running")
	h.expect(h.start("serve", "--stop"), 0, "No daemon was running")

	killed := h.start("serve")
	socket := h.awaitDaemon().Socket
	if info, err := os.Stat(filepath.Dir(socket)); err != nil || info.Mode().Perm() != 0o700 {
		t.Fatalf("the socket's folder: %v, %v", info, err)
	}
	_ = killed.Process.Signal(syscall.SIGSTOP)
	h.expect(h.start("serve", "--status"), 2, "does not answer")
	_ = killed.Process.Kill()
	killed.status()
	if _, err := os.Stat(socket); err != nil {
		t.Fatal("there is no stale socket to race on")
	}

	rivals := map[int]*job{}
	for range 8 {
		j := h.start("serve")
		rivals[j.Process.Pid] = j
	}
	winner := h.awaitDaemon().PID
	for pid, j := range rivals {
		if pid != winner {
			h.expect(j, 2, "already running")
		}
	}
	h.expect(h.start("serve", "--status"), 0, fmt.Sprintf(`"pid": %d`, winner))
	h.expect(h.start("serve", "--stop"), 0, "has stopped")
	h.expect(rivals[winner], 0, socket)

	h.expect(h.start("serve", "--idle", "50ms"), 0, socket)
	if _, err := os.Stat(socket); err == nil {
		t.Error("an idle daemon left its socket")
	}

	if err := os.Chmod(filepath.Dir(socket), 0o777); err != nil {
		t.Fatal(err)
	}
	h.expect(h.start("serve"), 2, "not a folder that you alone own")
}
