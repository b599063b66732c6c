package snapshot

// The copies of files that a build of ours is about to replace.

import (
	"bytes"
	"context"
	"errors"
	"fmt"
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
	// isAmended says that the build wrote to it without emptying it.
	isAmended bool
}

// copies holds files by the paths of their copies in one package's .lake.
type copies struct {
	folder  string
	files   map[string]copiedFile
	failure error
}

func newCopies(root string) *copies {
	return &copies{folder: routes{}.to(filepath.Join(root, ".lake")).end, files: map[string]copiedFile{}}
}

// copyIn names the copy of one version of a file, or with no digest, that of the last that our own build made.
func copyIn(folder, path, digest string) string {
	return filepath.Join(folder, copiesFolder, fmt.Sprintf("%.12s-%s", cache.Key(path, digest), filepath.Base(path)))
}

func (c *copies) keep(file copiedFile) error {
	kept := copyIn(c.folder, file.path, file.digest)
	if _, isCopied := c.files[kept]; isCopied {
		return nil
	}
	if err := atomicfile.Copy(file.path, kept); err != nil {
		return fmt.Errorf("keeping a copy of %s before the build replaces it: %w", file.path, err)
	}
	c.files[kept] = file
	return nil
}

// report removes the copies that were not needed, and fails if a file was replaced that may have held an edit.
func (c *copies) report(ctx context.Context) error {
	err := c.failure
	for _, kept := range slices.Sorted(maps.Keys(c.files)) {
		file := c.files[kept]
		switch {
		case digestMemo{}.of(file.path).SHA256 == file.digest || file.isAmended && hasOnlyGrown(kept, file.path):
			_ = os.Remove(kept)
		// A file that differs each time must not fill the disk, so only its last version stays.
		case file.wasOurs:
			_ = os.Rename(kept, copyIn(c.folder, file.path, ""))
		case file.isProduct || !lake.Within(c.folder, file.path) && !isIgnored(context.WithoutCancel(ctx), file.path):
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
