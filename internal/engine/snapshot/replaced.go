package snapshot

// A target or a compile may write among the sources, where someone may have edited its file. So when we have it run again,
// a copy is kept of each file that it is about to replace, and for good if it makes something else.

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"formal/internal/engine/cache"
	"formal/internal/lean/lake"
	"formal/internal/sys/atomicfile"
)

// copiesFolder lies in .lake. For the files of a build folder it lies in that, so that `lake clean` removes the copies, as it would have the files.
const copiesFolder = "formal-replaced"

// ErrReplaced completes the message about a file that may have held an edit.
var ErrReplaced = errors.New("was not what the build makes, and the build has replaced it")

type copiedFile struct {
	path, digest string
	// wasOurs says that it was as our last build left it, or is new since this audit began.
	wasOurs, isProduct bool
	// isAmended says that the target wrote to it without emptying it.
	isAmended bool
}

// filesAmongSources returns the file at a real path, or those in the folder there, if it lies among the sources.
func (t *taking) filesAmongSources(top string) (paths []string) {
	if !t.isAmongSources(top) {
		return nil
	}
	_ = filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && !t.isKeptByLake(path) && t.isAmongSources(path) {
			paths = append(paths, path)
		}
		return nil
	})
	return paths
}

// setProductAside prepares for a product to be made again. It is copied now, since the build may not be observed.
func (t *taking) setProductAside(product string) error {
	if trace := lake.TraceOfProduct(product); trace != nil {
		t.setAside[product] = trace
	}
	return t.keepCopies(product, copiedFile{isProduct: true})
}

// copyBeforeWrite is called while a target or a compile waits to change what is at a path, or behind it.
func (t *taking) copyBeforeWrite(path string, use *lake.Use) {
	resolved, err := filepath.EvalSymlinks(path)
	switch {
	case err != nil:
	case t.isAmongSources(resolved):
		t.copyFailure = errors.Join(t.copyFailure, t.keepCopies(resolved, copiedFile{isAmended: use.IsAmended}))
	case t.isUnknownInBuildFolder(resolved):
		t.copyFailure = errors.Join(t.copyFailure, atomicfile.Copy(resolved, t.copyOf(resolved, t.book.digests.of(resolved).SHA256)))
	}
}

// isUnknownInBuildFolder reports whether a file there is neither Lake's, nor as our last build left it.
func (t *taking) isUnknownInBuildFolder(path string) bool {
	_, isModules := lake.ModuleStem(path)
	if isModules || t.isKeptByLake(path) || t.setAside[path] != nil || lake.IsNativeProduct(path) || !t.buildFolders.hold(path) || !t.mayBeUsersProduct(path) {
		return false
	}
	file := t.book.digests.of(path)
	return !file.IsFolder && file.Stamp.Size > 0 && !t.wasLeftByOurBuild(path, file.SHA256)
}

func (t *taking) wasLeftByOurBuild(path, digest string) bool {
	for _, entry := range t.book.entries {
		if entry.Observed.Made[path] == digest || entry.Observed.Rewritten[path] == digest {
			return true
		}
	}
	return t.targets.Observed.Made[path] == digest
}

// isKeptByLake reports whether a file is one of those beside a product.
func (t *taking) isKeptByLake(path string) bool {
	product := lake.ProductOf(path)
	return product != path && t.isProduct(product)
}

func (t *taking) keepCopies(top string, file copiedFile) error {
	for _, path := range t.filesAmongSources(top) {
		file.path, file.digest = path, t.book.digests.of(path).SHA256
		file.wasOurs = t.wasLeftByOurBuild(path, file.digest) || wasWrittenSince(path, t.began)
		kept := t.copyOf(path, file.digest)
		if _, isCopied := t.copied[kept]; isCopied {
			continue
		}
		if err := atomicfile.Copy(path, kept); err != nil {
			return fmt.Errorf("keeping a copy of %s before the build replaces it: %w", path, err)
		}
		t.copied[kept] = file
	}
	return nil
}

// copyOf names the copy of one version of a file, or with no digest, that of the last that our own build made.
func (t *taking) copyOf(path, digest string) string {
	folder := t.buildFolders.around(path)
	if folder == "" || t.tracked()[path] {
		folder = filepath.Join(t.Root, ".lake")
	}
	return filepath.Join(folder, copiesFolder, fmt.Sprintf("%.12s-%s", cache.Key(path, digest), filepath.Base(path)))
}

// reportReplaced removes the copies that were not needed, and fails if a file was replaced that may have held an edit.
func (t *taking) reportReplaced(ctx context.Context) error {
	err := t.copyFailure
	for _, kept := range slices.Sorted(maps.Keys(t.copied)) {
		file := t.copied[kept]
		switch {
		case t.book.digests.of(file.path).SHA256 == file.digest || file.isAmended && hasOnlyGrown(kept, file.path):
			_ = os.Remove(kept)
		// A file that differs each time must not fill the disk, so only its last version stays.
		case file.wasOurs:
			_ = os.Rename(kept, t.copyOf(file.path, ""))
		case file.isProduct || !t.isDisposable(context.WithoutCancel(ctx), file.path):
			err = errors.Join(err, fmt.Errorf("%s %w\n  the old file is %s; run this again", file.path, ErrReplaced, kept))
		}
	}
	return err
}

// hasOnlyGrown holds of a log and its earlier copy.
func hasOnlyGrown(earlier, path string) bool {
	old, _ := os.ReadFile(earlier)
	now, err := os.ReadFile(path)
	return err == nil && bytes.HasPrefix(now, old)
}
