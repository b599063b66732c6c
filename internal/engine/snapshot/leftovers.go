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
	"formal/internal/sys/lists"
	"formal/internal/sys/stamp"
)

// origins says where the things in build folders come from, by real path or by family.
type origins struct {
	// makers holds the compiles that made a file, or anything in a folder. outputs holds those whose output a file is.
	makers, outputs map[string][]string
	// configuration holds what Lake has before it compiles any module. build holds its products, and the folders of all outputs.
	configuration, build map[string]bool
}

// family names an output together with the files that Lake keeps beside it.
func family(path string) string { return lake.Stem(path) + ".*" }

func (t *taking) originsOf(compiles []compile) origins {
	o := origins{map[string][]string{}, map[string][]string{}, map[string]bool{}, map[string]bool{}}
	// Each folder and link on the way counts too.
	note := func(table map[string]bool, path string) (end string) {
		route := t.routes.to(path)
		for _, step := range route.steps {
			table[step.path] = true
		}
		return family(route.end)
	}
	for _, path := range slices.Concat(t.ConfigFiles(t.finder.Layout), t.LibDirs) {
		o.configuration[note(o.configuration, path)] = true
	}
	for path := range t.builtProducts {
		o.build[note(o.build, path)] = true
	}
	for _, c := range compiles {
		for path := range c.seen.Made {
			for ; t.buildFolders.hold(path) && !slices.Contains(o.makers[path], c.name); path = filepath.Dir(path) {
				o.makers[path] = append(o.makers[path], c.name)
			}
		}
		for _, path := range c.outputs {
			end := note(o.build, path)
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

// findLeftover returns one that a compile found, and the name of that compile.
func (t *taking) findLeftover(ctx context.Context, candidates []candidate) (leftover, finder string) {
	// A target may write a file in every build, and so may a compile that we cannot observe.
	thisBuild := period{t.buildBegan.UnixNano(), endOfTime}
	if slices.ContainsFunc(candidates, func(c candidate) bool { return c.now.MayRead && c.now.Observed.Place == "" }) {
		thisBuild.Start = t.began.UnixNano()
	}
	compiles := t.compiles(candidates)
	waitsFor := sync.OnceValue(func() map[string][]string { return t.orderOf(compiles) })
	origins := sync.OnceValue(func() origins { return t.originsOf(compiles) })
	for _, c := range compiles {
		found, predecessors := t.foundBy(c.seen, c.named...), sync.OnceValue(func() map[string]bool { return c.predecessors(waitsFor()) })
		precedes := func(name string) bool { return predecessors()[name] }
		for _, path := range lists.Filter(slices.Sorted(maps.Keys(found)), func(path string) bool { return !t.isTakenOnTrust(path) }) {
			o, kin := origins(), family(path)
			makers := slices.Concat(o.makers[path], o.outputs[kin])
			switch isModule := len(c.outputs) > 0; {
			case o.configuration[path] || o.configuration[kin] || isModule && (o.build[path] || o.build[kin]) || slices.Contains(o.outputs[kin], c.name):
				continue
			case slices.Contains(makers, c.name):
				if !found[path] {
					continue
				}
			case slices.ContainsFunc(makers, precedes) || isModule && len(makers) == 0 && t.isMadeWithProduct(path):
				continue
			}
			// No stamp says whether the next build writes it too, nor what git tracks.
			if t.doubts = true; (len(makers) > 0 || len(c.outputs) == 0 || !thisBuild.wrote(path)) && !isTracked(ctx, path) {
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
		if p.source == nil && p.isEdited && p.made.Start < t.began.UnixNano() {
			remake, t.setAside[path] = append(remake, path), p.trace
		}
	}
	if len(remake) > 0 {
		return remake, nil
	}
	return nil, fmt.Errorf("compiling %s finds %s, which a build from nothing would not have\n  remove it, or run `lake clean`; if it is needed, keep it outside the build folder, or have a target in `needs` write it", finder, leftover)
}

// isMadeWithProduct reports whether a file was written while our build made one of today's products.
func (t *taking) isMadeWithProduct(path string) bool {
	for _, p := range t.builtProducts {
		if p.source == nil && p.made.wrote(path) {
			return true
		}
	}
	return false
}

// A period is in nanoseconds.
type period struct{ Start, End int64 }

const endOfTime = 1<<63 - 1

// wrote reports whether a file was made or written then. A change of its permissions is neither.
func (p period) wrote(path string) bool {
	file := stamp.Of(path)
	return slices.ContainsFunc([]int64{file.Modified, stamp.Born(path), stamp.Placed(path)}, func(at int64) bool {
		return p.Start != 0 && p.Start <= at && at <= min(p.End, max(file.Changed, stamp.Placed(path)))
	})
}

func isTracked(ctx context.Context, path string) bool {
	_, err := git.Run(ctx, filepath.Dir(path), "--literal-pathspecs", "ls-files", "--error-unmatch", "--", filepath.Base(path))
	return err == nil
}
