package review

import (
	"maps"
	"slices"

	"formal/inventory"
)

// reachChanges lists, under a definition's name, the changed promises that reach it now, before, or both.
type reachChanges struct{ entered, left, kept map[string][]string }

func (c *comparison) reachChanges() reachChanges {
	r := reachChanges{map[string][]string{}, map[string][]string{}, map[string][]string{}}
	for _, row := range slices.Sorted(maps.Keys(c.after.lock.Rows)) {
		was, existed := c.before.lock.Rows[row]
		if is := c.after.lock.Rows[row]; existed && was.Meaning != is.Meaning {
			before, after := c.before.lock.Reach(was.Uses), c.after.lock.Reach(is.Uses)
			sortInto(row, after, before, r.kept, r.entered)
			sortInto(row, before, after, map[string][]string{}, r.left)
		}
	}
	return r
}

// sortInto files a row under each of these definitions: in shared if those have its name, and in alone if they lack its content too.
func sortInto(row string, these, those []inventory.SealedDefinition, shared, alone map[string][]string) {
	names, digests := map[string]bool{}, map[string]bool{}
	for _, d := range those {
		names[d.Name], digests[d.Digest] = true, true
	}
	for _, d := range slices.CompactFunc(slices.Clone(these), func(a, b inventory.SealedDefinition) bool { return a.Name == b.Name }) {
		if names[d.Name] {
			shared[d.Name] = append(shared[d.Name], row)
		} else if !digests[d.Digest] && d.Text != "" {
			alone[d.Name] = append(alone[d.Name], row)
		}
	}
}

// showReach shows in full each definition that entered or left a changed promise, or that a new promise brought.
func (c *comparison) showReach(r reachChanges) {
	var brought []string
	for row, seal := range c.after.lock.Rows {
		// With no earlier lock, that would be all of them.
		if _, existed := c.before.lock.Rows[row]; !existed && len(c.before.lock.Rows) > 0 {
			brought = append(brought, seal.Uses...)
		}
	}
	for _, d := range c.after.lock.Reach(brought) {
		if _, entered := r.entered[d.Name]; !entered && d.Text != "" && len(c.before.lock.Versions(d.Name)) == 0 {
			r.entered[d.Name] = nil
		}
	}
	for _, name := range slices.Sorted(maps.Keys(r.entered)) {
		c.add(Entry{Kind: DefinitionAdded, Subject: name, Text: c.after.lock.Versions(name)[0].Text, Rows: r.entered[name]}, "is newly under a promise")
	}
	for _, name := range slices.Sorted(maps.Keys(r.left)) {
		c.add(Entry{Kind: DefinitionRemoved, Subject: name, Text: c.before.lock.Versions(name)[0].Text, Rows: r.left[name]}, "is no longer under a promise that reached it")
	}
}
