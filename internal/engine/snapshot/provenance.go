package snapshot

// Lake's word that an output is up to date is not enough. It hashes a source when it starts and has Lean read it
// later, so after an edit in between, its trace vouches for the wrong text. And it knows of no file that Lean
// reads for include_str.
//
// So an output is believed only if the ledger says that it came from today's files, or else if they have
// not changed since Lean began to compile it. The second rule covers builds that we did not run or finish.

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"time"

	"formal/internal/lean/lake"
	"formal/internal/sys/parallel"
	"formal/internal/sys/stamp"
)

// A standing says how far a module's outputs can be believed.
type standing int

const (
	current standing = iota
	// doubtful outputs are compiled again. If the doubt remains, as when a build writes what it reads, they serve for one run.
	doubtful
	stale
)

// findStale returns the .olean files that must be compiled again, and brings the ledger up to date.
func (t *taking) findStale(ctx context.Context, firstRound bool) (oleans []string, err error) {
	modules := slices.DeleteFunc(slices.Clone(t.snapshot.Modules), func(m Module) bool { return m.Origin == Toolchain || t.snapshot.Module(m.Name) == nil })
	book := readLedger(t.Root)
	entries := make([]provenance, len(modules))
	err = parallel.Each(ctx, t.Jobs, len(modules), 16, func(_, i int) error {
		entries[i] = book.observe(modules[i])
		return nil
	})
	if err != nil {
		return nil, err
	}
	t.addReadFiles(book, modules, entries)
	t.doubts = false
	for i, module := range modules {
		now := entries[i]
		s := t.standingOf(module, book.entries[module.Name.String()], now)
		// Compiling a module with a computed path a second time would lift no doubt.
		mayServe := t.compiledNow[module.Name] && (!firstRound || now.Use.Computed && !t.changedSinceBegan(module, now.Source.Stamp))
		if now.Doubtful = s != current; s == stale || s == doubtful && !mayServe {
			oleans = append(oleans, module.Olean)
		}
		t.doubts = t.doubts || now.Doubtful
		book.put(module.Name, now)
	}
	return oleans, book.write()
}

func (t *taking) standingOf(module Module, was, now provenance) standing {
	computed := now.Use.Computed && module.IsEdited()
	// After a build that raced with an edit, the artifact cache hands out the outputs of one text for another.
	if now.Fetched && was.Outputs == now.Outputs && was.Source.SHA256 != now.Source.SHA256 && module.IsEdited() {
		return stale
	}
	if was.Outputs != now.Outputs || was.InputHash != now.InputHash || t.build.Compiled[module.Name.String()] {
		if s := t.standingByTime(module, now); s != current || !computed {
			return s
		}
		return doubtful
	}
	switch {
	case was.Source.SHA256 != now.Source.SHA256:
		return stale
	case was.Doubtful || !maps.EqualFunc(was.Files, now.Files, func(a, b fileDigest) bool { return a.SHA256 == b.SHA256 }):
		return doubtful
	}
	return current
}

// standingByTime judges outputs that the ledger does not know.
func (t *taking) standingByTime(module Module, now provenance) standing {
	start := stamp.Of(lake.SetupFile(module.Name, module.Olean))
	if !start.Exists() || start.Modified > now.Trace.Modified || now.Fetched {
		start = now.Trace
	}
	// In a copy of a build folder, only the modification times tell what came first, and in a fresh clone nothing does.
	copied := start.Changed-start.Modified > int64(10*time.Millisecond)
	changedSinceStart := func(file stamp.Stamp) bool {
		return t.lastChange(module, file) >= start.Changed && (!copied || file.Modified >= start.Modified)
	}
	justCompiled, justChanged := t.build.Compiled[module.Name.String()], t.changedSinceBegan(module, now.Source.Stamp)
	switch {
	// A dependency's sources are rewritten whenever Lake moves its checkout, and compiling Mathlib again takes hours.
	case !now.Fetched && (module.IsEdited() || justChanged) && changedSinceStart(now.Source.Stamp):
		return stale
	// The outputs are those of today's text, but the trace and the artifact cache may file them under the earlier one.
	case justCompiled && justChanged:
		return doubtful
	}
	for _, file := range now.Files {
		if changedSinceStart(file.Stamp) || module.IsEdited() && !justCompiled && (copied || now.Fetched || !file.Stamp.Exists()) {
			return doubtful
		}
	}
	return current
}

func (t *taking) changedSinceBegan(module Module, file stamp.Stamp) bool {
	return t.lastChange(module, file) >= t.buildBegan.UnixNano()
}

// lastChange returns when a module's input last changed, or came to be at its path: a link may
// have been pointed at an old file, or a folder of old files moved into place.
func (t *taking) lastChange(module Module, file stamp.Stamp) int64 {
	last := file.Changed
	for path := file.Path; module.IsEdited() && !lake.Within(path, module.Olean) && path != filepath.Dir(path); path = filepath.Dir(path) {
		if _, known := t.moved[path]; !known {
			t.moved[path] = stamp.Placed(path)
		}
		last = max(last, t.moved[path])
	}
	return last
}

func keepsChanging(olean string) error {
	return fmt.Errorf("%s is not what Lake builds from today's source, even after a rebuild: %w", olean, ErrMoved)
}
