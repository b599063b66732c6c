package review

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"formal/internal/report"
	"formal/internal/sys/lists"
	"formal/inventory"
)

// asV1 returns a lock with digests that compare across versions. A row has those of version 1, or none.
// A definition has only its text to go by.
func asV1(lock *inventory.Lock) *inventory.Lock {
	view := *lock
	view.IsV1, view.Rows = true, maps.Clone(lock.Rows)
	for name, row := range lock.Rows {
		if v1 := cmp.Or(row.V1, &inventory.SealedRow{}); !lock.IsV1 {
			row.Term, row.Meaning, row.Axioms = v1.Term, v1.Meaning, v1.Axioms
			view.Rows[name] = row
		}
	}
	view.Definitions = lists.Map(lock.Definitions, func(d inventory.SealedDefinition) inventory.SealedDefinition {
		d.Digest, d.Shape = d.Text, ""
		return d
	})
	return &view
}

func byDefinition(lock *inventory.Lock) map[string][]inventory.SealedDefinition {
	versions := map[string][]inventory.SealedDefinition{}
	for _, d := range lock.Definitions {
		versions[d.Name] = append(versions[d.Name], d)
	}
	return versions
}

// onlyIn returns the place of the first of these that those lack, or -1.
func onlyIn(these, those []inventory.SealedDefinition) int {
	return slices.IndexFunc(these, func(d inventory.SealedDefinition) bool {
		return !slices.ContainsFunc(those, func(other inventory.SealedDefinition) bool { return other.Digest == d.Digest })
	})
}

// resealed reports whether some promise of the base means something else now.
func (c *comparison) resealed() bool {
	for name, seal := range c.after.lock.Rows {
		if was, ok := c.before.lock.Rows[name]; ok && !seal.MeansAs(was) {
			return true
		}
	}
	return false
}

// definitions reports those that changed, and shows those that entered or left a promise's reach.
func (c *comparison) definitions() {
	resealed, hasUses := c.resealed(), !c.acrossVersions && !c.after.lock.IsV1
	var reach reachChanges
	if hasUses {
		reach = c.reachChanges()
		defer c.showReach(reach)
	}
	// From version 2 on a name may pass to another definition, as an instance's does, and no promise be touched.
	if !resealed && (c.acrossVersions || !c.after.lock.IsV1) {
		return
	}
	old, now := byDefinition(c.before.lock), byDefinition(c.after.lock)
	var consequences []Entry
	first := len(c.entries)
	for _, name := range lists.KeysOf(old, now) {
		gone, come := onlyIn(old[name], now[name]), onlyIn(now[name], old[name])
		if !hasUses && len(old[name]) == 0 && resealed && now[name][0].Text != "" && onlyIn(now[name], c.before.lock.Definitions) >= 0 {
			c.add(Entry{Kind: DefinitionAdded, Subject: name, Text: now[name][0].Text}, "is newly under a promise")
		}
		if !hasUses && len(now[name]) == 0 && resealed && old[name][0].Text != "" && onlyIn(old[name], c.after.lock.Definitions) >= 0 {
			c.add(Entry{Kind: DefinitionRemoved, Subject: name, Text: old[name][0].Text}, "is no longer under any promise")
		}
		// Rows accept a change one by one, so a version may come before the other goes. If none did, it is a namesake.
		halfway := resealed && gone != come && len(old[name]) > 0 && len(now[name]) > 0
		if (gone < 0 || come < 0) && !halfway {
			continue
		}
		e, before, after := Entry{Kind: DefinitionChanged, Subject: name, Breaks: true, Rows: reach.kept[name]}, old[name][max(gone, 0)], now[name][max(come, 0)]
		if before.ReadsAs(after) {
			consequences = append(consequences, e)
			continue
		}
		if before.Text != after.Text {
			e.Change = report.NewChange(before.Text, after.Text)
		}
		c.add(e, "is a sealed %s, and changed", after.Kind)
	}
	if len(c.entries) == first && len(reach.entered)+len(reach.left) == 0 {
		for _, e := range consequences {
			c.add(e, "reads as before, but a name in it means something else")
		}
	}
}

// axioms reports each that some row admits in a form that the base had not sealed. A check holds
// the rows to these digests, and not to the list of definitions.
func (c *comparison) axioms() {
	old, now := axiomDigests(c.before.lock), axiomDigests(c.after.lock)
	for _, name := range slices.Sorted(maps.Keys(old)) {
		reported := slices.ContainsFunc(c.entries, func(e Entry) bool { return e.Kind == DefinitionChanged && e.Subject == name })
		if !reported && len(without(now[name], old[name])) > 0 {
			c.add(Entry{Kind: DefinitionChanged, Subject: name, Breaks: true}, "is an admitted axiom, and it or a definition under it changed")
		}
	}
}

func axiomDigests(lock *inventory.Lock) map[string][]string {
	all := map[string][]string{}
	for _, row := range lock.Rows {
		for key, digest := range row.Axioms {
			name, _, _ := strings.Cut(key, " #")
			if !slices.Contains(all[name], digest) {
				all[name] = append(all[name], digest)
			}
		}
	}
	return all
}
