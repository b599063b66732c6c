package audit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"formal/allowlist"
	"formal/internal/engine/cache"
	"formal/internal/engine/facts"
	"formal/internal/lean/decl"
	"formal/internal/lean/leanname"
)

// ScanOptions say what to scan, and what to tolerate.
type ScanOptions struct {
	// Modules are scanned with those under them. The default is every module of the package's libraries and executables.
	Modules []string
	// Allow, unless nil, is the allowlist. The default is the inventory's, or without one Lean's standard axioms.
	Allow []string
	// WriteBaseline records what the scan finds. An existing baseline grows only with AllowNew.
	WriteBaseline, AllowNew bool
}

var errNothingToScan = errors.New("nothing to scan: the modules declare nothing\n  name others with --module")

// Scan audits every declaration that a proof could use, with or without an inventory.
func (e *Engine) Scan(ctx context.Context, options ScanOptions) (*ScanReport, error) {
	request := func() (*ScanReport, error) { return e.scan(ctx, options) }
	if options.WriteBaseline {
		return edit(ctx, e, request)
	}
	return serve(ctx, e, request)
}

func (e *Engine) scan(ctx context.Context, options ScanOptions) (*ScanReport, error) {
	p, err := e.optionalPromises()
	if err != nil {
		return nil, err
	}
	policy := p.generalPolicy()
	if options.Allow != nil {
		if policy = allowlist.Of(options.Allow...); lists(options.Allow, allowlist.Hole) {
			return nil, errors.New("nothing admits `sorryAx`\n  to tolerate today's holes, run `formal scan --write-baseline`")
		}
	}
	baseline, err := e.loadBaseline()
	if err != nil {
		return nil, err
	}
	all, err := e.scanScope(ctx, options.Modules)
	if err != nil {
		return nil, err
	}
	modules := partOf(all, e.options.Shard)
	report := &ScanReport{Schema: ScanSchema, Allowlist: orEmpty(policy.Admitted), Replay: e.options.Replay, Shard: e.options.Shard,
		Scope: cache.Key(mapped(all, leanname.Name.String)...)}
	err = e.consult(ctx, need{modules: modules, scanned: true}, func(s *facts.Session) error {
		origin := make(chan Origin, 1)
		go func() { origin <- e.origin(ctx) }()
		defer func() { report.Origin = <-origin }()
		return scanModules(ctx, e.guide(s), modules, policy, p.trusted(), report)
	})
	if err != nil {
		return nil, err
	}
	if report.Declarations == 0 && len(report.Findings) == 0 && report.Shard == nil {
		return nil, errNothingToScan
	}
	concludeScan(report)
	return report, e.applyBaseline(report, baseline, options)
}

func (e *Engine) scanScope(ctx context.Context, prefixes []string) ([]leanname.Name, error) {
	if err := e.openProject(ctx); err != nil {
		return nil, err
	}
	if len(prefixes) > 0 {
		return e.modulesUnder(ctx, prefixes)
	}
	modules, err := e.distinctModules(ctx)
	if err == nil && len(modules) == 0 {
		err = errors.New("nothing to scan: the package's libraries and executables have no module\n  declare a `lean_lib`, or name modules with --module")
	}
	return modules, err
}

func scanModules(ctx context.Context, g *guide, modules []leanname.Name, policy allowlist.Policy, trusted []string, report *ScanReport) error {
	modules, report.Findings = buildFindings(g, modules)
	report.Modules = mapped(modules, leanname.Name.String)
	scans, err := g.Scans(ctx, modules, quietAxioms(policy))
	if err != nil {
		return err
	}
	for _, scan := range scans {
		all, err := grounds(ctx, g.Session, scan.Causes, policy)
		if err != nil {
			return err
		}
		report.Declarations += scan.Declarations
		report.Assumptions = append(report.Assumptions, assumptionsOf(all)...)
		faultsOf(g, all, policy, trusted, func(f fault, on ground) {
			cause := Cause{Finding: f, What: f.Message, Module: on.Decl.Module.String()}
			cause.Tainted = mapped(on.Tainted, func(d decl.Decl) Tainted {
				return Tainted{Step: g.step(d), Kind: d.Kind, Author: d.Author.UserFacing().String()}
			})
			report.Causes = append(report.Causes, cause)
		})
	}
	twins, err := g.Twins(ctx, modules)
	for _, copies := range where(twins, func(copies []decl.Decl) bool { return len(copies) > 1 }) {
		homes := strings.Join(mapped(copies, func(d decl.Decl) string { return d.Module.String() }), ", ")
		report.Notes = append(report.Notes, Note{"SameNamedTwins",
			fmt.Sprintf("`%s` is declared in each of %s; Lean silently keeps one on import, so every copy was audited", nameOf(copies[0]), homes),
			g.location(copies[0])})
	}
	return err
}

// concludeScan joins what several modules or shards say of one cause, and puts all in order.
func concludeScan(r *ScanReport) {
	type identity struct{ code, what, module string }
	places := map[identity]int{}
	causes := []Cause{}
	for _, c := range r.Causes {
		id := identity{string(c.Code), c.What, c.Module}
		if at, known := places[id]; known {
			causes[at].Tainted = append(causes[at].Tainted, c.Tainted...)
		} else {
			c.Tainted = slices.Clone(c.Tainted)
			places[id], causes = len(causes), append(causes, c)
		}
	}
	for i := range causes {
		causes[i].conclude()
	}
	slices.SortFunc(causes, func(a, b Cause) int {
		return cmp.Or(len(b.Tainted)-len(a.Tainted), compareFindings(a.Finding, b.Finding))
	})
	slices.SortFunc(r.Notes, func(a, b Note) int { return strings.Compare(a.Message, b.Message) })
	r.Causes, r.Findings, r.Notes, r.Assumptions = causes, inOrder(r.Findings), orEmpty(slices.Compact(r.Notes)), sortedSet(r.Assumptions)
}

func (c *Cause) conclude() {
	slices.SortFunc(c.Tainted, func(a, b Tainted) int {
		return cmp.Or(strings.Compare(a.Module, b.Module), compareLocations(a.Location, b.Location), strings.Compare(a.Name, b.Name))
	})
	c.Tainted = slices.Compact(c.Tainted)
	// What Lean generates is counted only where nothing written is tainted.
	counts := where(c.Tainted, func(t Tainted) bool { return t.Author == "" })
	if len(counts) == 0 {
		counts = c.Tainted
	}
	theorems := len(where(counts, func(t Tainted) bool { return t.Kind == "theorem" }))
	var parts []string
	if theorems > 0 {
		parts = append(parts, counted(theorems, "theorem", "theorems"))
	}
	if others := len(counts) - theorems; others > 0 && theorems > 0 {
		parts = append(parts, counted(others, "other declaration", "other declarations"))
	} else if others > 0 {
		parts = append(parts, counted(others, "declaration", "declarations"))
	}
	what := c.What
	if strings.Contains(what, ", which") {
		what += ","
	}
	c.Message = what + " taints " + strings.Join(parts, " and ")
	c.Known = !slices.ContainsFunc(c.Tainted, func(t Tainted) bool { return !t.Known })
}
