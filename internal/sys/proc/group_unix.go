//go:build unix

package proc

import (
	"fmt"
	"os/exec"
	"sync"
	"syscall"
)

// A group is led by a shell that blocks on a pipe from this program and kills
// the group when the pipe closes. That covers SIGKILL, where no handler of ours
// runs, and keeps the group's id from being reused while we may signal it.
type group struct {
	kill func()
}

func startGroup(cmd *exec.Cmd) (*group, error) {
	leader := exec.Command("/bin/sh", "-c", "read line; kill -s KILL 0")
	leader.Env = []string{}
	leader.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	// The pipe stays open until leader.Wait.
	if _, err := leader.StdinPipe(); err != nil {
		return nil, err
	}
	if err := leader.Start(); err != nil {
		return nil, fmt.Errorf("start a process group: %w", err)
	}
	g := &group{kill: sync.OnceFunc(func() {
		_ = syscall.Kill(-leader.Process.Pid, syscall.SIGKILL)
		_ = leader.Wait()
	})}
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	cmd.SysProcAttr.Setpgid, cmd.SysProcAttr.Pgid = true, leader.Process.Pid
	if err := cmd.Start(); err != nil {
		g.kill()
		return nil, err
	}
	return g, nil
}
