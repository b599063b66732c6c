package snapshot

// A full run of the targets must find nothing of an earlier build. What they are known to have made is removed.
// Anything else may hold someone's work, so it is moved aside while Lake runs.

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"formal/internal/lean/lake"
	"formal/internal/sys/fileaccess"
)

// asideFolder lies at the top of a build folder, and holds what was moved under the same paths.
const asideFolder = "formal-aside"

// A leftoverFinder tells what neither Lake nor a compile puts in build folders.
type leftoverFinder struct {
	origins
	isKept func(path string) bool
	spared map[string]bool
	tops   map[string]string
	t      *taking
}

func (t *taking) newLeftoverFinder(ctx context.Context, candidates []candidate) *leftoverFinder {
	f := &leftoverFinder{origins: t.originsOf(t.compilesOfLean(candidates), nil), spared: map[string]bool{}, tops: map[string]string{}, t: t}
	f.spare(slices.Concat(t.buildFolders.folders, t.buildFolders.homes))
	f.isKept = func(path string) bool {
		isAuditors := strings.HasPrefix(filepath.Base(path), "formal") && slices.Contains(t.buildFolders.folders, filepath.Dir(path))
		return f.spared[path] || f.folders[path] || len(f.makers[path])+len(f.outputs[family(path)]) > 0 && lake.TraceOfProduct(lake.ProductOf(path)) == nil ||
			f.isConfiguration(path) || isAuditors || !t.mayBeUsersProduct(path) || isTracked(ctx, path)
	}
	return f
}

// spare takes paths that are no leftovers, nor are the folders around them.
func (f *leftoverFinder) spare(paths []string) {
	for _, path := range paths {
		for path = f.t.entryAt(path); !f.spared[path]; path = filepath.Dir(path) {
			f.spared[path] = true
		}
	}
}

// top returns the leftover that a real path is, or lies in, or would be if it were there. It is empty if there is none.
func (f *leftoverFinder) top(path string) string {
	top, isKnown := f.tops[path]
	if !isKnown && f.t.buildFolders.hold(path) {
		if top = f.top(filepath.Dir(path)); top == "" && !f.isKept(path) {
			top = path
		}
		f.tops[path] = top
	}
	return top
}

// withoutLeftovers runs a build, which finds none if it is to be a full run.
func (t *taking) withoutLeftovers(build func() error) (err error) {
	if t.Confine != nil || !t.packages.defineTargets() {
		return build()
	}
	folders, a := buildFoldersOf(t.Packages(t.finder.Layout), t.finder.Layout), &t.targetAttempts
	a.wasDue, a.isDue = a.isDue, false
	if _, err = folders.putLeftoversBack(); err == nil && a.wasDue {
		err = t.moveLeftoversAside()
	}
	if err == nil {
		err = build()
	}
	var failure error
	a.putBack, failure = folders.putLeftoversBack()
	return errors.Join(err, failure)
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
	made, leftovers := t.targets.Observed.Made, t.targetAttempts.leftovers
	// The entries of a folder go before it.
	for _, path := range slices.Backward(slices.Sorted(maps.Keys(made))) {
		if content, _ := t.contentAt(path); content == made[path] && slices.ContainsFunc(leftovers, func(top string) bool { return lake.Within(top, path) }) {
			_ = os.Remove(path)
		}
	}
	for _, path := range leftovers {
		folder := t.buildFolders.around(path)
		if err := moveMissing(path, filepath.Join(folder, asideFolder, path[len(folder):]), map[string]bool{}); err != nil {
			return fmt.Errorf("moving %s aside while its target runs again: %w", path, err)
		}
	}
	return nil
}

// putLeftoversBack returns each that the build has not made again. It also undoes what an audit left that was killed.
func (b buildFolders) putLeftoversBack() (moved map[string]bool, err error) {
	moved = map[string]bool{}
	for _, folder := range b.folders {
		if failure := moveMissing(filepath.Join(folder, asideFolder), folder, moved); failure != nil {
			err = errors.Join(err, fmt.Errorf("putting back what is in %s: %w", filepath.Join(folder, asideFolder), failure))
		}
	}
	return moved, err
}

// moveMissing moves a file or a folder, if there is one, and notes the new paths. Where something is in the way, that stays and its namesake goes.
func moveMissing(from, to string, moved map[string]bool) error {
	source, err := os.Lstat(from)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	target, absent := os.Lstat(to)
	switch {
	case err != nil:
		return err
	case absent != nil:
		moved[to] = true
		return errors.Join(os.MkdirAll(filepath.Dir(to), 0o777), os.Rename(from, to))
	case source.IsDir() && !target.IsDir():
		return os.RemoveAll(from)
	case source.IsDir():
		entries, err := os.ReadDir(from)
		for _, entry := range entries {
			err = errors.Join(err, moveMissing(filepath.Join(from, entry.Name()), filepath.Join(to, entry.Name()), moved))
		}
		if err != nil {
			return err
		}
	}
	return os.Remove(from)
}
