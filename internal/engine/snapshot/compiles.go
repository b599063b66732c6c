package snapshot

import (
	"maps"
	"os"
	"path/filepath"
	"slices"

	"formal/internal/lean/lake"
	"formal/internal/sys/lists"
)

// A compile is that of a lakefile, of a module or of an unjudged root, or a link.
type compile struct {
	name       string
	isLakefile bool
	seen       observation
	// outputs holds a module's .olean and C file. named holds the inputs that are known without observing.
	outputs, named []string
	// after holds the compiles and the products that Lake waits for before it starts this one.
	after []string
}

// anyTarget stands in after for a target of which a trace does not name the product.
const anyTarget = "any target"

func compileOf(module Module, seen observation, after []string) compile {
	_, code := lake.SideFiles(module.Name, module.Olean)
	return compile{name: module.Name.String(), seen: seen, outputs: []string{module.Olean, code}, named: []string{module.Source}, after: after}
}

// compilesOfLean returns those of the lakefiles, and then of the modules and roots.
func (t *taking) compilesOfLean(candidates []candidate) (all []compile) {
	var lakefiles []string
	for _, p := range t.packages {
		// Lake loads the root package first.
		all = append(all, compile{name: p.Lakefile(), isLakefile: true, seen: p.seen, after: lakefiles[:min(1, len(lakefiles))]})
		lakefiles = append(lakefiles, p.Lakefile())
	}
	modules := outputsByName(candidates)
	for _, c := range candidates {
		own := compileOf(c.Module, c.now.Observed, slices.Clone(lakefiles))
		for _, at := range c.Imports {
			own.after = append(own.after, t.snapshot.Modules[at].Name.String())
		}
		for _, name := range c.now.NeededNames {
			if _, isModule := modules[name]; !isModule {
				name = anyTarget
			}
			own.after = append(own.after, name)
		}
		for _, path := range slices.Concat(c.now.Needs, c.now.Libraries) {
			route := t.routes.to(filepath.Join(filepath.Dir(c.Source), path))
			own.after = append(append(own.after, route.end), route.links()...)
			if _, isMade := t.targets.Observed.Made[route.end]; isMade && !slices.Contains(t.targets.Products, route.end) {
				own.after = append(own.after, anyTarget)
			}
		}
		for _, file := range c.now.Files {
			// An observation says whether it was read before or after the compile wrote it.
			if _, isOwn := c.now.Observed.Made[t.routes.to(file.Stamp.Path).end]; !isOwn {
				own.named = append(own.named, file.Stamp.Path)
			}
		}
		all = append(all, own)
	}
	// What a root imports is unknown.
	others := append(slices.Concat(lakefiles, slices.Collect(maps.Keys(modules))), anyTarget)
	for _, olean := range slices.Sorted(maps.Keys(t.roots)) {
		root := compileOf(t.roots[olean], t.rootCompiles[olean], others)
		root.name = olean
		all = append(all, root)
	}
	return all
}

// compiles returns those that today's outputs come from. A product that was not linked has one that saw nothing.
func (t *taking) compiles(candidates []candidate) []compile {
	all, lakefiles := t.compilesOfLean(candidates), lists.Map(t.packages, configuredPackage.Lakefile)
	for _, path := range slices.Sorted(maps.Keys(t.builtProducts)) {
		p := t.builtProducts[path]
		link := compile{name: path, seen: t.productStates[path].Observed, named: t.untracedInputs(p), after: slices.Concat(lakefiles, p.modules)}
		for _, input := range p.inputs {
			link.after = append(link.after, t.routes.to(input).end)
		}
		if p.source != nil {
			link.after = append(link.after, p.source.Name.String())
		}
		all = append(all, link)
	}
	return all
}

// An order holds the after of each compile, by name.
type order map[string][]string

// predecessors returns all that has ended before a compile begins, in every build.
func (o order) predecessors(name string) map[string]bool {
	found := map[string]bool{}
	for open := slices.Clone(o[name]); len(open) > 0; open = open[1:] {
		if !found[open[0]] {
			found[open[0]], open = true, append(open, o[open[0]]...)
		}
	}
	return found
}

// foundBy returns what a compile came upon in build folders, or among the files of targets, by real paths, and whether it read each.
// That includes the links on its way, and the entries of a folder that it listed.
func (t *taking) foundBy(seen observation, named ...string) map[string]bool {
	found := map[string]bool{}
	add := func(path string, isRead bool) {
		if (t.buildFolders.hold(path) || t.targets.Observed.Made[path] != "") && nearestEntry(path) == path {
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
