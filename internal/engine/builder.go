package engine

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"

	"formal/internal/engine/cache"
	"formal/internal/engine/facts"
	"formal/internal/engine/snapshot"
	"formal/internal/lean/lake"
	"formal/internal/lean/leanname"
	"formal/internal/report"
	"formal/internal/rules"
	"formal/internal/sys/lists"
	"formal/internal/sys/stamp"
	"formal/internal/sys/version"
	"formal/leanrpc"

	"go.uber.org/zap"
)

// A Need says what a request wants built, and what it will ask.
type Need struct {
	Modules []leanname.Name
	// Reads says that statements will be read.
	Reads bool
	// Scanned replays the modules whatever their origin.
	Scanned bool
	later   laterCode
}

// A Builder keeps one session of facts, and replaces it when files change or more modules are needed.
type Builder struct {
	options           *Options
	files             *Files
	store, toolchains *cache.Store
	// pins are the files that chose the toolchain of project.
	pins    []stamp.Stamp
	project *snapshot.Project

	// requested are the modules that session was built for, and replayed names its extent of replay.
	requested []leanname.Name
	replayed  string
	session   *facts.Session
	sources   rules.SourceMap
}

func newBuilder(options *Options, files *Files) *Builder {
	b := &Builder{options: options, files: files}
	if !options.NoCache {
		b.store, b.toolchains = cache.Open(version.Build()), cache.OpenToolchains(version.Release)
	}
	return b
}

// WithSession builds what is needed, runs ask on the facts, and caches what it learnt.
func (b *Builder) WithSession(ctx context.Context, need Need, ask func(*Session) error) error {
	if err := b.refresh(ctx, need); err != nil {
		return err
	}
	sources := b.sources
	sources.Lines = map[leanname.Name][]string{}
	if err := ask(&Session{b.session, &sources, b.files, need.later}); err != nil {
		if !stamp.Hold(b.session.Outputs) && ctx.Err() == nil {
			return snapshot.ErrMoved
		}
		return snapshot.Unreadable(err)
	}
	return b.session.Commit()
}

func (b *Builder) refresh(ctx context.Context, need Need) error {
	if _, err := b.open(ctx); err != nil {
		return err
	}
	modules := lake.SortedSet(slices.Concat(need.Modules, need.later.modules))
	extra, replayed := map[leanname.Name]bool{}, ""
	if need.Scanned && b.options.Replay != report.ReplayNone {
		for _, module := range modules {
			extra[module] = true
		}
		replayed = fmt.Sprint(modules)
	}
	var snap *snapshot.Snapshot
	if last := b.session; last != nil && isSubset(lists.Filter(modules, func(m leanname.Name) bool { return last.Module(m) == nil }), b.requested) && last.Current() {
		snap, modules = last.Snapshot, b.requested
		if replayed == b.replayed {
			return nil
		}
	} else if last != nil {
		// Alternating requests should not evict each other's modules.
		kept := slices.DeleteFunc(slices.Clone(b.requested), func(m leanname.Name) bool { return last.Module(m) == nil })
		modules = lake.SortedSet(append(modules, kept...))
	}
	b.closeSession()
	if snap == nil {
		snap = b.project.Known(modules)
	}
	if snap == nil {
		// Most later runs follow an edit of a proof, and need no reader.
		if need.Reads && (b.options.LongLived || !b.project.HasOutlines()) {
			b.project.Helpers.Prepare()
		}
		var err error
		if snap, err = b.project.Take(ctx, modules, need.Reads); err != nil {
			return err
		}
	}
	b.session = facts.NewSession(b.project, snap, b.options.replay(extra))
	b.requested, b.replayed, b.sources = modules, replayed, b.files.sourceMap(b.session)
	b.sources.Pins = b.lockPins()
	return nil
}

func isSubset(some, sorted []leanname.Name) bool {
	return !slices.ContainsFunc(some, func(name leanname.Name) bool {
		_, found := slices.BinarySearchFunc(sorted, name, leanname.Compare)
		return !found
	})
}

// open resolves the toolchain, anew if the pin has changed.
func (b *Builder) open(ctx context.Context) (_ *snapshot.Project, err error) {
	o := b.options
	// Elan's settings hold its default, and the overrides for folders.
	pins := stamp.All(append(lake.PinFiles(o.Root), filepath.Join(lake.ElanHome(), "settings.toml")))
	if b.project != nil && slices.Equal(pins, b.pins) {
		return b.project, nil
	}
	b.close()
	toolchain := o.Toolchain
	if toolchain == nil {
		if toolchain, err = snapshot.FindToolchain(ctx, o.Root, b.toolchains); err != nil {
			return nil, err
		}
	}
	confined := func(job Job) func(*exec.Cmd) (*exec.Cmd, error) {
		if o.Confine == nil {
			return nil
		}
		return func(cmd *exec.Cmd) (*exec.Cmd, error) { return o.Confine(cmd, job) }
	}
	b.pins, b.project = pins, &snapshot.Project{
		Workspace: lake.Workspace{Root: o.Root, Toolchain: toolchain, Confine: confined(JobBuild)},
		Top:       o.Top, Store: b.store, Jobs: o.Jobs, AfterBuild: o.AfterBuild, Progress: o.Progress, Log: o.Log,
		Helpers: &leanrpc.Supervisor{
			Toolchain: toolchain, Jobs: o.Jobs, Confine: confined(JobAudit),
			Limits: leanrpc.Limits{Silence: o.Timeout, Reading: min(o.Timeout, ReadingLimit), Memory: o.Memory},
			Announce: func(fastFailure error) {
				if fastFailure != nil {
					o.Log.Warn("the portable helper takes over", zap.Error(fastFailure))
					o.Progress("compiling the portable helper, since the fast one does not work with Lean "+toolchain.Version, 0, 0)
				} else {
					o.Progress("compiling the helper for Lean "+toolchain.Version+", once", 0, 0)
				}
			},
		},
	}
	return b.project, nil
}

func (b *Builder) closeSession() {
	if b.session != nil {
		b.session.Close()
		b.session = nil
	}
}

func (b *Builder) close() {
	b.closeSession()
	if b.project != nil {
		b.project.Close()
		b.project = nil
	}
}
