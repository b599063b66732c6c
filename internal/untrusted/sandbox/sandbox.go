// Package sandbox runs programs that are not trusted: with no network, a few
// files, and no way to outlive their job.
//
// Landlock limits which files can be opened, and a seccomp filter admits only
// the system calls that a build needs. The filter also covers what the first
// Landlock lacks (sockets, signals, truncation, file modes), so the promise is
// the same on every kernel from 5.13 on. Neither needs a privilege, another
// program, or user namespaces, which Ubuntu 24.04 and containers withhold.
//
// Go cannot run code between fork and exec, so a confined command starts as a
// second copy of this program, the launcher, which confines itself and then
// becomes the command.
package sandbox

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"formal/internal/sys/proc"
)

// A Policy is all that a command may use, beside the system's programs and
// libraries. A folder stands for everything beneath it.
type Policy struct {
	Read  []string // paths that do not exist are ignored
	Write []string
	Env   []string // HOME is added
}

// An UnavailableError says why this system has no sandbox.
type UnavailableError struct{ Reason string }

func (e *UnavailableError) Error() string {
	return "no sandbox can be had: " + e.Reason +
		"\n  nothing is run without one; use Linux 5.13 or later on amd64 or arm64, with Landlock enabled"
}

// A Sandbox confines commands, and owns a scratch folder for their files.
type Sandbox struct {
	scratch  *scratch
	landlock int // the version of the kernel's interface
}

// Folders of the scratch folder. Launchers record their process groups in the last two.
const (
	homeFolder    = "home"
	readersFolder = "readers"
	writersFolder = "writers"
)

// New returns a sandbox that it has seen work, or an *UnavailableError.
func New(ctx context.Context) (*Sandbox, error) {
	landlock, err := landlockVersion()
	if err != nil {
		return nil, &UnavailableError{Reason: err.Error()}
	}
	scratch, err := newScratch(homeFolder, readersFolder, writersFolder)
	if err != nil {
		return nil, err
	}
	s := &Sandbox{scratch: scratch, landlock: landlock}
	reached, err := s.Reachable(ctx, Policy{}, []Target{{Path: s.Dir()}})
	if err == nil && len(reached) == 0 {
		return s, nil
	}
	_ = s.Close()
	if err != nil {
		return nil, &UnavailableError{Reason: err.Error()}
	}
	return nil, &UnavailableError{Reason: "the kernel accepts Landlock's rules but does not enforce them"}
}

// Dir is the scratch folder. Commands see only those parts that their policy names.
func (s *Sandbox) Dir() string { return s.scratch.dir }

// Close waits for the commands, which must have been ended, to die, and removes the scratch folder.
func (s *Sandbox) Close() error {
	ctx, cancel := context.WithTimeoutCause(context.Background(), exitTimeout, errors.New("a process of the sandbox has not ended"))
	defer cancel()
	return errors.Join(s.waitForExit(ctx, readersFolder, writersFolder), s.scratch.remove())
}

// exitTimeout is enough for a killed process to release its memory.
const exitTimeout = 30 * time.Second

// String names the mechanism.
func (s *Sandbox) String() string { return fmt.Sprintf("landlock-v%d+seccomp", s.landlock) }

// launcherName is the launcher's argument 0; argument 1 is its launchRequest.
const launcherName = "formal-sandbox"

// A launchRequest tells the launcher to run Program or, if there is none, to try Targets.
type launchRequest struct {
	Read, Write []string
	Landlock    int
	GroupDir    string
	Program     string
	Targets     []Target
}

// Command returns a command that does what cmd would, under policy. It must be
// started by package proc, whose process group nothing inside can leave.
func (s *Sandbox) Command(cmd *exec.Cmd, policy Policy) (*exec.Cmd, error) {
	if cmd.Err != nil {
		return nil, cmd.Err
	}
	confined, err := s.launcher(policy, launchRequest{Program: cmd.Path})
	if err != nil {
		return nil, err
	}
	confined.Args = append(confined.Args, cmd.Args...)
	confined.Dir = cmd.Dir
	return confined, nil
}

func (s *Sandbox) launcher(policy Policy, req launchRequest) (*exec.Cmd, error) {
	home := filepath.Join(s.Dir(), homeFolder)
	req.Read, req.Write = append([]string{home}, policy.Read...), policy.Write
	req.Landlock = s.landlock
	req.GroupDir = filepath.Join(s.Dir(), readersFolder)
	if len(policy.Write) > 0 {
		req.GroupDir = filepath.Join(s.Dir(), writersFolder)
	}
	encoded, err := json.Marshal(req)
	return &exec.Cmd{
		Path: "/proc/self/exe",
		Args: []string{launcherName, string(encoded)},
		Env:  append(slices.Clone(policy.Env), "HOME="+home),
		Dir:  home,
	}, err
}

// A Target is a variable, a file or socket, or both.
type Target struct {
	Variable string
	Path     string
}

// Reachable tries each target from inside the sandbox, and returns the indices
// of those that a command under policy could read or connect to.
func (s *Sandbox) Reachable(ctx context.Context, policy Policy, targets []Target) ([]int, error) {
	cmd, err := s.launcher(policy, launchRequest{Targets: targets})
	if err != nil {
		return nil, err
	}
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := proc.Run(ctx, cmd); err != nil {
		return nil, fmt.Errorf("%s (%w)", strings.TrimSpace(stderr.String()), err)
	}
	var reached []int
	err = json.Unmarshal(stdout.Bytes(), &reached)
	return reached, err
}

// Taking over before main lets any program that imports the package, a test
// too, serve as its own launcher.
func init() {
	if len(os.Args) < 2 || os.Args[0] != launcherName {
		return
	}
	var req launchRequest
	err := json.Unmarshal([]byte(os.Args[1]), &req)
	if err == nil {
		err = launch(req, os.Args[2:])
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, launcherName+":", err)
		os.Exit(126)
	}
	os.Exit(0)
}
