package snapshot

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"formal/internal/lean/lake"
	"formal/internal/sys/stamp"
)

// tick is how far apart the times of two files may be that were written at once.
const tick = int64(10 * time.Millisecond)

const longestCompile = int64(24 * time.Hour)

// standingByTime asks whether anything that Lean read has changed since it began to compile the module.
func (t *taking) standingByTime(c candidate) standing {
	module, now, justCompiled := c.Module, c.now, c.justCompiled
	born, start, inPlace := t.compileStart(c)
	began := t.buildBegan.UnixNano()
	// A later build that was stopped has moved start on. first bounds the compile that read the source, and earliest any that read other files.
	first, earliest := start, start
	needsEvidence := module.IsEdited() || !c.isPrecious && wasEditedInCheckout(c)
	switch {
	case needsEvidence && (inPlace || justCompiled) && isOverwritten(module):
		return stale
	case inPlace && !justCompiled && needsEvidence && t.mayHaveOutlivedClean(module, now):
		return stale
	case inPlace && !justCompiled && needsEvidence:
		first, earliest, start = born, born, born
	case inPlace && justCompiled && born != 0:
		earliest = max(born, began)
	case inPlace:
	case justCompiled:
		first, earliest = began, began
	case needsEvidence:
		return stale
	default:
		return standingOfDownloaded(now)
	}
	changed, withOutputs := t.lastChange(module, now.Source.Stamp)
	var moved int64
	if module.IsEdited() {
		moved = t.lastMove(module)
	}
	switch {
	case changed >= first:
		return stale
	// With two builds at once, Lean may have read other imports than Lake hashed.
	case !c.isPrecious && (inPlace && c.imports.built > start || justCompiled && c.imports.wasEditedAndBuilt):
		return stale
	case withOutputs >= first || !justCompiled && moved >= first:
		return doubtful
	}
	hasFolderChanged := slices.ContainsFunc(c.absent, func(path string) bool { return t.routes.lastChangeAt(path, filepath.Dir(module.Olean)) >= earliest })
	// The outputs are those of today's text, but the trace and the artifact cache may file them under the earlier one.
	isUnsteady := justCompiled && t.changedSinceBegan(module, now.Source.Stamp)
	for _, file := range now.Files {
		// The build itself changes the folders around such a file. The observation says which file the compile read.
		if justCompiled && now.Observed.Place != "" && t.isInBuildFolder(file.Stamp.Path) {
			continue
		}
		_, changed := t.lastChange(module, file.Stamp)
		// A target may write it in every build, too shortly before the compile for the times to tell. An observation does tell.
		if _, isMade := t.targets.Observed.Made[t.routes.to(file.Stamp.Path).end]; changed >= earliest && isMade && changed-earliest < tick {
			isUnsteady = isUnsteady || now.Observed.Place == ""
		} else if changed >= earliest {
			return doubtful
		}
		if !c.isPrecious && !file.Stamp.Exists() {
			hasFolderChanged = hasFolderChanged || t.routes.lastChangeAt(file.Stamp.Path, filepath.Dir(module.Olean)) >= earliest
		}
	}
	switch {
	case isUnsteady:
		return unsteady
	case hasFolderChanged || moved >= first:
		return folderChanged
	}
	return current
}

// wasEditedInCheckout reports whether a dependency's source was written after its build folder was made, and so perhaps during a compile.
func wasEditedInCheckout(c candidate) bool {
	born := stamp.Born(strings.TrimSuffix(c.Olean, c.Name.File("", ".olean")))
	return born != 0 && c.now.Source.Stamp.Modified >= born
}

// standingOfDownloaded judges a dependency's outputs that were compiled elsewhere, by whether an included file came after them.
func standingOfDownloaded(now provenance) standing {
	for _, file := range now.Files {
		// An archive keeps the order of modification times, but not that of change times.
		isNewer := file.Stamp.Modified > now.Trace.Modified && (file.Stamp.Changed > now.Trace.Changed || keptTimes(file.Stamp))
		// The artifact cache has one entry for all versions of the file.
		if isNewer || now.Fetched {
			return doubtful
		}
	}
	return current
}

// keptTimes reports whether a file is a copy that kept its modification time. None can keep its change time.
func keptTimes(file stamp.Stamp) bool { return file.Changed-file.Modified > tick }

