package snapshot

// A file in a build folder that only an earlier compile wrote is a leftover: a build from nothing would not find it.
// It is never removed, since it may hold someone's work by now.

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"formal/internal/sys/git"
	"formal/internal/sys/stamp"
)

// madeLedger holds the maker of each file in a build folder that a compile was seen to make. Its paths start from the package, so that they hold in a copy.
const madeLedger = ".lake/formal-made"

// readMakers leaves out the files that are gone. Call it before a build, which may make others at their paths.
func readMakers(root string) map[string]string {
	makers := readEntries[string](root, madeLedger)
	maps.DeleteFunc(makers, func(path, _ string) bool { return !stamp.Of(from(root, path)).Exists() })
	return makers
}

// findLeftovers returns their makers by their real paths, and brings the ledger up to date.
func (t *taking) findLeftovers(candidates []candidate) (leftovers map[string]string, err error) {
	root, isCurrent := t.routes.to(t.Root).end, map[string]bool{}
	note := func(maker string, made map[string]string) {
		for path := range made {
			if relative, err := filepath.Rel(root, path); err == nil && t.isInBuildFolder(path) {
				t.makers[relative], isCurrent[relative] = maker, true
			}
		}
	}
	for _, p := range t.packages {
		note("", p.made)
	}
	for _, c := range candidates {
		note(c.Name.String(), c.now.Observed.Made)
	}
	leftovers = map[string]string{}
	for relative, maker := range t.makers {
		if !isCurrent[relative] {
			leftovers[filepath.Join(root, relative)] = maker
		}
	}
	if maps.Equal(readEntries[string](t.Root, madeLedger), t.makers) {
		return leftovers, nil
	}
	return leftovers, writeEntries(t.Root, madeLedger, t.makers)
}

// refuseLeftovers fails if a compile may have read one. Any unjudged root may. A module may keep a cache for itself.
func (t *taking) refuseLeftovers(ctx context.Context, candidates []candidate, leftovers map[string]string) error {
	if len(leftovers) == 0 {
		return nil
	}
	readers := map[string]string{}
	for root := range t.roots {
		for path := range leftovers {
			readers[path] = root
		}
	}
	for _, c := range candidates {
		for path, file := range c.now.Observed.Files {
			if path = t.routes.to(path).end; file.IsRead && leftovers[path] != c.Name.String() {
				readers[path] = c.Name.String()
			}
		}
		for _, file := range slices.AppendSeq([]fileDigest{c.now.Source}, maps.Values(c.now.Files)) {
			readers[t.routes.to(file.Stamp.Path).end] = c.Name.String()
		}
	}
	for _, path := range slices.Sorted(maps.Keys(leftovers)) {
		if readers[path] == "" {
			continue
		}
		if _, err := git.Run(ctx, filepath.Dir(path), "--literal-pathspecs", "ls-files", "--error-unmatch", "--", filepath.Base(path)); err != nil {
			return fmt.Errorf("compiling %s may read %s, which only an earlier compile wrote\n  remove that file and run this again, or have each compile write it", readers[path], path)
		}
	}
	return nil
}
