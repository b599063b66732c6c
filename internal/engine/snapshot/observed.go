package snapshot

// Which files a macro or an elaborator reads cannot be told from the text. The text only says whether a compile may read any.
// Such a compile must be our own, and is observed.

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"formal/internal/lean/lake"
	"formal/internal/lean/leanname"
	"formal/internal/sys/fileaccess"
	"formal/internal/sys/lists"
	"formal/internal/sys/stamp"
)

// An observation holds the files that a compile was seen to read or look for.
type observation struct {
	// Place is where it ran, which the paths depend on. It is empty if it was not observed.
	Place string
	Files map[string]observedFile
	// Made holds the digest of each file that the compile left behind, by its real path. See contentAt. Rewritten holds those that count as sources.
	Made, Rewritten map[string]string
}

type observedFile struct {
	Digest fileDigest
	// IsRead is false if it was only looked for. Then a folder's entries do not count. IsWritten says that the compile also changed it.
	IsRead, IsWritten bool
	// IsRestored says that the compile made it, and is done again if it changes.
	IsRestored bool
	// RealPath and Metadata are what else a program can learn of it.
	RealPath, Metadata string
}

// placeOf names where a source is compiled, behind any links.
func placeOf(root, source string) string {
	realRoot, _ := filepath.EvalSymlinks(root)
	folder, _ := filepath.EvalSymlinks(filepath.Dir(source))
	return realRoot + string(filepath.ListSeparator) + folder
}

// observationOf returns the paths of a record, without their digests.
func observationOf(record *fileaccess.Record, place string) observation {
	if record == nil || record.IsIncomplete {
		return observation{}
	}
	o := observation{Place: place, Files: map[string]observedFile{}}
	for path, input := range record.Inputs {
		if !record.IsScratch(path) {
			o.Files[path] = observedFile{IsRead: input.IsRead, IsWritten: record.Wrote(path)}
		}
	}
	return o
}

// today returns what is at the same paths now, unless the compile would run in another place.
func (o observation) today(source, place string, digests digestMemo) observation {
	if o.Place != place {
		return observation{}
	}
	now := observation{place, map[string]observedFile{}, o.Made, o.Rewritten}
	for path, file := range o.Files {
		info, err := os.Stat(path)
		if file.IsRead || err != nil || !info.IsDir() {
			file.Digest = digests.of(path)
		} else {
			file.Digest = fileDigest{Stamp: stamp.Stamp{Inode: stamp.Of(path).Inode}, SHA256: "folder", IsFolder: true}
		}
		// A log differs each time.
		if file.IsWritten && !file.IsRead && !file.IsRestored {
			file.Digest.SHA256 = ""
		}
		file.RealPath, _ = filepath.EvalSymlinks(path)
		if file.Metadata, _ = os.Readlink(path); err == nil {
			file.Metadata += " " + info.Mode().String()
		}
		// Lean reads the source itself, which each new checkout gives another time.
		if err == nil && !info.IsDir() && !file.IsWritten && path != source {
			file.Metadata += fmt.Sprint(" ", info.ModTime().UnixNano())
		}
		now.Files[path] = file
	}
	return now
}

func (o observation) digestedFiles() []fileDigest {
	return lists.Map(slices.Sorted(maps.Keys(o.Files)), func(path string) fileDigest { return o.Files[path].Digest })
}

func (o observation) digests() (digests []string) {
	for _, path := range slices.Sorted(maps.Keys(o.Files)) {
		file := o.Files[path]
		digests = append(digests, path, file.Digest.SHA256, file.RealPath, file.Metadata)
	}
	return append(digests, o.Place)
}

// watched returns the paths whose change would matter. A folder on the way to another changes all the time, and cannot go alone.
func (o observation) watched(toolchain *lake.Toolchain) (paths []string) {
	isPassed := map[string]bool{}
	pass := func(folder string) {
		for ; !isPassed[folder]; folder = filepath.Dir(folder) {
			isPassed[folder] = true
		}
	}
	for _, folder := range append(filepath.SplitList(o.Place), toolchain.Dir) {
		pass(folder)
	}
	for path := range o.Files {
		if stamp.Of(path).Exists() && path == filepath.Clean(path) {
			pass(filepath.Dir(path))
		}
	}
	for path, file := range o.Files {
		if file.IsRead || !isPassed[filepath.Clean(path)] {
			paths = append(paths, path)
		}
	}
	return paths
}

// An interference is a change of an input since a compile came to it.
type interference struct {
	standing standing
	path     string
	// isOwn says that the compile made each such change itself.
	isOwn bool
}

