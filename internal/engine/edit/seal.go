package edit

import (
	"context"
	"maps"
	"slices"

	"formal/internal/engine"
	"formal/internal/report"
	"formal/internal/rules"
	"formal/internal/sys/atomicfile"
	"formal/internal/sys/lists"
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
	Report *report.Report
	// Accepted are the changes since the last seal that are now sealed, and Pending those that are not.
	Accepted, Pending []report.Finding
	Written           bool
}

// Seal passes a check, then writes the lock. It changes an existing lock only as options allow.
func Seal(ctx context.Context, e *engine.Engine, options SealOptions) (*SealResult, error) {
	return exclusive(ctx, e, func(pkg *engine.Package) (*SealResult, error) {
		gathered, err := pkg.GatherCheck(ctx, nil)
		if err != nil {
			return nil, err
		}
		inv, src, result := gathered.Inventory, gathered.Sources, &SealResult{}
		// The lock is what will be replaced, so this check neither enforces nor requires it.
		gathered.Inventory, gathered.Locked = inv.WithoutLock(), false
		result.Report, err = rules.Check(gathered)
		if err != nil || result.Report.Err() != nil {
			return result, err
		}
		seals := sealRows(pkg.Files, src, gathered.Rows)
		changes := append(rules.LockFindings(inv, false), rules.DriftSinceSeal(src, inv, gathered.Rows)...)
		accepts, err := acceptance(inv, options)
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
		lock := resealed(inv, seals, accepts)
		result.Written = inv.Lock == nil || !slices.Equal(lock.Bytes(), inv.Lock.Bytes())
		if result.Written {
			err = atomicfile.Write(pkg.Files.LockPath(), lock.Bytes())
		}
		return result, err
	})
}

// subjectOf returns the name by which a change is accepted.
func subjectOf(change report.Finding) string {
	if change.Code == report.CodeInventorySealBroken {
		return change.Cause
	}
	return inventory.CanonicalAssumption(change.Constant)
}

// acceptance returns the test for which names the options accept.
func acceptance(inv *rules.Inventory, options SealOptions) (func(name string) bool, error) {
	if len(options.Names) == 0 {
		return func(string) bool { return options.Accept }, nil
	}
	known := lists.Map(inv.Rows, func(row inventory.Row) string { return row.Name.String() })
	known = slices.AppendSeq(slices.AppendSeq(known, maps.Keys(inv.TableDigests())), maps.Keys(inv.Sections))
	if lock := inv.Lock; lock != nil {
		known = slices.AppendSeq(slices.AppendSeq(slices.AppendSeq(known, maps.Keys(lock.Rows)), maps.Keys(lock.Tables)), maps.Keys(lock.Records))
		known = append(known, lock.Unsealed...)
	}
	named := map[string]bool{}
	for _, name := range options.Names {
		if !slices.Contains(known, name) {
			name = inventory.CanonicalAssumption(name)
		}
		named[name] = true
		if !slices.Contains(known, name) {
			return nil, &report.UnknownName{Kind: "row, table or cited section", Name: name, Near: suggest.Near(name, lists.SortedSet(known))}
		}
	}
	return func(name string) bool { return named[name] }, nil
}

// A rowSeal is what the lock holds for one row.
type rowSeal struct {
	inventory.SealedRow
	definitions []inventory.SealedDefinition
}

// sealRows returns what the lock would hold for each row.
func sealRows(files *engine.Files, src *rules.SourceMap, rows []*rules.RowFacts) map[string]rowSeal {
	files.LoadDefinitions(src, rows...)
	seals := map[string]rowSeal{}
	for _, r := range rows {
		seals[r.Row.Name.String()] = sealRow(src, r)
	}
	return seals
}

func sealRow(src *rules.SourceMap, r *rules.RowFacts) rowSeal {
	seal := rowSeal{SealedRow: inventory.SealedRow{
		Row: r.Row.Digest(), Term: r.TermDigest, Meaning: r.MeaningDigest,
		Statement: r.Statement.Printed, Source: src.Modules[r.Row.Module].File, Axioms: map[string]string{},
	}}
	for _, beneath := range r.Admitted {
		d := beneath[0]
		seal.Axioms[rules.AxiomKey(d.Decl, d.Deep, seal.Axioms)] = d.Deep
	}
	for _, d := range slices.Concat(r.Beneath, slices.Concat(r.Admitted...)) {
		sealed := rules.SealedForm(src, d.Definition)
		if src.InRepository(d.Module) {
			sealed.Text = src.Source(d.Decl)
		}
		seal.definitions = append(seal.definitions, sealed)
	}
	return seal
}

// resealed returns the lock with what accepts allows brought up to date.
func resealed(inv *rules.Inventory, seals map[string]rowSeal, accepts func(name string) bool) *inventory.Lock {
	old := inv.Lock
	if old == nil {
		// A first seal has no drift to accept, so it takes every table as it is.
		old = &inventory.Lock{Tables: inv.TableDigests(), Records: inv.SectionDigests()}
		old.Unsealed = lists.Map(inv.Rows, func(row inventory.Row) string { return row.Name.String() })
	}
	rows := map[string]inventory.SealedRow{}
	for name, seal := range seals {
		rows[name] = seal.SealedRow
	}
	lock := &inventory.Lock{
		Rows: updated(old.Rows, rows, accepts), Unsealed: lists.Filter(old.Unsealed, func(name string) bool { return !accepts(name) }),
		Tables: updated(old.Tables, inv.TableDigests(), accepts), Records: updated(old.Records, inv.SectionDigests(), accepts),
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
