package snapshot

// Whose a file is: the user's, a build's, a dependency's or this program's.

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"formal/internal/lean/lake"
	"formal/internal/sys/git"
)

func (t *taking) isInBuildFolder(path string) bool { return t.buildFolders.hold(t.routes.to(path).end) }

// isInLibraryFolder reports whether a real path lies where modules are imported from.
func (t *taking) isInLibraryFolder(path string) bool {
	return slices.ContainsFunc(t.LibDirs, func(dir string) bool { return lake.Within(t.routes.to(dir).end, path) })
}

func (t *taking) isDisposable(ctx context.Context, path string) bool {
	return t.isInBuildFolder(path) || isIgnored(ctx, path)
}

func isTracked(ctx context.Context, path string) bool {
	_, err := git.Run(ctx, filepath.Dir(path), "--literal-pathspecs", "ls-files", "--error-unmatch", "--", path)
	return err == nil
}

func isIgnored(ctx context.Context, path string) bool {
	_, err := git.Run(ctx, filepath.Dir(path), "check-ignore", "--quiet", "--", path)
	return err == nil
}

// isSource reports whether a fresh checkout may have a file that a compile found.
func (t *taking) isSource(ctx context.Context, path string) bool {
	return t.tracked()[path] || !t.buildFolders.hold(path) && !t.isDisposable(ctx, path)
}

func (t *taking) isInArtifactCache(path string) bool {
	return lake.Within(t.routes.to(string(t.ArtifactCache)).end, path)
}

// isTakenOnTrust reports whether a path lies in the artifact cache, or in the build folder of a git dependency that may have fetched it.
func (t *taking) isTakenOnTrust(path string) bool {
	owner := t.packages.around(Module{Olean: path})
	return !owner.ByPath && owner.hasTargets || isCommon(owner.Dependency) || t.isInArtifactCache(path)
}

// mayBeUsersProduct is false in a git dependency and in the artifact cache.
func (t *taking) mayBeUsersProduct(path string) bool {
	return t.origin(t.finder.Layout, path) <= Neighbour && !t.isTakenOnTrust(path)
}

// isAmongSources reports whether a real path may hold the user's work.
func (t *taking) isAmongSources(path string) bool {
	if t.buildFolders.hold(path) {
		return t.tracked()[path]
	}
	return !t.belongsToTool(t.buildFolders.homes, path) && t.mayBeUsersProduct(path)
}

// belongsToTool reports whether a real path is git's, or in a cache: outside some packages and the repository, tools keep those in hidden and temporary folders.
func (p *Project) belongsToTool(packages []string, path string) bool {
	slashed := filepath.ToSlash(path)
	isInside := p.Top != "" && lake.Within(p.Top, path) || slices.ContainsFunc(packages, func(home string) bool { return lake.Within(home, path) })
	if strings.Contains(slashed, "/.git/") {
		return true
	}
	return !isInside && (strings.Contains(slashed, "/.") || lake.Within(routes{}.to(os.TempDir()).end, path))
}

var auditorsFile = regexp.MustCompile(`^formal(?:\.lock|-(?:aside|edit\.lock|lakefiles|products|replaced|report\.json|sources|targets))$`)

// isAuditors reports whether a real path is one of this program's own in a build folder, or lies in such.
func (t *taking) isAuditors(path string) bool {
	folder := t.buildFolders.around(path)
	top, _, _ := strings.Cut(strings.TrimPrefix(path, folder+string(filepath.Separator)), string(filepath.Separator))
	return folder != "" && auditorsFile.MatchString(top)
}
