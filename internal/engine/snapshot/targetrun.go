package snapshot

import (
	"io/fs"
	"maps"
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
	// Sources holds where Lake looked for the user's modules. A target may have asked whether one is there, and what it imports.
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
		entry, isOnlyLakes := t.routes.entryAt(path), own[filepath.Clean(path)] && !isTargetsUse(path, record.Uses[filepath.Clean(path)])
		if isOnlyLakes && strings.HasSuffix(path, ".lean") && t.isAmongSources(entry) {
			// One that has changed since Lake read it spoils the run, as any input does.
			run.Sources, isOnlyLakes = append(run.Sources, path), record.Inputs[path].Stamp == stamp.Of(path)
		}
		if isOnlyLakes || t.isLoadingWork(leftovers, entry, file) || traces[lake.ProductOf(entry)] != nil && lake.ProductOf(entry) != entry {
			delete(run.Observed.Files, path)
		}
	}
	slices.Sort(run.Sources)
	a := &t.targetAttempts
	for _, path := range slices.Concat(t.outputsFound(own, record), t.takeOutLeftovers(leftovers, run.Observed, record)) {
		if !t.aside.held(path) {
			a.found, isFull = append(a.found, path), false
		}
	}
	if run.Observed.Made, run.Makers = t.madeByTargets(leftovers, record, traces); !isFull {
		// What it wrote may hold what it found.
		for path := range run.Observed.Made {
			a.found = append(a.found, leftovers.top(path))
		}
		run.Observed.Made = t.targets.Observed.Made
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
		product, isTrace := strings.CutSuffix(t.routes.entryAt(path), ".trace")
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

// madeByTargets returns the content of what a run has left in the user's folders, and its makers.
func (t *taking) madeByTargets(leftovers *leftoverFinder, record *lake.TargetRecord, traces map[string]*lake.Use) (made map[string]string, makers map[string][]string) {
	made, makers = map[string]string{}, map[string][]string{}
	written := map[string]int{}
	for path, use := range record.Uses {
		if use.LastWrite > 0 {
			written[t.routes.entryAt(path)] = max(written[t.routes.entryAt(path)], use.LastWrite)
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

// readUnobservedRun looks for the traces instead. The run was full if it has written them all.
func (t *taking) readUnobservedRun() (isFull bool) {
	run := targetRun{Observed: observation{Made: map[string]string{}}}
	visit := func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && (entry.Name() == ".git" || !t.mayBeUsersProduct(path)) {
			return fs.SkipDir
		}
		product, isTrace := strings.CutSuffix(path, ".trace")
		if isTrace && !t.isInLibraryFolder(path) && !strings.HasSuffix(product, ".olean") && lake.TraceOfProduct(product) != nil && !lake.IsNativeProduct(product) {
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
