package review

import (
	"maps"
	"slices"

	"formal/allowlist"
	"formal/internal/sys/lists"
	"formal/inventory"
)

// packageList returns what a row with no `assumptions` admits, taking each record on trust.
func packageList(inv *inventory.Inventory) []string {
	return allowlist.Of(append(lists.Map(inv.Allowlist, func(a inventory.Admission) string { return a.Assumption }), allowlist.Default...)...).Admitted
}

func admittedBy(row inventory.Row, pkg []string) []string {
	if row.Assumptions == nil {
		return pkg
	}
	return allowlist.Of(row.Assumptions...).Admitted
}

func (c *comparison) assumptions() {
	oldList, newList := packageList(c.before.inventory), packageList(c.after.inventory)
	// widened and narrowed map an assumption to the promises of the base that gain or lose it.
	widened, narrowed := map[string][]string{}, map[string][]string{}
	note := func(into map[string][]string, words []string, rows ...string) {
		for _, word := range words {
			into[word] = append(into[word], rows...)
		}
	}
	note(widened, without(newList, oldList))
	note(narrowed, without(oldList, newList))
	for _, row := range c.after.inventory.Rows {
		now := admittedBy(row, newList)
		if old, kept := c.oldRows[row.Name]; kept {
			note(widened, without(now, admittedBy(old, oldList)), row.Key)
			note(narrowed, without(admittedBy(old, oldList), now), row.Key)
		} else {
			note(widened, without(now, oldList))
		}
	}
	for _, word := range slices.Sorted(maps.Keys(widened)) {
		line := c.after.inventory.TableLine(inventory.Admission{Assumption: word}.TableKey())
		e := Entry{Kind: AssumptionAdmitted, Subject: word, Rows: widened[word], Breaks: len(widened[word]) > 0, Line: line}
		if e.Breaks {
			c.add(e, "is newly admitted, and earlier promises may now rest on it")
		} else {
			c.add(e, "is newly admitted, for no earlier promise")
		}
	}
	for _, word := range slices.Sorted(maps.Keys(narrowed)) {
		c.add(Entry{Kind: AssumptionWithdrawn, Subject: word, Rows: narrowed[word]}, "is admitted in fewer places")
	}
}
