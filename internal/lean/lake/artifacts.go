package lake

import (
	"os"
	"path/filepath"
	"slices"

	"formal/internal/sys/atomicfile"
)

// CacheVariable names the folder of the artifact cache.
const CacheVariable = "LAKE_CACHE_DIR"

// An ArtifactCache is the folder in which Lake shares outputs between copies of a package.
type ArtifactCache string

// entries returns the files that say which outputs belong to an input hash.
func (c ArtifactCache) entries(inputHash string) (files []string) {
	packages, _ := os.ReadDir(filepath.Join(string(c), "outputs"))
	for _, p := range packages {
		files = append(files, filepath.Join(string(c), "outputs", p.Name(), inputHash+".json"))
	}
	return files
}

// Contradicts reports whether the cache has other outputs for a module's input hash than those beside its trace.
// Lake may then leave the module alone, and yet give its importers the other ones, or their hash.
func (c ArtifactCache) Contradicts(olean, inputHash string) bool {
	return slices.ContainsFunc(c.entries(inputHash), func(file string) bool {
		entry, err := os.ReadFile(file)
		if err != nil {
			return false
		}
		own := ReadTrace(olean).Outputs
		return slices.ContainsFunc(traceOutput.FindAllSubmatch(entry, -1), func(match [][]byte) bool { return own[string(match[2])] != string(match[1]) })
	})
}

// Discard makes Lake build the module of an .olean file, or another output, again. It also takes
// its entry out of the cache, which would hand the same outputs back.
func (c ArtifactCache) Discard(olean string) {
	for _, entry := range c.entries(ReadTrace(olean).InputHash) {
		_ = os.Remove(entry)
	}
	if _ = os.Remove(TraceFile(olean)); stem(olean) == olean {
		return
	}
	for _, extension := range CompiledExtensions {
		_ = os.Remove(stem(olean) + extension)
		_ = os.Remove(stem(olean) + extension + ".hash")
	}
}

// Restore puts in place a module's outputs that Lake has left in the cache. It does that
// before Lean 4.32, and in a package that sets restoreAllArtifacts to false.
func (c ArtifactCache) Restore(olean string) error {
	for extension, hash := range ReadTrace(olean).Outputs {
		from, to := filepath.Join(string(c), "artifacts", hash+extension), stem(olean)+extension
		if exists(to) || os.Link(from, to) == nil {
			continue
		}
		// The cache may be on another file system.
		if err := atomicfile.Copy(from, to); err != nil {
			return err
		}
	}
	return nil
}
