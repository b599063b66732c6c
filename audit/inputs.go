package audit

import (
	"context"
	"path/filepath"
	"slices"
	"time"

	"formal/internal/engine/snapshot"
	"formal/internal/lean/lake"
	"formal/internal/lean/leanname"
	"formal/internal/sys/stamp"
)

// Inputs stands for the files behind an engine's answers so far, those whose absence matters included.
// The answers stand while every stamp holds, until Expires if that is set. It is immutable.
type Inputs struct {
	// Sources are what users write, and Outputs what Lake does.
	Sources, Outputs []stamp.Stamp
	// Expires may have passed already, if the stamps cannot show every change.
	Expires time.Time

	snapshot *snapshot.Snapshot
	promised *promises
	library  *library
}

// Inputs waits for the request in progress, and returns the files that the engine's state came from.
// While that state stays, so does the pointer.
func (e *Engine) Inputs(ctx context.Context) (*Inputs, error) {
	return serve(ctx, e, func() (*Inputs, error) {
		in := &Inputs{snapshot: &snapshot.Snapshot{}, promised: e.promised, library: e.library}
		if e.session != nil {
			in.snapshot = e.session.Snapshot
		}
		own := []string{filepath.Join(e.Root(), "lean-toolchain")}
		own = append(own, (&lake.Workspace{Root: e.Root()}).ConfigFiles(&lake.Layout{})...)
		if last := e.inputs; last != nil && last.snapshot == in.snapshot && last.promised == in.promised && last.library == in.library && in.promised != nil {
			return last, nil
		}
		if in.promised != nil {
			in.Sources = slices.Clone(in.promised.stamps)
		} else {
			own = append(own, e.options.Inventory, e.lockPath())
		}
		if in.library != nil {
			in.Sources = append(in.Sources, in.library.stamps...)
		}
		if e.project != nil {
			in.Sources = append(in.Sources, e.pin)
		}
		in.Sources = slices.Concat(in.Sources, in.snapshot.Inputs, stamp.All(own))
		in.Outputs, in.Expires = in.snapshot.Outputs, in.snapshot.Expires
		e.inputs = in
		return in, nil
	})
}

// Of returns the inputs of an answer about one module alone: it leaves out the files of modules that it does not import.
func (in *Inputs) Of(module string) *Inputs {
	name, _ := leanname.Parse(module)
	if in.snapshot.Module(name) == nil {
		return in
	}
	apart := map[string]bool{}
	if in.library != nil {
		for _, s := range in.library.stamps {
			apart[s.Path] = true
		}
	}
	for _, m := range in.snapshot.Modules {
		if m.Origin != snapshot.Toolchain {
			for _, path := range m.Files() {
				apart[path] = true
			}
		}
	}
	for _, m := range in.snapshot.Closure(name) {
		for _, path := range m.Files() {
			delete(apart, path)
		}
	}
	if in.promised != nil {
		for _, s := range in.promised.stamps {
			delete(apart, s.Path)
		}
	}
	// An absent source may be one that would shadow an import.
	narrow := *in
	narrow.Sources = where(in.Sources, func(s stamp.Stamp) bool { return !apart[s.Path] || !s.Exists() })
	narrow.Outputs = where(in.Outputs, func(s stamp.Stamp) bool { return !apart[s.Path] })
	// What is yet to expire is a failure to build, and so that of another module.
	if time.Now().Before(in.Expires) {
		narrow.Expires = time.Time{}
	}
	return &narrow
}

// Options returns the engine's options, with the defaults filled in.
func (e *Engine) Options() Options { return e.options }

// Toolchain returns the Lean that the engine audits with.
func (e *Engine) Toolchain(ctx context.Context) (*lake.Toolchain, error) {
	return serve(ctx, e, func() (*lake.Toolchain, error) {
		if err := e.openProject(ctx); err != nil {
			return nil, err
		}
		return e.project.Toolchain, nil
	})
}
