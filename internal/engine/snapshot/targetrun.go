package snapshot

// Targets run inside Lake, so what they did is what the build did, less Lake's own work on modules.

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"formal/internal/lean/lake"
	"formal/internal/lean/leanname"
	"formal/internal/sys/lists"
	"formal/internal/sys/stamp"
)

// A targetRun is what the user's targets did in one build. All its paths but those of the inputs are real.
type targetRun struct {
	// Key is empty unless the run is believed.
	Key      string
	Observed observation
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
	run := targetRun{Result: t.targets.Result, Products: slices.Sorted(maps.Keys(traces)), Observed: observationOf(record.Record, t.placeOfTargets())}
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
	for _, path := range slices.Concat(t.takeOutLeftovers(leftovers, run.Observed, record), t.unawaitedOutputs(leftovers, run, own, record)) {
		if !a.wasDue || !slices.ContainsFunc(a.leftovers, func(aside string) bool { return lake.Within(aside, path) }) {
			a.found, isFull = append(a.found, path), false
		}
	}
	run.Observed.Made, run.Makers = t.madeByTargets(leftovers, record, traces)
	for path, content := range t.targets.Observed.Made {
		if _, isNew := run.Observed.Made[path]; !isNew && !isFull {
			run.Observed.Made[path] = content
		}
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

// unawaitedOutputs returns Lake's own outputs that a target read, though no trace says that one waits for them. From nothing, they may come too late.
func (t *taking) unawaitedOutputs(leftovers *leftoverFinder, run targetRun, own map[string]bool, record *lake.TargetRecord) (paths []string) {
	before := maps.Clone(leftovers.order)
	for _, product := range run.Products {
		for _, caption := range lake.InputCaptions(lake.TraceOfProduct(product)) {
			module, _, _ := strings.Cut(caption, ":")
			before[anyTarget] = append(before[anyTarget], module, t.routes.to(from(t.Root, caption)).end)
		}
	}
	awaited := before.predecessors(anyTarget)
	for path := range run.Observed.Files {
		end := t.routes.to(path).end
		isAwaited := awaited[end] || slices.ContainsFunc(leftovers.outputs[family(end)], func(module string) bool { return awaited[module] })
		if use := record.Uses[filepath.Clean(path)]; use != nil && use.Existed && own[filepath.Clean(path)] && t.buildFolders.hold(end) && t.mayBeUsersProduct(end) && !isAwaited {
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

// lakesOwnFiles returns the sources of the modules in the build, what Lake makes of them, and the folders around those.
func (t *taking) lakesOwnFiles(record *lake.TargetRecord) map[string]bool {
	modules, own, native := map[string]bool{}, map[string]bool{}, t.recorder.NativeOutputs()
	for _, job := range slices.Concat(t.build.Jobs, lists.Map(t.build.Broken, leanname.Name.String)) {
		if name, err := leanname.Parse(job); err == nil {
			modules[name.File("", "")] = true
		}
	}
	isModules := func(stem string) (found bool) {
		for more := true; more && !found; found = modules[stem] {
			_, stem, more = strings.Cut(stem, string(filepath.Separator))
		}
		return found
	}
	isCompiledTo := func(stem string) bool {
		return slices.ContainsFunc([]string{".c.hash", ".setup.json"}, func(extension string) bool { return record.Uses[stem+extension] != nil })
	}
	for path, use := range record.Uses {
		source, isSource := strings.CutSuffix(path, ".lean")
		stem, isOutput := lake.ModuleStem(path)
		product := lake.ProductOf(path)
		isInLibrary := slices.ContainsFunc(t.LibDirs, func(dir string) bool { return lake.Within(dir, path) })
		switch {
		case isSource && isModules(source) && use.LastWrite == 0 && !t.isInBuildFolder(path):
		case isOutput && isModules(stem) && (isInLibrary || t.isInBuildFolder(path) && isCompiledTo(stem) && lake.TraceOfProduct(product) == nil):
		case record.Uses[lake.TraceFile(product)] != nil && (native[product] && lake.TraceOfProduct(product) == nil || lake.IsNativeProduct(product)):
		default:
			continue
		}
		for ; !own[path]; path = filepath.Dir(path) {
			own[path] = true
		}
	}
	return own
}

// isTargetsUse reports whether one of Lake's own files was also used otherwise. Lake reads a source once, and an output only to hash it.
func isTargetsUse(path string, use *lake.Use) bool {
	switch {
	case use == nil || use.ByProgram:
		return true
	case lake.ProductOf(path) != path:
		return false
	case strings.HasSuffix(path, ".lean") || use.LastWrite > 0:
		return use.ReadsByLake > 1
	}
	return use.ReadsByLake > 0
}

// isLoadingWork reports whether Lake comes to a file while it loads the packages, or keeps it in its cache. Their revisions stand for what git looks at.
func (t *taking) isLoadingWork(leftovers *leftoverFinder, entry string, file observedFile) bool {
	isInCheckout := slices.ContainsFunc(t.Dependencies, func(d lake.Dependency) bool { return d.Checkout != "" && lake.Within(d.Checkout, entry) })
	return isInCheckout && (!file.IsRead || file.IsWritten || strings.Contains(filepath.ToSlash(entry), "/.git/")) ||
		leftovers.isConfiguration(entry) && !file.IsRead || leftovers.configuration[family(entry)] || t.isInArtifactCache(entry)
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
