package snapshot

import (
	"maps"
	"os"
	"path/filepath"
	"slices"

	"formal/internal/lean/lake"
	"formal/internal/sys/lists"
)

// A compile is that of a module, of an unjudged root or of a lakefile.
type compile struct {
	name string
	seen observation
	// outputs holds a module's .olean and C file, and is empty for a lakefile. named holds the inputs that are known without observing.
	outputs, named []string
	// Lake first waits for the compiles in after, and the files in needs.
	after, needs []string
}

func compileOf(module Module, seen observation, after []string) compile {
	_, code := lake.SideFiles(module.Name, module.Olean)
	return compile{name: module.Name.String(), seen: seen, outputs: []string{module.Olean, code}, named: []string{module.Source}, after: after}
}

// compiles returns those that today's outputs come from.
func (t *taking) compiles(candidates []candidate) (all []compile) {
	var lakefiles []string
	for _, p := range t.packages {
		// Lake loads the root package first.
		all = append(all, compile{name: p.Lakefile(), seen: p.seen, after: lakefiles[:min(1, len(lakefiles))]})
		lakefiles = append(lakefiles, p.Lakefile())
	}
	for _, c := range candidates {
		imports := lists.Map(c.Imports, func(at int) string { return t.snapshot.Modules[at].Name.String() })
		own := compileOf(c.Module, c.now.Observed, slices.Concat(lakefiles, imports, c.now.NeededNames))
		own.needs = lists.Map(c.now.Needs, func(path string) string { return filepath.Join(filepath.Dir(c.Source), path) })
		if c.now.Observed.Place == "" {
			own.named = append(own.named, lists.Map(c.now.allFiles(), func(file fileDigest) string { return file.Stamp.Path })...)
		}
		all = append(all, own)
	}
	// What a root imports is unknown.
	others := lists.Map(all, func(c compile) string { return c.name })
	for _, olean := range slices.Sorted(maps.Keys(t.roots)) {
		root := compileOf(t.roots[olean], t.rootCompiles[olean], others)
		root.name = olean
		all = append(all, root)
	}
	return all
}

// orderOf returns what Lake waits for before it starts on each compile and each product.
func (t *taking) orderOf(compiles []compile) map[string][]string {
	waitsFor, resolve := map[string][]string{}, func(name string) string { return t.routes.to(name).end }
	for _, c := range compiles {
		waitsFor[c.name] = append(lists.Map(c.needs, resolve), c.after...)
	}
	for path, p := range t.builtProducts {
		if waitsFor[path] = lists.Map(p.inputs, resolve); p.source != nil {
			waitsFor[path] = append(waitsFor[path], p.source.Name.String())
		}
	}
	return waitsFor
}

// predecessors returns the names of the compiles that have ended before one begins, in every build.
func (c compile) predecessors(waitsFor map[string][]string) map[string]bool {
	found := map[string]bool{}
	for open := slices.Clone(waitsFor[c.name]); len(open) > 0; open = open[1:] {
		if !found[open[0]] {
			found[open[0]], open = true, append(open, waitsFor[open[0]]...)
		}
	}
	return found
}

// foundBy returns what a compile came upon in build folders, by real paths, and whether it read each.
// That includes the links on its way, and the entries of a folder that it listed.
func (t *taking) foundBy(seen observation, named ...string) map[string]bool {
	found := map[string]bool{}
	add := func(path string, isRead bool) {
		if t.buildFolders.hold(path) && nearestEntry(path) == path {
			found[path] = found[path] || isRead
		}
	}
	visit := func(path string, isRead, isFolder bool) {
		route := t.routes.to(path)
		for _, link := range route.links() {
			add(link, false)
		}
		if add(route.end, isRead && !isFolder); isRead && isFolder && t.buildFolders.hold(route.end) {
			entries, _ := os.ReadDir(route.end)
			for _, entry := range entries {
				add(filepath.Join(route.end, entry.Name()), false)
			}
		}
	}
	for _, path := range named {
		visit(path, true, false)
	}
	for path, file := range seen.Files {
		// Many programs look at what they are about to write.
		if file.IsRead || !file.IsWritten {
			visit(path, file.IsRead, file.Digest.IsFolder)
		}
	}
	return found
}
