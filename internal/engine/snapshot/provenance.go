package snapshot

// Lake's word that an output is up to date is not enough. It hashes a source when it starts and has Lean read it
// later, so after an edit in between, its trace vouches for the wrong text. And it knows of no file that Lean
// reads for include_str, or for a macro.
//
// So an output of the user's modules is believed only on evidence, of which there are three kinds. Our own build compiled it,
// and nothing that Lean read has changed meanwhile. Or it can read no other file, another build compiled it where it lies,
// and its source has not changed since the first build after the last audit started on it. Or an earlier audit found
// one of those, and noted the digests of what it read. Any other is compiled again. A git dependency's outputs are mostly
// downloaded, and take hours to compile, so they are believed unless there is evidence against them.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"formal/internal/engine/cache"
	"formal/internal/sys/parallel"
	"formal/internal/sys/proc"
)

// A standing says how far a module's outputs can be believed.
type standing int

const (
	current standing = iota
	// unobserved outputs would be current, but that the system did not let us see which files the compile read.
	unobserved
	// An entry came or went, during the compile, in a folder where the module may have looked for a file, or that may have been swapped.
	folderChanged
	// An input changed during our build, in a way that it may in any. Two compiles in a row with the same result settle that.
	unsteady
	// doubtful outputs may have been compiled from another version of an input.
	doubtful
	stale
)

// An attempt is what this run knows of a module whose outputs were not current.
type attempt struct {
	// compiles counts our own. result covers the inputs and outputs of the last, and serves says that those may be used in this run.
	compiles int
	result   string
	serves   bool
	// changed is an input that changed during the last.
	changed string
}

// next takes in one round's outputs. The same result from two of our compiles in a row is how a build that writes what it reads gets by.
// If it writes nothing, someone else changed the input both times.
func (a attempt) next(s standing, justCompiled bool, result string, writes bool) attempt {
	if !justCompiled {
		a.serves = a.serves && s != stale && result == a.result
		return a
	}
	a.compiles++
	repeats := result == a.result && s != stale && (s != doubtful || writes)
	a.serves = s == unobserved || repeats || s == folderChanged && a.compiles >= maxRebuilds
	a.result = result
	return a
}

// mayServe reports whether outputs that are not current may be used in this run.
func (t *taking) mayServe(c candidate, s standing) bool {
	module, now := c.Module, c.now
	result := cache.Key(append(t.book.digests.ofAll(outputsOf(module.Olean)), cache.Key(now.fileDigests()...), now.Source.SHA256, now.InputHash, now.Warnings)...)
	a := t.attempts[module.Olean].next(s, c.justCompiled, result, c.interference.isOwn)
	for _, file := range append(slices.Collect(maps.Values(now.Files)), now.Source) {
		if file.Stamp.Changed >= t.buildBegan.UnixNano() {
			a.changed = file.Stamp.Path
		}
	}
	a.changed = cmp.Or(c.interference.path, a.changed)
	t.attempts[module.Olean] = a
	return a.serves
}

// candidates returns the outputs that are to be judged, each after its imports, with their inputs as they are today.
func (t *taking) candidates(ctx context.Context) ([]candidate, error) {
	var all []candidate
	t.precious = t.snapshot.underMathlib()
	for _, m := range t.snapshot.Modules {
		// One that Lake found fresh may still be unusable, for an import that only its stale outputs have.
		if name := m.Name.String(); m.Origin != Toolchain && (t.snapshot.Module(m.Name) != nil || t.build.Fresh[name]) {
			all = append(all, candidate{Module: m, was: t.book.entries[name], justCompiled: t.build.Compiled[name], isPrecious: t.precious[m.Name]})
		}
	}
	t.book.opened = time.Now()
	err := parallel.Each(ctx, t.Jobs, len(all), 16, func(_, i int) error {
		all[i].now = t.book.today(all[i].Module, !isCommon(t.packages.around(all[i].Module).Dependency))
		all[i].now.Settings = t.packages.of(all[i].Module)
		return nil
	})
	if err != nil {
		return nil, err
	}
	t.addImports(all)
	t.markReaders(all)
	for i := range all {
		c := &all[i]
		var files map[string]string
		files, c.absent = t.declaredFiles(c.Module, c.now)
		c.now.Files = map[string]fileDigest{}
		for key, path := range files {
			c.now.Files[key], t.alsoRead[path] = t.book.digests.of(path), true
		}
		t.addObservation(ctx, c)
	}
	t.doubtWriters(all)
	return all, t.refuseUndeclaredModules(all)
}

// findStale returns the .olean files and the products that must be made again, and brings the ledger up to date.
func (t *taking) findStale(ctx context.Context) (outputs []string, err error) {
	candidates, err := t.candidates(ctx)
	if err != nil {
		return nil, err
	}
	t.doubts = false
	if err := t.judgeTargets(candidates); err != nil {
		return nil, err
	}
	outputs, hasNewTarget, err := t.findStaleProducts(ctx, candidates)
	if err != nil {
		return nil, err
	}
	if hasNewTarget && !t.targetAttempts.isDue {
		if err := t.startFullRun(t.newLeftoverFinder(candidates), "what they make"); err != nil {
			return nil, err
		}
	}
	if err := t.judgeWriters(candidates); err != nil {
		return nil, err
	}
	histories, commandLines := make([]history, len(t.snapshot.Modules)), sync.OnceValue(proc.CommandLines)
	for _, c := range candidates {
		for _, at := range c.Imports {
			c.imports = c.imports.with(histories[at])
		}
		module, own, now := c.Module, t.historyOf(c), c.now
		histories[t.snapshot.places[module.Name]] = c.imports.with(own)
		s := t.standingOf(c)
		if own.isContradicted || c.isNew() && c.imports.isContradicted {
			s = stale
		}
		if c.isNew() && s == current && module.IsEdited() {
			t.Store.Put(now.key(module.Name), true)
			if now.MayRead {
				t.Store.Put(now.observationKey(module.Name, now.Observed.Place), now.Observed)
			}
		}
		now.Doubtful = s != current
		isDiscarded := now.Doubtful && !t.mayServe(c, s)
		if isDiscarded {
			outputs = append(outputs, module.Olean)
		}
		if isDiscarded || !c.isPrecious {
			forgetStart(module, now.Trace, isDiscarded, commandLines)
		}
		t.doubts = t.doubts || now.Doubtful
		t.book.put(module.Name, now)
	}
	if len(outputs) == 0 && !t.targetAttempts.isDue {
		if outputs = t.rootsToCompile(); len(outputs) == 0 {
			err = t.refuseLeftovers(ctx, candidates)
		}
	}
	return outputs, errors.Join(err, t.book.write(), updateEntries(t.Root, productLedger, t.productStates), t.writeTargetLedger())
}

// keepsChanging is no ErrMoved, since beginning the audit again would only repeat the compiles.
func keepsChanging(compiled, input string) error {
	return fmt.Errorf("%s was compiled %d times, and %s changed each time\n  Lean may read that while it compiles: stop what changes it, then run this again", compiled, maxRebuilds, input)
}
