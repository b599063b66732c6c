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
	// Names are rows, tables such as "claim", citations of records, or definitions.
	// A row is accepted too if all its changes are to those definitions, or with Unedited, outside the repository's source.
	Names    []string
	Unedited bool
}

func (o SealOptions) isSelective() bool { return len(o.Names) > 0 || o.Unedited }

// A SealResult says what Seal found and did.
type SealResult struct {
	// Report is the check, without the lock, that must pass first.
	Report *report.Report
	// Accepted are the changes since the last seal that are now sealed, and Pending those that are not.
	Accepted, Pending []report.Finding
	// Promoted are the rows that are no longer pending.
	Promoted []string
	Written  bool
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
		pkg.Files.LoadDefinitions(src, gathered.Rows...)
		changes := append(rules.LockFindings(inv, false), rules.DriftSinceSeal(src, inv, gathered.Rows)...)
		accepts, err := acceptance(inv, changes, options)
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
		if !options.isSelective() {
			accepts = func(string) bool { return true }
		}
		if result.Promoted, err = promote(pkg, gathered, result.Report); err != nil {
			return nil, err
		}
		seals := sealRows(pkg.Files, src, inv.HasV1Lock(), gathered.Rows)
		lock := resealed(inv, seals, accepts, src.Pins)
		// A change that is not accepted can be told only by the digests of the old version.
		if lock.IsV1 && len(result.Pending) == 0 {
			lock = upgraded(lock, sealRows(pkg.Files, src, false, gathered.Rows), src.Pins)
		}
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
func acceptance(inv *rules.Inventory, changes []report.Finding, options SealOptions) (func(name string) bool, error) {
	if !options.isSelective() {
		return func(string) bool { return options.Accept }, nil
	}
	known := lists.Map(inv.Rows, func(row inventory.Row) string { return row.Name.String() })
	known = slices.AppendSeq(slices.AppendSeq(known, maps.Keys(inv.TableDigests())), maps.Keys(inv.Sections))
	if lock := inv.Lock; lock != nil {
		known = slices.AppendSeq(slices.AppendSeq(slices.AppendSeq(known, maps.Keys(lock.Rows)), maps.Keys(lock.Tables)), maps.Keys(lock.Records))
		known = slices.Concat(known, lock.Unsealed, lists.Map(lock.Definitions, func(d inventory.SealedDefinition) string { return d.Name }))
	}
	bySubject := map[string][]report.Finding{}
	for _, f := range changes {
		known, bySubject[subjectOf(f)] = append(known, f.Cause), append(bySubject[subjectOf(f)], f)
	}
	named := map[string]bool{}
	for _, name := range options.Names {
		if !slices.Contains(known, name) {
			name = inventory.CanonicalAssumption(name)
		}
		named[name] = true
		if !slices.Contains(known, name) {
			return nil, &report.UnknownName{Kind: "row, definition, table or cited section", Name: name, Near: suggest.Near(name, lists.SortedSet(known))}
		}
	}
	accepted := func(f report.Finding) bool {
		return f.Code == report.CodeDefinitionDrift && named[f.Cause] || options.Unedited && f.Unedited
	}
	return func(name string) bool { return named[name] || rules.Accounts(bySubject[name], accepted) }, nil
}
