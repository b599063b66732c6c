package snapshot

// Modules go by their names. But the roots of two programs may share one, and a dependency's may lie in a folder that only Lake knows.
// Such a root cannot be judged, so it is compiled once in each run.

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"formal/internal/lean/lake"
	"formal/internal/lean/leanname"
	"formal/internal/sys/stamp"
)

// unjudgedRoot returns the name and the .olean of the module whose C file is at a real path, unless that module is a candidate.
func (t *taking) unjudgedRoot(path string) (name leanname.Name, olean string) {
	stem, isCode := strings.CutSuffix(path, ".c")
	if !isCode {
		return name, ""
	}
	parts := strings.Split(stem, string(filepath.Separator))
	for first := 1; first < len(parts); first++ {
		name = leanname.Of(parts[first:]...)
		if _, isJob := t.build.Fresh[name.String()]; !isJob {
			continue
		}
		oleans := t.oleans(name)
		if len(oleans) == 0 {
			continue
		}
		olean = slices.MaxFunc(oleans, func(a, b string) int { return t.nearness(path, a) - t.nearness(path, b) })
		if stamp.Of(t.built[name].Olean).Inode == stamp.Of(olean).Inode {
			return name, ""
		}
		return name, olean
	}
	return name, ""
}

// nearness is the length of the deepest real folder around two files. The outputs of one package share theirs.
func (t *taking) nearness(path, other string) int {
	folder := t.routes.to(other).end
	for !lake.Within(folder, path) && folder != filepath.Dir(folder) {
		folder = filepath.Dir(folder)
	}
	return len(folder)
}

// isPair reports whether an output plainly comes from a source, and not from a program's root of the same name.
func (t *taking) isPair(name leanname.Name, source, olean string) bool {
	owner := t.packages.around(Module{Olean: olean})
	inOnePackage := t.packages.around(Module{Source: source}).Name == owner.Name
	if inOnePackage && !owner.hasPrograms {
		return true
	}
	// The trace names the old source after a move, if the text is the same.
	if parts := name.Components(); strings.Contains(owner.movedPrograms, parts[len(parts)-1]) {
		return false
	}
	compiled, folderName := lake.ReadTrace(olean).Source, func(path string) string { return filepath.Base(filepath.Dir(path)) }
	if found := stamp.Of(from(t.Root, compiled)); found.Inode == stamp.Of(source).Inode || found.Exists() && lake.Within(owner.Dir, compiled) {
		return found.Inode == stamp.Of(source).Inode
	}
	// The package may have been moved since, and fetched outputs name no source.
	return inOnePackage && (compiled == "" || folderName(compiled) == folderName(source))
}

// wasJustCompiled goes by an output's own trace, since the log of the build does not tell namesakes apart.
func (t *taking) wasJustCompiled(output string) bool {
	return stamp.Of(lake.TraceFile(output)).Changed >= t.buildBegan.UnixNano() && !lake.ReadTrace(output).Fetched
}

// noteRoot returns what the last compile of an unjudged root in this run was seen to do.
func (t *taking) noteRoot(ctx context.Context, root Module) observation {
	if t.roots[root.Olean] = root; t.wasObserved && t.wasJustCompiled(root.Olean) {
		seen := t.observe(ctx, &candidate{Module: root})
		t.rootCompiles[root.Olean] = seen.today(root.Source, seen.Place, t.book.digests)
	}
	return t.rootCompiles[root.Olean]
}

// rootsToCompile returns the unjudged roots that this run has not seen compiled. Ask only once all else is current, since they may read that.
func (t *taking) rootsToCompile() (oleans []string) {
	for olean := range t.roots {
		if _, isSeen := t.rootCompiles[olean]; !isSeen {
			oleans = append(oleans, olean)
		}
		t.doubts = true
	}
	return oleans
}
