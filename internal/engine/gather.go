package engine

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"formal/allowlist"
	"formal/internal/engine/facts"
	"formal/internal/lean/decl"
	"formal/internal/lean/lake"
	"formal/internal/lean/leanname"
	"formal/internal/rules"
	"formal/internal/sys/lists"
	"formal/internal/text/suggest"

	"golang.org/x/sync/errgroup"
)

// A Session answers one request's questions about a snapshot.
type Session struct {
	*facts.Session
	Sources *rules.SourceMap
	files   *Files
	later   laterCode
}

// RowModules lists the modules of the rows, sorted.
func RowModules(rows []*rules.RowFacts) []leanname.Name {
	return lake.SortedSet(lists.Map(rows, func(r *rules.RowFacts) leanname.Name { return r.Row.Module }))
}

// Gather fills in the facts of the rows. Footprints and statements are asked for side by side.
// A reader that has to be started imports the modules in prefetch too.
func (s *Session) Gather(ctx context.Context, inv *rules.Inventory, rows []*rules.RowFacts, prefetch ...leanname.Name) error {
	rows = lists.Filter(rows, func(r *rules.RowFacts) bool { _, failed := s.Failures[r.Row.Module]; return !failed })
	group, together := errgroup.WithContext(ctx)
	group.Go(func() error {
		statements, err := s.Statements(together, lists.Map(rows, func(r *rules.RowFacts) decl.Query {
			return decl.Query{Ref: r.Ref(), Text: r.Row.Statement, Open: r.Row.Open, Offer: r.Row.Statement != ""}
		}), prefetch...)
		for i := range statements {
			rows[i].Statement, rows[i].ReadErr = statements[i].Statement, statements[i].Err
		}
		return err
	})
	group.Go(func() error { return s.inspect(together, rows) })
	if err := group.Wait(); err != nil {
		return err
	}
	if err := s.collectAxioms(ctx, lists.Filter(rows, func(r *rules.RowFacts) bool { return r.Decl != nil && r.ReadErr == nil })); err != nil {
		return err
	}
	return s.gatherBeneath(ctx, inv, rows)
}

// collectAxioms joins the helper's footprints with the walk's.
func (s *Session) collectAxioms(ctx context.Context, rows []*rules.RowFacts) error {
	collected, err := s.CollectAxioms(ctx, lists.Map(rows, targetOf), lists.Map(rows, func(r *rules.RowFacts) decl.Constant { return r.Constant }))
	for i, c := range collected {
		rows[i].Causes, rows[i].ReadErr = slices.Concat(rows[i].Causes, c.Causes), cmp.Or(rows[i].ReadErr, c.Err)
	}
	return err
}

// gatherBeneath fills in what the constants rest on and mean, once they have been inspected.
func (s *Session) gatherBeneath(ctx context.Context, inv *rules.Inventory, rows []*rules.RowFacts) error {
	rows = lists.Filter(rows, func(r *rules.RowFacts) bool { return r.Decl != nil })
	for _, r := range rows {
		var err error
		if r.Assumptions, err = s.assumptions(ctx, r.Causes, r.Policy); err != nil {
			return err
		}
	}
	if err := s.gatherMeaning(ctx, inv, rows); err != nil {
		return err
	}
	for _, r := range lists.Filter(rows, func(r *rules.RowFacts) bool { return inv.IsTarget(r.Row.Key) }) {
		var err error
		if r.Swaps, err = s.swaps(ctx, r); err != nil {
			return err
		}
	}
	return nil
}

func targetOf(r *rules.RowFacts) decl.Target {
	return decl.Target{Ref: r.Ref(), Quiet: quietAxioms(r.Policy)}
}

func (s *Session) inspect(ctx context.Context, rows []*rules.RowFacts) error {
	constants, err := s.Constants(ctx, lists.Map(rows, targetOf))
	if err != nil {
		return err
	}
	var uses []decl.Ref
	for i, r := range rows {
		r.Constant = constants[i]
		uses = append(uses, s.Outside(r.Uses)...)
	}
	// Asked now, while the reader is still at work; gatherMeaning finds it cached.
	if _, err := s.Meaning(ctx, uses); err != nil {
		return err
	}
	offered := lists.Filter(rows, func(r *rules.RowFacts) bool { return r.Decl != nil && r.Row.OfferedAs != "" })
	hypotheses, err := s.Hypotheses(ctx, lists.Map(offered, (*rules.RowFacts).Ref))
	if err != nil {
		return err
	}
	for i, r := range offered {
		r.Hypotheses = hypotheses[i]
	}
	return s.gatherHints(ctx, lists.Filter(rows, func(r *rules.RowFacts) bool { return r.Decl == nil }))
}

