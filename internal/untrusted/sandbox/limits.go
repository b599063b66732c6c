package sandbox

import (
	"context"
	"fmt"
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

const (
	measureInterval = 50 * time.Millisecond
	pollInterval    = 2 * time.Millisecond
)

// Limit returns a context for the sandbox's commands that ends, with a
// *TimeLimitError or *MemoryLimitError as its cause, when a limit is passed.
//
// Memory is measured, not capped: an ordinary user has no control group, and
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
				// This process counts too, since it collects what the commands print.
				if memoryOf(append(s.processes(readersFolder, writersFolder), os.Getpid())) > limits.Memory {
					cancel(&MemoryLimitError{Limit: limits.Memory})
				}
			}
		}
	}()
	return ctx, func() { cancel(nil) }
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