// interferenceWith holds what is there today against what the compile saw.
func (o observation) interferenceWith(record *fileaccess.Record) (found interference) {
	isOthers := false
	for _, path := range slices.Sorted(maps.Keys(o.Files)) {
		then, isInput := record.Inputs[path]
		switch now := o.Files[path].Digest; {
		case !isInput || now.Stamp == then.Stamp && !then.IsUnsteady:
		case now.IsFolder && now.Stamp.Inode == then.Stamp.Inode:
			if then.IsRead {
				found.standing = max(found.standing, folderChanged)
			}
		default:
			found.standing, found.path, isOthers = doubtful, path, isOthers || !record.Wrote(path)
		}
	}
	found.isOwn = found.path != "" && !isOthers
	return found
}

// commonPackages are Mathlib and what it requires. They can read files, but do not when they are compiled or used.
var commonPackages = []string{"mathlib", "batteries", "aesop", "Qq", "proofwidgets", "importGraph", "LeanSearchClient", "plausible", "Cli"}

func isCommon(p lake.Dependency) bool { return !p.ByPath && slices.Contains(commonPackages, p.Name) }

// markReaders finds the modules that may read files: a macro of one import can call a function of another.
func (t *taking) markReaders(candidates []candidate) {
	able, inWorkspace := make([]abilities, len(t.snapshot.Modules)), abilities{}
	for i, module := range t.snapshot.Modules {
		if module.Origin == Toolchain {
			able[i] = abilities{NamesReader: module.Name.HasPrefix(leanname.Of("Lake")), RunsCode: module.Name.HasPrefix(leanname.Of("Lean"))}
			able[i].RunsCode = able[i].RunsCode || able[i].NamesReader
		}
	}
	for _, c := range candidates {
		own := &able[t.snapshot.places[c.Name]]
		if !c.isPrecious && !isCommon(t.packages.around(c.Module).Dependency) {
			*own, inWorkspace = c.now.Use.Abilities, inWorkspace.with(c.now.Use.Abilities)
		}
		for _, at := range c.Imports {
			*own = own.with(able[at])
		}
	}
	for i, c := range candidates {
		// A plugin need not be among the imports.
		own := able[t.snapshot.places[c.Name]]
		loadsReader := len(c.now.Libraries) > 0 && (own.HasNativeCode || c.IsEdited() && (inWorkspace.NamesReader || inWorkspace.HasNativeCode))
		candidates[i].now.MayRead = !c.isPrecious && (own.NamesReader && own.RunsCode || loadsReader)
	}
}

// expectsReaders guesses whether a build should be observed, which slows it down. If not, a reader is compiled twice.
func (t *taking) expectsReaders() bool {
	if len(t.roots) > 0 || len(t.setAside) > 0 && (t.packages.observeNativeCode() || t.runsUsersTargets()) || t.targetAttempts.isDue {
		return true
	}
	for _, entry := range t.book.entries {
		if entry.MayRead {
			return true
		}
	}
	found := false
	if len(t.book.entries) == 0 {
		found = slices.ContainsFunc(t.packages, func(p configuredPackage) bool { return p.ByPath && p.hasTargets && p.buildsWholeLibrary })
		newFinder(t.finder.Layout).guessForeignImports(t.requested, func(source string) bool {
			if found || isCommon(t.packages.around(Module{Source: source}).Dependency) {
				return false
			}
			text, _ := os.ReadFile(source)
			found = fileUseOf(text).Abilities.NamesReader
			return true
		})
	}
	return found
}

// observe returns what the last build's compile of a module was seen to do.
func (t *taking) observe(ctx context.Context, c *candidate) observation {
	record := t.recorder.CompileOf(c.Name, c.Source)
	seen := observationOf(record, placeOf(t.Root, c.Source))
	seen.Made, seen.Rewritten = t.madeBy(ctx, c, record)
	// Any build from nothing would miss such a file, and make it. One that is gone again must stay so.
	maps.DeleteFunc(seen.Files, func(path string, file observedFile) bool {
		return file.IsWritten && !record.Inputs[path].Stamp.Exists() && stamp.Of(path).Exists() && t.isInBuildFolder(path)
	})
	return seen
}

// addObservation fills in what a module that may read files was seen to read: by this build, or else by that of an earlier audit.
func (t *taking) addObservation(ctx context.Context, c *candidate) {
	if c.now.Observed = (observation{}); !c.now.MayRead {
		return
	}
	place, seen := placeOf(t.Root, c.Source), c.was.Observed
	if c.justCompiled {
		seen = t.observe(ctx, c)
	} else if c.isNew() {
		seen = observation{}
		t.Store.Get(c.now.observationKey(c.Name, place), &seen)
	}
	if c.now.Observed = seen.today(c.Source, place, t.book.digests); c.justCompiled {
		c.interference = c.now.Observed.interferenceWith(t.recorder.CompileOf(c.Name, c.Source))
	}
	for _, path := range c.now.Observed.watched(t.Toolchain) {
		t.alsoRead[path] = true
	}
}
