package engine

import (
	"context"
	"slices"
	"time"

	"formal/internal/engine/snapshot"
	"formal/internal/lean/lake"
	"formal/internal/lean/leanname"
	"formal/internal/rules"
	"formal/internal/sys/lists"
	"formal/internal/sys/stamp"
)

// Inputs stands for the files behind an engine's answers so far, those whose absence matters included.
// The answers stand while every stamp holds, until Expires if that is set. It is immutable.
type Inputs struct {
	// Sources are what users write, and Outputs what Lake does.
	Sources, Outputs []stamp.Stamp
	// Expires may have passed already, if the stamps cannot show every change.
	Expires time.Time

	snapshot  *snapshot.Snapshot
	inventory stamp.Cached[*rules.Inventory]
	modules   stamp.Cached[*moduleList]
}

// Inputs waits for the request in progress, and returns the files that the engine's state came from.
// While that state stays, so does the pointer.
func (e *Engine) Inputs(ctx context.Context) (*Inputs, error) {
	return Do(ctx, e, func(pkg *Package) (*Inputs, error) {
		in := &Inputs{snapshot: &snapshot.Snapshot{}, inventory: pkg.Files.inventory, modules: pkg.Modules.cached}
		if session := pkg.Builder.session; session != nil {
			in.snapshot = session.Snapshot
		}
		own := append(lake.PinFiles(e.Root()), (&lake.Workspace{Root: e.Root()}).ConfigFiles(&lake.Layout{})...)
		if in.inventory.Value == nil {
			own = append(own, pkg.Options.Inventory, pkg.Files.LockPath())
		} else if last := pkg.inputs; last != nil && last.snapshot == in.snapshot && last.inventory.Value == in.inventory.Value && last.modules.Value == in.modules.Value {
			return last, nil
		}
		in.Sources = slices.Concat(in.inventory.Stamps, in.modules.Stamps)
		if pkg.Builder.project != nil {
			in.Sources = append(in.Sources, pkg.Builder.pins...)
		}
		in.Sources = slices.Concat(in.Sources, in.snapshot.Inputs, stamp.All(own))
		in.Outputs, in.Expires = in.snapshot.Outputs, in.snapshot.Expires
		pkg.inputs = in
		return in, nil
	})
}

// ListModules lists the package's modules without building them, so that Inputs covers every source, and new ones too.
func (e *Engine) ListModules(ctx context.Context) error {
	_, err := Do(ctx, e, func(pkg *Package) (*moduleList, error) { return pkg.Modules.list(ctx) })
	return err
}

// Of returns the inputs of an answer about one module alone: it leaves out the files of modules that it does not import.
func (in *Inputs) Of(module string) *Inputs {
	name, _ := leanname.Parse(module)
	if in.snapshot.Module(name) == nil {
		return in
	}
	unrelated := map[string]bool{}
	for _, s := range in.modules.Stamps {
		unrelated[s.Path] = true
	}
	for _, m := range in.snapshot.Modules {
		if m.Origin != snapshot.Toolchain {
			for _, path := range m.Files() {
				unrelated[path] = true
			}
		}
	}
	for _, m := range in.snapshot.Closure(name) {
		for _, path := range m.Files() {
			delete(unrelated, path)
		}
	}
	for _, s := range in.inventory.Stamps {
		delete(unrelated, s.Path)
	}
	for _, path := range in.snapshot.AlsoRead {
		delete(unrelated, path)
	}
	// An absent source may be one that would shadow an import.
	narrow := *in
	narrow.Sources = lists.Filter(in.Sources, func(s stamp.Stamp) bool { return !unrelated[s.Path] || !s.Exists() })
	narrow.Outputs = lists.Filter(in.Outputs, func(s stamp.Stamp) bool { return !unrelated[s.Path] })
	// What is yet to expire is a failure to build, and so that of another module.
	if time.Now().Before(in.Expires) {
		narrow.Expires = time.Time{}
	}
	return &narrow
}
