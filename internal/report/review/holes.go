package review

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"formal/allowlist"
	"formal/internal/report"
	"formal/inventory"
)

// The kinds of difference between two baselines. Neither breaks a promise.
const (
	HoleOpened Kind = "HoleOpened"
	HoleClosed Kind = "HoleClosed"
)

// holesIn gives each declaration that has a hole of its own its number of `sorry`s. Version 1 of the baseline says only that there is one.
func holesIn(baseline *inventory.Baseline, counts bool) map[inventory.CauseName]int {
	holes := map[inventory.CauseName]int{}
	for _, e := range baseline.Entries {
		if name := (inventory.CauseName{Module: e.Module, Declaration: e.Declaration}); slices.Contains(e.Assumptions, allowlist.Hole+".own") {
			if holes[name] = 1; counts {
				holes[name] = max(1, baseline.Causes[name].Sorries)
			}
		}
	}
	return holes
}

// holes compares two baselines. A deleted one closes nothing, and a first one opens nothing.
func (c *comparison) holes(before, after *inventory.Baseline) {
	if before == nil || after == nil {
		return
	}
	counts := !before.IsV1 && !after.IsV1
	old, now := holesIn(before, counts), holesIn(after, counts)
	names := slices.AppendSeq(slices.Collect(maps.Keys(old)), maps.Keys(now))
	slices.SortFunc(names, func(a, b inventory.CauseName) int {
		return cmp.Or(strings.Compare(a.Module, b.Module), strings.Compare(a.Declaration, b.Declaration))
	})
	for _, name := range slices.Compact(names) {
		opened, closed := Entry{Kind: HoleOpened, Subject: name.Declaration}, Entry{Kind: HoleClosed, Subject: name.Declaration}
		switch was, is := old[name], now[name]; {
		case is == 0:
			c.add(closed, "of %s no longer has a hole in the baseline: it was proved, renamed or removed", name.Module)
		case was == 0:
			c.add(opened, "of %s has a new hole in the baseline", name.Module)
		case is > was:
			c.add(opened, "of %s has %s in the baseline, and had %d", name.Module, report.Counted(is, "sorry", "sorries"), was)
		case is < was:
			c.add(closed, "of %s has %s in the baseline, and had %d", name.Module, report.Counted(is, "sorry", "sorries"), was)
		}
	}
}
