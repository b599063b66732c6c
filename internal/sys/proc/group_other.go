//go:build !unix

package proc

import "os/exec"

// Without process groups only the command itself can be ended.
type group struct {
	kill func()
}

func startGroup(cmd *exec.Cmd) (*group, error) {
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	return &group{kill: func() { _ = cmd.Process.Kill() }}, nil
}
