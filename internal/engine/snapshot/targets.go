package snapshot

// A custom target is any code, and Lake knows only the inputs that it declares. So the user's targets are judged together, by a
// full run: an observed build in which each one ran, and found nothing of an earlier build. Their results are believed
// while all that this run read and made is the same.

import (
	"fmt"
	"maps"
	"os"
	"slices"

	"formal/internal/engine/cache"
	"formal/internal/lean/lake"
	"formal/internal/sys/lists"
)

// targetLedger holds the last targetRun, under an empty name.
const targetLedger = ".lake/formal-targets"

// maxTargetRuns allows for a few builds that only find what is left over, and for each compile of a module that a target waits for.
const maxTargetRuns = 3 * maxRebuilds

// targetAttempts is what this audit has done about the targets.
type targetAttempts struct {
	// isDue says that the next build is to be a full run, and wasDue that the last was. count says how many were.
	isDue, wasDue bool
	count         int
	// isRepeat says that there was a full run already. serving holds the inputs of the last, if it may be used in this audit.
	isRepeat bool
	serving  string
	// leftovers holds what a full run must not find, and found those that are yet to be added.
	leftovers, found []string
}

// judgeTargets decides whether the targets must run again.
func (t *taking) judgeTargets(candidates []candidate) error {
	if !t.runsUsersTargets() {
		t.targets = targetRun{}
		return nil
	}
	if inputs, key := t.keysOfTargets(); key == t.targets.Key || inputs == t.targetAttempts.serving {
		return nil
	}
	leftovers, changed := t.newLeftoverFinder(candidates), "what they find in the build folder"
	t.targets.Key = ""
	if t.wasObserved {
		if err := t.refuseReadsOfAuditors(); err != nil {
			return err
		}
		isFull, found := t.readTargetRun(leftovers)
		switch {
		case isFull && found.standing == doubtful && !found.isOwn:
			changed = found.path
		case isFull && t.acceptTargetRun(found):
			return nil
		}
	}
	return t.startFullRun(leftovers, changed)
}

func (t *taking) runsUsersTargets() bool { return len(t.ownJobs) > 0 && t.packages.defineTargets() }

// keysOfTargets returns a digest of what the last run would start from today, and one that also covers what it made.
func (t *taking) keysOfTargets() (inputs, key string) {
	run := &t.targets
	run.Observed = run.Observed.today("", t.placeOfTargets(), t.book.digests)
	for _, path := range append(run.Observed.watched(t.Toolchain), run.Sources...) {
		t.alsoRead[path] = true
	}
	// These decide what a build from nothing has in its build folders, and when.
	sources := slices.Concat(lists.Map(run.Sources, headerAt), slices.Sorted(maps.Keys(t.tracked())), t.modulesForTargets())
	traces := t.book.digests.ofAll(lists.Map(run.Products, lake.TraceFile))
	inputs = cache.Key(slices.Concat(t.packages.digests(), sources, t.ownJobs, traces, run.Observed.digests())...)
	made := slices.Sorted(maps.Keys(run.Observed.Made))
	run.Settled = t.book.settled(append(run.Observed.digestedFiles(), lists.Map(made, t.book.digests.of)...))
	return inputs, cache.Key(append(lists.Map(made, func(path string) string {
		content, _ := t.contentAt(path)
		return nearestEntry(path) + content
	}), inputs)...)
}

// headerAt returns all that a target can learn of a source by asking Lake.
func headerAt(source string) string {
	text, err := os.ReadFile(source)
	return fmt.Sprint(source, err == nil, lake.HeaderOf(string(text)))
}

// modulesForTargets returns the user's modules in the build, if the last run read an output. Otherwise they do not count, since an editor asks for others all the time.
func (t *taking) modulesForTargets() []string {
	isOutput := func(path string) bool { return t.isInBuildFolder(path) && !t.isTakenOnTrust(t.routes.to(path).end) }
	if !slices.ContainsFunc(slices.Collect(maps.Keys(t.targets.Observed.Files)), isOutput) {
		return nil
	}
	edited := lists.Filter(t.snapshot.Modules, func(module Module) bool { return module.IsEdited() })
	return lists.SortedSet(lists.Map(edited, func(module Module) string { return module.Name.String() }))
}

// acceptTargetRun reports whether a full run may be used. A file among the sources may have been replaced after a target
// wrote it, as by a checkout, and a target may write what it reads. Only a second run with the same result rules that out.
func (t *taking) acceptTargetRun(found interference) bool {
	inputs, key := t.keysOfTargets()
	seen, result, isSteady := t.targets.Observed, t.packages.digests(), found.standing == current
	for _, path := range slices.Sorted(maps.Keys(seen.Made)) {
		if content := seen.Made[path]; content != "" && !t.buildFolders.hold(path) {
			result, isSteady = append(result, path, content), false
		}
	}
	for _, path := range slices.Sorted(maps.Keys(seen.Files)) {
		if file := seen.Files[path]; file.IsRead {
			result = append(result, path, file.Digest.SHA256)
		}
	}
	a := &t.targetAttempts
	last, isRepeat := t.targets.Result, a.isRepeat
	t.targets.Result, a.isRepeat = cache.Key(result...), true
	switch {
	// After a failure, some targets may not have been reached.
	case seen.Place == "" || len(t.build.Failures) > 0:
	case isSteady || t.targets.Result == last:
		t.targets.Key = key
	// One that rewrites what it reads, as a patch does, may not be able to run twice.
	case !isRepeat && (!found.isOwn || seen.Made[t.routes.entryAt(found.path)] == ""):
		return false
	}
	a.serving = inputs
	return true
}

// startFullRun makes the next build a full run. changed is the reason.
func (t *taking) startFullRun(leftovers *leftoverFinder, changed string) error {
	a := &t.targetAttempts
	if a.count++; a.count > maxTargetRuns {
		return fmt.Errorf("the build ran %d times without its earlier files, and %s changed each time\n  stop what changes it, or run `lake clean`, then run this again", maxTargetRuns, changed)
	}
	a.isDue, a.serving, t.targets.Key = true, "", ""
	for _, product := range t.targets.Products {
		if err := t.setProductAside(product); err != nil {
			return err
		}
		t.ArtifactCache.Discard(product)
	}
	for _, path := range slices.Concat(t.targets.Products, slices.Collect(maps.Keys(t.targets.Observed.Made))) {
		a.found = append(a.found, leftovers.top(path))
	}
	a.leftovers, a.found = slices.DeleteFunc(lists.SortedSet(append(a.leftovers, a.found...)), func(top string) bool { return top == "" }), nil
	t.aside.add(a.leftovers, t.targets.Observed.Made)
	return nil
}

func (t *taking) readTargetLedger() {
	t.targets = readEntries[targetRun](t.Root, targetLedger)[""]
	t.book.remember(t.targets.Settled)
}

// writeTargetLedger keeps the last run through an audit that builds no target.
func (t *taking) writeTargetLedger() error {
	if !t.runsUsersTargets() {
		return nil
	}
	return updateEntries(t.Root, targetLedger, map[string]targetRun{"": t.targets})
}
