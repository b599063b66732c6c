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

	"formal/internal/engine/cache"
	"formal/internal/sys/parallel"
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
func (t *taking) mayServe(module Module, now provenance, s standing, digests digestMemo) bool {
	result := cache.Key(append(digests.ofAll(outputsOf(module.Olean)), cache.Key(now.fileDigests()...), now.Source.SHA256, now.InputHash, fmt.Sprint(now.WarnsOfSorry))...)
	a := t.attempts[module.Olean].next(s, t.build.Compiled[module.Name.String()], result, now.Writes)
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
	modules := slices.DeleteFunc(slices.Clone(t.snapshot.Modules), func(m Module) bool { return m.Origin == Toolchain || t.snapshot.Module(m.Name) == nil })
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
	underMathlib := t.snapshot.underMathlib()
	// By place: when a module or any of its imports was last built or edited, and whether the artifact cache contradicts one of them.
	count := len(t.snapshot.Modules)
	built, edited, contradicted := make([]int64, count), make([]int64, count), make([]bool, count)
	for i, module := range modules {
		was, now, place := book.entries[module.Name.String()], entries[i], t.snapshot.places[module.Name]
		for _, at := range module.Imports {
			built[place], edited[place] = max(built[place], built[at]), max(edited[place], edited[at])
			contradicted[place] = contradicted[place] || contradicted[at]
		}
		c := candidate{Module: module, was: was, now: now, absent: absent[i], importsBuilt: built[place], importsEdited: edited[place]}
		c.justCompiled, c.isPrecious = t.build.Compiled[module.Name.String()], underMathlib[module.Name]
		s, isNew := t.standingOf(c), c.isNew()
		edited[place] = max(edited[place], now.Source.Stamp.Changed)
		if built[place] = max(built[place], now.Trace.Changed); module.IsEdited() && module.Origin != Package {
			built[place] = max(built[place], t.lastMove(module))
		}
		isContradicted := (c.settingsCount() || len(now.Files) > 0 && !c.isPrecious) && t.ArtifactCache.Contradicts(module.Olean, now.InputHash)
		if isContradicted || isNew && contradicted[place] {
			s, contradicted[place] = stale, true
		}
		if isNew && s == current && module.IsEdited() {
			t.Store.Put(now.key(module.Name), now.WarnsOfSorry)
		}
		if now.Doubtful = s != current; now.Doubtful && !t.mayServe(module, now, s, book.digests) {
			oleans = append(oleans, module.Olean)
			forgetEnd(module)
		} else if module.IsEdited() {
			forgetStart(module, now.Trace)
		}
		t.doubts = t.doubts || now.Doubtful
		book.put(module.Name, now)
	}
	return oleans, book.write()
}

// A candidate is one module's outputs, with what the ledger said of the module and what is seen now.
type candidate struct {
	Module
	was, now provenance
	// absent lists the folders in which it may have looked for a file in vain.
	absent []string
	// These say when an import was last built, and when the source of one last changed.
	importsBuilt, importsEdited int64
	// isPrecious marks what Mathlib imports, which is compiled again only on hard evidence.
	justCompiled, isPrecious bool
}

func (c candidate) isNew() bool { return c.justCompiled || !c.was.hasOutputsOf(c.now) }

func (c candidate) settingsCount() bool {
	return c.IsEdited() || (c.now.Computed || c.now.SeesIncludingMacro) && !c.isPrecious
}

func (t *taking) standingOf(c candidate) standing {
	switch was, now := c.was, c.now; {
	case (c.isNew() || was.Settings != now.Settings) && t.hasNewerData(c):
		return stale
	case c.isNew():
		return t.standingOfNew(c)
	case was.Source.SHA256 != now.Source.SHA256 || c.settingsCount() && was.Settings != now.Settings:
		return stale
	case !c.isPrecious && was.Imports != now.Imports:
		return stale
	// The warning is all that an `example` leaves of its `sorry`.
	case c.IsEdited() && was.WarnsOfSorry && !now.WarnsOfSorry:
		return stale
	case was.Doubtful || !slices.Equal(was.fileDigests(), now.fileDigests()):
		return doubtful
	}
	return current
}

// standingOfNew judges outputs that the ledger does not know.
func (t *taking) standingOfNew(c candidate) standing {
	s, now := t.standingByTime(c), c.now
	// Times do not say which files another build saw. And of two results for one input, one has seen something else.
	if c.IsEdited() && !c.justCompiled && (now.ReadsUndeclared || now.InputHash != "" && now.InputHash == c.was.InputHash) {
		s = stale
	}
	if c.settingsCount() && !c.justCompiled && t.hadOtherSettings(c.Module, now) {
		s = stale
	}
	var warned bool
	switch {
	case !c.IsEdited():
		return s
	case now.Computed:
		return max(s, computed)
	// The store outlives the build folder, which CI may have saved before the audit.
	case s != current && !c.justCompiled && t.Store.Get(now.key(c.Name), &warned) && warned == now.WarnsOfSorry:
		return current
	}
	return s
}

// keepsChanging is no ErrMoved, since beginning the audit again would only repeat the compiles.
func keepsChanging(compiled, input string) error {
	return fmt.Errorf("%s was compiled %d times, and %s changed each time\n  Lean may read that while it compiles: stop what changes it, then run this again", compiled, maxRebuilds, input)
}
