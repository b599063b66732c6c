package snapshot

// A build from nothing starts with empty build folders. So all that a compile finds in one must come from today's build.
// Anything else is a leftover. It is never removed, since it may hold someone's work.

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"sync"

	"formal/internal/lean/lake"
	"formal/internal/sys/git"
)

// origins says where the things in build folders come from, by real path or by family.
type origins struct {
	order
	// makers holds the compiles that made a file, or anything in a folder. outputs holds the compile or product that Lake has a file for.
	makers, outputs map[string][]string
	// configuration holds what Lake has while it loads the lakefiles, and folders what it makes for the outputs.
	configuration, folders map[string]bool
}

// family names an output together with the files that Lake keeps beside it.
func family(path string) string { return lake.Stem(path) + ".*" }

func (t *taking) originsOf(compiles []compile) origins {
	o := origins{order{}, map[string][]string{}, map[string][]string{}, map[string]bool{}, map[string]bool{}}
	// Each folder and link on the way counts too.
	note := func(table map[string]bool, path string) (end string) {
		route := t.routes.to(path)
		for _, step := range route.steps {
			table[step.path] = true
		}
		return family(route.end)
	}
	for _, path := range t.ConfigFiles(t.finder.Layout) {
		o.configuration[note(o.configuration, path)] = true
	}
	for _, path := range t.LibDirs {
		note(o.folders, path)
	}
	for path := range t.builtProducts {
		note(o.folders, path)
		for _, extension := range []string{"", ".hash", ".trace", ".rsp"} {
			o.outputs[path+extension] = []string{path}
		}
	}
	for _, c := range compiles {
		o.order[c.name] = c.after
		for path := range c.seen.Made {
			for ; t.buildFolders.hold(path) && !slices.Contains(o.makers[path], c.name); path = filepath.Dir(path) {
				o.makers[path] = append(o.makers[path], c.name)
			}
		}
		for _, path := range c.outputs {
			end := note(o.folders, path)
			o.outputs[end] = append(o.outputs[end], c.name)
		}
	}
	return o
}

// isTakenOnTrust reports whether a path lies in the artifact cache, or in the build folder of a git dependency that may have fetched it.
func (t *taking) isTakenOnTrust(path string) bool {
	owner := t.packages.around(Module{Olean: path})
	return !owner.ByPath && owner.hasTargets || isCommon(owner.Dependency) || lake.Within(t.routes.to(string(t.ArtifactCache)).end, path)
}

// comesFirst returns a test for the compiles and products that are done before one begins. Where Lake does not say which targets
// it waits for, any product counts that does not itself wait for this compile. For a product, so does any module.
func (t *taking) comesFirst(o order, c compile) func(name string) bool {
	before := o.predecessors(c.name)
	_, makesProduct := t.builtProducts[c.name]
	return func(name string) bool {
		_, isProduct := t.builtProducts[name]
		return before[name] || (makesProduct || isProduct && before[anyTarget]) && !o.predecessors(name)[c.name]
	}
}

// findLeftover returns one that a compile found, and the name of that compile.
func (t *taking) findLeftover(ctx context.Context, candidates []candidate) (leftover, finder string) {
	// A target may write a file in every build, and so may a compile that we cannot observe.
	thisBuild := period{t.buildBegan.UnixNano(), endOfTime}
	if slices.ContainsFunc(candidates, func(c candidate) bool { return c.now.MayRead && c.now.Observed.Place == "" }) {
		thisBuild.start = t.began.UnixNano()
	}
	compiles := t.compiles(candidates)
	t.noteSideFiles(compiles)
	origins := sync.OnceValue(func() origins { return t.originsOf(compiles) })
	for _, c := range compiles {
		found := t.foundBy(c.seen, c.named...)
		if maps.DeleteFunc(found, func(path string, _ bool) bool { return t.isTakenOnTrust(path) }); len(found) == 0 {
			continue
		}
		o := origins()
		comesFirst := t.comesFirst(o.order, c)
		for _, path := range slices.Sorted(maps.Keys(found)) {
			outputOf := slices.Concat(o.outputs[path], o.outputs[family(path)])
			if o.configuration[path] || o.configuration[family(path)] || !c.isLakefile && o.folders[path] || slices.Contains(outputOf, c.name) {
				continue
			}
			makers := slices.Concat(o.makers[path], outputOf)
			hasMaker := len(makers) > 0
			if !hasMaker {
				makers = t.productsWith(path)
			}
			// A compile may not read what it goes on to write.
			if isOwn := slices.Contains(o.makers[path], c.name); isOwn && !found[path] || !isOwn && slices.ContainsFunc(makers, comesFirst) {
				continue
			}
			// No stamp says whether the next build writes it too, nor what git tracks.
			if t.doubts = true; (hasMaker || c.isLakefile || !thisBuild.wrote(path)) && !isTracked(ctx, path) {
				return path, c.name
			}
		}
	}
	return "", ""
}

// refuseLeftovers fails if a compile found one. But it may be a target's, so first it returns the products that this run has not made.
func (t *taking) refuseLeftovers(ctx context.Context, candidates []candidate) (remake []string, err error) {
	leftover, finder := t.findLeftover(ctx, candidates)
	if leftover == "" {
		return nil, nil
	}
	for path, p := range t.builtProducts {
		if _, isOurs := t.madeIn[path]; !isOurs && p.source == nil && p.isEdited {
			if err := t.setProductAside(p); err != nil {
				return nil, err
			}
			remake = append(remake, path)
		}
	}
	if len(remake) > 0 {
		return remake, nil
	}
	return nil, fmt.Errorf("compiling %s finds %s, which a build from nothing would not have\n  remove it, or run `lake clean`; if it is needed, keep it outside the build folder, or have a target in `needs` write it whenever it runs", finder, leftover)
}

func isTracked(ctx context.Context, path string) bool {
	_, err := git.Run(ctx, filepath.Dir(path), "--literal-pathspecs", "ls-files", "--error-unmatch", "--", filepath.Base(path))
	return err == nil
}
