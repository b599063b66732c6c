// Package facts answers questions about one snapshot: from the cache where it can, and where it cannot,
// from the compiled files and the helper, which are opened and started only then.
package facts

import (
	"context"
	"crypto/rand"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"formal/internal/engine/cache"
	"formal/internal/engine/inspect"
	"formal/internal/engine/replay"
	"formal/internal/engine/snapshot"
	"formal/internal/lean/decl"
	"formal/internal/lean/kernel"
	"formal/internal/lean/leanname"
	"formal/internal/lean/walk"
	"formal/internal/sys/stamp"

	"go.uber.org/zap"
)

// Replay says which kernels check what.
type Replay struct {
	Plan func(*snapshot.Module) replay.Plan
	// Commands are the external kernels, and Limits bound each check of the built-in one.
	Commands []replay.Command
	Limits   kernel.Limits
}

// A Session is for one goroutine, except that Statements may run beside the other methods.
type Session struct {
	*snapshot.Snapshot
	project *snapshot.Project
	replay  Replay
	// plans and replayKeys are by module. A replay key covers the plans of its imports too.
	plans      map[leanname.Name]replay.Plan
	replayKeys map[leanname.Name]string

	opening    sync.Mutex
	graph      *walk.Graph
	meanings   *inspect.Meanings
	footprints *inspect.Footprints
	reader     *importedReader
	// collected holds what the helper has said in this session that constants rest on.
	collected map[decl.Ref][]leanname.Name

	constants    memo[decl.Constant]
	types        memo[decl.Type]
	scans        memo[decl.ModuleScan]
	definitions  memo[*Definition]
	declarations memo[[]decl.Decl]
	auxiliaries  memo[[]decl.Decl]
	hypotheses   memo[[]decl.Hypothesis]
	code         memo[decl.Code]
	groups       memo[[][]decl.Decl]
	statements   memo[decl.Statement]
	landmarks    memo[[]decl.Named]
	evaluations  memo[decl.Evaluation]
	confirmed    memo[bool]
}

// NewSession reads nothing yet. The project must have no other session.
func NewSession(project *snapshot.Project, snap *snapshot.Snapshot, r Replay) *Session {
	s := &Session{Snapshot: snap, project: project, replay: r, plans: map[leanname.Name]replay.Plan{}, replayKeys: map[leanname.Name]string{}}
	s.collected = map[decl.Ref][]leanname.Name{}
	// Nothing tells when an external kernel has changed, so what it says holds only for this session.
	external := ""
	if len(r.Commands) > 0 {
		external = rand.Text()
	}
	for i := range snap.Modules {
		module := &snap.Modules[i]
		s.plans[module.Name] = r.Plan(module)
		parts := []string{module.Key, fmt.Sprint(s.plans[module.Name]), external}
		for _, imported := range module.Imports {
			parts = append(parts, s.replayKeys[snap.Modules[imported].Name])
		}
		s.replayKeys[module.Name] = cache.Key(parts...)
	}
	for kind, m := range s.memos() {
		m.open(project.Store, kind)
	}
	return s
}

func (s *Session) memos() map[string]table {
	return map[string]table{
		"constants": &s.constants, "types": &s.types, "scans": &s.scans, "definitions": &s.definitions,
		"declarations": &s.declarations, "auxiliaries": &s.auxiliaries, "hypotheses": &s.hypotheses, "code": &s.code, "groups": &s.groups,
		"statements": &s.statements, "evaluations": &s.evaluations, "landmarks": &s.landmarks, "confirmed": &s.confirmed,
	}
}

func (s *Session) contentKey(module leanname.Name) string { return s.Module(module).Key }

// Compiled opens the compiled files, once. It may be called beside any other method.
func (s *Session) Compiled(ctx context.Context) (*inspect.Meanings, error) {
	s.opening.Lock()
	defer s.opening.Unlock()
	if s.meanings != nil {
		return s.meanings, nil
	}
	defer s.timed("open", len(s.Modules))()
	graph, err := s.project.Graph(s.Snapshot)
	if err != nil {
		return nil, err
	}
	primitives, err := kernel.FindPrimitives(ctx, graph.Library.NewReader(false), true)
	if err != nil {
		return nil, err
	}
	catalog := inspect.NewCatalog(graph.Library, s.Snapshot, func(module leanname.Name) bool { return s.plans[module].Replays() })
	s.graph, s.meanings = graph, &inspect.Meanings{Catalog: catalog, Primitives: primitives, Jobs: s.project.Jobs}
	return s.meanings, nil
}

func (s *Session) walk(ctx context.Context) (*inspect.Footprints, error) {
	compiled, err := s.Compiled(ctx)
	if err != nil || s.footprints != nil {
		return s.footprints, err
	}
	p, store := s.project, s.project.Store
	if len(s.replay.Commands) > 0 {
		store = nil
	}
	kernels := &replay.Kernels{Snapshot: s.Snapshot, Plan: func(module leanname.Name) replay.Plan { return s.plans[module] }, Commands: s.replay.Commands,
		Primitives: compiled.Primitives, Jobs: p.Jobs, Limits: s.replay.Limits, Helpers: p.Helpers, Progress: p.Progress}
	s.footprints = inspect.NewFootprints(compiled.Catalog, s.graph, kernels, store, p.Root, func(module leanname.Name) string { return s.replayKeys[module] })
	return s.footprints, nil
}

// Commit stores what the session has learnt. It returns snapshot.ErrMoved if
// that may have come from other files than the snapshot's.
func (s *Session) Commit() error {
	memos := slices.Collect(maps.Values(s.memos()))
	if !slices.ContainsFunc(memos, table.isDirty) {
		return nil
	}
	defer s.timed("store", 0)()
	if err := s.CommitFootprints(); err != nil {
		return err
	}
	for _, m := range memos {
		m.flush()
	}
	s.project.Store.Upkeep()
	return nil
}

// CommitFootprints is Commit for a session with untrusted modules. It stores only the footprints in the others.
func (s *Session) CommitFootprints() error {
	if !stamp.Hold(s.Outputs) {
		return snapshot.ErrMoved
	}
	if s.footprints != nil {
		s.footprints.Save()
	}
	return nil
}

func (s *Session) timed(step string, items int) (done func()) {
	began := time.Now()
	return func() { s.project.Log.Debug(step, zap.Int("items", items), zap.Duration("took", time.Since(began))) }
}

// Close ends the session's helper.
func (s *Session) Close() { s.closeReader() }
