package snapshot

// A product may lie among the sources, where someone may have edited it. So unless our own build wrote what is there,
// a copy is kept while the product is made again.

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

// contentsOf returns the digest of each file of a product among the sources.
func (t *taking) contentsOf(p product) (contents map[string]string) {
	if t.buildFolders.hold(p.path) {
		return nil
	}
	_ = filepath.WalkDir(p.path, func(path string, entry fs.DirEntry, err error) error {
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
	for path, digest := range t.contentsOf(p) {
		if _, isCopied := t.copied[path]; isCopied || t.productStates[p.path].Contents[path] == digest {
			continue
		}
		content, err := os.ReadFile(path)
		if err == nil {
			err = atomicfile.Write(t.copyOf(path, digest), content)
		}
		if err != nil {
			return fmt.Errorf("keeping a copy of %s before its target runs again: %w", path, err)
		}
		t.copied[path] = digest
	}
	return nil
}

func (t *taking) copyOf(path, digest string) string {
	return filepath.Join(t.Root, copiesFolder, fmt.Sprintf("%.6x-%s", digest, filepath.Base(path)))
}

// reportReplaced fails if a file that was copied is now another. Otherwise it removes the copies.
func (t *taking) reportReplaced() (err error) {
	for _, path := range slices.Sorted(maps.Keys(t.copied)) {
		if t.book.digests.of(path).SHA256 != t.copied[path] {
			err = errors.Join(err, fmt.Errorf("%s was not what its target makes, and the target has replaced it\n  the old file is %s; run this again", path, t.copyOf(path, t.copied[path])))
		}
	}
	for path, digest := range t.copied {
		if err == nil {
			_ = os.Remove(t.copyOf(path, digest))
		}
	}
	return err
}
