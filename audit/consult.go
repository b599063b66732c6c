package audit

import (
	"context"
	"fmt"
	"slices"

	"formal/internal/engine/facts"
	"formal/internal/engine/snapshot"
	"formal/internal/lean/lake"
	"formal/internal/lean/leanname"
	"formal/internal/sys/stamp"
	"formal/leanrpc"
)

// replayReach gives the farthest origin that each extent of replay covers.
var replayReach = map[Replay]snapshot.Origin{
	ReplayNone: snapshot.Package - 1, ReplayPackage: snapshot.Repository,
	ReplayDependencies: snapshot.Dependency, ReplayAll: snapshot.Toolchain,
}

// A need says what a request wants built, and what it will ask.
type need struct {
	modules []leanname.Name
	// reads says that statements will be read.
	reads bool
	// scanned replays the modules whatever their origin.
	scanned bool
}

// consult builds what is needed, runs ask on the facts, and stores what it learnt.
func (e *Engine) consult(ctx context.Context, n need, ask func(*facts.Session) error) error {
	if err := e.refresh(ctx, n); err != nil {
		return err
	}
	if err := ask(e.session); err != nil {
		if !stamp.Hold(e.session.Outputs) && ctx.Err() == nil {
			return snapshot.ErrMoved
		}
		return err
	}
	return e.session.Commit(ctx)
}

func (e *Engine) refresh(ctx context.Context, n need) error {
	if err := e.openProject(ctx); err != nil {
		return err
	}
	modules := lake.SortedSet(slices.Clone(n.modules))
	extra, replayed := map[leanname.Name]bool{}, ""
	if n.scanned && e.options.Replay != ReplayNone {
		for _, module := range modules {
			extra[module] = true
		}
		replayed = fmt.Sprint(modules)
	}
	var snap *snapshot.Snapshot
	var inspector *leanrpc.Inspector
	if last := e.session; last != nil && isSubset(where(modules, func(m leanname.Name) bool { return last.Module(m) == nil }), e.requested) && last.Current() {
		if snap, modules = last.Snapshot, e.requested; replayed == e.replayed {
			return nil
		}
	} else if last != nil {
		// Requests that take turns should not evict each other's modules.
		kept := slices.DeleteFunc(slices.Clone(e.requested), func(m leanname.Name) bool { return last.Module(m) == nil })
		modules = lake.SortedSet(append(modules, kept...))
	}
	e.closeSession()
	if snap == nil {
		snap = e.project.Known(modules)
	}
	if snap == nil {
		// Most later runs follow an edit of a proof, and need no reader.
		e.project.Helpers.Prepare(n.reads && (e.options.LongLived || !e.project.HasOutlines()))
		var err error
		if snap, inspector, err = e.project.Take(ctx, modules, n.reads); err != nil {
			return err
		}
	}
	e.requested, e.replayed = modules, replayed
	e.session = facts.NewSession(e.project, snap, inspector, func(m *snapshot.Module) bool {
		return m.Origin <= replayReach[e.options.Replay] || extra[m.Name]
	})
	return nil
}

func isSubset(some, sorted []leanname.Name) bool {
	return !slices.ContainsFunc(some, func(name leanname.Name) bool {
		_, found := slices.BinarySearchFunc(sorted, name, leanname.Compare)
		return !found
	})
}