// gatherHints looks for missing constants among the imports of their rows' modules, and for near names.
func (s *Session) gatherHints(ctx context.Context, missing []*rules.RowFacts) error {
	for _, module := range RowModules(missing) {
		rows := lists.Filter(missing, func(r *rules.RowFacts) bool { return r.Row.Module == module })
		found, err := s.Locate(ctx, []leanname.Name{module}, lists.Map(rows, func(r *rules.RowFacts) leanname.Name { return r.Row.Name }))
		if err != nil {
			return err
		}
		declared, err := s.Declarations(ctx, []leanname.Name{module})
		if err != nil {
			return err
		}
		names := lists.Map(declared[0], rules.NameOf)
		for i, r := range rows {
			r.Elsewhere, r.Near = found[i], suggest.Near(r.Row.Name.String(), names)
		}
	}
	return nil
}

// admittedAxioms lists, for each row, the axioms outside the toolchain that it admits and imports.
func (s *Session) admittedAxioms(ctx context.Context, rows []*rules.RowFacts) ([][]decl.Ref, error) {
	words := map[string]bool{}
	for _, r := range rows {
		for _, word := range r.Policy.Admitted {
			words[word] = true
		}
	}
	var names []leanname.Name
	for _, word := range slices.Sorted(maps.Keys(words)) {
		if name, err := leanname.Parse(word); err == nil && word != allowlist.NativeEvaluation && !slices.Contains(allowlist.Standard, word) {
			names = append(names, name)
		}
	}
	found, err := s.Locate(ctx, RowModules(rows), names)
	axioms := lists.Filter(slices.Concat(found...), func(d decl.Decl) bool { return d.Kind == "axiom" && !s.InToolchain(d.Module) })
	return lists.Map(rows, func(r *rules.RowFacts) []decl.Ref {
		admitted := r.SealableAxioms()
		for _, axiom := range axioms {
			if slices.Contains(r.Policy.Admitted, rules.NameOf(axiom)) && !slices.Contains(admitted, axiom.Ref) && s.Imports(r.Row.Module, axiom.Module) {
				admitted = append(admitted, axiom.Ref)
			}
		}
		return admitted
	}), err
}

func (s *Session) gatherMeaning(ctx context.Context, inv *rules.Inventory, rows []*rules.RowFacts) error {
	admitted, err := s.admittedAxioms(ctx, rows)
	if err != nil {
		return err
	}
	var roots []decl.Ref
	for i, r := range rows {
		roots = append(append(roots, s.Outside(r.Roots())...), slices.Concat(admitted[i], bodyRefs(r))...)
	}
	meaning, err := s.Meaning(ctx, roots)
	if err != nil {
		return err
	}
	for i, r := range rows {
		uses := s.Outside(r.Roots())
		r.Beneath, r.Evaluated = s.reach(meaning, uses...), s.reach(meaning, bodyRefs(r)...)
		r.Admitted = lists.Map(admitted[i], func(axiom decl.Ref) []*rules.Reached { return s.reach(meaning, axiom) })
		r.TermDigest = s.TermDigest(r.Type)
		r.MeaningDigest = meaning.CodeDigest(meaning.DeepDigest(r.Shape, uses), r.Bodies())
		r.FullDigest = meaning.DeepDigest(r.MeaningDigest, r.SealableAxioms())
		r.V1TermDigest = s.V1TermDigest(r.Term)
		r.V1MeaningDigest = meaning.V1DeepDigest(r.V1TermDigest, s.Outside(r.Uses))
		// A finding quotes the definitions that drifted. No other row is worth the reading.
		if sealed, ok := inv.SealedRow(r.Row); ok && (sealed.Meaning != r.Seal(inv.Lock.IsV1).Meaning || len(r.Admitted) > 0) {
			s.files.LoadDefinitions(s.Sources, r)
		}
	}
	return s.gatherRenamedV1(ctx, inv, rows, meaning)
}

func bodyRefs(r *rules.RowFacts) []decl.Ref {
	return lists.Map(r.Bodies(), func(b decl.Body) decl.Ref { return b.Ref })
}

// reach is Reach in the types of package rules.
func (s *Session) reach(meaning facts.Meaning, roots ...decl.Ref) []*rules.Reached {
	found := s.Reach(meaning, roots)
	converted := make(map[*facts.Reached]*rules.Reached, len(found))
	return lists.Map(found, func(d *facts.Reached) *rules.Reached {
		converted[d] = &rules.Reached{Definition: d.Definition, From: converted[d.From]}
		return converted[d]
	})
}

// Written lists the declarations whose names stand in the source of the modules that build, in its order.
func (s *Session) Written(ctx context.Context, modules []leanname.Name) (written []decl.Decl, err error) {
	modules = s.Sources.Usable(modules)
	declared, err := s.Declarations(ctx, modules)
	for i, decls := range declared {
		s.files.loadText(s.Sources, modules[i])
		written = append(written, lists.Filter(rules.BySource(decls), s.Sources.IsWritten)...)
	}
	return written, err
}
