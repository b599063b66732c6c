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
	// isTargets says that it is one of the products of the targets' run, and is judged with them.
	isTargets bool
	// linked is what its last C compile or link was seen to read.
	linked observation
}

// isProduct also knows one whose trace this audit has removed.
func (t *taking) isProduct(path string) bool {
	return t.setAside[path] != nil || lake.TraceOfProduct(path) != nil
}

// productAround returns the folder around a real path that is a product, if any.
func (t *taking) productAround(path string) string {
	home := t.routes.to(t.packages.around(Module{Olean: path}).Dir).end
	for top := filepath.Dir(path); lake.Within(home, top) && top != home || t.buildFolders.hold(top); top = filepath.Dir(top) {
		if t.isProduct(top) {
			return top
		}
	}
	return ""
}

// hidesInputs reports whether making a product may read files that Lake does not know.
func (t *taking) hidesInputs(p product) bool {
	if p.source != nil {
		return t.packages.around(*p.source).namesHeaders
	}
	return t.packages.giveLinkArguments() || p.isEdited && t.runsUsersTargets()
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
func (t *taking) products(ctx context.Context, candidates []candidate) (all []product) {
	outputs, known, isSeen := outputsByName(candidates), t.productStates, map[string]bool{}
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
		p.isTargets = slices.Contains(t.targets.Products, p.path)
		if p.trace = lake.TraceOfProduct(p.path); p.trace == nil && (p.user == "" || t.setAside[p.path] == nil) {
			if whole := t.productAround(p.path); p.user != "" && whole != "" {
				add(product{path: whole, user: p.user})
			}
			return
		}
		switch {
		case p.source == nil && p.isEdited:
			p.configuration = allLakefiles
		case p.source == nil:
			p.configuration = owner.compiled + owner.Revision
		case owner.hasWeakCompilerArguments:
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
		if p.linked = known[p.path].Observed; !p.isTargets && t.hidesInputs(p) && t.wasJustCompiled(p.path) {
			p.linked = observationOf(t.recorder.LinkOf(p.path), placeOf(t.Root, p.path))
		}
		for _, path := range slices.Sorted(maps.Keys(p.linked.Files)) {
			if p.linked.Files[path].IsRead {
				add(product{path: path, user: p.path})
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
	for _, path := range t.targets.Products {
		add(product{path: path, isLink: true})
	}
	for _, path := range slices.Sorted(maps.Keys(t.targets.Observed.Files)) {
		add(product{path: path})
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
