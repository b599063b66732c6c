package sandbox

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"formal/internal/proc"

	"github.com/docker/go-units"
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
	return "the memory limit of " + units.BytesSize(float64(e.Limit)) + " was passed"
}

const (
	measureInterval = 50 * time.Millisecond
	settleInterval  = 2 * time.Millisecond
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

// Settle waits until no process is left of any command that could write.
func (s *Sandbox) Settle(ctx context.Context) error {
	for memoryOf(s.processes(writersFolder)) > 0 {
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(settleInterval):
		}
	}
	return nil
}

func (s *Sandbox) processes(folders ...string) []int {
	for i, folder := range folders {
		folders[i] = filepath.Join(s.Dir(), folder)
	}
	return members(folders...)
}

// memoryOf sums the memory that no file backs. A dead process has none.
func memoryOf(pids []int) (total int64) {
	for _, pid := range pids {
		// The first thread may have ended while others run on.
		tasks := filepath.Join("/proc", strconv.Itoa(pid), "task")
		threads, _ := os.ReadDir(tasks)
		for _, thread := range threads {
			if bytes := threadMemory(filepath.Join(tasks, thread.Name(), "status")); bytes > 0 {
				total += bytes
				break
			}
		}
	}
	return total
}

func threadMemory(statusFile string) (bytes int64) {
	status, _ := os.ReadFile(statusFile)
	for line := range strings.Lines(string(status)) {
		switch name, value, _ := strings.Cut(line, ":"); name {
		case "RssAnon", "RssShmem", "VmSwap", "VmPTE":
			kibibytes, _ := strconv.ParseInt(strings.Trim(value, " \tkB\n"), 10, 64)
			bytes += kibibytes << 10
		}
	}
	return bytes
}
