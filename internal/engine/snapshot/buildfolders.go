package snapshot

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"formal/internal/lean/lake"
	"formal/internal/sys/git"
	"formal/internal/sys/stamp"
)

// buildFolders says which files belong to builds, and so are nobody's work. All its paths are real.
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

// removeUntracked removes a file that a compile made in a build folder, unless git may track it.
func removeUntracked(ctx context.Context, path string) bool {
	_, err := git.Run(ctx, filepath.Dir(path), "--literal-pathspecs", "ls-files", "--error-unmatch", "--", filepath.Base(path))
	exit, _ := errors.AsType[*exec.ExitError](err)
	if isUntracked := exit != nil && exit.ExitCode() == 1; !isUntracked && stamp.Of(filepath.Join(lake.RepositoryTop(filepath.Dir(path)), ".git")).Exists() {
		return false
	}
	_ = os.Remove(path)
	return true
}
