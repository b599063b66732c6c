package facts

import (
	"context"
	"maps"
	"slices"

	"formal/internal/engine/inspect"
	"formal/internal/lean/decl"
	"formal/internal/lean/leanname"
	"formal/internal/sys/lists"
)

// OldNames gives definitions the names that they had before a rename.
type OldNames map[decl.Ref]leanname.Name

// In returns a term as it was under the old names.
func (old OldNames) In(t decl.Term) decl.Term {
	t.Form.Constants = slices.Clone(t.Form.Constants)
	for i, use := range t.Uses {
		if name, isRenamed := old[use]; isRenamed {
			t.Form.Constants[i] = name
		}
	}
	return t
}

// UnderOldNames returns a copy of a meaning whose digests of version 1 are as they were under the old names.
func (s *Session) UnderOldNames(ctx context.Context, meaning Meaning, old OldNames) (Meaning, error) {
	own := lists.Filter(slices.Collect(maps.Keys(meaning)), func(ref decl.Ref) bool { return s.InRepository(ref.Module) })
	answers, err := describe(ctx, s, own, (*inspect.Former).Definition)
	if err != nil {
		return nil, err
	}
	renamed := maps.Clone(meaning)
	for i, ref := range own {
		renamed[ref] = new(*meaning[ref])
		renamed[ref].V1 = decl.Digests{Own: s.V1TermDigest(old.In(answers[i].Term))}
	}
	for _, ref := range own {
		renamed.deepen(renamed[ref], v1, map[*Definition]bool{})
	}
	return renamed, nil
}
