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
	run := targetRun{Observed: observationOf(record.Record, placeOf(t.Root, t.packages[0].Lakefile()))}
	traces := map[string]*lake.Use{}
	isFull = true
	for path, use := range record.Uses {
		product, isTrace := strings.CutSuffix(t.entryAt(path), ".trace")
		if isTrace && (use.ReadsByLake > 0 || !use.Existed) && !own[path] && t.mayBeUsersProduct(product) && !leftovers.isConfiguration(product) {
			delete(t.setAside, product)
			if lake.TraceOfProduct(product) != nil {
				traces[product], isFull = use, isFull && !use.Existed && !lake.ReadTrace(product).Fetched
			}
		}
	}
	maps.DeleteFunc(run.Observed.Files, func(path string, file observedFile) bool {
		return own[filepath.Clean(path)] && !isTargetsUse(path, record.Uses[filepath.Clean(path)]) || t.isLoadingWork(leftovers, path, file) ||
			traces[lake.ProductOf(t.entryAt(path))] != nil && lake.ProductOf(path) != path
	})
	isFull = t.takeOutLeftovers(leftovers, run.Observed, record) && isFull
	run.Products = slices.Sorted(maps.Keys(traces))
	run.Observed.Made, run.Makers = t.madeByTargets(leftovers, record, traces)
	run.Observed = run.Observed.today("", run.Observed.Place, t.book.digests)
	for path, content := range t.targets.Observed.Made {
		if _, isNew := run.Observed.Made[path]; !isNew && !isFull {
			run.Observed.Made[path] = content
		}
	}
	t.targets = run
	return isFull, run.Observed.interferenceWith(record.Record)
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
	for path, use := range record.Uses {
		source, isSource := strings.CutSuffix(path, ".lean")
		stem, isOutput := lake.ModuleStem(path)
		product := lake.ProductOf(path)
		isInLibrary := slices.ContainsFunc(t.LibDirs, func(dir string) bool { return lake.Within(dir, path) })
		switch {
		case isSource && isModules(source) && use.LastWrite == 0 && !t.isInBuildFolder(path):
		case isOutput && isModules(stem) && (isInLibrary || t.isInBuildFolder(path) && lake.TraceOfProduct(product) == nil):
		case record.Uses[lake.TraceFile(product)] != nil && (native[product] || lake.IsNativeProduct(product)):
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
func (t *taking) isLoadingWork(leftovers *leftoverFinder, path string, file observedFile) bool {
	entry := t.entryAt(path)
	isInCheckout := slices.ContainsFunc(t.Dependencies, func(d lake.Dependency) bool { return d.Checkout != "" && lake.Within(d.Checkout, entry) })
	return isInCheckout && (!file.IsRead || file.IsWritten || strings.Contains(filepath.ToSlash(entry), "/.git/")) ||
		leftovers.isConfiguration(entry) && !file.IsRead || leftovers.configuration[family(entry)] || t.isInArtifactCache(entry)
}

// takeOutLeftovers drops the inputs that a build from nothing would not start with. It reports whether the run found none of those.
func (t *taking) takeOutLeftovers(leftovers *leftoverFinder, seen observation, record *lake.TargetRecord) (foundNone bool) {
	a := &t.targetAttempts
	wasAside := slices.Clone(a.leftovers)
	foundNone = true
	note := func(path string, existed bool) (isLeftover bool) {
		top := leftovers.top(path)
		if top != "" && existed && !(a.wasDue && slices.ContainsFunc(wasAside, func(aside string) bool { return lake.Within(aside, top) })) {
			a.leftovers, foundNone = append(a.leftovers, top), false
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
		if note(route.end, existed) {
			delete(seen.Files, path)
			delete(seen.Files, route.end)
		} else if file.IsRead && t.buildFolders.hold(route.end) {
			entries, _ := os.ReadDir(route.end)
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
	return foundNone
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
		if !leftovers.spared[path] && t.isAmongSources(path) {
			made[path], _ = t.contentAt(path)
		}
		if leftovers.top(path) == "" {
			continue
		}
		made[path], _ = t.contentAt(path)
		// It may have come with a folder that was moved into place.
		at := 0
		for folder := path; t.buildFolders.hold(folder); folder = filepath.Dir(folder) {
			at = max(at, written[folder])
		}
		for product, trace := range traces {
			for folder := path; trace.First < at && at <= trace.LastWrite && t.buildFolders.hold(folder) && !slices.Contains(makers[folder], product); folder = filepath.Dir(folder) {
				makers[folder] = append(makers[folder], product)
			}
		}
	}
	return made, makers
}

// isAmongSources reports whether a real path lies in one of the user's packages or in their repository, and in no build folder.
func (t *taking) isAmongSources(path string) bool {
	isInside := slices.ContainsFunc(append([]string{t.Top}, t.buildFolders.homes...), func(home string) bool { return home != "" && lake.Within(home, path) })
	return isInside && !t.buildFolders.hold(path) && t.mayBeUsersProduct(path) && !strings.Contains(filepath.ToSlash(path), "/.git/")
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
