package snapshot

// One run of Lake, and where it left the modules that it built.

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"formal/internal/lean/lake"
	"formal/internal/lean/leanname"
	"formal/internal/sys/lists"
	"formal/internal/sys/stamp"
	"formal/leanrpc"
)

// nativeJob matches Lake's own jobs that compile or link modules, and so have no input besides.
var nativeJob = regexp.MustCompile(`:(b?c\.o|irArts|shared|static|dynlib)( \(.*\))?$`)

func (t *taking) runLake(ctx context.Context) (err error) {
	// A folder that was missing may have been made since.
	clear(t.folders)
	workspace := &t.Workspace
	t.recorder, t.wasObserved = lake.NewCompileRecorder(t.Toolchain), t.Confine == nil && t.expectsReaders()
	if t.wasObserved {
		workspace = t.Observed(t.recorder.See)
	}
	// The first build does only what the user's own would, unless an earlier audit discarded outputs.
	if t.build != nil || t.book.hasDoubts() {
		t.recorder.OnFirstWrite(t.copyBeforeWrite)
	}
	failures := map[leanname.Name]lake.Failure{}
	var targets []leanname.Name
	for _, module := range t.requested {
		switch {
		case strings.ContainsAny(module.String(), `:/\@`) || slices.Contains(module.Components(), ".."):
			failures[module] = lake.Failure{Reason: "has a name that Lake cannot build"}
		case len(t.sources(module)) > 0:
			targets = append(targets, module)
		case !stamp.Of(module.File(t.Toolchain.LibDir(), ".olean")).Exists():
			failures[module] = lake.Failure{Reason: "has no source file"}
		}
	}
	err = t.withoutLeftovers(ctx, func() (err error) {
		t.buildBegan = time.Now()
		t.build, err = workspace.Build(ctx, targets, func(done, total int) { t.Progress("building", done, total) })
		return err
	})
	if err == nil && t.AfterBuild != nil {
		err = t.AfterBuild(ctx)
	}
	if err != nil {
		return err
	}
	maps.Copy(failures, t.build.Failures)
	t.findBuildFolders(ctx)
	t.ownJobs = nil
	t.snapshot.Failures, t.built, t.otherCopies = failures, map[leanname.Name]Module{}, map[leanname.Name][]string{}
	if err := t.restoreOutputs(); err != nil {
		return err
	}
	for _, job := range t.build.Jobs {
		if module, ok := t.locate(ctx, job); ok {
			if t.built[module.Name] = module; len(t.otherCopies[module.Name]) > 0 {
				t.build.Compiled[job] = t.build.Compiled[job] && t.wasJustCompiled(module.Olean)
			}
		} else if !nativeJob.MatchString(job) && !t.IsTargetOf(t.finder.Layout, isCommon, job) {
			t.ownJobs = append(t.ownJobs, job)
		}
	}
	slices.Sort(t.ownJobs)
	for _, module := range targets {
		if _, failed := failures[module]; !failed && t.built[module].Olean == "" {
			return fmt.Errorf("found no compiled file for %s, though Lake built it\n  turn off Lake's artifact cache if it is on; this release of Lake may not be supported, as %s is", module, leanrpc.TestedRelease)
		}
	}
	return nil
}

// restoreOutputs sees to the modules of which Lake has left only a trace in the build folder.
func (t *taking) restoreOutputs() error {
	for _, job := range t.build.Jobs {
		name, err := leanname.Parse(job)
		if err != nil || t.Confine != nil || t.build.Compiled[job] {
			continue
		}
		for _, trace := range t.find(t.LibDirs, name, ".trace", map[string]bool{}) {
			if olean := strings.TrimSuffix(trace, ".trace") + ".olean"; !stamp.Of(olean).Exists() && lake.ReadTrace(olean).Fetched {
				if err := t.ArtifactCache.Restore(olean); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// locate finds the files of the module that a job built, if it was a module's.
func (t *taking) locate(ctx context.Context, job string) (module Module, ok bool) {
	name, err := leanname.Parse(job)
	if err != nil {
		return module, false
	}
	module.Name = name
	switch sources, oleans := t.sources(name), t.oleans(name); {
	case len(sources) == 0 || len(oleans) == 0:
		return module, false
	case len(sources) == 1 && len(oleans) == 1 && t.isPair(name, sources[0], oleans[0]):
		module.Source, module.Olean, ok = sources[0], oleans[0], true
	default:
		// A leftover output may shadow the real one.
		if module.Source, module.Olean, ok = t.Locate(ctx, name); ok {
			t.looked[module.Source] = true
			t.otherCopies[name] = lists.Filter(oleans, func(path string) bool { return stamp.Of(path).Inode != stamp.Of(module.Olean).Inode })
		}
	}
	module.Origin = t.origin(t.finder.Layout, module.Source)
	module.InCheckout = slices.ContainsFunc(t.Dependencies, func(d lake.Dependency) bool {
		return !d.ByPath && d.Checkout != "" && lake.Within(d.Checkout, module.Source)
	})
	return module, ok
}