// isOverwritten reports whether two builds of a module overlapped, and both ended. Each starts by removing the C file, and writes it after the .olean.
func isOverwritten(module Module) bool {
	_, code := lake.SideFiles(module.Name, module.Olean)
	born, olean := stamp.Born(code), stamp.Of(module.Olean)
	return born != 0 && born+tick < olean.Modified && olean.Modified <= stamp.Of(code).Modified
}

// mayHaveOutlivedClean reports whether the build folder was removed soon after the source changed. That took away the start of
// any compile that was running, and a later one that was stopped may have left its own.
func (t *taking) mayHaveOutlivedClean(module Module, now provenance) bool {
	setup, _ := lake.SideFiles(module.Name, module.Olean)
	changed, _ := t.lastChange(module, now.Source.Stamp)
	return stamp.Born(filepath.Join(t.packages.around(module).Dir, ".lake")) < changed &&
		changed < stamp.Born(strings.TrimSuffix(setup, module.Name.File("", ".setup.json"))) && now.Trace.Changed-changed < longestCompile
}

// forgetStart removes a module's setup file, so that its next birth is the first build since. It stays if it dates a compile that may
// still write outputs. With isDiscarded, the outputs are about to be compiled again, and the file that dates their end goes too.
func forgetStart(module Module, trace stamp.Stamp, isDiscarded bool, commandLines func() string) {
	path, code := lake.SideFiles(module.Name, module.Olean)
	if isDiscarded {
		_ = os.Remove(code)
	}
	if setup := stamp.Of(path); !setup.Exists() || !isDiscarded && setup.Modified >= trace.Modified {
		return
	}
	// Lake gives Lean the real path of the package.
	if resolved, _ := filepath.EvalSymlinks(path); !strings.Contains(commandLines(), path) && !strings.Contains(commandLines(), resolved) {
		_ = os.Remove(path)
	}
}

// compileStart returns when Lean first began to compile the module since the last audit, or 0 if that is unknown, and when it last did.
// inPlace says that it compiled the outputs here. The times in a copy say nothing of that.
func (t *taking) compileStart(c candidate) (first, last int64, inPlace bool) {
	module, now := c.Module, c.now
	setupFile, codeFile := lake.SideFiles(module.Name, module.Olean)
	setup := stamp.Of(setupFile)
	if !setup.Exists() || now.Fetched {
		return 0, 0, false
	}
	olean, code := stamp.Of(module.Olean), stamp.Of(codeFile)
	// A copy that does not keep times goes folder by folder, whereas Lean writes the .olean between two files of another folder.
	inOrder := setup.Modified+tick < olean.Modified && olean.Modified <= min(code.Modified, now.Trace.Modified)
	// A build folder that was moved keeps all its times. Those can still speak against a dependency's outputs, which are otherwise believed.
	ownSource := stamp.Of(from(t.Root, now.CompiledFrom)).Inode == now.Source.Stamp.Inode || !module.IsEdited() && !c.isPrecious
	return stamp.Born(setupFile), setup.Changed, !keptTimes(setup) && inOrder && ownSource
}

func (t *taking) changedSinceBegan(module Module, file stamp.Stamp) bool {
	_, changed := t.lastChange(module, file)
	return changed >= t.buildBegan.UnixNano()
}

// lastChange returns when a module's input may last have changed or come to be at its path: a link may have been pointed
// at an old file, or a folder of old files moved into place. withOutputs also counts a move that took the outputs along.
func (t *taking) lastChange(module Module, file stamp.Stamp) (changed, withOutputs int64) {
	changed = file.Changed
	if t.precious[module.Name] {
		return changed, changed
	}
	swapped, withOutputs := t.routes.lastSwap(file.Path, filepath.Dir(module.Olean))
	return max(changed, swapped), max(changed, withOutputs)
}

// lastMove returns when the outputs may last have come to lie beside the source: another checkout may have taken
// the package's place, and the build folder been moved into it.
func (t *taking) lastMove(module Module) (moved int64) {
	toSource, packageFolder := t.routes.to(module.Source).steps, step{}
	for _, step := range t.routes.to(filepath.Dir(module.Olean)).steps {
		if moved = max(moved, step.placed); slices.ContainsFunc(toSource, step.isAt) {
			packageFolder = step
		}
		if step.isAt(packageFolder) && t.Top != "" && lake.Within(t.Top, step.path) {
			moved = max(moved, step.touched)
		}
	}
	return max(moved, packageFolder.touched)
}
