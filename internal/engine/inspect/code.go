package inspect

import (
	"context"
	"slices"

	"formal/internal/lean/decl"
	"formal/internal/lean/leanname"
	"formal/internal/lean/olean"
	"formal/internal/lean/term"
	"formal/internal/sys/lists"
)

// A rewrite is a theorem @f = @g, by which the compiler may run g for f.
type rewrite struct{ lemma, target term.Const }

// rewrites lists those outside the toolchain, by the name of f. A `local csimp` leaves no trace, so the shape has to do.
func (f *Footprints) rewrites() map[leanname.Name][]rewrite {
	rewrites := map[leanname.Name][]rewrite{}
	for _, m := range f.Modules {
		for id := m.First; id < m.End() && !m.InToolchain; id++ {
			if parts, ok := f.equation(id); ok && parts[1] != 0 && parts[2] != 0 {
				rewrites[f.Name(parts[1])] = append(rewrites[f.Name(parts[1])], rewrite{id, parts[2]})
			}
		}
	}
	return rewrites
}

// Code returns, for each declaration, what evaluating its terms can run.
func (f *Footprints) Code(ctx context.Context, refs []decl.Ref) ([]decl.Code, error) {
	if f.allRewrites == nil {
		f.allRewrites = f.rewrites()
	}
	return lists.Map(refs, func(ref decl.Ref) decl.Code { return f.codeOf(ctx, f.Lookup(ref)) }), f.Err()
}

func (f *Footprints) codeOf(ctx context.Context, root term.Const) (code decl.Code) {
	scope, seen := f.Home(root), map[term.Const]bool{root: true}
	for open := []term.Const{root}; len(open) > 0; open = open[1:] {
		id := open[0]
		if id != root && f.declaration(id).Kind == term.Theorem {
			continue
		}
		if err := f.graph.Read(ctx, id); err != nil {
			f.note(err)
			break
		}
		if !f.Home(id).InToolchain {
			d := f.describeInFull(id)
			if d.Traits = lists.Filter(d.Traits, func(trait string) bool { return trait == "extern" || trait == "implemented_by" }); len(d.Traits) > 0 {
				code.Replaced = append(code.Replaced, d)
			}
		}
		replacement, err := f.entriesOf(f.Home(id), olean.ImplementedBy).Name(f.Name(id))
		f.note(err)
		others := []leanname.Name{compiledTwin(f.Name(id)), replacement}
		for _, r := range f.allRewrites[f.Name(id)] {
			if scope.Sees(f.Home(r.lemma)) {
				code.Lemmas, others = append(code.Lemmas, f.Describe(r.lemma)), append(others, f.Name(r.target))
			}
		}
		next := slices.Clone(f.graph.Node(id).Edges)
		for _, name := range others {
			for other := f.Resolve(scope, name); other != 0; other = f.Before(scope, other) {
				next = append(next, other)
			}
		}
		for _, other := range next {
			if !seen[other] {
				seen[other], open = true, append(open, other)
			}
		}
	}
	return code
}
