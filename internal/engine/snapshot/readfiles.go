package snapshot

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"formal/internal/lean/leanname"
	"formal/internal/sys/lists"
)

// readers is what a module and its imports may use to read a file: a macro or an elaborator of one can take a path from the text of another.
type readers struct {
	// any says that one of them reads files, and edited that one of the user's does.
	any, edited bool
	literals    []string
}

// addReadFiles fills in the files that each module includes, and those that it may have read.
// It returns, for each of the user's modules, the paths with no file at which it may have looked for one.
func (t *taking) addReadFiles(book *ledger, modules []Module, entries []provenance) (absent [][]string) {
	absent = make([][]string, len(modules))
	imported := map[leanname.Name]readers{}
	for i, module := range modules {
		use := entries[i].Use
		r := readers{any: use.Reads, edited: use.Reads && module.IsEdited()}
		r.literals = lists.Filter(use.Literals, func(literal string) bool {
			return use.Reads || looksLikeFile.MatchString(literal) || t.kindAt(from(t.Root, literal)) != fs.ModeIrregular || t.kindAt(from(filepath.Dir(module.Source), literal)) != fs.ModeIrregular
		})
		for _, at := range module.Imports {
			other := imported[t.snapshot.Modules[at].Name]
			r = readers{r.any || other.any, r.edited || other.edited, append(r.literals, other.literals...)}
		}
		r.literals = lists.SortedSet(r.literals)
		imported[module.Name] = r
		var literals []string
		if r.edited && module.IsEdited() {
			literals = slices.Concat(use.Literals, r.literals)
		} else if r.any {
			literals = use.Literals
		}
		entries[i].Files = map[string]fileDigest{}
		files, missing := t.readFiles(module.Source, use.Included, literals)
		for key, path := range files {
			entries[i].Files[key], t.alsoRead[path] = book.digest(path), true
		}
		for _, path := range missing {
			t.alsoRead[path] = true
			// Nearly every module imports a dependency that can read files, and most strings are no paths.
			if r.edited || looksLikeFile.MatchString(filepath.Base(path)) {
				absent[i] = append(absent[i], path)
			}
		}
	}
	return absent
}

// readFiles returns the paths of the included files, and of the files that a literal names, alone or in a folder that another names.
// The keys do not change if the package moves. missing lists the paths so named at which there is nothing.
func (t *taking) readFiles(source string, included, literals []string) (files map[string]string, missing []string) {
	files = map[string]string{}
	for base, start := range map[string]string{"source:": filepath.Dir(source), "root:": t.Root} {
		for _, folder := range append(lists.Filter(literals, func(literal string) bool { return t.kindAt(from(start, literal)).IsDir() }), "") {
			for _, literal := range literals {
				if folder != "" {
					literal = from(folder, literal)
				}
				if path := from(start, literal); t.kindAt(path).IsRegular() {
					files[base+literal] = path
				} else if t.kindAt(path) == fs.ModeIrregular {
					missing = append(missing, path)
				}
			}
		}
	}
	for _, path := range included {
		files["source:"+path] = from(filepath.Dir(source), path)
	}
	return files, missing
}

// kindAt returns the type of the file at path, or fs.ModeIrregular if there is none.
func (t *taking) kindAt(path string) fs.FileMode {
	if _, known := t.kinds[path]; !known {
		t.kinds[path] = fs.ModeIrregular
		if info, err := os.Stat(path); err == nil {
			t.kinds[path] = info.Mode().Type()
		}
	}
	return t.kinds[path]
}
