package snapshot

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"formal/internal/engine/cache"
	"formal/internal/lean/lake"
	"formal/internal/lean/leanname"
	"formal/internal/sys/lists"
	"formal/internal/sys/stamp"
)

// A product is an output of Lake's other than a module's: an object file, a library, a program, or the file of a custom target.
type product struct {
	// path is real, but that the product itself may be a symbolic link.
	path   string
	isLink bool
	trace  []byte
	// user is a module whose compile uses it directly. source is the module of an object file.
	user   string
	source *Module
	// inputs and modules hold what its trace names. configuration covers those modules, and the lakefiles that count.
	inputs, modules []string
	configuration   string
	isEdited        bool
	// contents is as contentsOf gives it.
	contents map[string]string
	// linked is what its last link was seen to read.
	linked observation
}

// productsOver returns the products that a real path may be a part of: itself, a folder around it, or else, in a build folder,
// those of the traces beside it that have no file of their name.
func (t *taking) productsOver(path string) (paths []string) {
	home := t.routes.to(t.packages.around(Module{Olean: path}).Dir).end
	for top := path; top == path || lake.Within(home, top) && top != home || t.buildFolders.hold(top); top = filepath.Dir(top) {
		if lake.TraceOfProduct(top) != nil || t.setAside[top] != nil {
			return []string{top}
		}
	}
	if !t.buildFolders.hold(path) {
		return nil
	}
	return lists.Filter(productsIn(filepath.Dir(path)), func(name string) bool { return !stamp.Of(name).Exists() })
}

// productsNear also returns those in the build folders around a real path, since no trace says which target wrote it.
func (t *taking) productsNear(path string) []string {
	paths := t.productsOver(path)
	for folder := filepath.Dir(path); t.buildFolders.hold(folder); folder = filepath.Dir(folder) {
		paths = append(paths, productsIn(folder)...)
	}
	return paths
}

// productsIn returns those that have their traces in a folder.
func productsIn(folder string) (paths []string) {
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if name, isTrace := strings.CutSuffix(filepath.Join(folder, entry.Name()), ".trace"); isTrace && lake.TraceOfProduct(name) != nil {
			paths = append(paths, name)
		}
	}
	return paths
}

// untracedInputs returns those that are neither a module's C file nor a product.
func (t *taking) untracedInputs(p product) []string {
	return lists.Filter(p.inputs, func(input string) bool {
		path := t.routes.to(input).end
		return !strings.HasPrefix(p.path, path+".o.") && lake.TraceOfProduct(path) == nil
	})
}

// products returns the object files of this build, the products that compiles used, and all that those are made from, each after its inputs.
// It notes the unjudged roots among those.
func (t *taking) products(ctx context.Context, candidates []candidate, known map[string]productState) (all []product) {
	outputs, isSeen := outputsByName(candidates), map[string]bool{}
	// Any lakefile may decide whether a build makes a product at all.
	allLakefiles := cache.Key(lists.Map(t.packages, func(p configuredPackage) string { return p.compiled })...)
	t.roots = map[string]Module{}
	var add func(p product)
	addFound := func(user string, seen observation) {
		for _, path := range slices.Sorted(maps.Keys(t.foundBy(seen))) {
			add(product{path: path, user: user})
		}
	}
	add = func(p product) {
		if !p.isLink {
			route := t.routes.to(p.path)
			for _, link := range lists.Filter(route.links(), func(link string) bool { return lake.TraceOfProduct(link) != nil }) {
				add(product{path: link, user: p.user, isLink: true})
			}
			p.path = route.end
		}
		if isSeen[p.path] {
			return
		}
		isSeen[p.path], p.isEdited = true, t.origin(t.finder.Layout, p.path) <= Neighbour
		owner := t.packages.around(Module{Olean: p.path})
		if isCommon(owner.Dependency) {
			return
		}
		if name, root := t.unjudgedRoot(p.path); root != "" {
			trace := lake.ReadTrace(root)
			addFound(root, t.noteRoot(ctx, Module{Name: name, Source: trace.Source, Olean: root}))
			for _, needed := range trace.Needs {
				add(product{path: filepath.Join(filepath.Dir(trace.Source), needed)})
			}
		}
		if p.trace = lake.TraceOfProduct(p.path); p.trace == nil && (p.user == "" || t.setAside[p.path] == nil) {
			if p.user != "" {
				for _, whole := range t.productsOver(p.path) {
					add(product{path: whole, user: p.user})
				}
			}
			return
		}
		switch {
		case p.source == nil && p.isEdited:
			p.configuration = allLakefiles
		case p.source == nil || owner.hasWeakCompilerArguments:
			p.configuration = owner.compiled
		}
		for _, caption := range lake.InputCaptions(p.trace) {
			if hashes, isModule := outputs[caption]; isModule {
				p.configuration, p.modules = p.configuration+hashes, append(p.modules, caption)
			}
			input := from(t.Root, caption)
			if info, err := os.Stat(input); filepath.IsAbs(caption) || err == nil && !info.IsDir() {
				p.inputs = append(p.inputs, input)
				add(product{path: input})
			}
		}
		for _, input := range t.untracedInputs(p) {
			for _, nearby := range t.productsNear(t.routes.to(input).end) {
				add(product{path: nearby})
			}
		}
		if p.linked = known[p.path].Observed; t.wasJustCompiled(p.path) {
			p.linked = observationOf(t.recorder.LinkOf(p.path), placeOf(t.Root, p.path))
		}
		for _, path := range slices.Sorted(maps.Keys(p.linked.Files)) {
			if p.linked.Files[path].IsRead {
				add(product{path: path, user: p.path})
			}
		}
		p.contents = t.contentsOf(p.path)
		all = append(all, p)
	}
	for _, job := range t.build.Jobs {
		caption, kind, isObject := strings.Cut(job, ":c.o")
		name, _ := leanname.Parse(caption)
		if module, isBuilt := t.built[name]; isObject && isBuilt {
			add(product{path: lake.ObjectFile(name, module.Olean, kind), source: &module})
		}
	}
	for _, c := range candidates {
		if t.packages.around(c.Module).hasTargets {
			add(product{path: c.Source, user: c.Name.String()})
		}
		for _, file := range c.now.allFiles() {
			if seen, isObserved := c.now.Observed.Files[file.Stamp.Path]; file.Stamp.Exists() && !file.IsFolder && (seen.IsRead || !isObserved) {
				add(product{path: file.Stamp.Path, user: c.Name.String()})
			}
		}
		addFound(c.Name.String(), c.now.Observed)
	}
	// What a compile that failed used is unknown.
	for _, path := range slices.Sorted(maps.Keys(known)) {
		if len(t.build.Failures) > 0 && !known[path].IsObject {
			add(product{path: path})
		}
	}
	return all
}
