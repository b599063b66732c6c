package snapshot

// A build from nothing starts with empty build folders. So all that a compile finds in one must come from today's build.
// Anything else is a leftover. It is never removed, since it may hold someone's work.

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"formal/internal/lean/leanname"
	"formal/internal/sys/git"
	"formal/internal/sys/lists"
	"formal/internal/sys/stamp"
)

// A compile is that of a module, of an unjudged root or of a lakefile.
type compile struct {
	name       string
	isLakefile bool
	seen       observation
	// named holds the inputs that are known without observing. after holds the modules that Lake compiles first, with their imports.
	named []string
	after []leanname.Name
}

func (t *taking) compiles(candidates []candidate) (all []compile) {
	for _, p := range t.packages {
		all = append(all, compile{name: p.Lakefile(), isLakefile: true, seen: p.seen})
	}
	for _, olean := range slices.Sorted(maps.Keys(t.rootCompiles)) {
		all = append(all, t.rootCompiles[olean])
	}
	for _, c := range candidates {
		named, after := []string{c.Source}, lists.Map(c.Imports, func(at int) leanname.Name { return t.snapshot.Modules[at].Name })
		for _, file := range c.now.Files {
			if c.now.Observed.Place == "" {
				named = append(named, file.Stamp.Path)
			}
		}
		for _, needed := range c.now.NeededNames {
			name, _ := leanname.Parse(needed)
			after = append(after, name)
		}
		all = append(all, compile{name: c.Name.String(), seen: c.now.Observed, named: named, after: after})
	}
	return all
}

// foundBy returns what a compile came upon in build folders, by real paths, and whether it read each.
// That includes the links on its way, and the entries of a folder that it listed.
func (t *taking) foundBy(c compile) map[string]bool {
	found := map[string]bool{}
	add := func(path string, isRead bool) {
		if _, err := os.Lstat(path); t.buildFolders.hold(path) && err == nil {
			found[path] = found[path] || isRead
		}
	}
	visit := func(path string, isRead, isFolder bool) {
		route := t.routes.to(path)
		for _, step := range route.steps {
			if step.isLink {
				add(step.path, false)
			}
		}
		if add(route.end, isRead && !isFolder); isRead && isFolder && t.buildFolders.hold(route.end) {
			entries, _ := os.ReadDir(route.end)
			for _, entry := range entries {
				add(filepath.Join(route.end, entry.Name()), false)
			}
		}
	}
	for _, path := range c.named {
		visit(path, true, false)
	}
	for path, file := range c.seen.Files {
		// Many programs look at what they are about to write.
		if file.IsRead || !file.IsWritten {
			visit(path, file.IsRead, file.Digest.IsFolder)
		}
	}
	return found
}

// makersOf returns the compiles that made each file in a build folder, or anything in a folder there.
func (t *taking) makersOf(compiles []compile) map[string][]compile {
	makers := map[string][]compile{}
	for _, c := range compiles {
		isNoted := map[string]bool{}
		for path := range c.seen.Made {
			for ; !isNoted[path] && t.buildFolders.hold(path); path = filepath.Dir(path) {
				makers[path], isNoted[path] = append(makers[path], c), true
			}
		}
	}
	return makers
}

// precedes reports whether one compile has ended before another begins, in every build.
func (t *taking) precedes(first, second compile) bool {
	return first.isLakefile || slices.ContainsFunc(t.snapshot.Closure(second.after...), func(m *Module) bool { return m.Name.String() == first.name })
}

// refuseLeftovers fails if a compile found one.
func (t *taking) refuseLeftovers(ctx context.Context, candidates []candidate) error {
	// A target may write a file in every build, and so may a compile that we cannot observe.
	compiles, since := t.compiles(candidates), t.buildBegan
	if slices.ContainsFunc(candidates, func(c candidate) bool { return c.now.MayRead && c.now.Observed.Place == "" }) {
		since = t.began
	}
	makers, isLakes := t.makersOf(compiles), t.filesOfLake()
	for _, c := range compiles {
		found := t.foundBy(c)
		for _, path := range slices.Sorted(maps.Keys(found)) {
			switch {
			case slices.ContainsFunc(makers[path], func(maker compile) bool { return maker.name == c.name }):
				if !found[path] {
					continue
				}
			case slices.ContainsFunc(makers[path], func(maker compile) bool { return t.precedes(maker, c) }) || isLakes(path):
				continue
			}
			// No stamp says whether the next build writes it too, nor what git tracks.
			if t.doubts = true; (len(makers[path]) > 0 || stamp.Of(path).Changed < since.UnixNano()) && !isTracked(ctx, path) {
				return fmt.Errorf("compiling %s finds %s, which a build from nothing would not have\n  remove it and run this again; if it is needed, move it out of the build folder, or have a target make it", c.name, path)
			}
		}
	}
	return nil
}

func isTracked(ctx context.Context, path string) bool {
	_, err := git.Run(ctx, filepath.Dir(path), "--literal-pathspecs", "ls-files", "--error-unmatch", "--", filepath.Base(path))
	return err == nil
}
