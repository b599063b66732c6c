package snapshot

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"formal/internal/sys/stamp"
)

// declaredFiles returns the inputs that a module's source or configuration names, under keys that do not change if the package moves.
// It also returns the folders in which one may have come or gone.
func (t *taking) declaredFiles(module Module, entry provenance) (files map[string]string, folders []string) {
	files = map[string]string{}
	for _, path := range entry.Use.Included {
		files["source:"+path] = from(filepath.Dir(module.Source), path)
	}
	for _, library := range entry.Libraries {
		files["library:"+library] = filepath.Join(filepath.Dir(module.Source), library)
	}
	if module.IsEdited() {
		folders = addNeeded(files, module.Source, entry.Needs)
		t.addConfiguration(files, module, entry.Libraries)
	}
	return files, folders
}

// addNeeded adds the files that a module's library declares to Lake, which hashes them as early as a source.
func addNeeded(files map[string]string, source string, needs []string) (folders []string) {
	for _, need := range needs {
		top := filepath.Join(filepath.Dir(source), need)
		if !stamp.Of(top).Exists() {
			folders = append(folders, nearestEntry(top))
		}
		walkInputs(top, func(inner string, isFolder bool) {
			if isFolder {
				folders = append(folders, filepath.Join(top, inner))
			} else {
				files["declared:"+filepath.Join(need, inner)] = filepath.Join(top, inner)
			}
		})
	}
	return folders
}

// addConfiguration adds the lakefiles if Lake would not notice that they name other shared libraries.
func (t *taking) addConfiguration(files map[string]string, module Module, libraries []string) {
	namesLibraries := func(p configuredPackage) bool { return p.namesLibraries && p.Revision == "" }
	if (len(libraries) > 0 || slices.ContainsFunc(t.packages, namesLibraries)) && t.packages.around(module).ignoresLibraries {
		for i, file := range t.layoutStamps {
			if file.Exists() {
				files["configuration:"+strconv.Itoa(i)] = file.Path
			}
		}
	}
}

// walkInputs visits a file or folder and all beneath it, but for git's and Lake's folders, by their paths from it.
// Like Lake, it follows links, but it enters no folder twice. What is missing is not visited.
func walkInputs(top string, visit func(inner string, isFolder bool)) {
	entered := map[string]bool{}
	var walk func(inner, path string)
	walk = func(inner, path string) {
		entries, err := os.ReadDir(path)
		if visit(inner, err == nil); entered[path] {
			return
		}
		entered[path] = true
		for _, entry := range entries {
			next, err := filepath.Join(path, entry.Name()), error(nil)
			if entry.Type()&fs.ModeSymlink != 0 {
				next, err = filepath.EvalSymlinks(next)
			}
			if err == nil && entry.Name() != ".git" && entry.Name() != ".lake" {
				walk(filepath.Join(inner, entry.Name()), next)
			}
		}
	}
	if path, err := filepath.EvalSymlinks(top); err == nil {
		walk(".", path)
	}
}
