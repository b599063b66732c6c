package snapshot

// A target or a compile may write among the sources, where someone may have edited its file. So when we have it run again,
// a copy is kept of each file that it is about to replace, and for good if it makes something else.

import (
	"errors"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"formal/internal/lean/lake"
	"formal/internal/lean/leanname"
	"formal/internal/sys/atomicfile"
)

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
	case t.isAmongSources(resolved) && !t.isLakesOutput(resolved):
		t.copies.failure = errors.Join(t.copies.failure, t.keepCopies(resolved, copiedFile{isAmended: use.IsAmended}))
	case t.isUnknownInBuildFolder(resolved):
		t.copies.failure = errors.Join(t.copies.failure, atomicfile.Copy(resolved, t.copyOf(resolved, t.book.digests.of(resolved).SHA256)))
	}
}

// isLakesOutput also knows one among the sources, where irDir or binDir may put it.
func (t *taking) isLakesOutput(path string) bool {
	stem, _ := lake.ModuleStem(path)
	isNamed := func(module string) bool {
		name, err := leanname.Parse(module)
		return err == nil && strings.HasSuffix(stem, name.File(string(filepath.Separator), ""))
	}
	return lake.IsNativeProduct(path) || t.isModulesOutput(path) && slices.ContainsFunc(slices.Collect(maps.Keys(t.book.entries)), isNamed)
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
		if err := t.copies.keep(file); err != nil {
			return err
		}
	}
	return nil
}

// copyOf is copyIn for a file of a build folder.
func (t *taking) copyOf(path, digest string) string {
	return copyIn(t.buildFolders.around(path), path, digest)
}
