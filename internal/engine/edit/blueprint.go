package edit

import (
	"context"
	"errors"

	"formal/internal/lean/decl"
	"formal/internal/lean/lake"
	"formal/internal/lean/leanname"
	"formal/internal/rules"
	"formal/internal/sys/lists"
)

// blueprintScope is scope for the declarations of the repository that a blueprint names.
func (a *adder) blueprintScope(ctx context.Context) (modules []leanname.Name, named []decl.Ref, err error) {
	if len(a.Names)+len(a.Modules) > 0 {
		return nil, nil, errors.New("--blueprint takes no name and no --module\n  to name the blueprint's main file, write --blueprint=FILE")
	}
	f, err := a.pkg.GatherBlueprint(ctx, a.BlueprintFile)
	if err != nil {
		return nil, nil, err
	}
	a.Pending = true
	a.fail(rules.BuildFindings(f.Sources, f.Modules...)...)
	a.fail(f.MissingNames()...)
	for _, node := range f.Nodes {
		for _, word := range node.Names {
			for _, l := range f.Of(word).Landmarks {
				if f.Sources.InRepository(l.Module) {
					named = append(named, l.Ref)
				}
			}
		}
	}
	if len(named) == 0 && len(a.result.Findings) == 0 {
		return nil, nil, errors.New("nothing to add: the blueprint names no declaration of the repository")
	}
	return lake.SortedSet(lists.Map(named, func(ref decl.Ref) leanname.Name { return ref.Module })), named, nil
}
