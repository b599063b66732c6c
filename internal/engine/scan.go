package engine

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"formal/allowlist"
	"formal/internal/engine/cache"
	"formal/internal/engine/snapshot"
	"formal/internal/lean/leanname"
	"formal/internal/report"
	"formal/internal/rules"
	"formal/internal/sys/lists"
	"formal/inventory"
)

// ScanOptions say what to scan, and what to tolerate.
type ScanOptions struct {
	// Modules are scanned with those under them. The default is every module of the package's libraries and executables.
	Modules []string
	// Allow, unless nil, is the allowlist. The default is the inventory's, or without one Lean's standard axioms.
	Allow []string
}

// Scan audits every declaration that a proof could use, with or without an inventory.
func (e *Engine) Scan(ctx context.Context, options ScanOptions) (*report.ScanReport, error) {
	return Do(ctx, e, func(pkg *Package) (*report.ScanReport, error) {
		compared, err := pkg.Scan(ctx, options, false)
		if err != nil {
			return nil, err
		}
		return compared.Apply(), nil
	})
}

// Scan gathers and judges, and compares the result with the baseline. writes says that one will be written.
func (pkg *Package) Scan(ctx context.Context, options ScanOptions, writes bool) (*rules.BaselineDiff, error) {
	inv, err := pkg.Files.optionalInventory()
	if err != nil {
		return nil, err
	}
	f := &rules.ScanFacts{Inventory: inv, Policy: allowlist.Of(inv.Policy.Admitted...), Replay: pkg.Options.Replay, Kernels: pkg.Options.KernelNames(), Shard: pkg.Options.Shard}
	if report.ContainsName(options.Allow, allowlist.Hole) {
		return nil, errors.New("nothing admits `sorryAx`\n  to tolerate today's holes, run `formal scan --write-baseline`")
	} else if options.Allow != nil {
		f.Policy = allowlist.Of(options.Allow...)
	}
	baseline, err := optional(inventory.LoadBaseline(pkg.Files.BaselinePath()))
	if err != nil {
		return nil, err
	}
	if f.SelfReport, err = pkg.Files.selfReport(); err != nil {
		return nil, err
	} else if f.SelfReport != nil {
		f.SelfReport.IsPartial = len(options.Modules) > 0 || f.Shard != nil
	}
	all, err := pkg.Modules.toScan(ctx, options.Modules)
	if err != nil {
		return nil, err
	}
	f.Modules, f.Scope = report.PartOf(all, f.Shard), cache.Key(lists.Map(all, leanname.Name.String)...)
	var causes map[inventory.CauseName]rules.CauseFacts
	gather := func(s *Session) (err error) {
		f.Modules = append(f.Modules, s.hiddenImports(f.Modules, options.Modules)...)
		if err = s.gatherScan(ctx, f); err == nil && (writes || baseline != nil && !baseline.IsV1) {
			causes, err = s.causeFacts(ctx, slices.Concat(f.Assumptions...))
		}
		return err
	}
	if err := pkg.Builder.withOrigin(ctx, Need{Modules: f.Modules, Scanned: true}, &f.Origin, gather); err != nil {
		return nil, err
	}
	// A module may have come or gone during the build, together with an edit that was seen.
	if now, err := pkg.Modules.toScan(ctx, options.Modules); err != nil || !slices.Equal(now, all) {
		return nil, cmp.Or(err, snapshot.ErrMoved)
	}
	result, err := rules.Scan(f)
	if err != nil {
		return nil, err
	}
	return rules.CompareBaseline(result, causes, baseline, len(options.Modules) == 0), nil
}

// hiddenImports returns the package's modules in hidden files or folders that the modules import. No listing has them.
func (s *Session) hiddenImports(modules []leanname.Name, prefixes []string) (hidden []leanname.Name) {
	for _, m := range s.Closure(s.Sources.Usable(modules)...) {
		isWanted := len(prefixes) == 0 || slices.ContainsFunc(prefixes, func(text string) bool {
			prefix, _ := leanname.Parse(text)
			return m.Name.HasPrefix(prefix)
		})
		isHidden := slices.ContainsFunc(m.Name.Components(), func(part string) bool { return strings.HasPrefix(part, ".") })
		if isWanted && isHidden && (m.Origin == snapshot.Package || len(prefixes) > 0) && !slices.Contains(modules, m.Name) {
			hidden = append(hidden, m.Name)
		}
	}
	return hidden
}

func (s *Session) gatherScan(ctx context.Context, f *rules.ScanFacts) error {
	f.Sources = s.Sources
	modules := s.Sources.Usable(f.Modules)
	scans, err := s.Scans(ctx, modules, quietAxioms(f.Policy))
	if err != nil {
		return err
	}
	for i, scan := range scans {
		all, err := s.assumptions(ctx, scan.Causes, f.Policy)
		if err != nil {
			return err
		}
		examples, err := s.exampleHoles(ctx, modules[i], scan.Causes)
		if err != nil {
			return err
		}
		f.Progress = append(f.Progress, report.ModuleProgress{Module: modules[i].String(), Theorems: scan.Theorems})
		// The last of the examples' assumptions is the axiom itself.
		f.Declarations, f.Assumptions = f.Declarations+scan.Declarations+max(0, len(examples)-1), append(f.Assumptions, append(all, examples...))
	}
	if f.Twins, err = s.Twins(ctx, modules); err == nil && f.SelfReport != nil && !f.SelfReport.IsPartial {
		err = s.gatherMainResults(ctx, f)
	}
	return err
}
