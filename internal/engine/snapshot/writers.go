package snapshot

// A writer is a module whose compile leaves something in a build folder, beside its outputs. Its next compile may find that,
// and so may a target or another writer. So a writer is only believed after a full run, in which all of them are compiled.

import (
	"maps"
	"path/filepath"
	"slices"
	"sync"

	"formal/internal/engine/cache"
	"formal/internal/lean/lake"
	"formal/internal/sys/lists"
	"formal/internal/sys/stamp"
)

// judgeWriters asks for a full run if one was compiled in another build or after other writes than today's, and adds them all to a full run that is due.
func (t *taking) judgeWriters(candidates []candidate) error {
	hasWritten := func(c candidate) bool { return len(c.was.Observed.Made)+len(c.now.Observed.Made) > 0 }
	if !slices.ContainsFunc(candidates, hasWritten) {
		return nil
	}
	finder := sync.OnceValue(func() *leftoverFinder { return t.newLeftoverFinder(candidates) })
	leftBy := func(c candidate) []string {
		made := slices.AppendSeq(slices.Collect(maps.Keys(c.was.Observed.Made)), maps.Keys(c.now.Observed.Made))
		return slices.DeleteFunc(lists.Map(made, func(path string) string { return finder().top(path) }), func(top string) bool { return top == "" })
	}
	mayHaveBeenFound := func(top string) bool {
		return !t.targetAttempts.wasDue || !t.aside.held(top) && stamp.Of(top).Exists() && stamp.Born(top) < t.buildBegan.UnixNano()
	}
	preceding := t.precedingWrites(candidates)
	for i, c := range candidates {
		if !hasWritten(c) {
			continue
		}
		candidates[i].now.Preceding = cache.Key(append(t.packages.digests(), preceding[i]...)...)
		isAfterOthers := !c.isNew() && c.was.Preceding != candidates[i].now.Preceding
		// One of those may now leave something where the module wrote, if only for a moment.
		if isAfterOthers && t.wroteBesideOutputs(c) {
			candidates[i].interference = interference{standing: stale}
		}
		if !c.isNew() && !isAfterOthers || t.targetAttempts.isDue {
			continue
		}
		if found := lists.Filter(leftBy(c), mayHaveBeenFound); len(found) > 0 {
			if err := t.startFullRun(finder(), found[0]); err != nil {
				return err
			}
		}
	}
	if !t.targetAttempts.isDue {
		return nil
	}
	for i, c := range candidates {
		if tops := leftBy(c); len(tops) > 0 {
			candidates[i].interference = interference{standing: stale}
			t.aside.add(tops, t.madeFromNothing(c.now.Observed))
		}
	}
	return nil
}

func (t *taking) wroteBesideOutputs(c candidate) bool {
	_, code := lake.SideFiles(c.Name, c.Olean)
	folders := []string{t.routes.to(filepath.Dir(c.Olean)).end, t.routes.to(filepath.Dir(code)).end}
	return slices.ContainsFunc(slices.Collect(maps.Keys(c.now.Observed.Made)), func(path string) bool { return !slices.Contains(folders, path) })
}

// precedingWrites returns, for each candidate, what stands for where its imports and the targets that it waits for write.
func (t *taking) precedingWrites(candidates []candidate) [][]string {
	preceding, written := make([][]string, len(candidates)), make([]string, len(t.snapshot.Modules))
	for i, c := range candidates {
		before := lists.Map(c.Imports, func(at int) string { return written[at] })
		if len(c.now.Needs)+len(c.now.NeededNames) > 0 {
			before = slices.AppendSeq(before, maps.Keys(t.targets.Observed.Made))
		}
		preceding[i] = slices.DeleteFunc(lists.SortedSet(before), func(part string) bool { return part == "" })
		if parts := slices.Concat(preceding[i], slices.Sorted(maps.Keys(c.now.Observed.Made))); len(parts) > 0 {
			written[t.snapshot.places[c.Name]] = cache.Key(parts...)
		}
	}
	return preceding
}

// madeFromNothing returns what a compile made, unless it read something in a build folder, which may have held an edit.
func (t *taking) madeFromNothing(seen observation) map[string]string {
	if slices.Contains(slices.Collect(maps.Values(t.foundBy(seen))), true) {
		return nil
	}
	return seen.Made
}
