package snapshot

// A full run of the targets must find nothing of an earlier build. Any of that may hold someone's work, so it is only moved aside while Lake runs.

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"

	"formal/internal/sys/atomicfile"
	"formal/internal/sys/fileaccess"
)

// asideFolder lies at the top of a build folder, and holds what was moved under the same paths.
const asideFolder = "formal-aside"

// withoutLeftovers runs a build, which finds none if it is to be a full run.
func (t *taking) withoutLeftovers(build func() error) (err error) {
	if t.Confine != nil || !t.packages.defineTargets() {
		return build()
	}
	folders, a := buildFoldersOf(t.Packages(t.finder.Layout), t.finder.Layout), &t.targetAttempts
	a.wasDue, a.isDue = a.isDue, false
	if err = t.putLeftoversBack(folders); err == nil && a.wasDue {
		err = t.moveLeftoversAside()
	}
	if err == nil {
		err = build()
	}
	return errors.Join(err, t.putLeftoversBack(folders))
}

// leftBy returns what a program of the last build has left, without the leftovers that came back into its folders.
func (t *taking) leftBy(record *fileaccess.Record) map[string]fileaccess.Result {
	left := record.Left()
	maps.DeleteFunc(left, func(path string, _ fileaccess.Result) bool {
		for ; t.buildFolders.hold(path); path = filepath.Dir(path) {
			if t.targetAttempts.putBack[path] {
				return true
			}
		}
		return false
	})
	return left
}

func (t *taking) moveLeftoversAside() error {
	for _, path := range t.targetAttempts.leftovers {
		folder := t.buildFolders.around(path)
		if err := t.moveMissing(path, filepath.Join(folder, asideFolder, path[len(folder):])); err != nil {
			return fmt.Errorf("moving %s aside while its target runs again: %w", path, err)
		}
	}
	return nil
}

// putLeftoversBack returns each that the build has not made again. It also undoes what an audit left that was killed.
func (t *taking) putLeftoversBack(b buildFolders) (err error) {
	t.targetAttempts.putBack = map[string]bool{}
	for _, folder := range b.folders {
		if failure := t.moveMissing(filepath.Join(folder, asideFolder), folder); failure != nil {
			err = errors.Join(err, fmt.Errorf("putting back what is in %s: %w", filepath.Join(folder, asideFolder), failure))
		}
	}
	return err
}

// moveMissing moves a file or a folder, if there is one, unless something is in the way or it is what the last full run made there.
// Then it is kept as a copy, if it differs from what is there now.
func (t *taking) moveMissing(from, to string) error {
	source, err := os.Lstat(from)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	target, absent := os.Lstat(to)
	made, wasMade := t.targets.Observed.Made[to]
	// Most files are only moved, and need not be read.
	content := func() string { digest, _ := t.contentAt(from); return digest }
	switch {
	case err != nil:
		return err
	case errors.Is(absent, fs.ErrNotExist) && (!wasMade || content() != made):
		t.targetAttempts.putBack[to] = true
		return errors.Join(os.MkdirAll(filepath.Dir(to), 0o777), os.Rename(from, to))
	case source.IsDir():
		// Its entries are in the way of a file, as much as it is.
		if absent == nil && !target.IsDir() {
			to = filepath.Join(t.Root, copiesFolder, filepath.Base(to))
		}
		var entries []fs.DirEntry
		entries, err = os.ReadDir(from)
		for _, entry := range entries {
			err = errors.Join(err, t.moveMissing(filepath.Join(from, entry.Name()), filepath.Join(to, entry.Name())))
		}
	case source.Mode().IsRegular() && content() != t.book.digests.of(to).SHA256:
		err = atomicfile.Copy(from, t.copyOf(to, ""))
	}
	if err != nil {
		return err
	}
	return os.Remove(from)
}
