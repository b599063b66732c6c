package snapshot

// What the targets found of an earlier build. Their run is full only if that is nothing.

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"formal/internal/lean/lake"
	"formal/internal/sys/lists"
	"formal/internal/sys/stamp"
)

// A leftoverFinder tells what a full run makes again, or not at all: all in the build folders but Lake's own files and those of lakefiles and roots.
type leftoverFinder struct {
	origins
	spared, isModule map[string]bool
	tops             map[string]string
	t                *taking
}

func (t *taking) newLeftoverFinder(candidates []candidate) *leftoverFinder {
	f := &leftoverFinder{origins: t.originsOf(t.compilesOfLean(candidates), nil), spared: map[string]bool{}, isModule: map[string]bool{}, tops: map[string]string{}, t: t}
	for _, c := range candidates {
		f.isModule[c.Name.String()] = true
	}
	f.spare(slices.Concat(t.buildFolders.folders, t.buildFolders.homes))
	return f
}

func (f *leftoverFinder) isKept(path string) bool {
	hasOtherMaker := slices.ContainsFunc(f.makers[path], func(name string) bool { return !f.isModule[name] })
	isCompiled := (hasOtherMaker || len(f.outputs[family(path)]) > 0) && lake.TraceOfProduct(lake.ProductOf(path)) == nil
	return f.spared[path] || f.folders[path] || isCompiled || f.isConfiguration(path) || f.t.isAuditors(path) || !f.t.mayBeUsersProduct(path) || f.t.tracked()[path]
}

// spare takes paths that are no leftovers, nor are the folders around them.
func (f *leftoverFinder) spare(paths []string) {
	for _, path := range paths {
		for path = f.t.routes.entryAt(path); !f.spared[path]; path = filepath.Dir(path) {
			f.spared[path] = true
		}
	}
}

// top returns the leftover that a real path is, or lies in, or would be if it were there. It is empty if there is none.
func (f *leftoverFinder) top(path string) string {
	top, isKnown := f.tops[path]
	if !isKnown && f.t.buildFolders.hold(path) {
		if top = f.top(filepath.Dir(path)); top == "" && !f.isKept(path) {
			top = path
		}
		f.tops[path] = top
	}
	return top
}

// refuseReadsOfAuditors fails if a target came to what we have moved aside or copied, or to a ledger.
func (t *taking) refuseReadsOfAuditors() error {
	inputs := t.recorder.Targets.Inputs
	for _, path := range slices.Sorted(maps.Keys(inputs)) {
		if inputs[path].IsRead && t.isAuditors(t.routes.entryAt(path)) {
			return fmt.Errorf("a target reads %s, which a build from nothing would not have\n  have it search only its own folders, not all of the build folder", path)
		}
	}
	return nil
}

// takeOutLeftovers returns those that the run found. Of the inputs in build folders, it keeps only the files that it read and that are none.
func (t *taking) takeOutLeftovers(leftovers *leftoverFinder, seen observation, record *lake.TargetRecord) (found []string) {
	note := func(path string, existed bool) (isLeftover bool) {
		top := leftovers.top(path)
		if top != "" && existed {
			found = append(found, top)
		}
		return top != ""
	}
	for path, file := range maps.Clone(seen.Files) {
		route, existed := t.routes.to(path), record.Inputs[path].Stamp.Exists()
		if use := record.Uses[filepath.Clean(path)]; use != nil {
			existed = use.Existed
		}
		for _, link := range route.links() {
			if note(link, existed) {
				delete(seen.Files, path)
				seen.Files[route.end] = observedFile{IsRead: file.IsRead || seen.Files[route.end].IsRead}
			}
		}
		entries, notFolder := os.ReadDir(route.end)
		isLeftover := note(route.end, existed)
		if isLeftover || t.buildFolders.hold(route.end) && (!file.IsRead || notFolder == nil || record.Uses[filepath.Clean(path)].WasFolder()) {
			delete(seen.Files, path)
			delete(seen.Files, route.end)
		}
		if file.IsRead && !isLeftover {
			for _, entry := range entries {
				note(filepath.Join(route.end, entry.Name()), true)
			}
		}
	}
	for path, use := range record.Uses {
		if use.IsAmended {
			note(t.routes.to(path).end, true)
		}
	}
	return found
}

// outputsFound returns the compiled files of an earlier build that a target read, looked for or listed. From nothing, they may come too late, or never.
func (t *taking) outputsFound(own map[string]bool, record *lake.TargetRecord) (paths []string) {
	hasMathlib := slices.ContainsFunc(t.Dependencies, isMathlib)
	note := func(path string) {
		end, use := t.routes.to(path).end, record.Uses[path]
		if use != nil && (!use.Existed || use.WasFolder()) || !t.buildFolders.hold(end) || t.isInArtifactCache(end) {
			return
		}
		// A git dependency's may take long to make again, so it only counts if it is no part of the build. Mathlib's are downloaded before that.
		isUsers, isDownloaded := t.mayBeUsersProduct(end), hasMathlib && isCommon(t.packages.around(Module{Olean: end}).Dependency)
		if own[path] && isUsers || !own[path] && !isDownloaded && (lake.IsNativeProduct(end) || t.isModulesOutput(end)) {
			paths = append(paths, end)
		}
	}
	for path, input := range record.Inputs {
		if path = filepath.Clean(path); own[path] && !isTargetsUse(path, record.Uses[path]) {
			continue
		}
		if note(path); input.IsRead && t.isInBuildFolder(path) {
			entries, _ := os.ReadDir(path)
			for _, entry := range lists.Filter(entries, func(entry fs.DirEntry) bool { return !entry.IsDir() }) {
				note(filepath.Join(path, entry.Name()))
			}
		}
	}
	return paths
}

// isModulesOutput goes by where a file lies, and by what Lake keeps beside it.
func (t *taking) isModulesOutput(path string) bool {
	stem, isModules := lake.ModuleStem(path)
	return isModules && (t.isInLibraryFolder(path) || stamp.Of(stem+".c.hash").Exists() && lake.TraceOfProduct(stem+".c") == nil)
}
