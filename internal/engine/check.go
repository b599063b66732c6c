package engine

import (
	"context"
	"errors"
	"slices"
	"strings"

	"formal/internal/lean/decl"
	"formal/internal/lean/leanname"
	"formal/internal/report"
	"formal/internal/rules"
	"formal/internal/sys/lists"
)

// Check builds the rows' modules and judges every row. Findings are in the
// report, not in the error: see report.Report.Err. If the statement of some row could
// not be judged, Check returns an error along with the report, which marks the row Unknown.
func (e *Engine) Check(ctx context.Context) (*report.Report, error) {
	return Do(ctx, e, func(pkg *Package) (*report.Report, error) {
		gathered, err := pkg.GatherCheck(ctx, pkg.Options.Shard)
		if err != nil {
			return nil, err
		}
		return rules.Check(gathered)
	})
}

// GatherCheck returns the facts for a check of a shard's rows, or of all.
func (pkg *Package) GatherCheck(ctx context.Context, shard *report.Shard) (*rules.CheckFacts, error) {
	inv, err := pkg.Files.Inventory()
	if err != nil {
		return nil, err
	}
	if pkg.Options.Replay == report.ReplayNone {
		return nil, errors.New("a check always replays the package through the kernel\n  `--replay none` is for `formal scan`")
	}
	f := &rules.CheckFacts{Inventory: inv, Replay: pkg.Options.Replay, Kernels: pkg.Options.KernelNames(), Shard: shard, Locked: pkg.Options.Locked, Rows: inv.NewRows(shard)}
	if err := pkg.listModel(ctx, f); err != nil {
		return nil, err
	}
	need := Need{Modules: append(RowModules(f.Rows), f.ModelModules...), Reads: true}
	if need.later, err = pkg.Modules.laterCode(ctx, inv, f.Rows); err != nil {
		return nil, err
	}
	err = pkg.Builder.withOrigin(ctx, need, &f.Origin, func(s *Session) error {
		f.Sources = s.Sources
		_, f.ToolchainDir = pkg.Builder.Toolchain()
		if err := s.Gather(ctx, inv, f.Rows); err != nil {
			return err
		}
		declared, err := s.Declarations(ctx, s.Sources.Usable(f.ModelModules))
		f.ModelDecls = lists.Filter(slices.Concat(declared...), func(d decl.Decl) bool { return len(d.Traits) > 0 })
		for _, d := range f.ModelDecls {
			pkg.Files.loadText(s.Sources, d.Module)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return f, pkg.findMoved(ctx, f)
}

// listModel fills in the modules and the dependencies that the inventory's [model] speaks of.
func (pkg *Package) listModel(ctx context.Context, f *rules.CheckFacts) error {
	model := f.Inventory.Model
	if model == nil || !model.Total && model.Dependencies == nil {
		return nil
	}
	list, err := pkg.Modules.list(ctx)
	if err != nil {
		return err
	}
	if model.Total {
		f.ModelModules = report.PartOf(namesOf(lists.Filter(list.modules, func(m sourceModule) bool { return !m.isProgram })), f.Shard)
	}
	for _, require := range list.config.Requires {
		f.Requires = append(f.Requires, strings.Trim(require.Name, "«»"))
	}
	return nil
}

// findMoved looks through the rest of the package for constants that their rows' modules neither declare nor import.
func (pkg *Package) findMoved(ctx context.Context, f *rules.CheckFacts) error {
	lost := lists.Filter(f.Rows, func(r *rules.RowFacts) bool {
		_, failed := f.Sources.Failures[r.Row.Module]
		return r.Decl == nil && !failed && len(r.Elsewhere) == 0
	})
	if len(lost) == 0 {
		return nil
	}
	// It is only for a hint, so nothing is built.
	guessed, err := pkg.Modules.guess(ctx, lists.Map(lost, func(r *rules.RowFacts) leanname.Name { return r.Row.Name }))
	for i, g := range guessed {
		for _, module := range g.stages()[0] {
			// Of a module that this check has built, the compiled file has the last word.
			if _, searched := f.Sources.Modules[module]; !searched || slices.Contains(g.compiled, module) {
				lost[i].Elsewhere = append(lost[i].Elsewhere, decl.Decl{Ref: decl.Ref{Name: lost[i].Row.Name, Module: module}})
			}
		}
	}
	return err
}
