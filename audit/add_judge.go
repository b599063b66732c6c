package audit

import (
	"context"
	"fmt"
	"slices"

	"formal/internal/engine/facts"
	"formal/internal/lean/decl"
	"formal/internal/text/suggest"
	"formal/inventory"
)

// judgeDraft checks the drafted rows, drops those to skip from the draft, and returns the facts of those to seal.
func (a *adding) judgeDraft(ctx context.Context, g *guide, decls []decl.Decl) (sealable []*rowFacts, err error) {
	before := a.draft.before
	_, p, err := a.draft.render()
	if err != nil {
		return nil, err
	}
	rows := p.rowFacts(mapped(decls, func(d decl.Decl) int { return p.places[d.Name.UserFacing()] }))
	if err := gather(ctx, g.Session, rows); err != nil {
		return nil, err
	}
	for _, r := range rows {
		was, existed := before.rowNamed(r.row.Key)
		if existed && !a.Update && len(a.Names) == 0 {
			a.result.Unchanged = append(a.result.Unchanged, r.row.Key)
			continue
		}
		c := judge(g, p.withoutLock(), r)
		var drift []Finding
		if c.Present {
			drift = driftOfRow(g, p, r, was)
		}
		switch {
		case c.Verdict == Unfinished:
			return nil, fmt.Errorf("could not read the statement of `%s`: %w", c.Name, r.statement.Err)
		case !c.Present && len(r.near) > 0:
			return nil, &UnknownName{Kind: "constant", Name: c.Name, Near: suggest.Near(c.Name, r.near)}
		case c.Verdict == CodeTheoremStatementDrift && !existed && len(c.Findings) == 1 && len(a.Names) == 0:
			c.Findings[0].Message, c.Findings[0].Hint = fmt.Sprintf("no text was found that states `%s`", c.Name), "write its row by hand"
			a.result.Skipped = append(a.result.Skipped, c.Findings...)
		case c.Verdict != OK:
			a.fail(inTermsOfAdd(c, existed)...)
		case len(drift) > 0 && !a.Update:
			a.fail(drift...)
		case a.namesNegative() && oneLine(r.row.Negative) != oneLine(a.Negative):
			return nil, fmt.Errorf("the row of `%s` has another negative\n  it says %q; --update replaces it", c.Name, oneLine(r.row.Negative))
		default:
			sealable = append(sealable, r)
			a.record(c, drift, existed, was.Digest() != r.row.Digest())
			continue
		}
		a.draft.withdraw(r.row)
	}
	return sealable, nil
}

// driftOfRow compares a row that is about to be sealed with what the lock has for its name.
func driftOfRow(g *guide, p *promises, r *rowFacts, was inventory.Row) []Finding {
	drift := driftSinceSeal(g, p, []*rowFacts{r})
	if p.lock == nil {
		return drift
	}
	if sealed, ok := p.lock.Rows[r.row.Name.String()]; ok && sealed.Row != was.Digest() && sealed.Row != r.row.Digest() {
		drift = append(drift, Finding{Code: CodeInventorySealBroken, Constant: r.row.Key, Location: p.at(was.Line),
			Message: fmt.Sprintf("the row of `%s` was edited or removed since the seal", r.row.Key), Hint: "accept that with --update"})
	}
	return drift
}

// inTermsOfAdd points the findings of a row that was never written at its theorem.
func inTermsOfAdd(c Constant, existed bool) []Finding {
	for i := range c.Findings {
		if f := &c.Findings[i]; f.Code == CodeTheoremWithoutNegativeSpace && !existed {
			f.Location, f.Hint = c.Location, `pass --negative TEXT, or give its docstring a paragraph that starts "Leaves open:"`
		}
	}
	return c.Findings
}

func (a *adding) record(c Constant, drift []Finding, existed, edited bool) {
	switch {
	case !existed:
		a.result.Added = append(a.result.Added, c.Name)
		if c.StatementReads {
			a.result.ReadBack++
		}
	case edited || len(drift) > 0:
		a.result.Updated = append(a.result.Updated, c.Name)
	default:
		a.result.Unchanged = append(a.result.Unchanged, c.Name)
	}
	// A new statement has been shown once already, against the row's old text.
	shown := slices.ContainsFunc(a.result.Accepted, func(f Finding) bool { return f.Constant == c.Name })
	a.result.Accepted = append(a.result.Accepted, where(drift, func(f Finding) bool { return !shown || f.Code != CodeTheoremStatementDrift })...)
}

// otherSeals returns what the lock's other rows mean now. That takes a build, so it
// is asked only if a row changed its meaning, and may have left a definition unused.
func (a *adding) otherSeals(ctx context.Context) (seals map[string]rowSeal, err error) {
	p, changed := a.draft.before, false
	if p.lock == nil {
		return nil, nil
	}
	var others []int
	for i, row := range p.Rows {
		was, sealed := p.lock.Rows[row.Name.String()]
		if seal, ours := a.seals[row.Name.String()]; sealed && ours {
			changed = changed || !seal.MeansAs(was)
		} else if sealed {
			others = append(others, i)
		}
	}
	if !changed || len(others) == 0 {
		return nil, nil
	}
	rows := p.rowFacts(others)
	err = a.consult(ctx, need{modules: rowModules(rows), reads: true}, func(s *facts.Session) error {
		if err := gather(ctx, s, rows); err != nil {
			return err
		}
		seals = sealRows(a.guide(s), where(rows, func(r *rowFacts) bool { return r.Decl != nil }))
		return nil
	})
	return seals, err
}
