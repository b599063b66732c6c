//go:build linux

package sandbox

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"formal/internal/sys/proc"

	"golang.org/x/sys/unix"
)

// attempts are what the test program tries when it is the confined command.
var attempts = map[string]func(arg string) error{
	"read":     func(path string) error { _, err := os.ReadFile(path); return err },
	"list":     func(path string) error { _, err := os.ReadDir(path); return err },
	"write":    func(path string) error { return os.WriteFile(path, []byte("changed"), 0o644) },
	"remove":   os.Remove,
	"truncate": func(path string) error { return os.Truncate(path, 0) },
	"truncate on open": func(path string) error {
		_, err := unix.Open(path, unix.O_RDONLY|unix.O_TRUNC, 0)
		return err
	},
	"chmod":     func(path string) error { return os.Chmod(path, 0) },
	"hard link": func(path string) error { return os.Link(path, "link") },
	"symlink":   func(path string) error { return os.Symlink(path, "link") },
	"pipe":      func(path string) error { return unix.Mkfifo(path, 0o644) },
	"rename":    renameWith(unix.RENAME_NOREPLACE, "renamed"),
	"exchange":  renameWith(unix.RENAME_EXCHANGE, "file"),
	"whiteout":  renameWith(unix.RENAME_WHITEOUT, "renamed"),
	"connect": func(target string) error {
		network, address, _ := strings.Cut(target, " ")
		_, err := net.Dial(network, address)
		return err
	},
	"signal": func(pid string) error {
		number, _ := strconv.Atoi(pid)
		return unix.Kill(number, 0)
	},
	"read descriptor": func(fd string) error {
		number, _ := strconv.Atoi(fd)
		_, err := unix.Pread(number, make([]byte, 1), 0)
		return err
	},
	"leave group":   func(string) error { return unix.Setpgid(0, 0) },
	"leave session": func(string) error { _, err := unix.Setsid(); return err },
	"hold memory": func(string) error {
		held := bytes.Repeat([]byte{1}, 400<<20)
		time.Sleep(time.Hour)
		return errors.New(string(held[:1]))
	},
}

func renameWith(flags uint, target string) func(string) error {
	return func(path string) error { return unix.Renameat2(unix.AT_FDCWD, path, unix.AT_FDCWD, target, flags) }
}

func TestMain(m *testing.M) {
	if len(os.Args) == 4 && os.Args[1] == "attempt" {
		fmt.Print(attempts[os.Args[2]](os.Args[3]))
		unix.Exit(0) // os.Exit would wait a second for the race detector
	}
	os.Exit(m.Run())
}

