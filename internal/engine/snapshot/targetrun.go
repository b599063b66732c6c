package snapshot

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"formal/internal/lean/lake"
	"formal/internal/sys/lists"
	"formal/internal/sys/stamp"
)

// A targetRun is what the user's targets did in one build. All its paths but those of the inputs are real.
type targetRun struct {
	// Key is empty unless the run is believed.
	Key      string
	Observed observation
	// Began is in nanoseconds. A file that is older was only moved into place.
	Began int64
	// Sources holds where Lake looked for the user's modules. A target may have asked whether one is there.
	Sources []string
	// Result covers what it read, and what it made among the sources.
	Result string
	// Products holds those whose traces Lake asked for.
	Products []string
	// Makers holds the products that were being made while a file, or anything in a folder, was written.
	Makers map[string][]string
	// Settled holds the digests that need not be computed again while their stamps hold.
	Settled []fileDigest
}

// readTargetRun takes in the last build, which was to be observed.
func (t *taking) readTargetRun(leftovers *leftoverFinder) (isFull bool, found interference) {
	record := t.recorder.Targets
	if !t.recorder.HasSeen || record.IsIncomplete {
		return t.readUnobservedRun(), found
	}
	own := t.lakesOwnFiles(record)
	leftovers.spare(slices.Collect(maps.Keys(own)))
	traces, isFull := t.tracesOfTargets(leftovers, record, own)
	run := targetRun{Began: t.buildBegan.UnixNano(), Result: t.targets.Result, Products: slices.Sorted(maps.Keys(traces)), Observed: observationOf(record.Record, t.placeOfTargets())}
	for path, file := range run.Observed.Files {
		entry, isOnlyLakes := t.entryAt(path), own[filepath.Clean(path)] && !isTargetsUse(path, record.Uses[filepath.Clean(path)])
		if isOnlyLakes && strings.HasSuffix(path, ".lean") && t.isAmongSources(entry) {
			run.Sources = append(run.Sources, path)
		}
		if isOnlyLakes || t.isLoadingWork(leftovers, entry, file) || traces[lake.ProductOf(entry)] != nil && lake.ProductOf(entry) != entry {
			delete(run.Observed.Files, path)
		}
	}
	slices.Sort(run.Sources)
	a := &t.targetAttempts
	for _, path := range slices.Concat(t.takeOutLeftovers(leftovers, run.Observed, record), t.unawaitedOutputs(leftovers, run.Observed, own, record, traces)) {
		if !a.wasDue || !slices.ContainsFunc(a.leftovers, func(aside string) bool { return lake.Within(aside, path) }) {
			a.found, isFull = append(a.found, path), false
		}
	}
	if run.Observed.Made, run.Makers = t.madeByTargets(leftovers, record, traces); !isFull {
		// What it wrote may hold what it found.
		for path := range run.Observed.Made {
			a.found = append(a.found, leftovers.top(path))
		}
		run.Observed.Made, run.Began = t.targets.Observed.Made, t.targets.Began
	}
	run.Observed = run.Observed.today("", run.Observed.Place, t.book.digests)
	t.targets = run
	// What Lake makes in this build, it makes before a target reads it.
	others := observation{Files: maps.Clone(run.Observed.Files)}
	maps.DeleteFunc(others.Files, func(path string, _ observedFile) bool { return own[filepath.Clean(path)] && t.isInBuildFolder(path) })
	return isFull, others.interferenceWith(record.Record)
}

func (t *taking) placeOfTargets() string { return placeOf(t.Root, t.packages[0].Lakefile()) }

