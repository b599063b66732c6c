package snapshot

// Lake trusts a product by its trace, even if a compiler that outlived its build has replaced it. And it hashes neither a target's code,
// nor weak arguments, nor a file that only an argument names. So one of the user's is believed only if our own build made it.

import (
	"context"
	"fmt"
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
	// Observed is empty unless it hides inputs from Lake.
	Observed observation
	// Settled holds the digests that need not be computed again while their stamps hold.
	Settled []fileDigest
}

// findStaleProducts returns those that must be made again.
func (t *taking) findStaleProducts(ctx context.Context, candidates []candidate) (paths []string, hasNewTarget bool, err error) {
	states, isDiscarded := t.productStates, map[string]bool{}
	t.builtProducts = map[string]product{}
	for _, p := range t.products(ctx, candidates) {
		// Lake has not made it again, so it is no part of the build.
		if p.trace == nil && !p.isTargets {
			return nil, false, undeclared(p.user, p.path)
		}
		isOurs := t.wasJustCompiled(p.path)
		isMadeByTarget := isOurs && p.isEdited && t.runsUsersTargets() && !lake.IsNativeProduct(p.path)
		if t.builtProducts[p.path] = p; p.isTargets || isMadeByTarget {
			hasNewTarget = hasNewTarget || !p.isTargets
			delete(states, p.path)
			continue
		}
		was, s := states[p.path], current
		now := t.stateOfProduct(p)
		switch {
		// Its trace holds the hash that an input should have had.
		case slices.ContainsFunc(p.inputs, func(input string) bool { return isDiscarded[t.routes.to(input).end] }):
			s = stale
		// Only a link in a full run shows that Lake makes such a file first.
		case t.targetAttempts.isDue && t.linksUnnamedProduct(p):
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
			if err := t.setProductAside(p.path); err != nil {
				return nil, false, err
			}
			paths, isDiscarded[p.path] = append(paths, p.path), true
		}
	}
	return paths, hasNewTarget, nil
}

// linksUnnamedProduct reports whether a link read a file of a target's that its trace does not name.
func (t *taking) linksUnnamedProduct(p product) bool {
	named := lists.Map(p.inputs, func(input string) string { return t.routes.to(input).end })
	for path, file := range p.linked.Files {
		if path = t.routes.to(path).end; file.IsRead && t.targets.Observed.Made[path] != "" && !slices.Contains(named, path) {
			return true
		}
	}
	return false
}

func (t *taking) readProductLedger() {
	t.productStates = readEntries[productState](t.Root, productLedger)
	for _, state := range t.productStates {
		t.book.remember(state.Settled)
	}
}

// stateOfProduct returns today's.
func (t *taking) stateOfProduct(p product) productState {
	now, place := productState{Trace: cache.Key(string(p.trace)), IsObject: p.source != nil}, placeOf(t.Root, p.path)
	now.Observed = p.linked.today("", place, t.book.digests)
	for _, path := range now.Observed.watched(t.Toolchain) {
		t.alsoRead[path] = true
	}
	// To a linker only content counts.
	digests := []string{now.Trace, p.configuration, p.linked.Place, now.Observed.Place}
	files := append(now.Observed.digestedFiles(), lists.Map(slices.Concat(p.inputs, []string{p.path}), t.book.digests.of)...)
	now.Key, now.Settled = cache.Key(append(digests, lists.Map(files, func(file fileDigest) string { return file.SHA256 })...)...), t.book.settled(files)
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
	case !t.hidesInputs(p):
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
