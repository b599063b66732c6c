// Package facts answers questions about one snapshot: from the cache where it
// can, and from the helper, started only then, where it cannot.
package facts

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"sync"
	"time"

	"formal/internal/engine/cache"
	"formal/internal/engine/snapshot"
	"formal/internal/lean/decl"
	"formal/internal/lean/leanname"
	"formal/internal/sys/stamp"
	"formal/leanrpc"

	"go.uber.org/zap"
)

// A Session is for one goroutine, except that Statements may run beside the other methods.
type Session struct {
	*snapshot.Snapshot
	project *snapshot.Project
	// replayed and replayKeys are by module. A replay key covers which of its imports are replayed too.
	replayed   map[leanname.Name]bool
	replayKeys map[leanname.Name]string

	inspector *leanrpc.Inspector
	selected  map[leanname.Name]bool
	// walked says that the inspector may have settled more than the cache knows.
	walked bool
	// earlier is worked out once, since a Commit replaces what it is worked out from.
	earlier func() map[leanname.Name]*leanrpc.Earlier
	reader  *importedReader

	constants    memo[decl.Constant]
	scans        memo[decl.ModuleScan]
	settled      memo[json.RawMessage]
	definitions  memo[*Definition]
	declarations memo[[]decl.Decl]
	hypotheses   memo[[]decl.Hypothesis]
	code         memo[decl.Code]
	groups       memo[[][]decl.Decl]
	statements   memo[decl.Statement]
	evaluations  memo[decl.Evaluation]
}

// NewSession takes over inspector, which may be nil. replay says which modules the kernel checks again.
func NewSession(project *snapshot.Project, snap *snapshot.Snapshot, inspector *leanrpc.Inspector, replay func(*snapshot.Module) bool) *Session {
	s := &Session{Snapshot: snap, project: project, inspector: inspector, replayed: map[leanname.Name]bool{}, replayKeys: map[leanname.Name]string{}}
	for i := range snap.Modules {
		module := &snap.Modules[i]
		s.replayed[module.Name] = replay(module)
		parts := []string{module.Key, strconv.FormatBool(replay(module))}
		for _, imported := range module.Imports {
			parts = append(parts, s.replayKeys[snap.Modules[imported].Name])
		}
		s.replayKeys[module.Name] = cache.Key(parts...)
	}
	for kind, m := range s.memos() {
		m.open(project.Store, kind)
	}
	s.earlier = sync.OnceValue(s.changes)
	return s
}

func (s *Session) memos() map[string]table {
	return map[string]table{
		"constants": &s.constants, "scans": &s.scans, "settled": &s.settled, "definitions": &s.definitions,
		"declarations": &s.declarations, "hypotheses": &s.hypotheses, "code": &s.code, "groups": &s.groups,
		"statements": &s.statements, "evaluations": &s.evaluations,
	}
}

func (s *Session) contentKey(module leanname.Name) string { return s.Module(module).Key }

// inspect returns an inspector that has the modules and their imports selected.
func (s *Session) inspect(ctx context.Context, modules []leanname.Name) (_ *leanrpc.Inspector, err error) {
	if s.inspector == nil || !s.inspector.Alive() {
		s.closeInspector()
		if s.inspector, err = s.project.Helpers.Inspector(ctx); err != nil {
			return nil, err
		}
	}
	if !slices.ContainsFunc(modules, func(name leanname.Name) bool { return !s.selected[name] }) {
		return s.inspector, nil
	}
	if s.selected != nil {
		// Selecting starts the walk afresh, so do it at most twice.
		s.harvest(ctx)
		modules = s.usable()
	}
	defer s.timed("select", len(modules))()
	selected := map[leanname.Name]bool{}
	var list []leanrpc.Selected
	for _, module := range s.Closure(modules...) {
		entry := leanrpc.Selected{Name: module.Name, Path: module.Olean, Toolchain: module.Origin == snapshot.Toolchain, Replay: s.replayed[module.Name]}
		if entry.Earlier = s.earlier()[module.Name]; entry.Replay || !entry.Toolchain {
			entry.Settled, _ = s.settled.get(s.replayKeys[module.Name], "")
		}
		list, selected[module.Name] = append(list, entry), true
	}
	if err := s.inspector.Select(ctx, list); err != nil {
		return nil, err
	}
	s.selected = selected
	return s.inspector, nil
}

func (s *Session) usable() (names []leanname.Name) {
	for _, module := range s.Modules {
		if s.Module(module.Name) != nil {
			names = append(names, module.Name)
		}
	}
	return names
}

// harvest keeps what the inspector has walked and replayed, for runs that ask about other constants.
func (s *Session) harvest(ctx context.Context) {
	if !s.walked || s.project.Store == nil {
		return
	}
	s.walked = false
	modules, _ := s.inspector.Settled(ctx)
	for _, module := range modules {
		s.settled.put(s.replayKeys[module.Module], "", module.Settled)
	}
}

// Commit stores what the session has learnt. It returns snapshot.ErrMoved if
// that may have come from other files than the snapshot's.
func (s *Session) Commit(ctx context.Context) error {
	memos := slices.Collect(maps.Values(s.memos()))
	if !slices.ContainsFunc(memos, table.isDirty) {
		return nil
	}
	defer s.timed("store", 0)()
	s.harvest(ctx)
	if !stamp.Hold(s.Outputs) {
		return snapshot.ErrMoved
	}
	if s.settled.isDirty() && slices.Contains(slices.Collect(maps.Values(s.replayed)), true) {
		s.keepEditions()
	}
	for _, m := range memos {
		m.flush()
	}
	s.project.Store.Upkeep()
	return nil
}

func (s *Session) timed(step string, items int) (done func()) {
	began := time.Now()
	return func() { s.project.Log.Debug(step, zap.Int("items", items), zap.Duration("took", time.Since(began))) }
}

func (s *Session) closeInspector() {
	if s.inspector != nil {
		s.inspector.Close()
	}
	s.inspector, s.selected, s.walked = nil, nil, false
}

// Close ends the session's helpers.
func (s *Session) Close() {
	s.closeInspector()
	s.closeReader()
}
