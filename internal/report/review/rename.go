package review

import (
	"slices"

	"formal/inventory"
)

// followRenames gives a row of the base today's name, where a new row is sealed with the meaning of one that is gone.
func (c *comparison) followRenames() {
	type promise struct{ meaning, content string }
	// promiseOf leaves out the row's name and module, and returns false if the lock does not speak for the row.
	promiseOf := func(row inventory.Row, lock *inventory.Lock) (promise, bool) {
		seal := lock.Rows[row.Name.String()]
		isSealed := seal.Meaning != "" && row.IsSealedBy(seal.Row)
		row.Name, row.Module = inventory.Name{}, inventory.Name{}
		return promise{seal.Meaning, row.Digest()}, isSealed
	}
	was, is := byName(c.before.inventory), byName(c.after.inventory)
	added := map[promise][]inventory.Row{}
	for _, row := range c.after.inventory.Rows {
		if _, existed := was[row.Name]; !existed {
			if p, isSealed := promiseOf(row, c.after.lock); isSealed {
				added[p] = append(added[p], row)
			}
		}
	}
	inv := c.before.inventory
	for i, old := range inv.Rows {
		if _, kept := is[old.Name]; kept {
			continue
		}
		p, isSealed := promiseOf(old, c.before.lock)
		if !isSealed || len(added[p]) == 0 {
			continue
		}
		row := added[p][0]
		added[p] = slices.Delete(added[p], 0, 1)
		c.add(Entry{Kind: PromiseRenamed, Subject: old.Key, Line: row.Line}, "is now called `%s`, and means the same", row.Key)
		inv.Rows[i].Key, inv.Rows[i].Name = row.Key, row.Name
		inv.RenameTarget(old.Name, row.Key)
		c.before.lock.Move(old, inv.Rows[i])
	}
}
