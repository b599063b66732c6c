package facts

import (
	"context"
	"fmt"
	"slices"

	"formal/internal/engine/cache"
	"formal/internal/lean/decl"
	"formal/internal/lean/leanname"
	"formal/internal/sys/lists"
	"formal/leanrpc"
)

// Collected holds what Lean's `collectAxioms` adds to a footprint, or why that is unknown.
type Collected struct {
	Causes []decl.Cause
	Err    error
}

// CollectAxioms holds the footprint of each constant, which Constants gave for its target, against the helper's.
// It must not run beside Statements.
//
// That the helper adds nothing is remembered for as long as the footprint and the module's stored table say the same,
// so an edit of a proof costs no import. A constant that fails on a hole or a rejection is not asked about.
func (s *Session) CollectAxioms(ctx context.Context, targets []decl.Target, constants []decl.Constant) ([]Collected, error) {
	unfound := func(i int) []leanname.Name {
		return lists.Filter(s.collected[targets[i].Ref], func(axiom leanname.Name) bool {
			return !slices.ContainsFunc(constants[i].Causes, func(c decl.Cause) bool { return c.Kind == decl.CauseAxiom && c.Decl.Name == axiom })
		})
	}
	key := func(i int) (string, string) {
		causes := lists.Map(constants[i].Causes, func(c decl.Cause) string { return fmt.Sprint(c.Kind, c.Decl.Ref) })
		return cache.Key(s.project.Root, s.project.Toolchain.Commit, targets[i].Module.String()), fmt.Sprint(targets[i].Name, causes, constants[i].StoredAxioms)
	}
	readings := make([]*reading, len(targets))
	var asked []int
	for i, target := range targets {
		_, fresh := s.collected[target.Ref]
		_, confirmed := s.confirmed.get(key(i))
		fails := slices.ContainsFunc(constants[i].Causes, func(c decl.Cause) bool { return c.Kind == decl.CauseHole || c.Kind == decl.CauseRejected })
		if readings[i] = (&reading{Query: decl.Query{Ref: target.Ref}, done: fresh || confirmed || fails}); !fails && (fresh || !confirmed) {
			asked = append(asked, i)
		}
	}
	if err := s.withReaders(ctx, readings, nil, s.collectTogether); err != nil {
		return nil, err
	}
	// The module of another row may have a namesake of something in reach, which an import of both takes for the same.
	for _, i := range asked {
		readings[i].done = readings[i].Err != nil || len(unfound(i)) == 0
	}
	if err := s.withReaderForEachModule(ctx, readings, s.collectTogether); err != nil {
		return nil, err
	}
	collected := make([]Collected, len(targets))
	for _, i := range asked {
		if collected[i].Err = readings[i].Err; collected[i].Err != nil {
			continue
		}
		if len(unfound(i)) == 0 {
			moduleKey, question := key(i)
			s.confirmed.put(moduleKey, question, true)
			continue
		}
		footprints, err := s.walk(ctx)
		if err == nil {
			collected[i].Causes, err = footprints.Join(ctx, targets[i], unfound(i))
		}
		if err != nil {
			return nil, err
		}
	}
	return collected, nil
}

// collectTogether takes any reader that has the modules, since its answers can only add to a footprint.
func (s *Session) collectTogether(ctx context.Context, readings []*reading, alone bool) (err error) {
	reader := s.reader
	if modules := modulesOfReadings(readings); !reader.has(modules, alone) {
		if reader, err = s.readerFor(ctx, modules, alone, true); err != nil {
			return err
		}
	}
	defer s.timed("collect axioms", len(readings))()
	questions := lists.Map(readings, func(r *reading) leanrpc.Question { return leanrpc.Question{Ref: r.Ref, Axioms: true} })
	return reader.Read(ctx, questions, func(i int, answer leanrpc.Answer) {
		if readings[i].done = true; answer.Failed {
			readings[i].Err = &leanrpc.Refusal{Message: answer.Unread}
		} else {
			s.collected[readings[i].Ref] = answer.Axioms
		}
	})
}
