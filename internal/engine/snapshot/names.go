package snapshot

import (
	"io/fs"
	"math/big"
	"math/bits"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"formal/internal/lean/lake"
	"formal/internal/sys/lists"
	"formal/internal/sys/stamp"
)

// fileNames finds the files that strings name. It lists each folder once, however many modules and strings there are.
// A set of strings is a big.Int, with a bit for each place in literals.
type fileNames struct {
	root string
	// packages holds the folders of the dependencies.
	packages []string
	outputs  buildFolders
	literals []string
	// byFirst holds the strings by their first component, in lower case since a file system may ignore case.
	byFirst map[string][]int
	folders map[string]*namedInFolder
	// missing lists the paths at which a file was looked for in vain.
	missing []string
}

// namedInFolder is what the strings name, starting at one folder.
type namedInFolder struct {
	path           string
	files, folders []int
	// tree lists it and the folders beneath it, once they are asked for.
	tree []string
	// absent holds those of the tried strings that name nothing, by the nearest folder that exists.
	tried  big.Int
	absent map[string]*big.Int
}

func newFileNames(root string, literals []string) *fileNames {
	n := &fileNames{root: root, literals: lists.SortedSet(literals), byFirst: map[string][]int{}, folders: map[string]*namedInFolder{}}
	for i, literal := range n.literals {
		first, _, _ := strings.Cut(strings.ToLower(literal), string(filepath.Separator))
		n.byFirst[first] = append(n.byFirst[first], i)
	}
	return n
}

// filesOf returns what one source reads by its own strings, as find does, and all the paths that it may have looked at.
func filesOf(root, source string, use fileUse) (files map[string]string, paths []string) {
	names := newFileNames(root, slices.Clone(use.Literals))
	files, _ = names.find(source, use.Included, names.set(use.Literals), names.set(lists.Filter(use.Literals, looksLikePath.MatchString)), new(big.Int))
	if use.SeesFolders {
		names.addFolders(files, source, names.set(use.Literals))
	}
	for _, path := range files {
		names.missing = append(names.missing, path)
	}
	return files, lists.SortedSet(names.missing)
}

func (n *fileNames) set(literals []string) *big.Int {
	set := new(big.Int)
	for _, literal := range literals {
		at, _ := slices.BinarySearch(n.literals, literal)
		set.SetBit(set, at, 1)
	}
	return set
}

// find returns the paths of the included files, and of the files that a string in named names, alone or in a folder that another names.
// The keys do not change if the package moves. It notes where the watched strings name nothing, and returns the nearest
// folders for those of them that are sought.
func (n *fileNames) find(source string, included []string, named, watched, sought *big.Int) (files map[string]string, lacking []string) {
	files = map[string]string{}
	look := func(key string, folder *namedInFolder) {
		for _, at := range folder.files {
			if named.Bit(at) == 1 {
				files[key+n.literals[at]] = from(folder.path, n.literals[at])
			}
		}
		n.try(folder, watched)
		for nearest, absent := range folder.absent {
			if new(big.Int).And(absent, sought).Sign() != 0 {
				lacking = append(lacking, nearest)
			}
		}
	}
	for base, start := range n.starts(source) {
		if named.Sign() == 0 {
			break
		}
		look(base, n.in(start))
		for _, at := range n.in(start).folders {
			if named.Bit(at) == 1 {
				look(from(base+n.literals[at], ""), n.in(from(start, n.literals[at])))
			}
		}
	}
	for _, path := range included {
		files["source:"+path] = from(filepath.Dir(source), path)
		if !stamp.Of(files["source:"+path]).Exists() {
			lacking = append(lacking, nearestEntry(files["source:"+path]))
		}
	}
	return files, lacking
}

