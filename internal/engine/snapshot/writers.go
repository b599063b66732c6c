package snapshot

// A writer is a module whose compile leaves something in a build folder, beside its outputs. Its next compile may find that,
// and so may a target or another writer. So a writer is only believed after a full run, in which all of them are compiled.

import (
	"maps"
	"slices"
	"sync"

	"formal/internal/engine/cache"
	"formal/internal/sys/lists"
	"formal/internal/sys/stamp"
)

// judgeWriters asks for a full run if one was compiled in another build or under other lakefiles, and adds them all to a full run that is due.
func (t *taking) judgeWriters(candidates []candidate) error {
	finder := sync.OnceValue(func() *leftoverFinder { return t.newLeftoverFinder(candidates) })
	leftBy := func(c candidate) []string {
		made := slices.AppendSeq(slices.Collect(maps.Keys(c.was.Observed.Made)), maps.Keys(c.now.Observed.Made))
		return slices.DeleteFunc(lists.Map(made, func(path string) string { return finder().top(path) }), func(top string) bool { return top == "" })
	}
	mayHaveBeenFound := func(top string) bool {
		return !t.targetAttempts.wasDue || !t.aside.held(top) && stamp.Of(top).Exists() && stamp.Born(top) < t.buildBegan.UnixNano()
	}
	lakefiles := cache.Key(t.packages.digests()...)
	for i, c := range candidates {
		if len(c.was.Observed.Made)+len(c.now.Observed.Made) == 0 {
			continue
		}
		// A lakefile may now make a file that the module made when it was missing.
		madeFile := slices.ContainsFunc(slices.Collect(maps.Values(c.now.Observed.Made)), func(content string) bool { return content != "" })
		if madeFile && !c.isNew() && c.was.Lakefiles != lakefiles {
			candidates[i].interference = interference{standing: stale}
		}
		if candidates[i].now.Lakefiles = lakefiles; !c.isNew() && c.was.Lakefiles == lakefiles || t.targetAttempts.isDue {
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

// madeFromNothing returns what a compile made, unless it read something in a build folder, which may have held an edit.
func (t *taking) madeFromNothing(seen observation) map[string]string {
	if slices.Contains(slices.Collect(maps.Values(t.foundBy(seen))), true) {
		return nil
	}
	return seen.Made
}
