package snapshot

// Lake keeps a compiled lakefile.lean until its text changes. But it hashes the text before it reads it, and the result
// holds the package's folder and what other files said. So one is believed only if we had it compiled, and all those are the same now.

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"formal/internal/engine/cache"
	"formal/internal/lean/lake"
	"formal/internal/sys/fileaccess"
	"formal/internal/sys/lists"
	"formal/internal/sys/stamp"
)

// lakefileLedger holds, by package, the state of each lakefile that we last had compiled.
const lakefileLedger = ".lake/formal-lakefiles"

var (
	takesOptions = regexp.MustCompile(`get_config\?|optsExt`)
	// A lakefile imports Lean's compiler, and Lake's many ways to read files. Most only define targets, which run later.
	runsCodeItself = regexp.MustCompile(`\brun_(?:io|cmd|elab|meta|tac)\b|elab|simproc|@\[tactic|_parser|` + includeWord)
)

// A lakefileState says what a compiled lakefile.lean is made from, at one moment.
type lakefileState struct {
	// Text covers the source, Inputs all that, and Key also the result and the folder.
	Text, Inputs, Key string
	Observed          observation
	// Doubtful says that it is not believed in a later run.
	Doubtful bool

	mayRead bool
	source  stamp.Stamp
	seen    time.Time
}

// stateOf takes what the compile was seen to read. It returns false for a git dependency's lakefile that reads no file, and names neither its folder nor an option.
func (p *Project) stateOf(lakefile lake.Lakefile, seen observation) (state lakefileState, watched bool) {
	text, _ := os.ReadFile(lakefile.Source)
	var requirers []string
	if takesOptions.Match(text) {
		requirers = lakefile.Requirers
	}
	state.mayRead = (fileUseOf(text).Abilities.RunsCode || runsCodeItself.Match(text)) && !isCommon(lake.Dependency{Name: lakefile.Package, ByPath: lakefile.IsEdited})
	if !state.mayRead && len(requirers) == 0 && !lakefile.IsEdited && !bytes.Contains(text, []byte("__dir__")) {
		return state, false
	}
	digests, place := digestMemo{}, placeOf(p.Root, lakefile.Source)
	if state.mayRead {
		state.Observed = seen.today(lakefile.Source, place, digests)
	}
	state.Inputs = cache.Key(slices.Concat([]string{string(text)}, state.Observed.digests(), digests.ofAll(requirers))...)
	state.Key = cache.Key(append(digests.ofAll(lakefile.Compiled), state.Inputs, place)...)
	state.Text, state.source, state.seen = cache.Key(string(text)), stamp.Of(lakefile.Source), time.Now()
	return state, true
}

// observationOfLakefile also counts the files that the compile made, so that it makes them again if they change.
func (p *Project) observationOfLakefile(record *fileaccess.Record, source string) observation {
	seen := observationOf(record, placeOf(p.Root, source))
	if seen.Place == "" {
		return seen
	}
	known := routes{}
	seen.Made = map[string]string{}
	for path, left := range record.Left() {
		if seen.Made[path] = ""; left.IsFile {
			seen.Files[path] = observedFile{IsRead: seen.Files[path].IsRead, IsWritten: true, IsRestored: true}
		}
	}
	// Any build from nothing would miss such a file, and make it.
	for path, input := range record.Inputs {
		isInLake := func(dir string) bool {
			return lake.Within(known.to(filepath.Join(dir, ".lake")).end, known.to(path).end)
		}
		if !input.Stamp.Exists() && record.Wrote(path) && (isInLake(p.Root) || isInLake(filepath.Dir(source))) {
			file := seen.Files[path]
			file.IsRead = false
			seen.Files[path] = file
			delete(record.Inputs, path)
		}
	}
	return seen
}

// standingOfLakefile judges a lakefile that we have just had compiled.
func (p *Project) standingOfLakefile(before, now lakefileState, record *fileaccess.Record) interference {
	found := now.Observed.interferenceWith(record)
	// This also sees what was undone, by the folders and links on the way.
	switch known := (routes{}); {
	case before.source != now.source:
		found = interference{standing: doubtful}
	case known.lastChangeAt(now.source.Path, filepath.Join(p.Root, ".lake")) >= before.seen.UnixNano():
		found.standing = max(found.standing, folderChanged)
	case now.mayRead && now.Observed.Place == "":
		found.standing = unobserved
	}
	return found
}