// tracesOfTargets returns Lake's use of each trace of the user's targets, by product. It reports whether all of those ran.
func (t *taking) tracesOfTargets(leftovers *leftoverFinder, record *lake.TargetRecord, own map[string]bool) (traces map[string]*lake.Use, allRan bool) {
	traces, allRan = map[string]*lake.Use{}, true
	for path, use := range record.Uses {
		product, isTrace := strings.CutSuffix(t.entryAt(path), ".trace")
		if !isTrace || use.ReadsByLake == 0 && use.Existed || own[path] || !t.mayBeUsersProduct(product) || leftovers.isConfiguration(product) {
			continue
		}
		// The old trace must not vouch for what a target left when it failed.
		delete(t.setAside, product)
		if lake.TraceOfProduct(product) != nil {
			traces[product], allRan = use, allRan && !use.Existed && !lake.ReadTrace(product).Fetched
		}
	}
	return traces, allRan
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
		if use == nil || !use.Existed || !own[filepath.Clean(path)] || !t.buildFolders.hold(end) || !t.mayBeUsersProduct(end) {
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

// mayBeUsersProduct is false in a git dependency and in the artifact cache.
func (t *taking) mayBeUsersProduct(path string) bool {
	return t.origin(t.finder.Layout, path) <= Neighbour && !t.isTakenOnTrust(path)
}

// entryAt returns a real path, but that its last part may be a link.
func (t *taking) entryAt(path string) string {
	folder, name := filepath.Split(path)
	return filepath.Join(t.routes.to(filepath.Clean(folder)).end, name)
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
		for _, entry := range lists.Filter(entries, func(fs.DirEntry) bool { return file.IsRead && !isLeftover }) {
			note(filepath.Join(route.end, entry.Name()), true)
		}
	}
	for path, use := range record.Uses {
		if use.IsAmended {
			note(t.routes.to(path).end, true)
		}
	}
	return found
}

// madeByTargets returns the content of what a run has left in the user's folders, and its makers.
func (t *taking) madeByTargets(leftovers *leftoverFinder, record *lake.TargetRecord, traces map[string]*lake.Use) (made map[string]string, makers map[string][]string) {
	made, makers = map[string]string{}, map[string][]string{}
	written := map[string]int{}
	for path, use := range record.Uses {
		if use.LastWrite > 0 {
			written[t.entryAt(path)] = max(written[t.entryAt(path)], use.LastWrite)
		}
	}
	for path := range t.leftBy(record.Record) {
		if leftovers.spared[path] || !t.isAmongSources(path) && leftovers.top(path) == "" {
			continue
		}
		made[path], _ = t.contentAt(path)
		// It may have come with a folder that was moved into place.
		around, at := []string{path}, written[path]
		for folder := filepath.Dir(path); t.buildFolders.hold(folder); folder = filepath.Dir(folder) {
			around, at = append(around, folder), max(at, written[folder])
		}
		for product, trace := range traces {
			for _, entry := range around {
				if trace.First < at && at <= trace.LastWrite && !slices.Contains(makers[entry], product) {
					makers[entry] = append(makers[entry], product)
				}
			}
		}
	}
	return made, makers
}

// isAmongSources reports whether a real path may hold the user's work. Outside the packages and their repository, tools keep their
// caches in hidden and temporary folders.
func (t *taking) isAmongSources(path string) bool {
	if t.buildFolders.hold(path) {
		return t.tracked()[path]
	}
	slashed := filepath.ToSlash(path)
	isInside := t.Top != "" && lake.Within(t.Top, path) || slices.ContainsFunc(t.buildFolders.homes, func(home string) bool { return lake.Within(home, path) })
	isCache := strings.Contains(slashed, "/.") || lake.Within(t.routes.to(os.TempDir()).end, path)
	return (isInside || !isCache) && t.mayBeUsersProduct(path) && !strings.Contains(slashed, "/.git/")
}

// readUnobservedRun looks for the traces instead. The run was full if it has written them all.
func (t *taking) readUnobservedRun() (isFull bool) {
	run := targetRun{Observed: observation{Made: map[string]string{}}}
	visit := func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && (entry.Name() == ".git" || !t.mayBeUsersProduct(path)) {
			return fs.SkipDir
		}
		product, isTrace := strings.CutSuffix(path, ".trace")
		isInLibrary := slices.ContainsFunc(t.LibDirs, func(dir string) bool { return lake.Within(t.routes.to(dir).end, path) })
		if isTrace && !isInLibrary && !strings.HasSuffix(product, ".olean") && lake.TraceOfProduct(product) != nil && !lake.IsNativeProduct(product) {
			run.Products = append(run.Products, product)
		}
		return nil
	}
	for _, top := range slices.Concat(t.buildFolders.homes, t.buildFolders.folders) {
		_ = filepath.WalkDir(top, visit)
	}
	run.Products = lists.SortedSet(run.Products)
	isFull = !slices.ContainsFunc(run.Products, func(product string) bool { return !t.wasJustCompiled(product) })
	for _, product := range run.Products {
		for _, path := range t.filesAmongSources(product) {
			if run.Observed.Made[path] = t.targets.Observed.Made[path]; stamp.Of(path).Changed >= t.buildBegan.UnixNano() {
				run.Observed.Made[path], _ = t.contentAt(path)
			}
		}
	}
	t.targets = run
	return isFull
}
