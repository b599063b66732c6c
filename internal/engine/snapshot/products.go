package snapshot

// A product is an output of Lake's other than a module's: an object file, a library, a program, or the file of a custom target.
// Lake trusts one by its trace, even if a compiler that outlived its build has replaced it. And it hashes neither the weak
// arguments, nor a file that only an argument names. So one that a compile uses is believed only if our own build made it.

import (
	"fmt"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"

	"formal/internal/engine/cache"
	"formal/internal/lean/lake"
	"formal/internal/lean/leanname"
	"formal/internal/sys/atomicfile"
	"formal/internal/sys/lists"
	"formal/internal/sys/stamp"
)

// productLedger holds the state of each product that was judged, by its real path.
const productLedger = ".lake/formal-products"

// A product is to be judged by its own content and trace, and by these.
type product struct {
	path string
	// user is a module whose compile uses it. An object file has the module that it is made of instead, and that one's C file.
	user, code string
	source     Module
	// configuration covers the lakefiles that decide how it is made, and whether a build makes it at all.
	configuration string
}

type productState struct {
	// Key is empty if it is not believed.
	Key      string
	IsObject bool
	// Observed is empty unless a lakefile gives the linker arguments.
	Observed observation
	// Settled holds the digests that need not be computed again while their stamps hold.
	Settled []fileDigest
}

// objectFiles returns those of the modules in this build. A git dependency's count only if it has weak arguments.
func (t *taking) objectFiles() (all []product) {
	for _, job := range t.build.Jobs {
		caption, kind, isObject := strings.Cut(job, ":c.o")
		name, _ := leanname.Parse(caption)
		if module, isBuilt := t.built[name]; isObject && isBuilt {
			_, code := lake.SideFiles(name, module.Olean)
			object := product{path: t.routes.to(lake.ObjectFile(code, kind)).end, code: code, source: module}
			if p := t.packages.around(module); p.hasWeakCompilerArguments && !isCommon(p.Dependency) {
				object.configuration = p.inputs
			}
			if (module.IsEdited() || object.configuration != "") && lake.HasTrace(object.path) {
				all = append(all, object)
			}
		}
	}
	return all
}

// products returns the object files, and then the user's other products that a compile used. What one that failed used is unknown, so then all that are known count.
func (t *taking) products(candidates []candidate, known map[string]productState) []product {
	all, users := t.objectFiles(), map[string]string{}
	for path, state := range known {
		if !state.IsObject && len(t.build.Failures) > 0 {
			users[path] = ""
		}
	}
	for _, c := range candidates {
		for _, file := range c.now.allFiles() {
			if file.Stamp.Exists() && !file.IsFolder {
				users[t.routes.to(file.Stamp.Path).end] = c.Name.String()
			}
		}
	}
	for _, object := range all {
		delete(users, object.path)
	}
	configuration := cache.Key(lists.Map(t.packages, func(p configuredPackage) string { return p.inputs })...)
	for _, path := range slices.Sorted(maps.Keys(users)) {
		if (t.setAside[path] != nil && users[path] != "" || lake.HasTrace(path)) && t.origin(t.finder.Layout, path) <= Neighbour {
			all = append(all, product{path: path, user: users[path], configuration: configuration})
		}
	}
	return all
}

// findStaleProducts returns those that must be made again, and brings their ledger up to date.
func (t *taking) findStaleProducts(candidates []candidate) (paths []string, err error) {
	known := readEntries[productState](t.Root, productLedger)
	states, hasStaleObject := maps.Clone(known), false
	for _, p := range t.products(candidates, known) {
		// Lake has not made it again, so it is no part of the build.
		trace, err := os.ReadFile(lake.TraceFile(p.path))
		if err != nil {
			return nil, undeclared(p.user, p.path)
		}
		isOurs := stamp.Of(lake.TraceFile(p.path)).Changed >= t.buildBegan.UnixNano() && !lake.ParseTrace(trace).Fetched
		now := t.stateOfProduct(p, known[p.path], trace, isOurs)
		s := current
		switch {
		// A link records the hash that an object file should have had.
		case hasStaleObject && !now.IsObject:
			s = stale
		case isOurs:
			s = t.standingOfOurs(p, now.Observed)
		case known[p.path].Key != now.Key:
			s = doubtful
		}
		if states[p.path] = now; s == current {
			continue
		}
		states[p.path], t.doubts = productState{IsObject: now.IsObject}, true
		if t.attempts[p.path] = t.attempts[p.path].next(s, isOurs, now.Key, false); !t.attempts[p.path].serves {
			paths, t.setAside[p.path], hasStaleObject = append(paths, p.path), trace, hasStaleObject || now.IsObject
		}
	}
	if reflect.DeepEqual(known, states) {
		return paths, nil
	}
	return paths, writeEntries(t.Root, productLedger, states)
}

// stateOfProduct returns today's. isOurs says that our last build made it.
func (t *taking) stateOfProduct(p product, was productState, trace []byte, isOurs bool) productState {
	now, place := productState{IsObject: p.code != ""}, placeOf(t.Root, p.path)
	if isOurs {
		was.Observed = observationOf(t.recorder.LinkOf(p.path), place)
	}
	for _, file := range was.Settled {
		t.book.digests[file.Stamp.Path] = file
	}
	now.Observed = was.Observed.today("", place, t.book.digests)
	for _, path := range now.Observed.watched(t.Toolchain) {
		t.alsoRead[path] = true
	}
	// To a linker only content counts.
	digests := []string{string(trace), p.configuration, was.Observed.Place, now.Observed.Place}
	for _, file := range append(now.Observed.digestedFiles(), t.book.digests.of(p.path), t.book.digests.of(p.code)) {
		if digests = append(digests, file.SHA256); file.Stamp.Exists() && stamp.SettledBy([]stamp.Stamp{file.Stamp}, t.book.opened) {
			now.Settled = append(now.Settled, file)
		}
	}
	now.Key = cache.Key(digests...)
	return now
}

// standingOfOurs judges a product that our last build made.
func (t *taking) standingOfOurs(p product, seen observation) standing {
	record := t.recorder.LinkOf(p.path)
	hasChanged := func(file fileDigest) bool {
		return !file.IsFolder && file.Stamp != record.Inputs[file.Stamp.Path].Stamp
	}
	switch {
	// Another build may have replaced the C file after Lake hashed it.
	case p.code != "" && t.changedSinceBegan(p.source, stamp.Of(p.source.Source)):
		return stale
	case p.code != "" || !t.packages.giveLinkArguments():
		return current
	case !t.wasObserved:
		return stale
	case !t.recorder.HasSeen || record != nil && record.IsIncomplete:
		return unobserved
	case slices.ContainsFunc(seen.digestedFiles(), hasChanged):
		return doubtful
	}
	return current
}

// restoreTraces gives back the trace of each product that Lake has not made again, by which a later audit knows it for one.
func (t *taking) restoreTraces() {
	for path, trace := range t.setAside {
		if !stamp.Of(lake.TraceFile(path)).Exists() {
			_ = atomicfile.Write(lake.TraceFile(path), trace)
		}
	}
}

func undeclared(user, output string) error {
	return fmt.Errorf("compiling %s uses %s, which may be out of date\n  name its target in `needs` of the library, so that Lake builds it first", user, output)
}
