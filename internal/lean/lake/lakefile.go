package lake

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"formal/internal/sys/lists"
)

// A Lakefile is a package's configuration in Lean, which Lake compiles and keeps.
type Lakefile struct {
	Package, Source string
	// IsEdited is false for a git dependency's.
	IsEdited bool
	// Requirers lists the files that say which options a dependency gets. The root package has none.
	Requirers []string
	// Compiled lists where the compiled file may be, in any release. Lake numbers the dependencies
	// in an order of its own, so for one of them it has the places of all.
	Compiled []string
}

// LeanLakefiles returns those of the root package and of the layout's dependencies.
func (w *Workspace) LeanLakefiles(layout *Layout) (all []Lakefile) {
	config := filepath.Join(w.Root, ".lake", "config")
	packages := w.Packages(layout)
	for i, d := range packages {
		dirs := []string{filepath.Join(config, "0"), filepath.Join(config, "[anonymous]"), filepath.Join(d.Dir, ".lake")}
		if i > 0 {
			dirs = []string{filepath.Join(d.Dir, ".lake", "config", d.Name), filepath.Join(d.Dir, ".lake")}
			for number := range layout.Dependencies {
				dirs = append(dirs, filepath.Join(config, strconv.Itoa(number+1)))
			}
		}
		source := d.Lakefile()
		if name, isLean := strings.CutSuffix(filepath.Base(source), ".lean"); isLean && exists(source) {
			lakefile := Lakefile{Package: d.Name, Source: source, IsEdited: d.ByPath}
			for _, dir := range dirs {
				lakefile.Compiled = append(lakefile.Compiled, filepath.Join(dir, name+".olean"))
			}
			if i > 0 {
				lakefile.Requirers = lists.Map(packages, Dependency.Lakefile)
			}
			// The root's hold the user's -K options, which it may pass on.
			if len(all) > 0 && all[0].Requirers == nil {
				lakefile.Requirers = append(lakefile.Requirers, all[0].Compiled...)
			}
			all = append(all, lakefile)
		}
	}
	return all
}

// Discard makes Lake compile the lakefile again. Lake takes the options from the trace, if there is one.
// So the root's stays, for the -K options, and a dependency's goes, for those of today's `require`.
func (l Lakefile) Discard() error {
	paths := l.Compiled
	if l.Requirers != nil {
		paths = append(lists.Map(paths, func(path string) string { return path + ".trace" }), paths...)
	}
	// A dependency's folder may be read-only, and then even a missing file cannot be removed.
	for _, path := range lists.Filter(paths, exists) {
		if err := os.Remove(path); err != nil {
			return err
		}
	}
	return nil
}
