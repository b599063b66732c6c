package engine

import (
	"cmp"
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"runtime"
	"time"

	"formal/internal/lean/lake"
	"formal/internal/report"
	"formal/internal/sys/proc"
	"formal/inventory"

	"go.uber.org/zap"
)

// Options configure an Engine. The zero value audits the package around the working directory.
type Options struct {
	// Root is the package's folder.
	Root string
	// Top is the top of its repository. The default is found from .git.
	Top string
	// Inventory is the inventory's path; the lock sits beside it. The default is in Root.
	Inventory string
	// RecordDirs are where decision records are looked up. The default is Root, then Top.
	RecordDirs []string
	// Toolchain overrides the one that elan or PATH gives.
	Toolchain *lake.Toolchain
	Replay    report.Replay
	// Kernels must all accept: report.BuiltInKernel, report.LeanKernel, or commands. The default is the first alone.
	Kernels []string
	// MoreKernels are further commands that must accept, by name.
	MoreKernels map[string][]string
	// Untrusted, if set, says by its source file whether a module outside the toolchain is a stranger's.
	// Unless Kernels is given, Lean's kernel checks those too.
	Untrusted func(source string) bool
	// Locked fails a check of an inventory that is not wholly sealed.
	Locked bool
	// Shard, if set, limits Check and Scan to a part of the work.
	Shard *report.Shard
	// LongLived says that many requests will follow, so that it pays to load ahead.
	LongLived bool
	// NoCache neither reads nor writes cached results.
	NoCache bool
	// Jobs is the number of threads here and in each helper. The default is every core that memory allows.
	Jobs int
	// Memory bounds each helper, and the built-in kernel, in bytes. The default is three quarters of the machine's.
	Memory int64
	// Timeout is how long a helper may send nothing. The default is DefaultTimeout.
	Timeout time.Duration
	// Confine, if set, returns the command to run in place of each one that touches the package.
	// The engine then runs no git, and starts no helper before Lake has ended.
	Confine func(cmd *exec.Cmd, job Job) (*exec.Cmd, error)
	// AfterBuild, if set, is called once Lake has ended, and before any compiled file is read.
	AfterBuild func(context.Context) error
	// Progress is told that done of total steps are complete; a total of 0 announces one long step.
	// It may be called from several goroutines.
	Progress func(stage string, done, total int)
	Log      *zap.Logger
}

// A Job is what a confined command is for.
type Job int

const (
	// JobBuild is Lake, which writes the build folders.
	JobBuild Job = iota
	// JobAudit is the helper, which writes nothing.
	JobAudit
)

const (
	// DefaultTimeout leaves room for the kernel to check one very long proof.
	DefaultTimeout = 20 * time.Minute
	// ReadingLimit bounds the time to read one statement.
	ReadingLimit = time.Minute

	memoryPerJob = 1 << 30
)

// fillDefaults finds the package, and refuses options that make no sense.
func (o *Options) fillDefaults() (err error) {
	if o.Root, err = lake.FindRoot(o.Root); err != nil {
		return err
	}
	o.Top = cmp.Or(o.Top, lake.RepositoryTop(o.Root))
	if o.Inventory, err = filepath.Abs(cmp.Or(o.Inventory, filepath.Join(o.Root, inventory.FileName))); err != nil {
		return err
	}
	if o.RecordDirs == nil {
		o.RecordDirs = []string{o.Root, o.Top}
	}
	o.Replay = cmp.Or(o.Replay, report.ReplayDependencies)
	if _, known := replayReach[o.Replay]; !known {
		return fmt.Errorf("no extent of replay is called %q\n  use package, dependencies or all; a scan also takes none", o.Replay)
	}
	if err := o.checkKernels(); err != nil {
		return err
	}
	if s := o.Shard; s != nil && (s.Index < 1 || s.Index > s.Count) {
		return fmt.Errorf("there is no shard %d of %d\n  shards count from 1", s.Index, s.Count)
	}
	if o.Progress == nil {
		o.Progress = func(string, int, int) {}
	}
	o.Log, o.Timeout = cmp.Or(o.Log, zap.NewNop()), cmp.Or(o.Timeout, DefaultTimeout)
	o.Memory = cmp.Or(o.Memory, proc.MachineMemory()/4*3)
	if o.Jobs <= 0 {
		o.Jobs = runtime.GOMAXPROCS(0)
		if o.Memory > 0 {
			o.Jobs = max(1, min(o.Jobs, int(o.Memory/memoryPerJob)))
		}
	}
	return nil
}
