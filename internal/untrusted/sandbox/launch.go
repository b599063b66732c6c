//go:build linux && (amd64 || arm64)

package sandbox

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"
)

// launch confines the calling thread and carries out the request on it. The
// other threads belong to Go's runtime, and end with the exec.
func launch(req launchRequest, args []string) error {
	runtime.LockOSThread()
	steps := []struct {
		name string
		do   func() error
	}{
		{"note the process group", func() error {
			return os.WriteFile(filepath.Join(req.GroupDir, strconv.Itoa(unix.Getpgrp())), nil, 0o600)
		}},
		// Whatever our caller left open would be a way round Landlock.
		{"close inherited files", func() error { return unix.CloseRange(3, math.MaxUint32, unix.CLOSE_RANGE_CLOEXEC) }},
		{"forbid core dumps", func() error { return unix.Setrlimit(unix.RLIMIT_CORE, &unix.Rlimit{}) }},
		{"forbid new privileges", func() error { return unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) }},
		{"apply Landlock", func() error { return restrictFiles(req) }},
		{"drop capabilities", func() error {
			var none [2]unix.CapUserData
			return unix.Capset(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &none[0])
		}},
		{"apply seccomp", restrictCalls},
	}
	for _, step := range steps {
		if err := step.do(); err != nil {
			return fmt.Errorf("%s: %w", step.name, err)
		}
	}
	if req.Program != "" {
		return fmt.Errorf("run %s: %w", req.Program, syscall.Exec(req.Program, args, os.Environ()))
	}
	var reached []int
	for i, target := range req.Targets {
		if os.Getenv(target.Variable) != "" || (target.Path != "" && (canOpen(target.Path) || canConnect(target.Path))) {
			reached = append(reached, i)
		}
	}
	return json.NewEncoder(os.Stdout).Encode(reached)
}

func canOpen(path string) bool {
	fd, err := unix.Open(path, unix.O_RDONLY|unix.O_NONBLOCK, 0)
	return err == nil && unix.Close(fd) == nil
}

func canConnect(path string) bool {
	fd, err := unix.Socket(unix.AF_UNIX, unix.SOCK_STREAM, 0)
	if err != nil {
		return false
	}
	defer unix.Close(fd)
	return unix.Connect(fd, &unix.SockaddrUnix{Name: path}) == nil
}

func detached() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }
