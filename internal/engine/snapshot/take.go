package snapshot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"formal/internal/lean/lake"
	"formal/internal/lean/leanname"
	"formal/internal/lean/library"
	oleanfile "formal/internal/lean/olean"
	"formal/internal/sys/lists"
	"formal/internal/sys/stamp"

	"go.uber.org/zap"
)

// A build can fail by accident, so a failure is believed only for this long.
const failureLife = 30 * time.Second

// maxRebuilds bounds how often one snapshot has a module compiled again.
const maxRebuilds = 3

// ErrMoved says that compiled files changed during an audit, which must then begin again.
var ErrMoved = errors.New("compiled files kept changing during the audit\n  wait for the other build to finish, then run this again")

// Known returns a current snapshot of the modules, if the store has one.
func (p *Project) Known(modules []leanname.Name) *Snapshot {
	if stored := new(Snapshot); p.Store.Get(p.request(modules), stored) && stored.Current() {
		stored.index()
		return stored
	}
	return nil
}

func (p *Project) request(modules []leanname.Name) string {
	parts := []string{"snapshot"}
	for _, module := range modules {
		parts = append(parts, module.String())
	}
	return p.key(parts...)
}

// Take builds the modules, which must be sorted.
// reads says that statements will be read, so that outlines are worth their cost.
func (p *Project) Take(ctx context.Context, modules []leanname.Name, reads bool) (*Snapshot, error) {
	began := time.Now()
	// This may compile the lakefile again, so it comes before the layout is stamped.
	config, err := p.quickConfig(ctx, "lean_exe", weakWord)
	if err != nil {
		return nil, err
	}
	layout, err := p.Layout(ctx)
	if err != nil {
		return nil, err
	}
	t := &taking{Project: p, finder: newFinder(layout), requested: modules, reads: reads, began: began, attempts: map[string]attempt{}, alsoRead: map[string]bool{}}
	t.snapshot, t.programs = &Snapshot{}, config.Programs(p.Root)
	t.packages = settingsOf(p.Packages(layout), config, readEntries[lakefileState](p.Root, lakefileLedger))
	// The rest are files that a lakefile names, which its targets may write.
	t.layoutStamps = p.layout.Stamps[:len(p.ConfigFiles(layout))]
	t.lakefileReads = p.layout.Stamps[len(t.layoutStamps):]
	for _, file := range t.lakefileReads {
		t.alsoRead[file.Path] = true
	}
	snapshot, err := locked(ctx, p.Root, func() (*Snapshot, error) { return t.snapshot, t.run(ctx) })
	if err != nil {
		return nil, err
	}
	if snapshot.Expires.IsZero() {
		p.Store.Put(p.request(modules), snapshot)
	}
	return snapshot, nil
}

// A taking is one snapshot in the making.
type taking struct {
	*Project
	*finder
	requested []leanname.Name
	reads     bool
	began     time.Time
	snapshot  *Snapshot
	build     *lake.Build
	// built holds the workspace's modules that Lake vouches for.
	built map[leanname.Name]Module
	// otherCopies holds the .olean files of the same names in other packages.
	otherCopies map[leanname.Name][]string
	// ownJobs holds those whose inputs only Lake knows.
	ownJobs []string
	// These are from before the build.
	layoutStamps, lakefileReads []stamp.Stamp
	packages                    packageSettings
	book                        *ledger

	// buildBegan is when Lake was last started.
	buildBegan time.Time
	// attempts holds, by .olean file, the outputs that were not current in some round.
	attempts map[string]attempt
	// alsoRead holds the files that Lean may have read or looked for beside sources. doubts says that some outputs serve for this run only.
	alsoRead map[string]bool
	doubts   bool
	// precious holds Mathlib's modules and all that they import.
	precious map[leanname.Name]bool
	// importLines holds those of each module that is loaded.
	importLines map[leanname.Name][]oleanfile.Import
	// These are as seen since Lake last ran.
	routes       routes
	buildFolders buildFolders
	// tracked returns what git tracks in build folders.
	tracked func() map[string]bool
	// roots holds the programs' roots that cannot be judged, by .olean file.
	roots map[string]Module
	// builtProducts holds those of this build, by real path.
	builtProducts map[string]product
	// The recorder is empty unless that build was to be observed.
	recorder    *lake.CompileRecorder
	wasObserved bool
	// rootCompiles holds the last of each such root in this run.
	rootCompiles map[string]observation
	// productStates is the ledger of products.
	productStates  map[string]productState
	targets        targetRun
	targetAttempts targetAttempts
	aside          asideFiles
	// setAside holds the traces that were removed to have products made again.
	setAside map[string][]byte
	copies   *copies
}

