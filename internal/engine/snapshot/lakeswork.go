package snapshot

// Targets run inside Lake. This tells Lake's own work on packages and modules from theirs.

import (
	"path/filepath"
	"slices"
	"strings"

	"formal/internal/lean/lake"
	"formal/internal/lean/leanname"
	"formal/internal/sys/lists"
)

// lakesOwnFiles returns the sources of the modules in the build, what Lake makes of them, and the folders around those.
func (t *taking) lakesOwnFiles(record *lake.TargetRecord) map[string]bool {
	modules, sources, own, native := map[string]bool{}, map[string]bool{}, map[string]bool{}, t.recorder.NativeOutputs()
	for _, job := range slices.Concat(t.build.Jobs, lists.Map(t.build.Broken, leanname.Name.String)) {
		if name, err := leanname.Parse(job); err == nil {
			modules[name.File("", "")] = true
			if module, isBuilt := t.built[name]; isBuilt {
				sources[t.routes.entryAt(module.Source)] = true
			} else if found := t.sources(name); len(found) == 1 {
				sources[t.routes.entryAt(found[0])] = true
			}
		}
	}
	isModules := func(stem string) (found bool) {
		for more := true; more && !found; found = modules[stem] {
			_, stem, more = strings.Cut(stem, string(filepath.Separator))
		}
		return found
	}
	isCompiledTo := func(stem string) bool {
		return slices.ContainsFunc([]string{".c.hash", ".setup.json"}, func(extension string) bool { return record.Uses[stem+extension] != nil })
	}
	for path, use := range record.Uses {
		source, isSource := strings.CutSuffix(path, ".lean")
		stem, isOutput := lake.ModuleStem(path)
		product := lake.ProductOf(path)
		isInLibrary := slices.ContainsFunc(t.LibDirs, func(dir string) bool { return lake.Within(dir, path) })
		switch {
		case isSource && (sources[t.routes.entryAt(path)] || !use.Existed && isModules(source)) && use.LastWrite == 0 && !t.isInBuildFolder(path):
		case isOutput && isModules(stem) && (isInLibrary || t.isInBuildFolder(path) && isCompiledTo(stem) && lake.TraceOfProduct(product) == nil):
		case record.Uses[lake.TraceFile(product)] != nil && (native[product] && lake.TraceOfProduct(product) == nil || lake.IsNativeProduct(product)):
		default:
			continue
		}
		for ; !own[path]; path = filepath.Dir(path) {
			own[path] = true
		}
	}
	return own
}

// isTargetsUse reports whether one of Lake's own files was also used otherwise. Lake reads a source once, and an output only to hash it.
func isTargetsUse(path string, use *lake.Use) bool {
	switch {
	case use == nil || use.ByProgram:
		return true
	case lake.ProductOf(path) != path:
		return false
	case strings.HasSuffix(path, ".lean") || use.LastWrite > 0:
		return use.ReadsByLake > 1
	}
	return use.ReadsByLake > 0
}

// isLoadingWork reports whether Lake comes to a file while it loads the packages, or keeps it in its cache. Their revisions stand for what git looks at.
func (t *taking) isLoadingWork(leftovers *leftoverFinder, entry string, file observedFile) bool {
	isInCheckout := slices.ContainsFunc(t.Dependencies, func(d lake.Dependency) bool { return d.Checkout != "" && lake.Within(d.Checkout, entry) })
	return isInCheckout && (!file.IsRead || file.IsWritten || strings.Contains(filepath.ToSlash(entry), "/.git/")) ||
		leftovers.isConfiguration(entry) && !file.IsRead || leftovers.configuration[family(entry)] || t.isInArtifactCache(entry)
}
