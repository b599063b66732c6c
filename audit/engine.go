// Package audit judges a Lean 4 package: are the theorems that its inventory
// promises still the theorems that it has, and what do they rest on?
//
// An Engine gathers facts from the compiled package, and pure rules turn them
// into findings. Every front end of the formal command uses this one engine.
package audit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"runtime"
	"time"

	"formal/internal/engine/cache"
	"formal/internal/engine/facts"
	"formal/internal/engine/snapshot"
	"formal/internal/lean/lake"
	"formal/internal/lean/leanname"
	"formal/internal/sys/proc"
	"formal/internal/sys/stamp"
	"formal/internal/sys/version"
	"formal/inventory"
	"formal/leanrpc"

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
	Replay    Replay
	// Locked fails a check of an inventory that is not wholly sealed.
	Locked bool
	// Shard, if set, limits Check and Scan to a part of the work.
	Shard *Shard
	// LongLived says that many requests will follow, so that it pays to load ahead.
	LongLived bool
	// NoCache neither reads nor writes cached results.
	NoCache bool
	// Jobs is the number of threads in each helper. The default is every core that memory allows.
	Jobs int
	// Memory bounds each helper, in bytes. The default is three quarters of the machine's.
	Memory int64
	// Patience is how long a helper may work without a word. The default is DefaultPatience.
	Patience time.Duration
	// Confine, if set, returns the command to run in place of each one that touches the package.
	// The engine then runs no git, and starts no helper before Lake has ended.
	Confine func(cmd *exec.Cmd, job Job) (*exec.Cmd, error)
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
	// DefaultPatience leaves room for the kernel to check one very long proof.
	DefaultPatience = 20 * time.Minute
	// ReadingLimit bounds the time to read one statement.
	ReadingLimit = time.Minute

	memoryPerJob = 1 << 30
	// An audit begins again this often if another build rewrites the compiled files under it.
	attempts = 3
)

// A HelperFailure is the error for a helper that crashed, hung or outgrew its memory.
// The engine starts another for the next request.
type HelperFailure = leanrpc.Failure

// An Engine audits one package, and keeps its helpers warm between requests.
// It is safe for concurrent use, and serves one request at a time. Each request
// answers for the files as they are when it begins.
type Engine struct {
	options           Options
	busy              chan struct{}
	store, toolchains *cache.Store
	// pin is the lean-toolchain for which project was set up.
	pin     stamp.Stamp
	project *snapshot.Project

	// requested are the modules that session was built for, and replayed names its extent of replay.
	requested []leanname.Name
	replayed  string
	session   *facts.Session
	promised  *promises
	library   *library
	inputs    *Inputs
}

// Open finds the package. It starts nothing.
func Open(_ context.Context, options Options) (*Engine, error) {
	root, err := lake.FindRoot(options.Root)
	if err != nil {
		return nil, err
	}
	o := &options
	o.Root, o.Top = root, cmp.Or(o.Top, lake.RepositoryTop(root))
	if o.Inventory, err = filepath.Abs(cmp.Or(o.Inventory, filepath.Join(root, inventory.FileName))); err != nil {
		return nil, err
	}
	if o.RecordDirs == nil {
		o.RecordDirs = []string{o.Root, o.Top}
	}
	o.Replay = cmp.Or(o.Replay, ReplayDependencies)
	if _, known := replayReach[o.Replay]; !known {
		return nil, fmt.Errorf("no extent of replay is called %q\n  use package, dependencies or all; a scan also takes none", o.Replay)
	}
	if s := o.Shard; s != nil && (s.Index < 1 || s.Index > s.Count) {
		return nil, fmt.Errorf("there is no shard %d of %d\n  shards count from 1", s.Index, s.Count)
	}
	if o.Progress == nil {
		o.Progress = func(string, int, int) {}
	}
	o.Log, o.Patience = cmp.Or(o.Log, zap.NewNop()), cmp.Or(o.Patience, DefaultPatience)
	o.Memory = cmp.Or(o.Memory, proc.MachineMemory()/4*3)
	if o.Jobs <= 0 {
		if o.Jobs = runtime.GOMAXPROCS(0); o.Memory > 0 {
			o.Jobs = max(1, min(o.Jobs, int(o.Memory/memoryPerJob)))
		}
	}
	e := &Engine{options: options, busy: make(chan struct{}, 1)}
	if !o.NoCache {
		e.store, e.toolchains = cache.Open(version.Build()), cache.OpenToolchains(version.Release)
	}
	return e, nil
}

// Root returns the package's folder.
func (e *Engine) Root() string { return e.options.Root }

// Top returns the top of the package's repository, or Root outside one.
func (e *Engine) Top() string { return e.options.Top }

// Close waits for the request in progress, and ends the helpers.
func (e *Engine) Close() {
	e.busy <- struct{}{}
	defer func() { <-e.busy }()
	e.closeProject()
}

func (e *Engine) closeSession() {
	if e.session != nil {
		e.session.Close()
		e.session = nil
	}
}

func (e *Engine) closeProject() {
	e.closeSession()
	if e.project != nil {
		e.project.Helpers.Close()
		e.project = nil
	}
}

// serve runs one request, alone.
func serve[T any](ctx context.Context, e *Engine, request func() (T, error)) (result T, err error) {
	select {
	case e.busy <- struct{}{}:
		defer func() { <-e.busy }()
	case <-ctx.Done():
		return result, context.Cause(ctx)
	}
	for range attempts {
		if result, err = request(); !errors.Is(err, snapshot.ErrMoved) {
			break
		}
		e.closeSession()
	}
	return result, err
}

// openProject resolves the toolchain, anew if the pin has changed.
func (e *Engine) openProject(ctx context.Context) (err error) {
	o := e.options
	pin := stamp.Of(filepath.Join(o.Root, "lean-toolchain"))
	if e.project != nil && pin == e.pin {
		return nil
	}
	e.closeProject()
	toolchain := o.Toolchain
	if toolchain == nil {
		if toolchain, err = snapshot.FindToolchain(ctx, o.Root, e.toolchains); err != nil {
			return err
		}
	}
	confined := func(job Job) func(*exec.Cmd) (*exec.Cmd, error) {
		if o.Confine == nil {
			return nil
		}
		return func(cmd *exec.Cmd) (*exec.Cmd, error) { return o.Confine(cmd, job) }
	}
	e.pin, e.project = pin, &snapshot.Project{
		Workspace: lake.Workspace{Root: o.Root, Toolchain: toolchain, Confine: confined(JobBuild)},
		Top:       o.Top, Store: e.store, Progress: o.Progress, Log: o.Log,
		Helpers: &leanrpc.Supervisor{
			Toolchain: toolchain, Jobs: o.Jobs, Confine: confined(JobAudit),
			Limits:   leanrpc.Limits{Silence: o.Patience, Reading: min(o.Patience, ReadingLimit), Memory: o.Memory},
			Announce: func() { o.Progress("compiling the helper for Lean "+toolchain.Version+", once", 0, 0) },
		},
	}
	return nil
}
