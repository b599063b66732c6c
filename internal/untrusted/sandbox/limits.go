package sandbox

import (
	"context"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"formal/internal/sys/proc"
)

// Limits hold for all of a sandbox's commands together.
type Limits struct {
	Time time.Duration
	// Memory is in bytes; 0 means three quarters of the machine's.
	Memory int64
	// CommandsOnly leaves this process's own memory out, for when it has several sandboxes.
	CommandsOnly bool
	// Disk is the bytes in the scratch folder, and Processes the number at one time. 0 is no limit.
	Disk      int64
	Processes int
}

// A TimeLimitError says that the time ran out.
type TimeLimitError struct{ Limit time.Duration }

func (e *TimeLimitError) Error() string {
	return fmt.Sprintf("the time limit of %g s ran out", e.Limit.Seconds())
}

// A MemoryLimitError says that too much memory was in use.
type MemoryLimitError struct{ Limit int64 }

func (e *MemoryLimitError) Error() string {
	return fmt.Sprintf("the memory limit of %d MB was passed", e.Limit>>20)
}

// A ResourceLimitError says that too much disk, or too many processes, were in use.
type ResourceLimitError struct{ Limit string }

func (e *ResourceLimitError) Error() string { return "the limit of " + e.Limit + " was passed" }

const (
	measureInterval = 50 * time.Millisecond
	pollInterval    = 2 * time.Millisecond
)

// Limit returns a context for the sandbox's commands that ends, with a
// *TimeLimitError, *MemoryLimitError or *ResourceLimitError as its cause, when a limit is passed.
//
// Use is measured, not capped: an ordinary user has no control group, and
// Lean reserves far more address space than it uses.
func (s *Sandbox) Limit(ctx context.Context, limits Limits) (context.Context, context.CancelFunc) {
	if limits.Memory == 0 {
		limits.Memory = proc.MachineMemory() / 4 * 3
	}
	ctx, cancel := context.WithCancelCause(ctx)
	go func() {
		deadline, ticks := time.After(limits.Time), time.Tick(measureInterval)
		for {
			select {
			case <-ctx.Done():
				return
			case <-deadline:
				cancel(&TimeLimitError{Limit: limits.Time})
			case <-ticks:
				if err := s.measure(limits); err != nil {
					cancel(err)
				}
			}
		}
	}()
	return ctx, func() { cancel(nil) }
}

func (s *Sandbox) measure(limits Limits) error {
	pids := s.processes(readersFolder, writersFolder)
	switch {
	case limits.Processes > 0 && len(pids) > limits.Processes:
		return &ResourceLimitError{fmt.Sprintf("%d processes", limits.Processes)}
	case limits.Disk > 0 && s.diskUsed(pids) > limits.Disk:
		return &ResourceLimitError{fmt.Sprintf("%d MB on disk", limits.Disk>>20)}
	case !limits.CommandsOnly:
		// It collects what the commands print, and reads what they build.
		pids = append(pids, os.Getpid())
	}
	if memoryOf(pids) > limits.Memory {
		return &MemoryLimitError{Limit: limits.Memory}
	}
	return nil
}

// diskUsed counts a block for each entry, so that empty files count too, and also files that are open but have been removed.
func (s *Sandbox) diskUsed(pids []int) (total int64) {
	const blockSize = 4096
	count := func(info fs.FileInfo, err error) {
		if err == nil {
			total += info.Size() + blockSize
		}
	}
	_ = filepath.WalkDir(s.Dir(), func(_ string, entry fs.DirEntry, err error) error {
		if err == nil {
			count(entry.Info())
		}
		return nil
	})
	for _, pid := range pids {
		open, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", pid))
		for _, file := range open {
			if target, _ := os.Readlink(file); strings.HasSuffix(target, " (deleted)") {
				count(os.Stat(file))
			}
		}
	}
	return total
}

// WaitForWriters waits until no process is left of any command that could write.
func (s *Sandbox) WaitForWriters(ctx context.Context) error { return s.waitForExit(ctx, writersFolder) }

func (s *Sandbox) waitForExit(ctx context.Context, folders ...string) error {
	for slices.ContainsFunc(s.processes(folders...), isAlive) {
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(pollInterval):
		}
	}
	return nil
}

func (s *Sandbox) processes(folders ...string) []int {
	var paths []string
	for _, folder := range folders {
		paths = append(paths, filepath.Join(s.Dir(), folder))
	}
	return processesInGroups(paths...)
}

// threads yields the status of each thread of a process. The first may have ended while others run on.
func threads(pid int) iter.Seq[string] {
	return func(yield func(string) bool) {
		tasks := filepath.Join("/proc", strconv.Itoa(pid), "task")
		entries, _ := os.ReadDir(tasks)
		for _, entry := range entries {
			if status, err := os.ReadFile(filepath.Join(tasks, entry.Name(), "status")); err == nil && !yield(string(status)) {
				return
			}
		}
	}
}

// isAlive is false for a zombie, which a container's first process may never collect.
func isAlive(pid int) bool {
	for status := range threads(pid) {
		if !strings.Contains(status, "\nState:\tZ") {
			return true
		}
	}
	return false
}

// memoryOf sums the memory that no file backs.
func memoryOf(pids []int) (total int64) {
	for _, pid := range pids {
		for status := range threads(pid) {
			if bytes := memoryIn(status); bytes > 0 {
				total += bytes
				break
			}
		}
	}
	return total
}

func memoryIn(status string) (bytes int64) {
	for line := range strings.Lines(status) {
		switch name, value, _ := strings.Cut(line, ":"); name {
		case "RssAnon", "RssShmem", "VmSwap", "VmPTE":
			kibibytes, _ := strconv.ParseInt(strings.Trim(value, " \tkB\n"), 10, 64)
			bytes += kibibytes << 10
		}
	}
	return bytes
}
