package engine

import (
	"context"
	"errors"

	"formal/allowlist"
	"formal/internal/engine/cache"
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
		compared, err := pkg.Scan(ctx, options)
		if err != nil {
			return nil, err
		}
		return compared.Apply(), nil
	})
}

// Scan gathers and judges, and compares the result with the baseline.
func (pkg *Package) Scan(ctx context.Context, options ScanOptions) (*rules.BaselineDiff, error) {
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
	all, err := pkg.Modules.toScan(ctx, options.Modules)
	if err != nil {
		return nil, err
	}
	f.Modules, f.Scope = report.PartOf(all, f.Shard), cache.Key(lists.Map(all, leanname.Name.String)...)
	if err := pkg.Builder.withOrigin(ctx, Need{Modules: f.Modules, Scanned: true}, &f.Origin, func(s *Session) error { return s.gatherScan(ctx, f) }); err != nil {
		return nil, err
	}
	result, err := rules.Scan(f)
	if err != nil {
		return nil, err
	}
	return rules.CompareBaseline(result, baseline, len(options.Modules) == 0), nil
}

func (s *Session) gatherScan(ctx context.Context, f *rules.ScanFacts) error {
	f.Sources = s.Sources
	modules := s.Sources.Usable(f.Modules)
	scans, err := s.Scans(ctx, modules, quietAxioms(f.Policy))
	if err != nil {
		return err
	}
	for _, scan := range scans {
		all, err := s.assumptions(ctx, scan.Causes, f.Policy)
		if err != nil {
			return err
		}
		f.Declarations, f.Assumptions = f.Declarations+scan.Declarations, append(f.Assumptions, all)
	}
	f.Twins, err = s.Twins(ctx, modules)
	return err
}
