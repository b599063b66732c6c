package snapshot

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"formal/internal/engine/cache"
	"formal/internal/lean/lake"
	"formal/internal/lean/leanname"
	"formal/internal/sys/lists"
)

// A product is an output of Lake's other than a module's: an object file, a library, a program, or the file of a custom target.
type product struct {
	path  string
	trace []byte
	// user is a module whose compile uses it directly. source is the module of an object file.
	user   string
	source *Module
	// inputs holds the files that its trace names. configuration covers the modules that it names, and the lakefiles that count.
	inputs        []string
	configuration string
	isEdited      bool
}

// products returns the object files of this build, the products that compiles used, and all that those are made from, each after its inputs.
// It notes the unjudged roots among those.
func (t *taking) products(candidates []candidate, known map[string]productState) (all []product) {
	outputs, isSeen := outputsByName(candidates), map[string]bool{}
	// Any lakefile may decide whether a build makes a product at all.
	allLakefiles := cache.Key(lists.Map(t.packages, func(p configuredPackage) string { return p.compiled })...)
	t.roots = map[string]bool{}
	var add func(p product)
	add = func(p product) {
		if p.path = t.routes.to(p.path).end; isSeen[p.path] {
			return
		}
		isSeen[p.path], p.isEdited = true, t.origin(t.finder.Layout, p.path) <= Neighbour
		owner := t.packages.around(Module{Olean: p.path})
		if isCommon(owner.Dependency) {
			return
		}
		if root := t.unjudgedRoot(p.path); root != "" {
			t.roots[root] = true
			trace := lake.ReadTrace(root)
			for _, needed := range trace.Needs {
				add(product{path: filepath.Join(filepath.Dir(trace.Source), needed)})
			}
		}
		if p.trace = lake.TraceOfProduct(p.path); p.trace == nil && (p.user == "" || t.setAside[p.path] == nil) {
			// A target may make a whole folder.
			if folder := filepath.Dir(p.path); p.user != "" && (lake.Within(t.routes.to(owner.Dir).end, folder) || t.isInBuildFolder(folder)) {
				add(product{path: folder, user: p.user})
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
			p.configuration += outputs[caption]
			input := from(t.Root, caption)
			if info, err := os.Stat(input); filepath.IsAbs(caption) || err == nil && !info.IsDir() {
				p.inputs = append(p.inputs, input)
				add(product{path: input})
			}
		}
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
	}
	// What a compile that failed used is unknown.
	for _, path := range slices.Sorted(maps.Keys(known)) {
		if len(t.build.Failures) > 0 && !known[path].IsObject {
			add(product{path: path})
		}
	}
	return all
}
