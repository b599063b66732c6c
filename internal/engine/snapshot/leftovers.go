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
	"time"

	"formal/internal/lean/lake"
	"formal/internal/sys/stamp"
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

func (t *taking) originsOf(compiles []compile, products map[string]product) origins {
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
	for path := range products {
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

func (o origins) isConfiguration(path string) bool {
	return o.configuration[path] || o.configuration[family(path)]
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
	began := t.buildBegan
	isUnobserved := func(c candidate) bool { return c.now.MayRead && c.now.Observed.Place == "" }
	if slices.ContainsFunc(candidates, isUnobserved) || t.runsUsersTargets() && t.targets.Observed.Place == "" {
		began = t.began
	}
	compiles := t.compiles(candidates)
	origins := sync.OnceValue(func() origins { return t.originsOf(compiles, t.builtProducts) })
	for _, c := range compiles {
		found := t.foundBy(c.seen, c.named...)
		if maps.DeleteFunc(found, func(path string, _ bool) bool { return t.isTakenOnTrust(path) }); len(found) == 0 {
			continue
		}
		o := origins()
		comesFirst := t.comesFirst(o.order, c)
		for _, path := range slices.Sorted(maps.Keys(found)) {
			outputOf := slices.Concat(o.outputs[path], o.outputs[family(path)])
			if o.isConfiguration(path) || !c.isLakefile && o.folders[path] || slices.Contains(outputOf, c.name) {
				continue
			}
			makers := slices.Concat(o.makers[path], outputOf)
			if len(makers) == 0 {
				makers = t.targets.Makers[path]
			}
			hasMaker := len(makers) > 0
			// A target with no trace has made it.
			if _, isMade := t.targets.Observed.Made[path]; isMade && !hasMaker {
				makers = []string{anyTarget}
			}
			// A compile may not read what it goes on to write.
			if isOwn := slices.Contains(o.makers[path], c.name); isOwn && !found[path] || !isOwn && slices.ContainsFunc(makers, comesFirst) {
				continue
			}
			// No stamp says whether the next build writes it too, nor what git tracks.
			if t.doubts = true; (hasMaker || c.isLakefile || !wasWrittenSince(path, began)) && !t.isSource(ctx, path) {
				return path, c.name
			}
		}
	}
	return "", ""
}

func (t *taking) refuseLeftovers(ctx context.Context, candidates []candidate) error {
	leftover, finder := t.findLeftover(ctx, candidates)
	if leftover == "" {
		return nil
	}
	hint := "name the target that writes it in `needs`, or commit it"
	if t.buildFolders.hold(leftover) {
		hint = "remove it, or run `lake clean`; if it is needed, keep it outside the build folder, or have a target in `needs` write it"
	}
	return fmt.Errorf("compiling %s finds %s, which a build from nothing would not have\n  %s", finder, leftover, hint)
}

// wasWrittenSince does not count a change of permissions.
func wasWrittenSince(path string, start time.Time) bool {
	file, placed := stamp.Of(path), stamp.Placed(path)
	isSince := func(at int64) bool { return start.UnixNano() <= at && at <= max(file.Changed, placed) }
	return isSince(file.Modified) || isSince(stamp.Born(path)) || isSince(placed)
}
