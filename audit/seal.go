package audit

import (
	"context"
	"maps"
	"slices"

	"formal/internal/lean/lake"
	"formal/internal/sys/atomicfile"
	"formal/internal/text/suggest"
	"formal/inventory"
)

// SealOptions say which changes to an existing lock are meant.
type SealOptions struct {
	// Accept allows changes: those that Names lists, or if it is empty, all.
	Accept bool
	// Names are rows, tables such as "claim", or citations of records.
	Names []string
}

// A SealResult says what Seal found and did.
type SealResult struct {
	// Report is the check, without the lock, that must pass first.
	Report *Report
	// Accepted are the changes since the last seal that are now sealed, and Pending those that are not.
	Accepted, Pending []Finding
	Written           bool
}

// A rowSeal is what the lock holds for one row.
type rowSeal struct {
	inventory.SealedRow
	definitions []inventory.SealedDefinition
}

// Seal passes a check, then writes the lock. It changes an existing lock only as options allow.
func (e *Engine) Seal(ctx context.Context, options SealOptions) (*SealResult, error) {
	return edit(ctx, e, func() (*SealResult, error) {
		p, err := e.promises()
		if err != nil {
			return nil, err
		}
		result := &SealResult{}
		var seals map[string]rowSeal
		changes := sealFindings(e, p, false)
		result.Report, err = e.check(ctx, p.withoutLock(), nil, func(g *guide, rows []*rowFacts) error {
			rows = where(rows, func(r *rowFacts) bool { return r.Decl != nil })
			changes = append(changes, driftSinceSeal(g, p, rows)...)
			seals = sealRows(g, rows)
			return nil
		})
		if err != nil || result.Report.Err() != nil {
			return result, err
		}
		accepts, err := acceptance(p, options)
		if err != nil {
			return nil, err
		}
		for _, f := range changes {
			if accepts(subjectOf(f)) {
				result.Accepted = append(result.Accepted, f)
			} else {
				result.Pending = append(result.Pending, f)
			}
		}
		if len(result.Pending) > 0 && !options.Accept {
			return result, nil
		}
		if len(options.Names) == 0 {
			accepts = func(string) bool { return true }
		}
		lock := resealed(p, seals, accepts)
		if result.Written = p.lock == nil || !slices.Equal(lock.Bytes(), p.lock.Bytes()); result.Written {
			err = atomicfile.Write(e.lockPath(), lock.Bytes())
		}
		return result, err
	})
}

// edit serves a request that writes the inventory, the lock or the baseline, one at a time among all processes.
func edit[T any](ctx context.Context, e *Engine, request func() (T, error)) (T, error) {
	return serve(ctx, e, func() (result T, err error) {
		unlock, err := lake.LockEdits(ctx, e.Root())
		if err != nil {
			return result, err
		}
		defer unlock()
		return request()
	})
}

func driftSinceSeal(g *guide, p *promises, rows []*rowFacts) (findings []Finding) {
	for _, r := range rows {
		for _, f := range sealedRowFindings(g, p, r) {
			f.Constant = r.row.Key
			if f.Location.File == "" {
				f.Location = g.location(*r.Decl)
			}
			findings = append(findings, f)
		}
	}
	return findings
}

// subjectOf returns the name by which a change is accepted.
func subjectOf(change Finding) string {
	if change.Code == CodeInventorySealBroken {
		return change.Cause
	}
	return inventory.CanonicalAssumption(change.Constant)
}

// acceptance returns the test for which names the options accept.
func acceptance(p *promises, options SealOptions) (func(name string) bool, error) {
	if len(options.Names) == 0 {
		return func(string) bool { return options.Accept }, nil
	}
	known := mapped(p.Rows, func(row inventory.Row) string { return row.Name.String() })
	known = slices.AppendSeq(slices.AppendSeq(known, maps.Keys(p.TableDigests())), maps.Keys(p.sections))
	if lock := p.lock; lock != nil {
		known = slices.AppendSeq(slices.AppendSeq(slices.AppendSeq(known, maps.Keys(lock.Rows)), maps.Keys(lock.Tables)), maps.Keys(lock.Records))
		known = append(known, lock.Unsealed...)
	}
	named := map[string]bool{}
	for _, name := range options.Names {
		if !slices.Contains(known, name) {
			name = inventory.CanonicalAssumption(name)
		}
		if named[name] = true; !slices.Contains(known, name) {
			return nil, &UnknownName{Kind: "row, table or cited section", Name: name, Near: suggest.Near(name, sortedSet(known))}
		}
	}
	return func(name string) bool { return named[name] }, nil
}

