package snapshot

// Lake's word that an output is up to date is not enough. It hashes a source when it starts and has Lean read it
// later, so after an edit in between, its trace vouches for the wrong text. And it knows of no file that Lean
// reads for include_str.
//
// So an output of the user's modules is believed only on evidence, of which there are three kinds. Our own build compiled it,
// and nothing that Lean read has changed meanwhile. Or it reads no other file, another build compiled it where it lies,
// and its source has not changed since the first build after the last audit started on it. Or an earlier audit found
// one of those, and noted the digests of what it read. Any other is compiled again. A git dependency's outputs are mostly
// downloaded, and take hours to compile, so they are believed unless there is evidence against them.

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"

	"formal/internal/engine/cache"
	"formal/internal/sys/lists"
	"formal/internal/sys/parallel"
	"formal/internal/sys/proc"
)

// A standing says how far a module's outputs can be believed.
type standing int

const (
	current standing = iota
	// computed outputs would be current, but that the module includes a file by a path that only Lean knows.
	computed
	// An entry came or went, during the compile, in a folder where the module may have looked for a file, or that may have been swapped.
	folderChanged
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
	a.serves = s == computed || repeats || s == folderChanged && a.compiles >= maxRebuilds
	a.result = result
	return a
}

// mayServe reports whether outputs that are not current may be used in this run.
func (t *taking) mayServe(c candidate, s standing, digests digestMemo) bool {
	module, now := c.Module, c.now
	result := cache.Key(append(digests.ofAll(outputsOf(module.Olean)), cache.Key(now.fileDigests()...), now.Source.SHA256, now.InputHash, now.Warnings, now.Data)...)
	a := t.attempts[module.Olean].next(s, c.justCompiled, result, now.Writes)
	for _, file := range append(slices.Collect(maps.Values(now.Files)), now.Source) {
		if file.Stamp.Changed >= t.buildBegan.UnixNano() {
			a.changed = file.Stamp.Path
		}
	}
	t.attempts[module.Olean] = a
	return a.serves
}

// findStale returns the .olean files that must be compiled again, and brings the ledger up to date.
func (t *taking) findStale(ctx context.Context) (oleans []string, err error) {
	// One that Lake found fresh may still be unusable, for an import that only its stale outputs have.
	modules := lists.Filter(t.snapshot.Modules, func(m Module) bool {
		return m.Origin != Toolchain && (t.snapshot.Module(m.Name) != nil || t.build.Fresh[m.Name.String()])
	})
	book := readLedger(t.Root)
	entries := make([]provenance, len(modules))
	err = parallel.Each(ctx, t.Jobs, len(modules), 16, func(_, i int) error {
		entries[i] = book.observe(modules[i])
		entries[i].Settings = t.packages.of(modules[i])
		return nil
	})
	if err != nil {
		return nil, err
	}
	absent := t.addReadFiles(book, modules, entries)
	t.addImports(modules, entries)
	t.doubts = false
	underMathlib, commandLines := t.snapshot.underMathlib(), sync.OnceValue(proc.CommandLines)
	histories := make([]history, len(t.snapshot.Modules))
	for i, module := range modules {
		c := candidate{Module: module, was: book.entries[module.Name.String()], now: entries[i], absent: absent[i]}
		c.justCompiled, c.isPrecious = t.build.Compiled[module.Name.String()], underMathlib[module.Name]
		for _, at := range module.Imports {
			c.imports = c.imports.with(histories[at])
		}
		if c.readsCheckout() {
			c.now.Data = t.checkoutOf(module).digest
		}
		own, now := t.historyOf(c), c.now
		histories[t.snapshot.places[module.Name]] = c.imports.with(own)
		s := max(t.standingOf(c), t.standingByCheckout(c))
		if own.isContradicted || c.isNew() && c.imports.isContradicted {
			s = stale
		}
		if c.isNew() && s == current && module.IsEdited() {
			t.Store.Put(now.key(module.Name), true)
		}
		now.Doubtful = s != current
		isDiscarded := now.Doubtful && !t.mayServe(c, s, book.digests)
		if isDiscarded {
			oleans = append(oleans, module.Olean)
		}
		if isDiscarded || module.IsEdited() {
			forgetStart(module, now.Trace, isDiscarded, commandLines)
		}
		t.doubts = t.doubts || now.Doubtful
		book.put(module.Name, now)
	}
	return oleans, book.write()
}

// keepsChanging is no ErrMoved, since beginning the audit again would only repeat the compiles.
func keepsChanging(compiled, input string) error {
	return fmt.Errorf("%s was compiled %d times, and %s changed each time\n  Lean may read that while it compiles: stop what changes it, then run this again", compiled, maxRebuilds, input)
}
