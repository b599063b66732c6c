package inspect

import (
	"context"
	"slices"

	"formal/internal/engine/snapshot"
	"formal/internal/lean/decl"
	"formal/internal/lean/leanname"
	"formal/internal/lean/library"
	"formal/internal/lean/olean"
	"formal/internal/lean/term"
	"formal/internal/sys/lists"
)

// A rewrite is a theorem @from = @to, by which the compiler may run one in the place of the other.
type rewrite struct {
	lemma, from, to term.Const
	// isMarked says that the lemma has the attribute `csimp`. A local one leaves no trace, so the shape has to do.
	isMarked bool
}

func (f *Footprints) asRewrites(ids []term.Const, isMarked bool) (all []rewrite) {
	for _, id := range ids {
		if parts, ok := f.equation(id); ok && parts[1] != 0 && parts[2] != 0 {
			all = append(all, rewrite{id, parts[1], parts[2], isMarked})
		}
	}
	return all
}

func (f *Footprints) equationsOf(m *library.Module) []rewrite {
	if _, known := f.equations[m]; !known {
		var ids []term.Const
		for id := m.First; id < m.End(); id++ {
			ids = append(ids, id)
		}
		f.equations[m] = f.asRewrites(ids, false)
	}
	return f.equations[m]
}

// rewritesIn lists those from outside the toolchain that a module sees, by the name of the function that they replace.
func (f *Footprints) rewritesIn(scope *library.Module, native bool) map[leanname.Name][]rewrite {
	var all []rewrite
	for _, m := range lists.Filter(f.Modules, func(m *library.Module) bool { return !m.InToolchain && scope.Sees(m) }) {
		for _, name := range slices.SortedFunc(f.entriesOf(m, olean.CSimpLemmas).Keys(), leanname.Compare) {
			all = append(all, f.asRewrites(f.inSight(m, name), true)...)
		}
		if native || f.modules[m.Index].Origin <= snapshot.Repository {
			all = append(all, f.equationsOf(m)...)
		}
	}
	rewrites := map[leanname.Name][]rewrite{}
	for _, r := range all {
		rewrites[f.Name(r.from)] = append(rewrites[f.Name(r.from)], r)
	}
	return rewrites
}

// inSight returns every declaration of a name that a module sees.
func (c *Catalog) inSight(scope *library.Module, name leanname.Name) (all []term.Const) {
	for id := c.Resolve(scope, name); id != 0; id = c.Before(scope, id) {
		all = append(all, id)
	}
	return all
}

// mayPrecede reports whether a lemma may have been there when a declaration was compiled.
func (c *Catalog) mayPrecede(lemma, id term.Const) bool {
	if c.Home(lemma) != c.Home(id) {
		return c.Home(id).Sees(c.Home(lemma))
	}
	first, second := c.Describe(lemma), c.Describe(id)
	return !first.Author.IsZero() || second.Range == decl.Range{} || slices.Compare(first.Range[:2], second.Range[2:]) < 0
}

// Code answers each query.
func (f *Footprints) Code(ctx context.Context, queries []decl.CodeQuery) ([]decl.Code, error) {
	return lists.Map(queries, func(q decl.CodeQuery) decl.Code {
		scope := f.Module(q.Module)
		s := codeSearch{Footprints: f, scope: scope, rewrites: f.rewritesIn(scope, q.Native), roots: lists.Map(q.Roots, f.Lookup), local: q.Local}
		s.run(ctx)
		return s.code
	}), f.Err()
}

type codeSearch struct {
	*Footprints
	scope    *library.Module
	rewrites map[leanname.Name][]rewrite
	roots    []term.Const
	local    []string
	code     decl.Code
}

func (s *codeSearch) run(ctx context.Context) {
	var open []term.Const
	seen := map[term.Const]bool{0: true}
	visit := func(ids []term.Const) {
		for _, id := range ids {
			if !seen[id] {
				seen[id], open = true, append(open, id)
			}
		}
	}
	for visit(s.roots); len(open) > 0; open = open[1:] {
		id := open[0]
		if s.declaration(id).Kind == term.Theorem && !slices.Contains(s.roots, id) {
			continue
		}
		if err := s.graph.Read(ctx, id); err != nil {
			s.note(err)
			return
		}
		edges := s.graph.Node(id).Edges
		if !s.Home(id).InToolchain {
			s.noteReplaced(id)
			s.noteBodies(leanname.Name{}, lists.Filter(edges, func(used term.Const) bool { return s.declaration(used).Safety != term.Safe && !s.isGeneratedTwin(id) }))
		}
		visit(edges)
		visit(s.replacements(id))
	}
}

func (s *codeSearch) noteReplaced(id term.Const) {
	d := s.describeInFull(id)
	if d.Traits = lists.Filter(d.Traits, func(trait string) bool { return trait == "extern" || trait == "implemented_by" }); len(d.Traits) > 0 {
		s.code.Replaced = append(s.code.Replaced, d)
	}
}

func (s *codeSearch) noteBodies(replaced leanname.Name, ids []term.Const) {
	for _, id := range ids {
		if body := (decl.Body{Ref: s.Ref(id), For: replaced}); !s.Home(id).InToolchain && !slices.Contains(s.code.Bodies, body) {
			s.code.Bodies = append(s.code.Bodies, body)
		}
	}
}

// isGeneratedTwin reports whether a declaration is Lean's compiled copy of a recursive definition that the logic sees.
func (c *Catalog) isGeneratedTwin(id term.Const) bool {
	name, _, _ := c.Name(id).Split()
	original := c.Declared(c.Home(id), name)
	return c.Name(id) == compiledTwin(name) && original != 0 && c.declaration(original).Kind == term.Definition && !c.has(id, olean.Ranges)
}

// replacements returns what may run in the place of a declaration.
func (s *codeSearch) replacements(id term.Const) []term.Const {
	name := s.Name(id)
	implementation, err := s.entriesOf(s.Home(id), olean.ImplementedBy).Name(name)
	s.note(err)
	all := slices.Concat(s.inSight(s.scope, compiledTwin(name)), s.inSight(s.scope, implementation))
	s.noteBodies(name, lists.Filter(all, func(other term.Const) bool { return !s.isGeneratedTwin(other) }))
	for _, r := range s.rewrites[name] {
		_, word, _ := s.Name(r.lemma).Split()
		if !r.isMarked && !slices.Contains(s.local, word) && !slices.ContainsFunc(s.roots, func(root term.Const) bool { return s.mayPrecede(r.lemma, root) }) {
			continue
		}
		if !slices.ContainsFunc(s.code.Rewrites, func(known decl.Rewrite) bool { return known.Lemma.Ref == s.Ref(r.lemma) }) {
			s.code.Rewrites = append(s.code.Rewrites, decl.Rewrite{Lemma: s.Describe(r.lemma), From: s.Describe(id), To: s.Describe(r.to)})
		}
		all = append(all, s.inSight(s.scope, s.Name(r.to))...)
	}
	return all
}
