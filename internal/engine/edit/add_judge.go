package edit

import (
	"context"
	"fmt"
	"slices"

	"formal/internal/engine"
	"formal/internal/lean/decl"
	"formal/internal/report"
	"formal/internal/rules"
	"formal/internal/sys/lists"
	"formal/internal/text/suggest"
	"formal/internal/text/textfile"
	"formal/inventory"
)

// judgeDraft checks the drafted rows, drops those to skip from the draft, and returns the facts of those to seal.
func (a *adder) judgeDraft(ctx context.Context, s *engine.Session, decls []decl.Decl) (sealable []*rules.RowFacts, err error) {
	before, src := a.draft.before, s.Sources
	_, inv, err := a.draft.render()
	if err != nil {
		return nil, err
	}
	rows := lists.Map(decls, func(d decl.Decl) *rules.RowFacts { return inv.NewRow(d.Ref) })
	if err := s.Gather(ctx, inv, rows); err != nil {
		return nil, err
	}
	for _, r := range rows {
		was, existed := before.RowNamed(r.Row.Key)
		if existed && !a.Update && len(a.Names) == 0 {
			a.result.Unchanged = append(a.result.Unchanged, r.Row.Key)
			continue
		}
		c := rules.Row(src, inv.WithoutLock(), r)
		var drift []report.Finding
		if c.Present {
			drift = driftOfRow(src, inv, r, was)
		}
		switch {
		case c.Verdict == report.Unfinished:
			return nil, r.Unfinished()
		case inv.HasV1Lock() && !existed && (c.Evidence == report.Defined || len(r.Bodies()) > 0):
			return nil, fmt.Errorf("version 1 of the lock cannot hold all that `%s` means\n  run `formal seal` first, which upgrades it", c.Name)
		case !c.Present && len(r.Near) > 0:
			return nil, &report.UnknownName{Kind: "constant", Name: c.Name, Near: suggest.Near(c.Name, r.Near)}
		case c.Verdict == report.CodeTheoremStatementDrift && !existed && len(c.Findings) == 1 && len(a.Names) == 0:
			c.Findings[0].Message, c.Findings[0].Hint = fmt.Sprintf("no text was found that states `%s`", c.Name), "write its row by hand"
			a.result.Skipped = append(a.result.Skipped, c.Findings...)
		case c.Verdict != report.OK:
			a.fail(inTermsOfAdd(c, existed)...)
		case len(drift) > 0 && !a.Update:
			a.fail(drift...)
		case a.namesNegative() && textfile.OneLine(r.Row.Negative) != textfile.OneLine(a.Negative):
			return nil, fmt.Errorf("the row of `%s` has another negative\n  it says %q; --update replaces it", c.Name, textfile.OneLine(r.Row.Negative))
		default:
			sealable = append(sealable, r)
			a.record(c, drift, existed, was.Digest() != r.Row.Digest())
			continue
		}
		a.draft.withdraw(r.Row)
	}
	return sealable, nil
}

// driftOfRow compares a row that is about to be sealed with what the lock has for its name.
func driftOfRow(src *rules.SourceMap, inv *rules.Inventory, r *rules.RowFacts, was inventory.Row) []report.Finding {
	drift := rules.DriftSinceSeal(src, inv, []*rules.RowFacts{r})
	if sealed, ok := inv.SealedRow(r.Row); ok && !was.IsSealedBy(sealed.Row) && !r.Row.IsSealedBy(sealed.Row) {
		drift = append(drift, report.Finding{Code: report.CodeInventorySealBroken, Constant: r.Row.Key, Location: inv.At(was.Line),
			Message: fmt.Sprintf("the row of `%s` was edited or removed since the seal", r.Row.Key), Hint: "accept that with --update"})
	}
	return drift
}

// inTermsOfAdd points the findings of a row that was never written at its theorem.
func inTermsOfAdd(c report.Constant, existed bool) []report.Finding {
	for i := range c.Findings {
		if f := &c.Findings[i]; f.Code == report.CodeTheoremWithoutNegativeSpace && !existed {
			f.Location, f.Hint = c.Location, `pass --negative TEXT, or give its docstring a paragraph that starts "Leaves open:"`
		} else if f.Code == report.CodeProofHoleAssumption && !existed && !c.Pending {
			f.Hint = "finish the proof, or promise the statement now with --pending"
		}
	}
	return c.Findings
}

func (a *adder) record(c report.Constant, drift []report.Finding, existed, edited bool) {
	a.result.Notes = append(a.result.Notes, c.HollowNotes()...)
	switch {
	case !existed:
		a.result.Added = append(a.result.Added, c.Name)
		if c.Evidence == report.Pending {
			a.result.Pending++
		}
		if c.StatementReads {
			a.result.ReadBack++
		}
	case edited || len(drift) > 0:
		a.result.Updated = append(a.result.Updated, c.Name)
	default:
		a.result.Unchanged = append(a.result.Unchanged, c.Name)
	}
	// A new statement has been shown once already, against the row's old text.
	shown := slices.ContainsFunc(a.result.Accepted, func(f report.Finding) bool { return f.Constant == c.Name })
	a.result.Accepted = append(a.result.Accepted, lists.Filter(drift, func(f report.Finding) bool { return !shown || f.Code != report.CodeTheoremStatementDrift })...)
}

// otherSeals returns what the lock's other rows mean now. That takes a build, so it
// is asked only if a row changed its meaning, and may have left a definition unused.
func (a *adder) otherSeals(ctx context.Context) (seals map[string]rowSeal, err error) {
	inv, changed := a.draft.before, false
	var others []*rules.RowFacts
	for _, r := range inv.NewRows(nil) {
		was, sealed := inv.SealedRow(r.Row)
		if seal, ours := a.seals[r.Row.Name.String()]; sealed && ours {
			changed = changed || !seal.MeansAs(was)
		} else if sealed {
			others = append(others, r)
		}
	}
	if !changed || len(others) == 0 {
		return nil, nil
	}
	err = a.pkg.Builder.WithSession(ctx, engine.Need{Modules: engine.RowModules(others), Reads: true}, func(s *engine.Session) error {
		if err := s.Gather(ctx, inv, others); err != nil {
			return err
		}
		seals = sealRows(a.pkg.Files, s.Sources, inv.HasV1Lock(), lists.Filter(others, func(r *rules.RowFacts) bool { return r.Decl != nil }))
		return nil
	})
	return seals, err
}