func (t *taking) run(ctx context.Context) (err error) {
	if err := t.refuseToBuildMathlib(ctx); err != nil {
		return err
	}
	digests := t.knownDigests()
	t.book, t.rootCompiles, t.setAside = readLedger(t.Root), map[string]observation{}, map[string][]byte{}
	t.copies, t.aside.made = newCopies(t.Root), map[string]string{}
	t.readProductLedger()
	t.readTargetLedger()
	defer func() {
		t.restoreTraces()
		err = cmp.Or(t.copies.report(ctx), err)
	}()
	if err := t.buildAndPrefetch(ctx); err != nil {
		return err
	}
	t.Log.Debug("built", zap.Duration("after", time.Since(t.began)))
	rebuilds := map[string]int{}
	for {
		// Lake may have built elsewhere than we looked, or with other arguments.
		if slices.ContainsFunc(t.layoutStamps, t.hasMoved) {
			return ErrMoved
		}
		unusable, err := t.read(ctx, digests)
		if err != nil {
			return err
		}
		if unusable = lists.SortedSet(unusable); len(unusable) == 0 && !t.targetAttempts.isDue {
			break
		}
		for _, olean := range unusable {
			t.ArtifactCache.Discard(olean)
		}
		for _, olean := range unusable {
			// The targets may write what it reads, and have a limit of their own.
			if t.targetAttempts.isDue {
				break
			}
			if rebuilds[olean]++; rebuilds[olean] > maxRebuilds {
				return keepsChanging(olean, cmp.Or(t.attempts[olean].changed, "its source, an import or an output"))
			}
		}
		t.Log.Debug("compiling again", zap.Strings("outputs", unusable), zap.Bool("targets", t.targetAttempts.isDue))
		if err := t.runLake(ctx); err != nil {
			return err
		}
	}
	t.keyModules(ctx, digests)
	t.stampInputs()
	t.Log.Debug("loaded", zap.Int("modules", len(t.snapshot.Modules)), zap.Duration("after", time.Since(t.began)))
	return nil
}

// hasMoved reports whether a file that the layout came from has changed. A build may add to a linked dependency's folder.
func (t *taking) hasMoved(was stamp.Stamp) bool {
	now := stamp.Of(was.Path)
	if slices.ContainsFunc(t.Dependencies, func(d lake.Dependency) bool { return d.Link == was.Path }) {
		return now.Inode != was.Inode
	}
	return now != was
}

// read digests and loads the outputs, unless some are damaged or stale: it returns their .olean files, and any such products.
func (t *taking) read(ctx context.Context, digests digestMemo) (unusable []string, err error) {
	t.stampOutputs()
	fresh, unusable, err := t.examineOutputs(ctx, digests)
	if err != nil || len(unusable) > 0 {
		return unusable, err
	}
	if err := t.load(t.requested); err != nil {
		return nil, err
	}
	// A confined build has a private copy of the sources, and its folders are not ours to write in.
	if t.Confine == nil {
		if err := t.refuseShadows(); err != nil {
			return nil, err
		}
		if unusable, err = t.judgeAllBuilt(ctx); err != nil {
			return nil, err
		}
		if unusable = append(unusable, t.leftBehind()...); len(unusable) > 0 || t.targetAttempts.isDue {
			return unusable, nil
		}
	}
	return nil, t.keepDigests(digests, fresh)
}

