package snapshot

// Lake trusts a product by its trace, even if a compiler that outlived its build has replaced it. And it hashes neither a target's code,
// nor weak arguments, nor a file that only an argument names. So one of the user's is believed only if our own build made it.

import (
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"formal/internal/engine/cache"
	"formal/internal/lean/lake"
	"formal/internal/sys/atomicfile"
	"formal/internal/sys/lists"
	"formal/internal/sys/stamp"
)

// productLedger holds the state of each product that was judged, by its real path.
const productLedger = ".lake/formal-products"

type productState struct {
	// Key is empty if it is not believed. Trace is the digest of the trace alone.
	Key, Trace string
	IsObject   bool
	// SideFiles holds the content of those that a compile uses, as contentAt gives it.
	SideFiles map[string]string
	// Contents is what contentsOf gave when our build had just made it.
	Contents map[string]string
	// Observed is empty unless a lakefile gives the linker arguments.
	Observed observation
	// Settled holds the digests that need not be computed again while their stamps hold.
	Settled []fileDigest
}

// findStaleProducts returns those that must be made again.
func (t *taking) findStaleProducts(ctx context.Context, candidates []candidate) (paths []string, err error) {
	states, isDiscarded := t.productStates, map[string]bool{}
	t.builtProducts = map[string]product{}
	for _, p := range t.products(ctx, candidates, states) {
		// Lake has not made it again, so it is no part of the build.
		if p.trace == nil {
			return nil, undeclared(p.user, p.path)
		}
		isOurs := t.wasJustCompiled(p.path)
		if isOurs && p.source == nil {
			t.forgetSideFiles(p.path)
			t.madeIn[p.path] = t.periodOf(p)
		}
		was, s := states[p.path], current
		now := t.stateOfProduct(p, was)
		switch {
		// Its trace holds the hash that an input should have had.
		case slices.ContainsFunc(p.inputs, func(input string) bool { return isDiscarded[t.routes.to(input).end] }):
			s = stale
		case isOurs:
			if s = t.standingOfOurs(p, now.Observed); s == current || was.Trace == now.Trace && t.attempts[p.path].result == now.Key {
				now.Contents = p.contents
			}
		// A git dependency's is believed when it is first seen.
		case was.Key != now.Key && (p.isEdited || was.Trace == now.Trace), !t.keepsSideFiles(was):
			s = doubtful
		}
		if states[p.path], t.builtProducts[p.path] = now, p; s == current {
			continue
		}
		states[p.path], t.doubts = productState{Trace: now.Trace, IsObject: now.IsObject, SideFiles: now.SideFiles, Contents: now.Contents}, true
		if t.attempts[p.path] = t.attempts[p.path].next(s, isOurs, now.Key, false); !t.attempts[p.path].serves {
			if err := t.setProductAside(p); err != nil {
				return nil, err
			}
			paths, isDiscarded[p.path] = append(paths, p.path), true
		}
	}
	return paths, nil
}

func (t *taking) readProductLedger() {
	t.productStates = readEntries[productState](t.Root, productLedger)
	for _, state := range t.productStates {
		for _, file := range state.Settled {
			t.book.digests[file.Stamp.Path] = file
		}
	}
}

func (t *taking) writeProductLedger() error {
	if reflect.DeepEqual(readEntries[productState](t.Root, productLedger), t.productStates) {
		return nil
	}
	return writeEntries(t.Root, productLedger, t.productStates)
}

// stateOfProduct returns today's.
func (t *taking) stateOfProduct(p product, was productState) productState {
	now, place := productState{Trace: cache.Key(string(p.trace)), IsObject: p.source != nil, SideFiles: was.SideFiles, Contents: was.Contents}, placeOf(t.Root, p.path)
	now.Observed = p.linked.today("", place, t.book.digests)
	for _, path := range now.Observed.watched(t.Toolchain) {
		t.alsoRead[path] = true
	}
	// To a linker only content counts.
	digests := []string{now.Trace, p.configuration, p.linked.Place, now.Observed.Place}
	files := slices.Concat(p.inputs, []string{p.path}, slices.Sorted(maps.Keys(p.contents)))
	for _, file := range append(now.Observed.digestedFiles(), lists.Map(files, t.book.digests.of)...) {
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
	isAfterTrace := func(path string) bool {
		return stamp.Of(path).Modified > stamp.Of(lake.TraceFile(p.path)).Modified+tick
	}
	sources := lists.Filter(p.inputs, func(path string) bool { return !t.isInBuildFolder(path) && lake.TraceOfProduct(path) == nil })
	if p.source != nil {
		sources = append(sources, p.source.Source)
	}
	switch {
	// Lake may have hashed another text. But a target may also write a source in every build.
	case slices.ContainsFunc(sources, func(path string) bool { return t.changedSinceBegan(Module{Olean: p.path}, stamp.Of(path)) }):
		return unsteady
	// A checkout may have replaced it since. But so may a later target, in every build.
	case slices.ContainsFunc(slices.Collect(maps.Keys(p.contents)), isAfterTrace):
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
