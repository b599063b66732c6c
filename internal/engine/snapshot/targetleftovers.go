package snapshot

// What the targets found of an earlier build. Their run is full only if that is nothing.

import (
	"maps"
	"os"
	"path/filepath"
	"slices"

	"formal/internal/lean/lake"
	"formal/internal/sys/lists"
)

// A leftoverFinder tells what neither Lake nor a compile puts in build folders.
type leftoverFinder struct {
	origins
	spared map[string]bool
	tops   map[string]string
	t      *taking
}

func (t *taking) newLeftoverFinder(candidates []candidate) *leftoverFinder {
	f := &leftoverFinder{origins: t.originsOf(t.compilesOfLean(candidates), nil), spared: map[string]bool{}, tops: map[string]string{}, t: t}
	f.spare(slices.Concat(t.buildFolders.folders, t.buildFolders.homes))
	return f
}

func (f *leftoverFinder) isKept(path string) bool {
	isCompiled := len(f.makers[path])+len(f.outputs[family(path)]) > 0 && lake.TraceOfProduct(lake.ProductOf(path)) == nil
	return f.spared[path] || f.folders[path] || isCompiled || f.isConfiguration(path) || f.t.isAuditors(path) || !f.t.mayBeUsersProduct(path) || f.t.tracked()[path]
}

// spare takes paths that are no leftovers, nor are the folders around them.
func (f *leftoverFinder) spare(paths []string) {
	for _, path := range paths {
		for path = f.t.routes.entryAt(path); !f.spared[path]; path = filepath.Dir(path) {
			f.spared[path] = true
		}
	}
}

// top returns the leftover that a real path is, or lies in, or would be if it were there. It is empty if there is none.
func (f *leftoverFinder) top(path string) string {
	top, isKnown := f.tops[path]
	if !isKnown && f.t.buildFolders.hold(path) {
		if top = f.top(filepath.Dir(path)); top == "" && !f.isKept(path) {
			top = path
		}
		f.tops[path] = top
	}
	return top
}

// takeOutLeftovers returns those that the run found. Of the inputs in build folders, it keeps only the files that it read and that are none.
func (t *taking) takeOutLeftovers(leftovers *leftoverFinder, seen observation, record *lake.TargetRecord) (found []string) {
	note := func(path string, existed bool) (isLeftover bool) {
		top := leftovers.top(path)
		if top != "" && existed {
			found = append(found, top)
		}
		return top != ""
	}
	for path, file := range maps.Clone(seen.Files) {
		route, existed := t.routes.to(path), record.Inputs[path].Stamp.Exists()
		if use := record.Uses[filepath.Clean(path)]; use != nil {
			existed = use.Existed
		}
		for _, link := range route.links() {
			if note(link, existed) {
				delete(seen.Files, path)
				seen.Files[route.end] = observedFile{IsRead: file.IsRead || seen.Files[route.end].IsRead}
			}
		}
		entries, notFolder := os.ReadDir(route.end)
		isLeftover := note(route.end, existed)
		if isLeftover || t.buildFolders.hold(route.end) && (!file.IsRead || notFolder == nil || record.Uses[filepath.Clean(path)].WasFolder()) {
			delete(seen.Files, path)
			delete(seen.Files, route.end)
		}
		if file.IsRead && !isLeftover {
			for _, entry := range entries {
				note(filepath.Join(route.end, entry.Name()), true)
			}
		}
	}
	for path, use := range record.Uses {
		if use.IsAmended {
			note(t.routes.to(path).end, true)
		}
	}
	return found
}

// unawaitedOutputs returns Lake's own outputs that a target read, unless the traces of all that were running then name them. From nothing, they may come too late.
func (t *taking) unawaitedOutputs(leftovers *leftoverFinder, seen observation, own map[string]bool, record *lake.TargetRecord, traces map[string]*lake.Use) (paths []string) {
	products, awaited, before := slices.Collect(maps.Keys(traces)), map[string]map[string]bool{}, maps.Clone(leftovers.order)
	for _, product := range products {
		for _, caption := range lake.InputCaptions(lake.TraceOfProduct(product)) {
			before[product] = append(before[product], caption, t.routes.to(from(t.Root, caption)).end)
		}
		awaited[product] = before.predecessors(product)
	}
	for path := range seen.Files {
		end, use := t.routes.to(path).end, record.Uses[filepath.Clean(path)]
		if use == nil || !use.Existed || !t.buildFolders.hold(end) || t.isTakenOnTrust(end) {
			continue
		}
		// A git dependency's may take long to make again, so it only counts if it is no part of the build.
		if isOwn := own[filepath.Clean(path)]; !isOwn || !t.mayBeUsersProduct(end) {
			if !isOwn && (filepath.Ext(end) == ".olean" || lake.IsNativeProduct(end)) {
				paths = append(paths, end)
			}
			continue
		}
		mayNotWait := func(product string) bool {
			return !awaited[product][end] && !slices.ContainsFunc(leftovers.outputs[family(end)], func(module string) bool { return awaited[product][module] })
		}
		isUnawaited := func(read int) bool {
			running := lists.Filter(products, func(product string) bool { return traces[product].First < read && read < traces[product].LastWrite })
			return len(running) == 0 || slices.ContainsFunc(running, mayNotWait)
		}
		if slices.ContainsFunc(use.Reads, isUnawaited) {
			paths = append(paths, end)
		}
	}
	return paths
}