// lookUp returns what a reader's strings name from its own folders, under keys that also serve in its importers.
// For one of the user's, it also returns the folders in which it may have looked in vain, by their paths.
func (n *fileNames) lookUp(module Module, use fileUse) (files, lacking map[string]string) {
	named, sought := n.set(slices.Concat(use.Literals, use.DataFiles)), n.set(withExtensions(use.Literals))
	found, folders := n.find(module.Source, nil, named, sought, sought)
	if use.SeesFolders && module.IsEdited() {
		n.addFolders(found, module.Source, named)
	}
	files, lacking = map[string]string{}, map[string]string{}
	for key, path := range found {
		if !strings.HasPrefix(key, "root:") {
			key = module.Name.String() + " " + key
		}
		files[key] = path
	}
	for _, folder := range folders {
		lacking[folder] = folder
	}
	return files, lacking
}

// withExtensions keeps the strings that look like the relative path of a file.
func withExtensions(literals []string) []string {
	return lists.Filter(literals, func(path string) bool {
		return looksLikePath.MatchString(path) && looksLikeFile.MatchString(filepath.Base(path))
	})
}

func (n *fileNames) starts(source string) map[string]string {
	starts := map[string]string{"source:": filepath.Dir(source), "root:": n.root}
	for _, dir := range n.packages {
		if lake.Within(dir, source) && len(dir) > len(starts["package:"]) {
			starts["package:"] = dir
		}
	}
	return starts
}

// addFolders adds those that a string in named names, and the folders in them. A string such as "." or ".lake" says too little, and those change all the time.
func (n *fileNames) addFolders(files map[string]string, source string, named *big.Int) {
	// An absolute one may hold much of the system, so only its own entries count.
	for _, at := range n.byFirst[""] {
		path := filepath.Clean(n.literals[at])
		if named.Bit(at) == 1 && strings.Count(path, string(filepath.Separator)) > 1 && !lake.Within(path, n.root) && !strings.Contains(path, ".lake") {
			files["absolute:"+path] = path
		}
	}
	for base, start := range n.starts(source) {
		for _, at := range n.in(start).folders {
			if name := n.literals[at]; named.Bit(at) == 1 && strings.Trim(name, "./") != "" && !strings.Contains(name, ".lake") && !n.outputs.hold(filepath.Join(start, name)) {
				for _, inner := range n.foldersUnder(from(start, name)) {
					files[base+filepath.Join(name, inner)] = filepath.Join(from(start, name), inner)
				}
			}
		}
	}
}

func (n *fileNames) foldersUnder(path string) []string {
	folder := n.in(path)
	if folder.tree == nil {
		walkInputs(path, func(inner string, isFolder bool) {
			if isFolder {
				folder.tree = append(folder.tree, inner)
			}
		})
	}
	return folder.tree
}

func (n *fileNames) in(path string) *namedInFolder {
	if known := n.folders[path]; known != nil {
		return known
	}
	folder := &namedInFolder{path: path, absent: map[string]*big.Int{}}
	entries, _ := os.ReadDir(path)
	for _, first := range append(lists.Map(entries, fs.DirEntry.Name), ".", "..", "") {
		for _, at := range n.byFirst[strings.ToLower(first)] {
			switch info, err := os.Stat(from(path, n.literals[at])); {
			case err != nil || first == "" && info.IsDir():
				continue
			case info.IsDir():
				folder.folders = append(folder.folders, at)
			case info.Mode().IsRegular():
				folder.files = append(folder.files, at)
			}
			folder.tried.SetBit(&folder.tried, at, 1)
		}
	}
	n.folders[path] = folder
	return folder
}

// try notes each of the strings that names nothing in the folder, once.
func (n *fileNames) try(folder *namedInFolder, set *big.Int) {
	for i, word := range new(big.Int).AndNot(set, &folder.tried).Bits() {
		for ; word != 0; word &= word - 1 {
			at := i*bits.UintSize + bits.TrailingZeros(uint(word))
			path := from(folder.path, n.literals[at])
			nearest := nearestEntry(path)
			if folder.absent[nearest] == nil {
				folder.absent[nearest] = new(big.Int)
			}
			folder.absent[nearest].SetBit(folder.absent[nearest], at, 1)
			n.missing = append(n.missing, path)
		}
	}
	folder.tried.Or(&folder.tried, set)
}

// walkInputs visits a file or folder and all beneath it, but for git's and Lake's folders, by their paths from it.
// Like Lake and Lean, it follows links, but it enters no folder twice. What is missing is not visited.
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
