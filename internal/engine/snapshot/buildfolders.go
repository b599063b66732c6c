package snapshot

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"formal/internal/lean/lake"
	"formal/internal/sys/git"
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
		build := lake.BuildFolder(dir)
		if !slices.Contains(layout.SourceDirs, build) {
			add(&b.folders, build)
		}
	}
	b.folders = slices.DeleteFunc(b.folders, func(folder string) bool { return lake.Within(folder, b.homes[0]) })
	return b
}

func (b buildFolders) hold(path string) bool { return b.around(path) != "" }

// around returns the deepest build folder around a real path, unless the path lies in a package inside that.
func (b buildFolders) around(path string) (deepest string) {
	for _, folder := range b.folders {
		isInPackage := func(home string) bool { return lake.Within(folder, home) && lake.Within(home, path) }
		if len(folder) > len(deepest) && lake.Within(folder, path) && !slices.ContainsFunc(b.homes, isInPackage) {
			deepest = folder
		}
	}
	return deepest
}

// trackedFiles returns those in the folders that git tracks, and the folders around them.
func (b buildFolders) trackedFiles(ctx context.Context, skips func(folder string) bool) map[string]bool {
	tracked := map[string]bool{}
	for _, folder := range slices.DeleteFunc(slices.Clone(b.folders), skips) {
		names, _ := git.Run(ctx, folder, "ls-files", "-z")
		for name := range strings.SplitSeq(names, "\x00") {
			for path := filepath.Join(folder, name); name != "" && !tracked[path] && b.hold(path); path = filepath.Dir(path) {
				tracked[path] = true
			}
		}
	}
	return tracked
}
