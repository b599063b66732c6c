package snapshot

// Some builds must find nothing of an earlier one. Any of that may hold someone's work, so it is only moved aside while Lake runs.

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"formal/internal/lean/lake"
	"formal/internal/sys/atomicfile"
	"formal/internal/sys/fileaccess"
	"formal/internal/sys/lists"
)

// asideFolder lies at the top of a build folder, and holds what was moved under the same paths.
const asideFolder = "formal-aside"

// asideFiles holds real paths in build folders.
type asideFiles struct {
	// next holds what the next build must not find, and last what the last did not.
	next, last []string
	// made holds the content of those that our own builds made. putBack holds what came back after the last build.
	made    map[string]string
	putBack map[string]bool
}

func (a *asideFiles) add(paths []string, made map[string]string) {
	a.next = append(a.next, paths...)
	maps.Copy(a.made, made)
}

// held reports whether a path was out of the last build's way.
func (a *asideFiles) held(path string) bool {
	return slices.ContainsFunc(a.last, func(top string) bool { return lake.Within(top, path) })
}

// withoutLeftovers runs a build, which finds none of those that were added since the last.
func (t *taking) withoutLeftovers(ctx context.Context, build func() error) error {
	if t.Confine != nil {
		return build()
	}
	t.findBuildFolders(ctx)
	t.aside.last, t.aside.next = lists.SortedSet(t.aside.next), nil
	t.targetAttempts.wasDue, t.targetAttempts.isDue = t.targetAttempts.isDue, false
	err := t.putLeftoversBack()
	if err == nil {
		err = t.moveLeftoversAside()
	}
	if err == nil {
		err = build()
	}
	return errors.Join(err, t.putLeftoversBack())
}

func (t *taking) findBuildFolders(ctx context.Context) {
	t.routes, t.buildFolders = routes{}, buildFoldersOf(t.Packages(t.finder.Layout), t.finder.Layout)
	t.tracked = sync.OnceValue(func() map[string]bool {
		return t.buildFolders.trackedFiles(context.WithoutCancel(ctx), t.isTakenOnTrust)
	})
}

// leftBy returns what a program of the last build has left, without the leftovers that came back into its folders.
func (t *taking) leftBy(record *fileaccess.Record) map[string]fileaccess.Result {
	left := record.Left()
	maps.DeleteFunc(left, func(path string, _ fileaccess.Result) bool {
		for ; t.buildFolders.hold(path); path = filepath.Dir(path) {
			if t.aside.putBack[path] {
				return true
			}
		}
		return false
	})
	return left
}

func (t *taking) moveLeftoversAside() error {
	for _, path := range t.aside.last {
		folder := t.buildFolders.around(path)
		if err := t.moveMissing(path, filepath.Join(folder, asideFolder, path[len(folder):])); err != nil {
			return fmt.Errorf("moving %s aside for a build: %w", path, err)
		}
	}
	return nil
}

// putLeftoversBack returns each that the build has not made again. It also undoes what an audit left that was killed.
func (t *taking) putLeftoversBack() (err error) {
	t.aside.putBack = map[string]bool{}
	for _, folder := range t.buildFolders.folders {
		if failure := t.moveMissing(filepath.Join(folder, asideFolder), folder); failure != nil {
			err = errors.Join(err, fmt.Errorf("putting back what is in %s: %w", filepath.Join(folder, asideFolder), failure))
		}
	}
	return err
}

// moveMissing moves a file or a folder, if there is one, unless something is in the way or it is what our own build made there.
// Then it is kept as a copy, if it differs from what is there now.
func (t *taking) moveMissing(from, to string) error {
	source, err := os.Lstat(from)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	target, absent := os.Lstat(to)
	made, wasMade := t.aside.made[to]
	// Most files are only moved, and need not be read.
	content := func() string { digest, _ := t.contentAt(from); return digest }
	switch {
	case err != nil:
		return err
	case errors.Is(absent, fs.ErrNotExist) && (!wasMade || content() != made):
		t.aside.putBack[to] = true
		return errors.Join(os.MkdirAll(filepath.Dir(to), 0o777), os.Rename(from, to))
	case source.IsDir():
		// Its entries are in the way of a file, as much as it is.
		if absent == nil && !target.IsDir() {
			to = t.copyOf(to, "folder")
		}
		var entries []fs.DirEntry
		entries, err = os.ReadDir(from)
		for _, entry := range entries {
			err = errors.Join(err, t.moveMissing(filepath.Join(from, entry.Name()), filepath.Join(to, entry.Name())))
		}
	case source.Mode().IsRegular() && content() != t.book.digests.of(to).SHA256:
		version := content()
		if version == made {
			version = ""
		}
		err = atomicfile.Copy(from, t.copyOf(to, version))
	}
	if err != nil {
		return err
	}
	return os.Remove(from)
}
