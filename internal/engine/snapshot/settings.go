package snapshot

import (
	"bytes"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"formal/internal/engine/cache"
	"formal/internal/lean/lake"
	"formal/internal/lean/leanname"
	"formal/internal/sys/stamp"
)

const weakWord = "weakLeanArgs"

var (
	noData     = regexp.MustCompile(`^(?:\.|lakefile\.|lake-manifest\.json$|lean-toolchain$)|\.(?:lean|md|hash|trace)$`)
	libraryKey = regexp.MustCompile(`plugins|dynlibs|precompile`)
)

// settings are what a module's outputs may depend on, though Lake's hash leaves them out.
type settings struct {
	// Revision stands for the files that a git dependency includes by paths that its text does not give.
	Revision      string
	WeakArguments string
}

// A configuredPackage has as much of its configuration as gives the weak arguments.
type configuredPackage struct {
	lake.Dependency
	config *lake.Config
	// dataModified is when a file that a module may read was last written.
	dataModified func() int64
	// These say that the lakefile may take shared libraries out of Lake's hash, and that it may have Lean load some.
	ignoresLibraries, namesLibraries bool
}

type packageSettings []configuredPackage

// settingsOf takes the root package first.
func settingsOf(packages []lake.Dependency, root *lake.Config) packageSettings {
	all := packageSettings{{Dependency: packages[0], config: root}}
	for _, p := range packages[1:] {
		config, known := &lake.Config{}, true
		if p.ByPath {
			config, known = p.QuickConfig(weakWord)
		} else if text, _ := os.ReadFile(p.Lakefile()); bytes.Contains(text, []byte(weakWord)) {
			// The revision says which they are.
			config.WeakLeanArgs = []string{weakWord}
		}
		// Only Lake can work them out. A digest stands for them, and no other build has used that.
		if !known {
			own, _ := os.ReadFile(p.Lakefile())
			requiring, _ := os.ReadFile(packages[0].Lakefile())
			config.WeakLeanArgs = []string{cache.Key(string(own), string(requiring))}
		}
		all = append(all, configuredPackage{Dependency: p, config: config, dataModified: sync.OnceValue(func() int64 { return lastDataChange(p.Dir) })})
	}
	for i := range all {
		text, _ := os.ReadFile(all[i].Lakefile())
		all[i].ignoresLibraries, all[i].namesLibraries = bytes.Contains(text, []byte("platformIndependent")), libraryKey.Match(text)
	}
	return all
}

// around returns the package with the deepest folder around a module's source or outputs, or else the root.
func (all packageSettings) around(module Module) configuredPackage {
	found, depth := all[0], 0
	for _, p := range all {
		if len(p.Dir) > depth && (lake.Within(p.Dir, module.Source) || lake.Within(p.Dir, module.Olean)) {
			found, depth = p, len(p.Dir)
		}
	}
	return found
}

func (all packageSettings) of(module Module) settings {
	p := all.around(module)
	return settings{p.Revision, strings.Join(p.config.WeakArguments(module.Name), " ")}
}

// hadOtherSettings reports whether outputs of another build, which the ledger does not know, may rest on other settings than today's.
func (t *taking) hadOtherSettings(c candidate) bool {
	p := t.packages.around(c.Module)
	if c.IsEdited() || !c.settingsCount() {
		return !lake.UsedWeakArguments(c.Olean, p.config.WeakArguments(c.Name))
	}
	_, start, inPlace := t.compileStart(c.Module, c.now)
	return !inPlace || stamp.Of(p.Head).Changed >= start
}

// hasNewerData reports whether a git dependency's module may read files, and one of the dependency's came after its outputs.
func (t *taking) hasNewerData(c candidate) bool {
	return c.Origin == Dependency && !c.isPrecious && !c.justCompiled && (c.now.Reads || len(c.now.Files) > 0) &&
		t.packages.around(c.Module).dataModified() > c.now.Trace.Modified
}

// lastDataChange leaves out sources, documents and Lake's own files, which change with most revisions. Any link counts.
func lastDataChange(dir string) (modified int64) {
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		switch name := filepath.Base(path); {
		case err != nil:
		case entry.IsDir() && path != dir && strings.HasPrefix(name, "."):
			return fs.SkipDir
		case entry.Type()&fs.ModeSymlink != 0 || !entry.IsDir() && !noData.MatchString(name):
			var info fs.FileInfo
			if info, err = entry.Info(); err == nil {
				modified = max(modified, info.ModTime().UnixNano())
			}
		}
		return err
	})
	if err != nil {
		return math.MaxInt64
	}
	return modified
}

// underMathlib returns Mathlib's modules and all that they import. Compiling one of them again could take hours, for its importers.
func (s *Snapshot) underMathlib() map[leanname.Name]bool {
	var roots []leanname.Name
	for _, module := range s.Modules {
		if module.Origin == Dependency && module.Name.HasPrefix(leanname.Of("Mathlib")) {
			roots = append(roots, module.Name)
		}
	}
	under := map[leanname.Name]bool{}
	for _, module := range s.Closure(roots...) {
		under[module.Name] = true
	}
	return under
}
