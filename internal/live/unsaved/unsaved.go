// Package unsaved finds what the declarations of a file's unsaved text rest on.
//
// Lean's own incremental front end elaborates the text, in a process for each
// file that the helper drives, so an edit costs what it costs Lean's server.
// That process runs the text's code; what it says is provisional, and is never stored.
package unsaved

import (
	"context"
	"errors"
	"sync"

	"formal/internal/engine"
	"formal/internal/live/watch"
	"formal/internal/report"
)

// A File follows the text of one Lean file. It is safe for concurrent use.
type File struct {
	engine  *engine.Engine
	watcher *watch.Watcher
	path    string

	mu     sync.Mutex
	worker *worker
}

// Open starts nothing. The engine gives the toolchain and the policy, and is asked to build nothing.
func Open(e *engine.Engine, watcher *watch.Watcher, path string) *File {
	return &File{engine: e, watcher: watcher, path: path}
}

// A Result is what the declarations of one text rest on.
type Result struct {
	Footprints      []report.Footprint
	imports, policy *watch.Set
}

// Holds reports whether the text's imports, and the inventory that judged it, are still as they were.
func (r *Result) Holds() bool { return r.imports.Holds() && r.policy.Holds() }

// Footprints elaborates text, which has LF line ends. If ctx ends, Lean goes on, so that the next text can reuse its work.
func (f *File) Footprints(ctx context.Context, text string) (*Result, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	said, err := f.elaborate(ctx, text)
	// The header has changed, or an import has.
	for range 2 {
		if errors.Is(err, errOtherImports) {
			said, err = f.elaborate(ctx, text)
		}
	}
	if err != nil {
		return nil, err
	}
	loaded := f.worker.imports
	buffer := &engine.Buffer{Module: said.Module, Text: text, Sources: loaded.sources(), Constants: constantsOf(said.Module, said.Nodes)}
	buffer.Sources[said.Module] = f.path
	footprints, err := f.engine.Provisional(ctx, buffer)
	if err != nil {
		return nil, err
	}
	inputs, err := f.engine.Inputs(ctx)
	if err != nil {
		return nil, err
	}
	return &Result{footprints, loaded.files, f.watcher.Watch(inputs.Sources)}, nil
}

func (f *File) elaborate(ctx context.Context, text string) (said *reply, err error) {
	if f.worker != nil && !f.worker.usable() {
		f.stop()
	}
	if f.worker == nil {
		f.worker = startWorker(f)
	}
	if said, err = f.worker.elaborate(ctx, f, text); err != nil && ctx.Err() == nil {
		f.stop()
	}
	return said, err
}

func (f *File) stop() {
	if f.worker != nil {
		f.worker.stop()
		f.worker = nil
	}
}

// Rest ends the file's process, unless it is at work. The next text starts another.
func (f *File) Rest() {
	if f.mu.TryLock() {
		defer f.mu.Unlock()
		f.stop()
	}
}

// Close waits for a call in progress, and ends the file's process.
func (f *File) Close() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.stop()
}
