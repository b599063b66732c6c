package audit

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"formal/allowlist"
	"formal/internal/engine/facts"
	"formal/internal/engine/snapshot"
	"formal/internal/lean/decl"
	"formal/internal/lean/lake"
	"formal/internal/lean/leanname"
)

// A Buffer is what Lean made of a module's unsaved text. The text's own code had a hand in these facts.
type Buffer struct {
	Module leanname.Name
	Text   string
	// Sources holds the file of the module, and of each import that is not the toolchain's.
	Sources map[leanname.Name]string
	// Constants are those that the text declares.
	Constants []decl.Constant
}

// Provisional judges what the declarations written in a buffer rest on, and nothing else:
// no statement is matched and no proof replayed. It builds nothing and stores nothing.
func (e *Engine) Provisional(ctx context.Context, b *Buffer) ([]Footprint, error) {
	return serve(ctx, e, func() (footprints []Footprint, err error) {
		p, err := e.optionalPromises()
		if err != nil {
			return nil, err
		}
		g := e.bufferGuide(b)
		constants := where(b.Constants, func(c decl.Constant) bool { return g.isListed(*c.Decl) })
		slices.SortFunc(constants, func(a, b decl.Constant) int { return slices.Compare(a.Decl.Selection[:], b.Decl.Selection[:]) })
		for _, c := range constants {
			r := p.factsFor(c.Decl.Ref)
			inventoried := r.row.Statement != ""
			// A row that promises no statement is judged by its footprint alone.
			r.Constant, r.row.Statement, r.row.OfferedAs, r.policy = c, "", "", allowlist.Of(r.policy.Admitted...)
			r.grounds = mapped(c.Causes, func(c decl.Cause) ground { return ground{Cause: c, inToolchain: g.Module(c.Decl.Module) == nil} })
			sortGrounds(r.grounds)
			findings := slices.Concat(unsafeFindings(r), footprintFindings(g, p.orNone(), r))
			f := Footprint{
				Name: r.row.Key, Module: b.Module.String(), Kind: c.Decl.Kind, Location: g.location(*c.Decl),
				Assumptions: assumptionsOf(r.grounds), Inventoried: inventoried, Verdict: OK, Findings: inOrder(findings),
			}
			if len(findings) > 0 {
				f.Verdict = f.Findings[0].Code
			}
			footprints = append(footprints, f)
		}
		return footprints, nil
	})
}

func (e *Engine) bufferGuide(b *Buffer) *guide {
	var modules []snapshot.Module
	for name, source := range b.Sources {
		module := snapshot.Module{Name: name, Source: source, Origin: snapshot.Dependency}
		if lake.Within(e.Top(), source) && !strings.Contains(filepath.ToSlash(source), "/.lake/") {
			module.Origin = snapshot.Repository
		}
		modules = append(modules, module)
	}
	g := e.guide(&facts.Session{Snapshot: snapshot.Of(modules)})
	g.lines[b.Module] = strings.Split(b.Text, "\n")
	return g
}