// leftByLakefiles returns the digests of the files that our last compiles made, by their real paths.
func leftByLakefiles(states map[string]lakefileState) map[string]string {
	left := map[string]string{}
	for _, state := range states {
		for path, file := range state.Observed.Files {
			if file.IsRestored {
				left[path] = file.Digest.SHA256
			}
		}
	}
	return left
}

// copyForLakefiles keeps what a lakefile's compile is about to replace.
func (p *Project) copyForLakefiles(ctx context.Context, lakefiles []lake.Lakefile, replaced *copies, left map[string]string, began time.Time) func(string, *lake.Use) {
	homes := append(lists.Map(lakefiles, func(l lake.Lakefile) string { return routes{}.to(filepath.Dir(l.Source)).end }), routes{}.to(p.Root).end)
	return func(path string, use *lake.Use) {
		path = routes{}.to(path).end
		file := digestMemo{}.of(path)
		// The other packages are unknown before the first load.
		if file.IsFolder || file.SHA256 == "" || p.belongsToTool(homes, path) && !isTracked(ctx, path) {
			return
		}
		wasOurs := left[path] == file.SHA256 || wasWrittenSince(path, began)
		replaced.failure = errors.Join(replaced.failure, replaced.keep(copiedFile{path: path, digest: file.SHA256, wasOurs: wasOurs, isAmended: use.IsAmended}))
	}
}

// configured calls load, which has Lake load the packages of the layout that it returns, until their compiled lakefiles are current.
// It returns ConfigFiles, and then the other files that the lakefiles read.
func (p *Project) configured(ctx context.Context, load func(*lake.Workspace) (*lake.Layout, error)) ([]string, error) {
	return locked(ctx, p.Root, func() (_ []string, err error) {
		states, attempts := readEntries[lakefileState](p.Root, lakefileLedger), map[string]attempt{}
		replaced, left, began := newCopies(p.Root), leftByLakefiles(states), time.Now()
		defer func() { err = cmp.Or(replaced.report(ctx), err) }()
		// The root's lakefile is known before any load, which saves compiling it twice.
		layout, discarded, records := &lake.Layout{}, map[string]bool{}, map[string]*fileaccess.Record{}
		for loaded, hasCompiled := false, false; ; loaded = true {
			files, unusable, readers := p.ConfigFiles(layout), []lake.Lakefile(nil), []lake.Lakefile(nil)
			for _, lakefile := range p.LeanLakefiles(layout) {
				name := lakefile.Package
				was, justCompiled := states[name], discarded[name]
				if justCompiled {
					was.Observed = p.observationOfLakefile(records[name], lakefile.Source)
				}
				now, watched := p.stateOf(lakefile, was.Observed)
				if !watched || p.Confine != nil {
					continue
				}
				files = slices.Concat(files, []string{lakefile.Source}, now.Observed.watched(p.Toolchain))
				var found interference
				if justCompiled {
					found = p.standingOfLakefile(was, now, records[name])
				} else if was.Doubtful || was.Key != now.Key {
					found.standing = doubtful
				}
				now.Doubtful = found.standing != current
				states[name], attempts[name] = now, attempts[name].next(found.standing, justCompiled, now.Key, found.isOwn)
				if discarded[name] = now.Doubtful && !attempts[name].serves; discarded[name] {
					unusable = append(unusable, lakefile)
				}
				if discarded[name] && now.mayRead {
					readers = append(readers, lakefile)
				}
			}
			switch {
			case !loaded || len(unusable) > 0:
			case hasCompiled:
				return files, writeEntries(p.Root, lakefileLedger, states)
			default:
				return files, nil
			}
			hasCompiled = hasCompiled || len(unusable) > 0
			for _, lakefile := range unusable {
				if attempts[lakefile.Package].compiles >= maxRebuilds {
					return nil, keepsChanging(lakefile.Source, "its text or a file that it reads")
				}
				if err := lakefile.Discard(); err != nil {
					return nil, err
				}
			}
			workspace := &p.Workspace
			if len(readers) > 0 {
				recorder := lake.NewLakefileRecorder(p.Toolchain, readers, p.copyForLakefiles(ctx, readers, replaced, left, began))
				workspace, records = p.Observed(recorder.See), recorder.Records
			}
			if layout, err = load(workspace); err != nil {
				return nil, err
			}
		}
	})
}
