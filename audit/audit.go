// Package audit judges a Lean 4 package: are the theorems that its inventory
// promises still the theorems that it has, and what do they rest on?
package audit

import (
	"context"
	"time"

	"formal/internal/engine"
	"formal/internal/engine/edit"

	"go.uber.org/zap"
)

// Options configure an Engine. The zero value audits the package around the working directory.
type Options struct {
	// Root is the package's folder.
	Root string
	// Replay is how much the kernel checks again. The default is ReplayDependencies.
	Replay Replay
	// Kernels must all accept: "formal", "lean", or a command that takes a lean4export file. The default is "formal".
	Kernels []string
	// Locked fails a check of an inventory that is not wholly sealed.
	Locked bool
	// NoCache neither reads nor writes cached results.
	NoCache bool
	// Jobs is the number of threads. The default is every core that memory allows.
	Jobs int
	// Memory bounds each helper, in bytes. The default is three quarters of the machine's.
	Memory int64
	// Timeout is how long a helper may send nothing. The default is 20 minutes.
	Timeout time.Duration
	// Progress is told, from any goroutine, that done of total steps are complete. A total of 0 announces one long step.
	Progress func(stage string, done, total int)
	Log      *zap.Logger
}

// An Engine audits one package. It is safe for concurrent use, and serves one request
// at a time. Each request answers for the files as they are when it begins.
type Engine struct{ inner *engine.Engine }

// Open finds the package. It starts nothing.
func Open(_ context.Context, o Options) (*Engine, error) {
	inner, err := engine.Open(engine.Options{
		Root: o.Root, Replay: o.Replay, Kernels: o.Kernels, Locked: o.Locked, NoCache: o.NoCache,
		Jobs: o.Jobs, Memory: o.Memory, Timeout: o.Timeout, Progress: o.Progress, Log: o.Log,
	})
	if err != nil {
		return nil, err
	}
	return &Engine{inner}, nil
}

// Close waits for the request in progress, and ends the helpers.
func (e *Engine) Close() { e.inner.Close() }

// Check builds the rows' modules and judges every row. Findings are in the report, not in the error: see
// Report.Err. If a statement could not be judged, Check returns an error along with the report.
func (e *Engine) Check(ctx context.Context) (*Report, error) { return e.inner.Check(ctx) }

// ScanOptions say what to scan, and what to tolerate.
type ScanOptions struct {
	// Modules are scanned with those under them. The default is every module of the package's libraries and executables.
	Modules []string
	// Allow, unless nil, is the allowlist. The default is the inventory's, or without one Lean's standard axioms.
	Allow []string
	// WriteBaseline records what the scan finds. An existing baseline grows only with AllowNew.
	WriteBaseline, AllowNew bool
}

// Scan audits every declaration that a proof could use, with or without an inventory.
func (e *Engine) Scan(ctx context.Context, o ScanOptions) (*ScanReport, error) {
	options := engine.ScanOptions{Modules: o.Modules, Allow: o.Allow}
	if o.WriteBaseline {
		return edit.WriteBaseline(ctx, e.inner, options, o.AllowNew)
	}
	return e.inner.Scan(ctx, options)
}

// Add writes rows, creating the inventory if needed, and seals those rows alone.
func (e *Engine) Add(ctx context.Context, o AddOptions) (*AddResult, error) {
	return edit.Add(ctx, e.inner, o)
}

// Seal passes a check, then writes the lock. It changes an existing lock only as the options allow.
func (e *Engine) Seal(ctx context.Context, o SealOptions) (*SealResult, error) {
	return edit.Seal(ctx, e.inner, o)
}

// Why says what a constant states and rests on, and by which paths. module may be empty unless several declare the name.
func (e *Engine) Why(ctx context.Context, name, module string) (*Explanation, error) {
	return e.inner.Why(ctx, name, module)
}