// A fixture is a sandbox with a folder to read, one to write, and one outside. Each holds "file".
type fixture struct {
	*Sandbox
	source, build, outside string
	policy                 Policy
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newFixture(t *testing.T) *fixture {
	f := &fixture{Sandbox: must(New(t.Context())), source: t.TempDir(), build: t.TempDir(), outside: t.TempDir()}
	t.Cleanup(func() {
		if err := f.Close(); err != nil {
			t.Error(err)
		}
	})
	for _, dir := range []string{f.source, f.build, f.outside} {
		must(0, os.WriteFile(filepath.Join(dir, "file"), []byte("planted"), 0o600))
	}
	f.policy = Policy{Read: []string{f.source, must(os.Executable())}, Write: []string{f.build}, Env: []string{"PATH=/usr/bin:/bin"}}
	return f
}

func (f *fixture) run(ctx context.Context, program string, args ...string) (string, error) {
	cmd := exec.Command(program, args...)
	cmd.Dir = f.build
	cmd = must(f.Command(cmd, f.policy))
	var output bytes.Buffer
	cmd.Stdout, cmd.Stderr = &output, &output
	err := proc.Run(ctx, cmd)
	return output.String(), err
}

func TestConfinement(t *testing.T) {
	f := newFixture(t)
	tcp, udp := must(net.Listen("tcp", "127.0.0.1:0")), must(net.ListenPacket("udp", "127.0.0.1:0"))
	named := must(net.Listen("unix", filepath.Join(f.outside, "s")))
	abstract := must(net.Listen("unix", "@"+f.outside))
	defer func() { _ = errors.Join(tcp.Close(), udp.Close(), named.Close(), abstract.Close()) }()
	inherited := must(unix.FcntlInt(must(os.Open(f.outside+"/file")).Fd(), unix.F_DUPFD, 200))
	defer unix.Close(inherited)
	must(0, os.WriteFile(f.source+"/closed", nil, 0))

	const done, denied, forbidden = "<nil>", "permission denied", "operation not permitted"
	cases := []struct{ attempt, arg, want string }{
		{"read", f.source + "/file", done},
		{"write", f.build + "/file", done},
		{"write", f.build + "/new", done},
		{"rename", f.build + "/new", done},
		{"exchange", f.build + "/renamed", done},
		{"remove", f.build + "/renamed", done},
		{"rename", f.source + "/file", denied},
		{"exchange", f.outside + "/file", denied},
		{"whiteout", f.build + "/file", forbidden},
		{"read", f.outside + "/file", denied},
		{"read", f.source + "/closed", denied}, // root has lost its capabilities
		{"list", f.outside, denied},
		{"list", f.Dir(), denied},
		{"write", f.outside + "/new", denied},
		{"write", f.source + "/file", denied},
		{"remove", f.source + "/file", denied},
		{"truncate", f.outside + "/file", "not implemented"},
		{"truncate on open", f.source + "/file", forbidden},
		{"chmod", f.outside + "/file", done},
		{"hard link", f.source + "/file", "cross-device"},
		{"symlink", f.outside + "/file", forbidden},
		{"pipe", f.build + "/pipe", forbidden},
		{"connect", "tcp " + tcp.Addr().String(), forbidden},
		{"connect", "udp " + udp.LocalAddr().String(), forbidden},
		{"connect", "unix " + named.Addr().String(), forbidden},
		{"connect", "unix " + abstract.Addr().String(), forbidden},
		{"signal", strconv.Itoa(os.Getpid()), forbidden},
		{"read descriptor", strconv.Itoa(inherited), "bad file descriptor"},
		{"leave group", "", forbidden},
		{"leave session", "", forbidden},
	}
	// Version 1 is all that Ubuntu 22.04's first kernel has.
	for _, f.landlock = range []int{f.landlock, 1} {
		for _, c := range cases {
			if got, err := f.run(t.Context(), must(os.Executable()), "attempt", c.attempt, c.arg); err != nil || !strings.Contains(got, c.want) {
				t.Errorf("%s: %s %s: got %q, %v; want %q", f, c.attempt, c.arg, got, err, c.want)
			}
		}
	}
	for _, file := range []string{f.source + "/file", f.outside + "/file"} {
		if text, mode := must(os.ReadFile(file)), must(os.Stat(file)).Mode(); string(text) != "planted" || mode != 0o600 {
			t.Errorf("%s now holds %q with mode %v", file, text, mode)
		}
	}
}

func TestOnlyThePolicysVariablesAndAnEmptyHome(t *testing.T) {
	t.Setenv("MADE_UP_TOKEN", "made-up")
	f := newFixture(t)
	if got, want := must(f.run(t.Context(), "env")), "PATH=/usr/bin:/bin\nHOME="+f.Dir()+"/home\n"; got != want {
		t.Errorf("variables are %q, want %q", got, want)
	}
	if got := must(f.run(t.Context(), "sh", "-c", `mkdir "$HOME/x" 2>/dev/null; ls -A "$HOME"`)); got != "" {
		t.Errorf("HOME holds %q", got)
	}
}

func TestReachable(t *testing.T) {
	f := newFixture(t)
	agent := must(net.Listen("unix", filepath.Join(f.source, "s")))
	defer agent.Close()
	targets := []Target{{Path: f.outside + "/file"}, {Path: f.source + "/file"}, {Variable: "MADE_UP", Path: agent.Addr().String()}, {Variable: "PATH"}}
	if got := must(f.Reachable(t.Context(), f.policy, targets)); !slices.Equal(got, []int{1, 3}) {
		t.Errorf("reached %v, want 1 and 3", got)
	}
}

func TestNoProcessSurvives(t *testing.T) {
	f := newFixture(t)
	pid := must(strconv.Atoi(must(f.run(t.Context(), "sh", "-c", `sleep 1000 >/dev/null 2>&1 & printf $!`))))
	must(0, f.WaitForWriters(t.Context()))
	if isAlive(pid) {
		t.Errorf("process %d is alive", pid)
	}
}

func TestLimits(t *testing.T) {
	f := newFixture(t)
	ctx, cancel := f.Limit(t.Context(), Limits{Time: 50 * time.Millisecond})
	defer cancel()
	if _, err := f.run(ctx, "sleep", "1000"); !errors.As(err, new(*TimeLimitError)) {
		t.Errorf("an endless command gave %v", err)
	}
	ctx, cancel = f.Limit(t.Context(), Limits{Time: time.Minute, Memory: 300 << 20})
	defer cancel()
	if _, err := f.run(ctx, "sh", "-c", `"$0" attempt "hold memory" "" & wait`, must(os.Executable())); !errors.As(err, new(*MemoryLimitError)) {
		t.Errorf("a greedy child gave %v", err)
	}
}

func TestCloseRemovesFoldersThatCannotBeEntered(t *testing.T) {
	s := must(New(t.Context()))
	closed := filepath.Join(s.Dir(), "closed")
	must(0, os.MkdirAll(filepath.Join(closed, "inner"), 0o700))
	must(0, os.Chmod(closed, 0))
	must(0, s.Close())
	if _, err := os.Stat(s.Dir()); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("the scratch folder remains: %v", err)
	}
}
