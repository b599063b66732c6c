package audit

import (
	"context"
	"maps"
	"slices"

	"formal/allowlist"
	"formal/internal/engine/facts"
	"formal/internal/lean/decl"
	"formal/internal/lean/lake"
	"formal/internal/lean/leanname"
	"formal/internal/text/suggest"
	"formal/inventory"

	"golang.org/x/sync/errgroup"
)

// rowFacts is all that the rules need to judge one row.
type rowFacts struct {
	row    inventory.Row
	policy allowlist.Policy
	// failure is set if the row's module cannot be used.
	failure *lake.Failure
	decl.Constant
	// elsewhere and near help to find a constant that the module does not declare.
	elsewhere []decl.Decl
	near      []string

	grounds    []ground
	statement  facts.Statement
	hypotheses []decl.Hypothesis

	meaning facts.Meaning
	// admitted lists every axiom that the row admits and can see, so that editing a proof changes no digest.
	admitted []decl.Ref
	// beneath lists the definitions under the statement.
	beneath                   []*facts.Reached
	termDigest, meaningDigest string
}

func (r *rowFacts) ref() decl.Ref { return decl.Ref{Name: r.row.Name, Module: r.row.Module} }

// sealableAxioms returns the admitted axioms that the row reaches and that count by content, not by name.
func (r *rowFacts) sealableAxioms() (axioms []decl.Ref) {
	for _, on := range r.grounds {
		if on.isAxiom() && !on.inToolchain && r.policy.Admits(on.axiom()) && allowlist.Classify(on.axiom()) == allowlist.ClassOther {
			axioms = append(axioms, on.Decl.Ref)
		}
	}
	return axioms
}

func (p *promises) rowFacts(indices []int) []*rowFacts {
	return mapped(indices, func(i int) *rowFacts { return &rowFacts{row: p.Rows[i], policy: p.policies[i]} })
}

func rowModules(rows []*rowFacts) []leanname.Name {
	return lake.SortedSet(mapped(rows, func(r *rowFacts) leanname.Name { return r.row.Module }))
}

func where[T any](items []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keep(item) })
}

// gather fills in the facts of the rows. The inspector and the reader work side by side.
// A reader that has to be started imports the modules in ahead too.
func gather(ctx context.Context, s *facts.Session, rows []*rowFacts, ahead ...leanname.Name) error {
	for _, r := range rows {
		if failure, failed := s.Failures[r.row.Module]; failed {
			r.failure = &failure
		}
	}
	rows = where(rows, func(r *rowFacts) bool { return r.failure == nil })
	group, together := errgroup.WithContext(ctx)
	group.Go(func() error {
		statements, err := s.Statements(together, mapped(rows, func(r *rowFacts) decl.Query {
			return decl.Query{Ref: r.ref(), Text: r.row.Statement, Open: r.row.Open, Offer: r.row.Statement != ""}
		}), ahead...)
		for i := range statements {
			rows[i].statement = statements[i]
		}
		return err
	})
	group.Go(func() error { return inspect(together, s, rows) })
	if err := group.Wait(); err != nil {
		return err
	}
	rows = where(rows, func(r *rowFacts) bool { return r.Decl != nil })
	for _, r := range rows {
		var err error
		if r.grounds, err = grounds(ctx, s, r.Causes, r.policy); err != nil {
			return err
		}
	}
	return gatherMeaning(ctx, s, rows)
}

func inspect(ctx context.Context, s *facts.Session, rows []*rowFacts) error {
	constants, err := s.Constants(ctx, mapped(rows, func(r *rowFacts) decl.Target {
		return decl.Target{Ref: r.ref(), Quiet: quietAxioms(r.policy)}
	}))
	if err != nil {
		return err
	}
	var uses []decl.Ref
	for i, r := range rows {
		r.Constant = constants[i]
		uses = append(uses, s.Outside(r.Uses)...)
	}
	// Asked now, while the reader is still at work; gatherMeaning finds it remembered.
	if _, err := s.Meaning(ctx, uses); err != nil {
		return err
	}
	offered := where(rows, func(r *rowFacts) bool { return r.Decl != nil && r.row.OfferedAs != "" })
	hypotheses, err := s.Hypotheses(ctx, mapped(offered, (*rowFacts).ref))
	if err != nil {
		return err
	}
	for i, r := range offered {
		r.hypotheses = hypotheses[i]
	}
	return gatherLeads(ctx, s, where(rows, func(r *rowFacts) bool { return r.Decl == nil }))
}

// gatherLeads looks for missing constants among the imports of their rows' modules, and for near names.
func gatherLeads(ctx context.Context, s *facts.Session, missing []*rowFacts) error {
	for _, module := range rowModules(missing) {
		rows := where(missing, func(r *rowFacts) bool { return r.row.Module == module })
		found, err := s.Locate(ctx, []leanname.Name{module}, mapped(rows, func(r *rowFacts) leanname.Name { return r.row.Name }))
		if err != nil {
			return err
		}
		declared, err := s.Declarations(ctx, []leanname.Name{module})
		if err != nil {
			return err
		}
		names := mapped(declared[0], nameOf)
		for i, r := range rows {
			r.elsewhere, r.near = found[i], suggest.Near(r.row.Name.String(), names)
		}
	}
	return nil
}

func gatherAdmitted(ctx context.Context, s *facts.Session, rows []*rowFacts) error {
	words := map[string]bool{}
	for _, r := range rows {
		for _, word := range r.policy.Admitted {
			words[word] = true
		}
	}
	var names []leanname.Name
	for _, word := range slices.Sorted(maps.Keys(words)) {
		if name, err := leanname.Parse(word); err == nil && word != allowlist.NativeEvaluation && !slices.Contains(allowlist.Standard, word) {
			names = append(names, name)
		}
	}
	found, err := s.Locate(ctx, rowModules(rows), names)
	axioms := where(slices.Concat(found...), func(d decl.Decl) bool { return d.Kind == "axiom" && !s.InToolchain(d.Module) })
	for _, r := range rows {
		r.admitted = r.sealableAxioms()
		for _, axiom := range axioms {
			if slices.Contains(r.policy.Admitted, nameOf(axiom)) && !slices.Contains(r.admitted, axiom.Ref) && s.Imports(r.row.Module, axiom.Module) {
				r.admitted = append(r.admitted, axiom.Ref)
			}
		}
	}
	return err
}

func gatherMeaning(ctx context.Context, s *facts.Session, rows []*rowFacts) error {
	if err := gatherAdmitted(ctx, s, rows); err != nil {
		return err
	}
	var roots []decl.Ref
	for _, r := range rows {
		roots = append(append(roots, s.Outside(r.Uses)...), r.admitted...)
	}
	meaning, err := s.Meaning(ctx, roots)
	if err != nil {
		return err
	}
	for _, r := range rows {
		uses := s.Outside(r.Uses)
		r.meaning, r.beneath = meaning, s.Reach(meaning, uses)
		r.termDigest = s.TermDigest(r.Term)
		r.meaningDigest = meaning.DeepDigest(r.termDigest, uses)
	}
	return nil
}
