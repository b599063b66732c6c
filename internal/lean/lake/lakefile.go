package lake

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// A Lakefile is a package's configuration in Lean, which Lake compiles and keeps.
type Lakefile struct {
	Package, Source string
	// IsEdited is false for a git dependency's.
	IsEdited bool
	// Compiled lists where the compiled file may be, in any release. Lake numbers the dependencies
	// in an order of its own, so for one of them it has the places of all.
	Compiled []string
}

// LeanLakefiles returns those of the root package and of the layout's dependencies.
func (w *Workspace) LeanLakefiles(layout *Layout) (all []Lakefile) {
	config := filepath.Join(w.Root, ".lake", "config")
	for i, d := range w.Packages(layout) {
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
			all = append(all, lakefile)
		}
	}
	return all
}

// Discard makes Lake compile the lakefile again. Its trace stays, from which Lake takes the -K options.
func (l Lakefile) Discard() error {
	for _, path := range l.Compiled {
		if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}
