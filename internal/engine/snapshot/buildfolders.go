package snapshot

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"formal/internal/lean/lake"
)

// buildFolders says which files belong to builds. All its paths are real.
type buildFolders struct {
	// folders holds each package's .lake and build folder. homes holds the packages and their checkouts, the root first.
	folders, homes []string
}

func buildFoldersOf(packages []lake.Dependency, layout *lake.Layout) (b buildFolders) {
	known := routes{}
	add := func(list *[]string, path string) { *list = append(*list, known.to(path).end) }
	for _, p := range packages {
		add(&b.folders, filepath.Join(p.Dir, ".lake"))
		if add(&b.homes, p.Dir); p.Checkout != "" {
			add(&b.homes, p.Checkout)
		}
	}
	for _, dir := range layout.LibDirs {
		build := filepath.Join(dir, "..", "..")
		if !slices.Contains(layout.SourceDirs, build) {
			add(&b.folders, build)
		}
	}
	b.folders = slices.DeleteFunc(b.folders, func(folder string) bool { return lake.Within(folder, b.homes[0]) })
	return b
}

// hold reports whether a real path lies in a build folder, and in no package inside that.
func (b buildFolders) hold(path string) bool {
	return slices.ContainsFunc(b.folders, func(folder string) bool {
		return lake.Within(folder, path) && !slices.ContainsFunc(b.homes, func(home string) bool { return lake.Within(folder, home) && lake.Within(home, path) })
	})
}

// filesOfLake returns a test for the real paths in build folders that Lake answers for: its own files and folders,
// the outputs of this build's modules, products, and all that a git dependency's lakefile.lean may have fetched.
func (t *taking) filesOfLake() func(path string) bool {
	stems := sync.OnceValue(t.stemsOfLake)
	return func(path string) bool {
		owner, stem := t.packages.around(Module{Olean: path}), lake.Stem(path)
		if !owner.ByPath && owner.hasTargets || isCommon(owner.Dependency) || lake.Within(t.routes.to(string(t.ArtifactCache)).end, path) {
			return true
		}
		entries, _ := os.ReadDir(path)
		return stems()[stem] || len(t.productsOver(path)) > 0 || lake.TraceOfProduct(stem) != nil ||
			slices.ContainsFunc(entries, func(entry fs.DirEntry) bool {
				return lake.TraceOfProduct(lake.Stem(filepath.Join(path, entry.Name()))) != nil
			})
	}
}

// stemsOfLake returns Lake's files without their extensions, and each folder and link on the way to them.
func (t *taking) stemsOfLake() map[string]bool {
	layout, outputs, stems := t.finder.Layout, maps.Clone(t.roots), map[string]bool{}
	paths := slices.Concat(layout.LibDirs, t.buildFolders.folders, t.ConfigFiles(layout))
	for _, module := range t.built {
		outputs[module.Olean] = module.Name
	}
	for olean, name := range outputs {
		_, code := lake.SideFiles(name, olean)
		paths = append(paths, olean, code)
	}
	for _, path := range paths {
		route := t.routes.to(path)
		stems[lake.Stem(route.end)] = true
		for _, step := range route.steps {
			stems[step.path] = true
		}
	}
	return stems
}
