package engine

import (
	"cmp"
	"context"

	"formal/internal/engine/snapshot"
	"formal/internal/lean/decl"
	"formal/internal/rules"
	"formal/internal/sys/lists"
	"formal/inventory"
)

// causeFacts returns what a baseline records of the holes and the axioms outside the toolchain. Its digests are part of the baseline's format.
func (s *Session) causeFacts(ctx context.Context, all []rules.Assumption) (map[inventory.CauseName]rules.CauseFacts, error) {
	all = lists.Filter(all, func(a rules.Assumption) bool {
		return !a.InToolchain && (a.Kind == decl.CauseHole || a.Kind == decl.CauseAxiom && a.Minter == nil)
	})
	types, err := s.Types(ctx, lists.Map(all, func(a rules.Assumption) decl.Ref {
		// What Lean generates around a hole changes with the proof.
		if a.Kind == decl.CauseHole {
			return decl.Ref{Name: cmp.Or(a.Decl.Author, a.Decl.Name), Module: a.Decl.Module}
		}
		return a.Decl.Ref
	}))
	if err != nil {
		return nil, err
	}
	var uses []decl.Ref
	for _, t := range types {
		uses = append(uses, s.Outside(t.Uses)...)
	}
	meaning, err := s.Meaning(ctx, uses)
	if err != nil {
		return nil, err
	}
	statements, labels := map[inventory.CauseName][]string{}, map[inventory.CauseName][]string{}
	causes := map[inventory.CauseName]rules.CauseFacts{}
	for i, a := range all {
		name := rules.CauseNameOf(a.Decl)
		statements[name] = lists.SortedSet(append(statements[name], meaning.DeepDigest(types[i].Shape, s.Outside(types[i].Uses))))
		labels[name] = lists.SortedSet(append(labels[name], lists.Map(a.Sites, func(site decl.Site) string { return site.Label })...))
		causes[name] = rules.CauseFacts{
			BaselineCause: inventory.BaselineCause{Statement: inventory.Digest(statements[name]...), Sorries: len(labels[name])},
			InDependency:  s.Module(a.Decl.Module).Origin != snapshot.Package,
		}
	}
	return causes, nil
}
