package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"time"

	"formal/internal/sys/proc"
)

// A contender is one way to do a job: a shell command in a folder.
type contender struct {
	name, dir, command string
	// prepare runs before each run, outside the clock.
	prepare func(context.Context) error
	// mayFind accepts exit status 1, which means findings.
	mayFind bool
}

func shell(ctx context.Context, dir, command string) error {
	_, _, err := contender{dir: dir, command: command}.once(ctx, false)
	return err
}

// once runs the command. Watching its memory disturbs its time, so a run gives one or the other.
func (c contender) once(ctx context.Context, watch bool) (took time.Duration, peak int64, err error) {
	if c.prepare != nil {
		if err := c.prepare(ctx); err != nil {
			return 0, 0, err
		}
	}
	var log bytes.Buffer
	cmd := exec.Command("/bin/sh", "-c", c.command)
	cmd.Dir, cmd.Stdout, cmd.Stderr = c.dir, &log, &log
	began := time.Now()
	process, err := proc.Start(ctx, cmd)
	if err != nil {
		return 0, 0, err
	}
	for watch {
		peak = max(peak, proc.TreeMemory(cmd.Process.Pid))
		select {
		case <-process.Done():
			watch = false
		case <-time.After(5 * time.Millisecond):
		}
	}
	var exit *exec.ExitError
	if err := process.Wait(); err != nil && (!c.mayFind || !errors.As(err, &exit) || exit.ExitCode() != 1) {
		return 0, 0, fmt.Errorf("%s: %w\n%.3000s", c.command, err, &log)
	}
	return time.Since(began), peak, nil
}

// race runs the contenders in turn, and prints a line for the first and one for each peer with its ratio to the first.
func (b *bench) race(ctx context.Context, job string, contenders ...contender) error {
	contenders = slices.DeleteFunc(contenders, func(c contender) bool { return c.command == "" })
	times, peaks := make([][]time.Duration, len(contenders)), make([]int64, len(contenders))
	// The first round warms the file cache, and the last measures memory.
	isLong := make([]bool, len(contenders))
	for round := range b.runs + 2 {
		for i, c := range contenders {
			if isLong[i] {
				continue
			}
			took, peak, err := c.once(ctx, round > b.runs)
			if err != nil {
				return err
			}
			isLong[i] = round == 0 && b.long > 0 && took > b.long
			if peaks[i] = peak; isLong[i] || round > 0 && round <= b.runs {
				times[i] = append(times[i], took)
			}
		}
	}
	fmt.Println(job)
	for i, c := range contenders {
		line := fmt.Sprintf("  %-24s %9.3f s %7d MB", c.name, median(times[i]).Seconds(), peaks[i]>>20)
		if i > 0 {
			line += fmt.Sprintf("   %.2fx", median(times[i]).Seconds()/median(times[0]).Seconds())
		}
		fmt.Println(line)
	}
	return nil
}

func median[T cmp.Ordered](values []T) T {
	return slices.Sorted(slices.Values(values))[len(values)/2]
}

func quote(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }

// ours is formal with its results cached from run to run.
func (b *bench) ours(dir, arguments string) contender {
	return contender{name: "formal", dir: dir, command: quote(b.formal) + " " + arguments, mayFind: true}
}

// cold is formal with the helper compiled and no result cached.
func (b *bench) cold(dir, arguments string) contender {
	c := b.ours(dir, arguments)
	c.prepare = func(ctx context.Context) error { return shell(ctx, dir, quote(b.formal)+" cache clean") }
	return c
}

// warmUp builds the package and compiles the helper, so that neither is measured.
func (b *bench) warmUp(ctx context.Context, dir, arguments string) error {
	_, _, err := b.ours(dir, arguments).once(ctx, false)
	return err
}