// judgeAllBuilt is findStale for all that Lake compiled or found up to date. The snapshot does not keep a module that none of its own
// imports, but that may be a part of a program that they need, or a stale import that made one fail.
func (t *taking) judgeAllBuilt(ctx context.Context) ([]string, error) {
	s := t.snapshot
	others := lake.SortedSet(lists.Filter(slices.Collect(maps.Keys(t.built)), func(name leanname.Name) bool {
		_, isLoaded := s.places[name]
		return !isLoaded && t.build.Fresh[name.String()]
	}))
	if len(others) > 0 {
		loaded := *s
		defer func() { *s = loaded }()
		s.Failures = maps.Clone(s.Failures)
		if err := t.load(slices.Concat(t.requested, others)); err != nil {
			return nil, err
		}
	}
	return t.findStale(ctx)
}

// load opens the modules, and fails those with an import that cannot be used.
func (t *taking) load(modules []leanname.Name) error {
	s := t.snapshot
	locate := func(name leanname.Name) Module {
		if module, built := t.built[name]; built {
			return module
		}
		return t.inToolchain(name)
	}
	roots := slices.DeleteFunc(slices.Clone(modules), func(name leanname.Name) bool { _, failed := s.Failures[name]; return failed })
	s.Modules, s.places, t.importLines = nil, map[leanname.Name]int{}, map[leanname.Name][]oleanfile.Import{}
	for _, opened := range library.OpenWith(roots, func(name leanname.Name) (*library.Module, error) { return t.compiled.open(locate(name)) }) {
		module := locate(opened.Name)
		switch {
		case module.Origin == Toolchain && errors.Is(opened.Err, fs.ErrNotExist):
			s.Failures[module.Name] = lake.Failure{Reason: fmt.Sprintf("imports %s, which no library of the workspace builds from source", module.Name)}
		case opened.Err != nil:
			return fmt.Errorf("module %s: %w", module.Name, Unreadable(opened.Err))
		default:
			module.IsModule, t.importLines[module.Name] = opened.IsModule, opened.Imports
			module.ExportsInit = module.Origin == Toolchain && module.Name == leanname.Of("Init")
			module.SeesInit = module.ExportsInit
			if module.isUsers() && stamp.Of(t.inToolchain(module.Name).Olean).Exists() {
				module.Supplied = module.Name.String()
			}
			for _, line := range opened.Imports {
				if failure, failed := s.Failures[line.Module]; failed {
					s.Failures[module.Name] = failure
				}
				s.addImport(&module, line)
			}
		}
		s.places[module.Name], s.Modules = len(s.Modules), append(s.Modules, module)
	}
	return nil
}

// stampInputs notes every file whose change would give Lake work, those that do not exist included.
func (t *taking) stampInputs() {
	s := t.snapshot
	for _, module := range s.Modules {
		t.sources(module.Name)
	}
	s.AlsoRead = slices.Sorted(maps.Keys(t.alsoRead))
	files := slices.Concat(t.ConfigFiles(t.finder.Layout), t.consulted(), s.AlsoRead)
	if len(t.build.Failures) > 0 {
		// What a module that failed imports is unknown, so any source may matter.
		files = append(files, t.neighbours(slices.Concat(t.requested, t.build.Broken))...)
		for _, name := range t.build.Broken {
			for _, source := range t.sources(name) {
				text, _ := os.ReadFile(source)
				use, seen := fileUseOf(text), observationOf(t.recorder.CompileOf(name, source), placeOf(t.Root, source))
				files = slices.Concat(files, seen.watched(t.Toolchain), lists.Map(use.Included, func(path string) string { return from(filepath.Dir(source), path) }))
				t.doubts = t.doubts || use.Abilities.NamesReader && seen.Place == ""
			}
		}
	}
	s.Inputs = stamp.All(files)
	// A stamp does not say when an absent file went, nor when a link was pointed at an old one.
	lostSource := slices.ContainsFunc(s.Modules, func(m Module) bool {
		source := stamp.Of(m.Source)
		return m.Source != "" && (!source.Exists() || t.changedSinceBegan(m, source))
	})
	switch {
	case len(t.ownJobs) > 0 || t.packages.hideInputs() || t.doubts || lostSource || !stamp.Hold(t.lakefileReads) || !stamp.SettledBy(s.Inputs, t.began):
		s.Expires = t.began
	case len(s.Failures) > 0:
		s.Expires = time.Now().Add(failureLife)
	}
}
