package snapshot

import (
	"maps"
	"math/big"
	"path/filepath"
	"slices"
	"strconv"

	"formal/internal/sys/lists"
	"formal/internal/sys/stamp"
)

// readers is what a module and its imports may use to read a file: a macro or an elaborator of one can take a path from the text of another.
type readers struct {
	// any says that one of them reads files, and edited that one of the user's does.
	any, edited bool
	// computed says that a macro includes a file by a computed path, and writes that one of the user's modules writes files.
	computed, writes bool
	// includes says that a macro includes a file by any path.
	includes bool
	// seesFolders says that one of the user's modules looks at folders.
	seesFolders bool
	// named holds all their strings. Where one names nothing, its spelling must say whether it is a path:
	// likely holds those that count if edited is set, and inMacros those that count in any case.
	named, likely, inMacros big.Int
	// written holds the strings of those that write files.
	written big.Int
	// These hold what lookUp gives for those that read. They are shared, and never changed.
	beside, lackingBeside map[string]string
}

func (r *readers) add(other *readers) {
	r.any, r.edited = r.any || other.any, r.edited || other.edited
	r.computed, r.writes = r.computed || other.computed, r.writes || other.writes
	r.includes, r.seesFolders = r.includes || other.includes, r.seesFolders || other.seesFolders
	r.named.Or(&r.named, &other.named)
	r.likely.Or(&r.likely, &other.likely)
	r.written.Or(&r.written, &other.written)
	r.inMacros.Or(&r.inMacros, &other.inMacros)
	r.beside, r.lackingBeside = union(r.beside, other.beside), union(r.lackingBeside, other.lackingBeside)
}

// union may return one of the maps.
func union(a, b map[string]string) map[string]string {
	if len(a) == 0 {
		return b
	}
	if len(b) > 0 {
		a = maps.Clone(a)
		maps.Copy(a, b)
	}
	return a
}

// addReadFiles fills in the files that each module includes, and those that it may have read.
// It returns, for each of the user's modules, the folders in which it may have looked for a file that is not there.
func (t *taking) addReadFiles(book *ledger, modules []Module, entries []provenance) [][]string {
	var literals []string
	for _, entry := range entries {
		literals = append(literals, slices.Concat(entry.Use.Literals, entry.Use.Included, entry.Use.DataFiles)...)
	}
	names, imported := newFileNames(t.Root, literals), make([]readers, len(t.snapshot.Modules))
	names.outputs = t.buildFolders
	for _, p := range t.packages {
		if p.Dir != t.Root {
			names.packages = append(names.packages, p.Dir)
		}
	}
	absent, underMathlib := make([][]string, len(modules)), t.snapshot.underMathlib()
	for i, module := range modules {
		use, r := entries[i].Use, &imported[t.snapshot.places[module.Name]]
		r.any, r.edited = use.Reads, use.Reads && module.IsEdited()
		r.computed, r.writes, r.includes = use.ComputedInMacro, use.Writes && module.IsEdited(), use.IncludesInMacro
		r.seesFolders = use.SeesFolders && module.IsEdited()
		for _, at := range module.Imports {
			r.add(&imported[at])
		}
		entries[i].Computed, entries[i].Writes = use.Computed || r.computed, use.Writes || r.writes
		entries[i].SeesIncludingMacro, entries[i].Reads = r.includes, r.any
		// A dependency's macro includes a file beside the source that uses it, and reads one from the user's folder.
		if use.Reads && !module.IsEdited() {
			r.named.Or(&r.named, names.set(use.Included))
			if !underMathlib[module.Name] {
				r.named.Or(&r.named, names.set(use.DataFiles))
			}
		}
		if use.Reads && !underMathlib[module.Name] {
			files, lacking := names.lookUp(module, use)
			r.add(&readers{beside: files, lackingBeside: lacking})
		}
		if use.Writes {
			r.written.Or(&r.written, names.set(use.Literals))
		}
		paths := lists.Filter(use.Literals, looksLikePath.MatchString)
		withExtension := names.set(withExtensions(slices.Concat(use.Literals, use.DataFiles)))
		r.named.Or(&r.named, names.set(use.Literals))
		r.likely.Or(&r.likely, names.set(lists.Filter(paths, func(path string) bool { return use.Reads || looksLikeFile.MatchString(path) })))
		if use.HasMacros && !underMathlib[module.Name] {
			r.inMacros.Or(&r.inMacros, withExtension)
		}
		named, watched, sought := &r.named, names.set(paths), new(big.Int)
		switch {
		case !module.IsEdited():
			named = new(big.Int)
		// The toolchain's functions read files too, and a text need not say so. Then only the files that exist count.
		case !r.any:
			named = new(big.Int).AndNot(named, &r.written)
		case r.edited:
			sought.Or(watched, &r.likely)
		// Nearly every module imports a dependency that can read files, and most strings are no paths.
		default:
			sought.Or(withExtension, &r.inMacros)
		}
		files, lacking := names.find(module.Source, use.Included, named, watched.Or(watched, sought), sought)
		maps.Copy(files, r.beside)
		lacking = slices.AppendSeq(lacking, maps.Keys(r.lackingBeside))
		if r.seesFolders {
			names.addFolders(files, module.Source, named)
		}
		entries[i].ReadsUndeclared = len(files)+len(lacking) > 0
		if module.IsEdited() {
			lacking = append(lacking, addDeclared(files, module.Source, entries[i].Needs)...)
			t.addLibraries(files, module, entries[i].Libraries)
		}
		entries[i].Files, absent[i] = map[string]fileDigest{}, lacking
		for key, path := range files {
			entries[i].Files[key], t.alsoRead[path] = book.digests.of(path), true
		}
	}
	for _, path := range names.missing {
		t.alsoRead[path] = true
	}
	return absent
}

// addDeclared adds the files that a module's library declares to Lake, which hashes them as early as a source.
// It returns the folders in which one may have come or gone.
func addDeclared(files map[string]string, source string, needs []string) (folders []string) {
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

// addLibraries adds the shared libraries that Lean loaded, and the configuration if Lake would not notice that it names others.
func (t *taking) addLibraries(files map[string]string, module Module, libraries []string) {
	for _, library := range libraries {
		files["library:"+library] = filepath.Join(filepath.Dir(module.Source), library)
	}
	namesLibraries := func(p configuredPackage) bool { return p.namesLibraries && p.Revision == "" }
	if (len(libraries) > 0 || slices.ContainsFunc(t.packages, namesLibraries)) && t.packages.around(module).ignoresLibraries {
		for i, file := range t.layoutStamps {
			if file.Exists() {
				files["configuration:"+strconv.Itoa(i)] = file.Path
			}
		}
	}
}
