package snapshot

// A product may lie among the sources, where someone may have edited it. So a copy is kept while the product is made again,
// and for good if that makes something else.

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"formal/internal/sys/atomicfile"
)

const copiesFolder = ".lake/formal-replaced"

type copiedFile struct {
	digest string
	// wasOurs says that it was as our last build left it.
	wasOurs bool
}

// contentsOf returns the digest of each file of a product among the sources.
func (t *taking) contentsOf(product string) (contents map[string]string) {
	if t.buildFolders.hold(product) {
		return nil
	}
	_ = filepath.WalkDir(product, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			if contents == nil {
				contents = map[string]string{}
			}
			contents[path] = t.book.digests.of(path).SHA256
		}
		return nil
	})
	return contents
}

// setProductAside prepares for a product to be made again.
func (t *taking) setProductAside(p product) error {
	t.setAside[p.path] = p.trace
	for path, digest := range p.contents {
		if _, isCopied := t.copied[path]; isCopied {
			continue
		}
		content, err := os.ReadFile(path)
		if err == nil {
			err = atomicfile.Write(t.copyOf(path, digest), content)
		}
		if err != nil {
			return fmt.Errorf("keeping a copy of %s before its target runs again: %w", path, err)
		}
		t.copied[path] = copiedFile{digest, t.productStates[p.path].Contents[path] == digest}
	}
	return nil
}

func (t *taking) copyOf(path, digest string) string {
	return filepath.Join(t.Root, copiesFolder, fmt.Sprintf("%.6x-%s", digest, filepath.Base(path)))
}

// reportReplaced removes the copies that were not needed, and fails if a file was replaced that may have held an edit.
func (t *taking) reportReplaced() (err error) {
	needed := map[string]bool{}
	for _, path := range slices.Sorted(maps.Keys(t.copied)) {
		file := t.copied[path]
		kept, isReplaced := t.copyOf(path, file.digest), t.book.digests.of(path).SHA256 != file.digest
		if needed[kept] = needed[kept] || isReplaced; isReplaced && !file.wasOurs {
			err = errors.Join(err, fmt.Errorf("%s was not what its target makes, and the target has replaced it\n  the old file is %s; run this again", path, kept))
		}
	}
	for kept, isNeeded := range needed {
		if !isNeeded {
			_ = os.Remove(kept)
		}
	}
	return err
}
