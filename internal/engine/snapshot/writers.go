package snapshot

// A compile that writes in a build folder may find there what it wrote before, or the folder for that.
// Most would do the same without, but only a compile that finds neither shows it.

import (
	"path/filepath"
	"slices"
	"sync"
)

// doubtRewriters has each such module of the last build compiled again, with what it found moved aside.
func (t *taking) doubtRewriters(candidates []candidate) {
	known := sync.OnceValue(func() origins { return t.originsOf(t.compiles(candidates), t.builtProducts) })
	var doubted []string
	for i, c := range candidates {
		found, name := t.ownFilesFound(c), c.Name.String()
		if len(found) == 0 {
			continue
		}
		o := known()
		comesFirst := t.comesFirst(o.order, compile{name: name})
		isLeftover := func(path string) bool {
			_, isTargets := t.targets.Observed.Made[path]
			isLakes := o.folders[path] || o.isConfiguration(path) || len(o.outputs[path])+len(o.outputs[family(path)]) > 0
			return t.buildFolders.hold(path) && !isLakes && !t.tracked()[path] && !t.isTakenOnTrust(path) && !t.aside.held(path) &&
				!slices.ContainsFunc(o.makers[path], comesFirst) && !(isTargets && slices.ContainsFunc(append(t.targets.Makers[path], anyTarget), comesFirst))
		}
		// It may read what is moved aside for an import, so it has its turn after that.
		waits := slices.ContainsFunc(doubted, comesFirst)
		for _, path := range slices.DeleteFunc(found, func(path string) bool { return !isLeftover(path) }) {
			for isLeftover(filepath.Dir(path)) {
				path = filepath.Dir(path)
			}
			candidates[i].interference, doubted = interference{standing: stale, path: path}, append(doubted, name)
			if !waits {
				t.aside.add([]string{path}, c.now.Observed.Made)
			}
		}
	}
}

// ownFilesFound returns what a compile of the last build looked for, found and then changed, and the folders that it wrote in but did not make.
func (t *taking) ownFilesFound(c candidate) (paths []string) {
	if !c.justCompiled || c.now.Observed.Place == "" {
		return nil
	}
	record := t.recorder.CompileOf(c.Name, c.Source)
	for path, file := range c.now.Observed.Files {
		if file.IsWritten && !file.IsRead && record.Inputs[path].Stamp.Exists() {
			paths = append(paths, t.routes.entryAt(path))
		}
	}
	for path, content := range c.now.Observed.Made {
		if content == "" && !record.Wrote(path) {
			paths = append(paths, path)
		}
	}
	return paths
}
