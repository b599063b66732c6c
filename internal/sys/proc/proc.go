// Package proc runs child processes so that none outlives its job: each gets a
// process group, which ends with its context, and also if this program is killed.
package proc

import (
	"context"
	"errors"
	"os/exec"
	"time"
)

// A Process is a started command together with everything that it spawns.
type Process struct {
	group *group
	pid   int
	done  chan struct{}
	err   error
}

// Start starts cmd in a new process group that is killed when ctx ends.
// Output must go to cmd.Stdout and cmd.Stderr, not to cmd.StdoutPipe, since
// the command is waited for in the background.
func Start(ctx context.Context, cmd *exec.Cmd) (*Process, error) {
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	// A leftover child that keeps the output pipe open must not delay the result.
	cmd.WaitDelay = 2 * time.Second
	group, err := startGroup(cmd)
	if err != nil {
		return nil, err
	}
	p := &Process{group: group, pid: cmd.Process.Pid, done: make(chan struct{})}
	stop := context.AfterFunc(ctx, group.kill)
	go func() {
		defer close(p.done)
		if p.err = cmd.Wait(); errors.Is(p.err, exec.ErrWaitDelay) {
			p.err = nil
		}
		stop()
		group.kill()
		if p.err != nil && ctx.Err() != nil {
			p.err = context.Cause(ctx)
		}
	}()
	return p, nil
}

// Run starts cmd as Start does and waits for it.
func Run(ctx context.Context, cmd *exec.Cmd) error {
	p, err := Start(ctx, cmd)
	if err != nil {
		return err
	}
	return p.Wait()
}

// Done is closed once the command has ended and its group has been killed.
func (p *Process) Done() <-chan struct{} { return p.done }

// Wait returns how the command ended. It may be called more than once.
func (p *Process) Wait() error {
	<-p.done
	return p.err
}

// Kill ends the whole group, without waiting.
func (p *Process) Kill() { p.group.kill() }
