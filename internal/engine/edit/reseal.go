package edit

import (
	"cmp"
	"maps"
	"slices"

	"formal/internal/engine"
	"formal/internal/rules"
	"formal/internal/sys/lists"
	"formal/inventory"
)

// A rowSeal is what the lock holds for one row.
type rowSeal struct {
	inventory.SealedRow
	definitions []inventory.SealedDefinition
}

// sealRows returns what the lock would hold for each row.
func sealRows(files *engine.Files, src *rules.SourceMap, isV1 bool, rows []*rules.RowFacts) map[string]rowSeal {
	files.LoadDefinitions(src, rows...)
	seals := map[string]rowSeal{}
	for _, r := range rows {
		seals[r.Row.Name.String()] = sealRow(src, isV1, r)
	}
	return seals
}

func sealRow(src *rules.SourceMap, isV1 bool, r *rules.RowFacts) rowSeal {
	seal := rowSeal{SealedRow: r.Seal(isV1)}
	seal.Row, seal.Statement, seal.Source = r.Row.Digest(), r.Statement.Printed, src.Modules[r.Row.Module].File
	seal.Plain = r.Statement.Plain
	if !isV1 {
		seal.Plain = r.Statement.Plain
		direct := lists.Filter(slices.Concat(r.Beneath, r.Evaluated), func(d *rules.Reached) bool { return d.From == nil })
		seal.V1, seal.Uses = new(r.Seal(true)), lists.SortedSet(lists.Map(direct, func(d *rules.Reached) string { return rules.NameOf(d.Decl) }))
	}
	for _, d := range r.Definitions() {
		seal.definitions = append(seal.definitions, rules.SealedForm(src, d.Definition, isV1))
	}
	return seal
}

// upgraded returns a lock of version 1, all of whose rows hold, in today's version.
func upgraded(old *inventory.Lock, seals map[string]rowSeal, pins inventory.Pins) *inventory.Lock {
	lock := &inventory.Lock{Pins: pins, Rows: map[string]inventory.SealedRow{}, Tables: old.Tables, Records: old.Records, Unsealed: old.Unsealed}
	for name := range old.Rows {
		lock.Rows[name] = seals[name].SealedRow
	}
	lock.Definitions, _ = definitionsUnder(lock.Rows, seals, nil)
	return lock
}

// resealed returns the lock with what accepts allows brought up to date.
func resealed(inv *rules.Inventory, seals map[string]rowSeal, accepts func(name string) bool, pins inventory.Pins) *inventory.Lock {
	old := inv.Lock
	if old == nil {
		// A first seal has no drift to accept, so it takes every table as it is.
		old = &inventory.Lock{Pins: pins, Tables: inv.TableDigests(), Records: inv.SectionDigests()}
		old.Unsealed = lists.Map(inv.Rows, func(row inventory.Row) string { return row.Name.String() })
	}
	rows := map[string]inventory.SealedRow{}
	for name, seal := range seals {
		rows[name] = seal.SealedRow
	}
	lock := &inventory.Lock{
		IsV1: old.IsV1, Pins: old.Pins,
		Rows: updated(old.Rows, rows, accepts), Unsealed: lists.Filter(old.Unsealed, func(name string) bool { return !accepts(name) }),
		Tables: updated(old.Tables, inv.TableDigests(), accepts), Records: updated(old.Records, inv.SectionDigests(), accepts),
	}
	for name, row := range lock.Rows {
		was := old.Rows[name]
		// An unchanged digest keeps its text, so that renaming a variable does not touch the lock.
		if was.Term == row.Term && (was.Plain == "") == (row.Plain == "") {
			row.Statement, row.Plain = was.Statement, was.Plain
		}
		if was.V1 == nil || row.V1 == nil || was.Meaning != row.Meaning || was.V1.Meaning != row.V1.Meaning {
			row.V1 = nil
		}
		lock.Rows[name] = row
	}
	var allHold bool
	if lock.Definitions, allHold = definitionsUnder(lock.Rows, seals, old.Definitions); allHold && !lock.IsV1 {
		lock.Pins = pins
	}
	return lock
}

// definitionsUnder returns the definitions that the sealed rows may refer to. The lock does not say which
// row reaches which, so none can go until every row is known to mean what the lock says.
func definitionsUnder(rows map[string]inventory.SealedRow, now map[string]rowSeal, old []inventory.SealedDefinition) (_ []inventory.SealedDefinition, allHold bool) {
	type version struct{ name, digest string }
	kept, allHold := map[version]inventory.SealedDefinition{}, true
	// A definition keeps its place in the file for as long as that row is there.
	places := map[string]string{}
	for _, d := range old {
		if _, isRow := rows[d.Row]; isRow {
			places[d.Name] = d.Row
		}
	}
	for _, name := range slices.Sorted(maps.Keys(rows)) {
		seal, seen := now[name]
		if !seen || !seal.MeansAs(rows[name]) {
			allHold = false
			continue
		}
		for _, d := range seal.definitions {
			if _, ok := kept[version{d.Name, d.Digest}]; !ok {
				places[d.Name], kept[version{d.Name, d.Digest}] = cmp.Or(places[d.Name], name), d
			}
		}
	}
	digests := map[string]bool{}
	for v := range kept {
		digests[v.digest] = true
	}
	// After a rename the old texts would use a name that the lock no longer lists.
	renamed := slices.ContainsFunc(old, func(d inventory.SealedDefinition) bool {
		_, current := kept[version{d.Name, d.Digest}]
		return !current && digests[d.Digest]
	})
	for _, d := range old {
		if _, current := kept[version{d.Name, d.Digest}]; current && !renamed || !current && !allHold {
			kept[version{d.Name, d.Digest}] = d
		}
	}
	return lists.Map(slices.Collect(maps.Values(kept)), func(d inventory.SealedDefinition) inventory.SealedDefinition {
		d.Row = places[d.Name]
		return d
	}), allHold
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
