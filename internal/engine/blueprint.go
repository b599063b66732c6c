package engine

import (
	"context"
	"path/filepath"
	"slices"

	"formal/allowlist"
	"formal/internal/lean/decl"
	"formal/internal/lean/lake"
	"formal/internal/lean/leanname"
	"formal/internal/report"
	"formal/internal/rules"
	"formal/internal/text/blueprint"
)

// Blueprint holds a blueprint to the package. file is its main TeX file or its list of names; the default is the usual place.
func (e *Engine) Blueprint(ctx context.Context, file string) (*report.BlueprintReport, error) {
	return Do(ctx, e, func(pkg *Package) (*report.BlueprintReport, error) {
		f, err := pkg.GatherBlueprint(ctx, file)
		if err != nil {
			return nil, err
		}
		return rules.Blueprint(f)
	})
}

// GatherBlueprint reads a blueprint, and finds the declarations that it names.
func (pkg *Package) GatherBlueprint(ctx context.Context, file string) (*rules.BlueprintFacts, error) {
	inv, err := pkg.Files.optionalInventory()
	if err != nil {
		return nil, err
	}
	f := &rules.BlueprintFacts{Inventory: inv, Display: pkg.Files.Display, Policy: allowlist.Of(slices.Concat(allowlist.Standard, inv.Policy.Admitted)...)}
	if file == "" {
		file, err = blueprint.Find(pkg.Options.Root, pkg.Options.Top)
	} else {
		file, err = filepath.Abs(file)
	}
	if err != nil {
		return nil, err
	}
	if f.Blueprint, err = blueprint.Read(file, pkg.Options.Top); err != nil {
		return nil, err
	}
	if f.Modules, err = pkg.Modules.toScan(ctx, nil); err != nil {
		return nil, err
	}
	var names []leanname.Name
	for _, node := range f.Nodes {
		for _, word := range node.Names {
			// The rules report what is no name as missing.
			if name, err := leanname.Parse(word.Text); err == nil {
				names = append(names, name)
			}
		}
	}
	return f, pkg.Builder.withOrigin(ctx, Need{Modules: f.Modules, Scanned: true}, &f.Origin, func(s *Session) (err error) {
		f.Sources = s.Sources
		f.Named, f.Assumptions, err = s.gatherLandmarks(ctx, f.Modules, lake.SortedSet(names), f.Policy)
		return err
	})
}

func (s *Session) gatherLandmarks(ctx context.Context, modules, names []leanname.Name, policy allowlist.Policy) (map[leanname.Name]decl.Named, map[decl.Ref][]rules.Assumption, error) {
	found, err := s.Landmarks(ctx, s.Sources.Usable(modules), names, quietAxioms(policy))
	named, assumptions := map[leanname.Name]decl.Named{}, map[decl.Ref][]rules.Assumption{}
	for i := range found {
		named[names[i]] = found[i]
		for _, l := range found[i].Landmarks {
			if assumptions[l.Ref], err = s.assumptions(ctx, l.Causes, policy); err != nil {
				return nil, nil, err
			}
		}
	}
	return named, assumptions, err
}
