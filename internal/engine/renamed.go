package engine

import (
	"context"
	"slices"

	"formal/internal/engine/facts"
	"formal/internal/lean/decl"
	"formal/internal/lean/leanname"
	"formal/internal/rules"
	"formal/internal/sys/lists"
	"formal/inventory"
)

// gatherRenamedV1 works out the digests of version 1 that the rows would have if their helpers still had the names in the lock.
func (s *Session) gatherRenamedV1(ctx context.Context, inv *rules.Inventory, rows []*rules.RowFacts, meaning facts.Meaning) error {
	rows = lists.Filter(rows, func(r *rules.RowFacts) bool { return r.OutdatesV1(inv) })
	if len(rows) == 0 {
		return nil
	}
	old := oldNames(inv.Lock, meaning)
	renamed, err := s.UnderOldNames(ctx, meaning, old)
	if err != nil {
		return err
	}
	for _, r := range rows {
		was := *r
		was.V1TermDigest = s.V1TermDigest(old.In(r.Term))
		was.V1MeaningDigest = renamed.V1DeepDigest(was.V1TermDigest, s.Outside(r.Uses))
		was.Admitted = lists.Map(r.Admitted, func(beneath []*rules.Reached) []*rules.Reached { return s.reach(renamed, beneath[0].Ref) })
		r.RenamedV1 = was.Seal(true)
	}
	return nil
}

// oldNames finds the definitions that the lock lists under another name. Only a plain definition counts by its content alone.
func oldNames(lock *inventory.Lock, meaning facts.Meaning) facts.OldNames {
	old, present := facts.OldNames{}, map[string]bool{}
	for ref := range meaning {
		present[rules.NameOf(decl.Decl{Ref: ref})] = true
	}
	for ref, d := range meaning {
		if d.Kind != "definition" || len(d.Traits) > 0 || len(lock.Versions(rules.NameOf(d.Decl))) > 0 {
			continue
		}
		if at := slices.IndexFunc(lock.Definitions, func(v inventory.SealedDefinition) bool { return v.Digest == d.Deep && !present[v.Name] }); at >= 0 {
			old[ref], _ = leanname.Parse(lock.Definitions[at].Name)
		}
	}
	return old
}
