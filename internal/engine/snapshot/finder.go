package snapshot

import (
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"formal/internal/lean/lake"
	"formal/internal/lean/leanname"
	"formal/internal/sys/stamp"
)

// A finder looks for modules' files in a workspace's folders, and notes where it looked for sources.
type finder struct {
	*lake.Layout
	// folders says which top-level folders exist, so that most candidates need no look.
	folders map[string]bool
	looked  map[string]bool
	// programs holds the sources of executables' roots.
	programs map[leanname.Name][]string
}

func newFinder(layout *lake.Layout) *finder {
	return &finder{Layout: layout, folders: map[string]bool{}, looked: map[string]bool{}}
}

func (f *finder) sources(module leanname.Name) []string {
	found := f.find(f.SourceDirs, module, ".lean", f.looked)
	for _, file := range f.programs[module] {
		if f.looked[file] = true; !slices.Contains(found, file) && stamp.Of(file).Exists() {
			found = append(found, file)
		}
	}
	return found
}

func (f *finder) oleans(module leanname.Name) []string {
	return f.find(f.LibDirs, module, ".olean", map[string]bool{})
}

func (f *finder) find(dirs []string, module leanname.Name, extension string, looked map[string]bool) (found []string) {
	components := module.Components()
	for _, dir := range dirs {
		if len(components) > 1 {
			folder := filepath.Join(dir, components[0])
			if _, known := f.folders[folder]; !known {
				f.folders[folder] = stamp.Of(folder).Exists()
			}
			if !f.folders[folder] {
				looked[folder] = true
				continue
			}
		}
		file := module.File(dir, extension)
		if looked[file] = true; !slices.Contains(found, file) && stamp.Of(file).Exists() {
			found = append(found, file)
		}
	}
	return found
}

func (f *finder) consulted() []string { return slices.Sorted(maps.Keys(f.looked)) }

// neighbours lists the sources and folders under the top-level names of modules, and of all that was looked for.
func (f *finder) neighbours(modules []leanname.Name) (paths []string) {
	tops := maps.Clone(f.folders)
	for _, dir := range f.SourceDirs {
		for _, module := range modules {
			tops[filepath.Join(dir, module.Components()[0])] = true
		}
	}
	for top := range tops {
		paths = append(paths, top, top+".lean")
		_ = filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && (entry.IsDir() || strings.HasSuffix(path, ".lean")) {
				paths = append(paths, path)
			}
			return nil
		})
	}
	return paths
}
