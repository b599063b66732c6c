package snapshot

// A product is an output of Lake's other than a module's: an object file, a library, a program, or the file of a custom target.
// Lake trusts one by its trace, even if a compiler that outlived its build has replaced it. And it hashes neither the weak
// arguments, nor a file that only an argument names. So one that a compile uses is believed only if our own build made it.

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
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

type product struct {
	path  string
	trace []byte
	// user is a module whose compile uses it directly. source is the module of an object file.
	user   string
	source *Module
	// inputs holds the files that its trace names. configuration covers the modules that it names, and the lakefiles that count.
	inputs        []string
	configuration string
	isEdited      bool
}

type productState struct {
	// Key is empty if it is not believed. Trace is the digest of the trace alone.
	Key, Trace string
	IsObject   bool
	// Observed is empty unless a lakefile gives the linker arguments.
	Observed observation
	// Settled holds the digests that need not be computed again while their stamps hold.
	Settled []fileDigest
}

// products returns the object files of this build, the products that compiles used, and all that those are made from, each after its inputs.
func (t *taking) products(candidates []candidate, known map[string]productState) (all []product) {
	outputs, isSeen := map[string]string{}, map[string]bool{}
	for _, c := range candidates {
		outputs[c.Name.String()] = c.now.Outputs
	}
	// Any lakefile may decide whether a build makes a product at all.
	allLakefiles := cache.Key(lists.Map(t.packages, func(p configuredPackage) string { return p.compiled })...)
	var add func(p product)
	add = func(p product) {
		if p.path = t.routes.to(p.path).end; isSeen[p.path] {
			return
		}
		isSeen[p.path], p.isEdited = true, t.origin(t.finder.Layout, p.path) <= Neighbour
		owner := t.packages.around(Module{Olean: p.path})
		if p.trace = lake.TraceOfProduct(p.path); isCommon(owner.Dependency) || p.trace == nil && (p.user == "" || t.setAside[p.path] == nil) {
			return
		}
		switch {
		case p.source == nil && p.isEdited:
			p.configuration = allLakefiles
		case p.source == nil || owner.hasWeakCompilerArguments:
			p.configuration = owner.compiled
		}
		for _, caption := range lake.InputCaptions(p.trace) {
			p.configuration += outputs[caption]
			input := from(t.Root, caption)
			if info, err := os.Stat(input); filepath.IsAbs(caption) || err == nil && !info.IsDir() {
				p.inputs = append(p.inputs, input)
				add(product{path: input})
			}
		}
		all = append(all, p)
	}
	for _, job := range t.build.Jobs {
		caption, kind, isObject := strings.Cut(job, ":c.o")
		name, _ := leanname.Parse(caption)
		if module, isBuilt := t.built[name]; isObject && isBuilt {
			add(product{path: lake.ObjectFile(name, module.Olean, kind), source: &module})
		}
	}
	for _, c := range candidates {
		for _, file := range c.now.allFiles() {
			if seen, isObserved := c.now.Observed.Files[file.Stamp.Path]; file.Stamp.Exists() && !file.IsFolder && (seen.IsRead || !isObserved) {
				add(product{path: file.Stamp.Path, user: c.Name.String()})
			}
		}
	}
	// What a compile that failed used is unknown.
	for _, path := range slices.Sorted(maps.Keys(known)) {
		if len(t.build.Failures) > 0 && !known[path].IsObject {
			add(product{path: path})
		}
	}
	return all
}

// findStaleProducts returns those that must be made again, and brings their ledger up to date.
func (t *taking) findStaleProducts(candidates []candidate) (paths []string, err error) {
	known := readEntries[productState](t.Root, productLedger)
	states, isDiscarded := maps.Clone(known), map[string]bool{}
	for _, p := range t.products(candidates, known) {
		// Lake has not made it again, so it is no part of the build.
		if p.trace == nil {
			return nil, undeclared(p.user, p.path)
		}
		isOurs := stamp.Of(lake.TraceFile(p.path)).Changed >= t.buildBegan.UnixNano() && !lake.ParseTrace(p.trace).Fetched
		was, s := known[p.path], current
		now := t.stateOfProduct(p, was, isOurs)
		switch {
		// Its trace holds the hash that an input should have had.
		case slices.ContainsFunc(p.inputs, func(input string) bool { return isDiscarded[t.routes.to(input).end] }):
			s = stale
		case isOurs:
			s = t.standingOfOurs(p, now.Observed)
		// A git dependency's is believed when it is first seen.
		case was.Key != now.Key && (p.isEdited || was.Trace == now.Trace):
			s = doubtful
		}
		if states[p.path] = now; s == current {
			continue
		}
		states[p.path], t.doubts = productState{Trace: now.Trace, IsObject: now.IsObject}, true
		if t.attempts[p.path] = t.attempts[p.path].next(s, isOurs, now.Key, false); !t.attempts[p.path].serves {
			paths, t.setAside[p.path], isDiscarded[p.path] = append(paths, p.path), p.trace, true
		}
	}
	if reflect.DeepEqual(known, states) {
		return paths, nil
	}
	return paths, writeEntries(t.Root, productLedger, states)
}

// stateOfProduct returns today's. isOurs says that our last build made it.
func (t *taking) stateOfProduct(p product, was productState, isOurs bool) productState {
	now, place := productState{Trace: cache.Key(string(p.trace)), IsObject: p.source != nil}, placeOf(t.Root, p.path)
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
	digests := []string{now.Trace, p.configuration, was.Observed.Place, now.Observed.Place}
	for _, file := range append(now.Observed.digestedFiles(), lists.Map(append(p.inputs, p.path), t.book.digests.of)...) {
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
	sources := lists.Filter(p.inputs, func(path string) bool { return !t.isInBuildFolder(path) && lake.TraceOfProduct(path) == nil })
	if p.source != nil {
		sources = append(sources, p.source.Source)
	}
	switch {
	// Lake may have hashed another text. But a target may also write a source in every build.
	case slices.ContainsFunc(sources, func(path string) bool { return t.changedSinceBegan(Module{Olean: p.path}, stamp.Of(path)) }):
		return unsteady
	case p.source != nil || !t.packages.giveLinkArguments():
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