// sealRows returns what the lock would hold for each row.
func sealRows(g *guide, rows []*rowFacts) map[string]rowSeal {
	seals := map[string]rowSeal{}
	for _, r := range rows {
		seals[r.row.Name.String()] = sealRow(g, r)
	}
	return seals
}

func sealRow(g *guide, r *rowFacts) rowSeal {
	seal := rowSeal{SealedRow: inventory.SealedRow{
		Row: r.row.Digest(), Term: r.termDigest, Meaning: r.meaningDigest,
		Statement: r.statement.Printed, Source: g.file(r.row.Module), Axioms: map[string]string{},
	}}
	for _, axiom := range r.admitted {
		d := r.meaning[axiom]
		seal.Axioms[axiomKey(d.Decl, d.Deep, seal.Axioms)] = d.Deep
	}
	for _, d := range slices.Concat(r.beneath, g.Reach(r.meaning, r.admitted)) {
		sealed := sealedForm(g, d.Definition)
		if g.InRepository(d.Module) {
			sealed.Text = g.source(d.Decl)
		}
		seal.definitions = append(seal.definitions, sealed)
	}
	return seal
}

// resealed returns the lock with what accepts allows brought up to date.
func resealed(p *promises, seals map[string]rowSeal, accepts func(name string) bool) *inventory.Lock {
	old := p.lock
	if old == nil {
		// A first seal has no drift to accept, so it takes every table as it is.
		old = &inventory.Lock{Tables: p.TableDigests(), Records: p.sections}
		old.Unsealed = mapped(p.Rows, func(row inventory.Row) string { return row.Name.String() })
	}
	rows := map[string]inventory.SealedRow{}
	for name, seal := range seals {
		rows[name] = seal.SealedRow
	}
	lock := &inventory.Lock{
		Rows: updated(old.Rows, rows, accepts), Unsealed: where(old.Unsealed, func(name string) bool { return !accepts(name) }),
		Tables: updated(old.Tables, p.TableDigests(), accepts), Records: updated(old.Records, p.sections, accepts),
	}
	// An unchanged digest keeps its text, so that renaming a variable does not touch the lock.
	for name, row := range lock.Rows {
		if was := old.Rows[name]; was.Term == row.Term {
			row.Statement = was.Statement
			lock.Rows[name] = row
		}
	}
	lock.Definitions = definitionsUnder(lock.Rows, seals, old.Definitions)
	return lock
}

// definitionsUnder returns the definitions that the sealed rows may refer to. The lock does not say which
// row reaches which, so none can go until every row is known to mean what the lock says.
func definitionsUnder(rows map[string]inventory.SealedRow, now map[string]rowSeal, old []inventory.SealedDefinition) []inventory.SealedDefinition {
	type version struct{ name, digest string }
	kept, allHold := map[version]inventory.SealedDefinition{}, true
	for _, name := range slices.Sorted(maps.Keys(rows)) {
		seal, seen := now[name]
		if !seen || !seal.MeansAs(rows[name]) {
			allHold = false
			continue
		}
		for _, d := range seal.definitions {
			if _, ok := kept[version{d.Name, d.Digest}]; !ok {
				kept[version{d.Name, d.Digest}] = d
			}
		}
	}
	for _, d := range old {
		if _, current := kept[version{d.Name, d.Digest}]; current || !allHold {
			kept[version{d.Name, d.Digest}] = d
		}
	}
	return slices.Collect(maps.Values(kept))
}

// updated takes the entries of now that accepts allows, and those of old otherwise.
func updated[V any](old, now map[string]V, accepts func(string) bool) map[string]V {
	result := map[string]V{}
	for name, value := range old {
		if !accepts(name) {
			result[name] = value
		}
	}
	for name, value := range now {
		if accepts(name) {
			result[name] = value
		}
	}
	return result
}
