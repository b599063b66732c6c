package daemon

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"strings"
	"time"

	"formal/internal/engine"
	"formal/internal/live/watch"
	"formal/internal/report"
	"formal/internal/sys/lists"
	"formal/internal/sys/stamp"

	"go.uber.org/zap"
)

const (
	// A file's stamp tells it from the next version only once it is this old.
	settleTime = 15 * time.Millisecond
	// Work that has run this long is begun again if a source is saved. The time doubles, so that the work does end.
	firstRestartDelay = 2 * time.Second
)

var errSuperseded = errors.New("a source was saved")

// A watchState holds the files under watch. engineLock guards it.
type watchState struct {
	// sources and outputs are the files as the last job left them.
	sources, outputs *watch.Set
	inputs           *engine.Inputs
	// byModule holds the inputs of each module's answers, and under "" the whole package's.
	byModule map[string]*watchedInputs
	// outdated says that files have changed since the last refresh.
	outdated bool
}

func (d *Daemon) lockEngine(ctx context.Context) (release func(), err error) {
	select {
	case d.engineLock <- struct{}{}:
		return func() { <-d.engineLock }, nil
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

// work runs a job on the engine; the caller holds engineLock. It reports whether the sources
// stayed unchanged meanwhile, so that d.inputs is what the job's result came from.
func (d *Daemon) work(ctx context.Context, job func(context.Context) error) (unchanged bool, err error) {
	d.detectChanges()
	began := time.Now()
	// A package that cannot be listed fails the job too, with the reason.
	_ = d.engine.ListModules(ctx)
	if d.inputs == nil {
		d.recordInputs()
	}
	before := d.sources
	err = job(ctx)
	d.recordInputs()
	unchanged = stamp.SettledBy(d.inputs.Sources, began)
	if !before.Holds() {
		unchanged, d.outdated = false, true
	} else if !unchanged && !slices.Equal(before.Stamps(), d.sources.Stamps()) {
		d.outdated = true
	}
	return unchanged, err
}

// detectChanges marks the results outdated if a watched file has changed.
func (d *Daemon) detectChanges() {
	if !d.sources.Holds() || !d.outputs.Holds() {
		// This also lets a save that takes several steps finish.
		time.Sleep(settleTime)
		d.sources, d.outputs, d.outdated = d.sources.Renewed(), d.outputs.Renewed(), true
	}
}

func (d *Daemon) recordInputs() {
	// The engine is idle, so this does not wait.
	if in, _ := d.engine.Inputs(context.Background()); in != d.inputs {
		d.inputs, d.byModule = in, map[string]*watchedInputs{}
		d.sources, d.outputs = d.watcher.Watch(in.Sources), d.watcher.Watch(in.Outputs)
	}
	// After a failure the engine's stamps may be old ones.
	d.sources, d.outputs = d.sources.Renewed(), d.outputs.Renewed()
}

// inputsOf returns the files behind an answer about one module, or for "", about the package.
func (d *Daemon) inputsOf(module string) *watchedInputs {
	if d.byModule[module] == nil {
		d.byModule[module] = watchInputs(d.watcher, d.inputs.Of(module))
	}
	return d.byModule[module]
}

// read is work for a job that writes nothing. A build may never end, so a save that could mend it starts the job again.
func (d *Daemon) read(ctx context.Context, job func(context.Context) error) (unchanged bool, err error) {
	for delay := firstRestartDelay; ; delay *= 2 {
		unchanged, err = d.work(ctx, func(ctx context.Context) error {
			ctx, cancel := context.WithCancelCause(ctx)
			defer cancel(nil)
			go cancelOnSave(ctx, cancel, d.sources.Stamps(), delay)
			err := job(ctx)
			if err != nil && ctx.Err() != nil {
				return context.Cause(ctx)
			}
			return err
		})
		if !errors.Is(err, errSuperseded) {
			return unchanged, err
		}
	}
}

func cancelOnSave(ctx context.Context, cancel context.CancelCauseFunc, sources []stamp.Stamp, delay time.Duration) {
	for wait := delay; sleep(ctx, wait); wait = firstRestartDelay / 4 {
		if slices.ContainsFunc(sources, func(s stamp.Stamp) bool { return strings.HasSuffix(s.Path, ".lean") && stamp.Of(s.Path) != s }) {
			cancel(errSuperseded)
		}
	}
}

// sleep reports whether the time passed before ctx ended.
func sleep(ctx context.Context, duration time.Duration) bool {
	select {
	case <-time.After(duration):
		return true
	case <-ctx.Done():
		return false
	}
}

const (
	watchInterval = 25 * time.Millisecond
	// Where looking at the files is slow, it takes at most 1/watchShare of the time.
	watchShare = 20
)

// watchLoop checks the package now and after every change, and tells the clients.
func (d *Daemon) watchLoop(ctx context.Context) {
	for wait := time.Duration(0); sleep(ctx, wait); {
		release, err := d.lockEngine(ctx)
		if err != nil {
			return
		}
		began := time.Now()
		d.detectChanges()
		wait = max(watchInterval, watchShare*time.Since(began))
		if d.outdated {
			d.refresh(ctx)
			wait = watchInterval
		}
		release()
	}
}

func (d *Daemon) refresh(ctx context.Context) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	d.stopRefresh.Store(&cancel)
	d.outdated = false
	d.answers.dropUnused()
	// The clients learn of a failure from the notification that check sends.
	if _, err := d.compute(ctx, question{method: methodVerdicts}); err != nil && ctx.Err() == nil {
		d.log.Warn("check failed", zap.Error(err))
	}
	d.broadcast(methodRefreshed, struct{}{})
}

// abandonRefresh stops the daemon's own check, or the one that is due, until the next change or request.
func (d *Daemon) abandonRefresh(holdsLock bool) {
	if holdsLock && d.outdated {
		d.outdated = false
		d.broadcast(methodRefreshed, struct{}{})
	} else if cancel := d.stopRefresh.Load(); cancel != nil {
		(*cancel)()
	}
}

// check runs a check, and tells the clients if it came out differently from the last. The caller holds engineLock.
func (d *Daemon) check(ctx context.Context) (*report.Report, error) {
	result, err := d.engine.Check(ctx)
	if ctx.Err() != nil {
		return result, err
	}
	notice, verdicts := VerdictsChanged{Changes: []VerdictChange{}, Findings: []report.Finding{}, Error: typed(err)}, map[string]report.Code{}
	if result != nil {
		notice.Findings = result.Findings
		for _, c := range result.Constants {
			verdicts[c.Name] = c.Verdict
		}
	}
	for _, name := range lists.KeysOf(verdicts, d.lastVerdicts) {
		if was, is := d.lastVerdicts[name], verdicts[name]; was != is {
			notice.Changes = append(notice.Changes, VerdictChange{name, was, is})
		}
	}
	if len(notice.Changes) > 0 || !reflect.DeepEqual(notice.Findings, d.lastChange.Findings) || !reflect.DeepEqual(notice.Error, d.lastChange.Error) {
		d.broadcast(methodVerdictsChanged, notice)
	}
	d.lastChange, d.lastVerdicts = notice, verdicts
	return result, err
}

func (d *Daemon) verdicts(ctx context.Context) (engineResult, error) {
	result, err := d.check(ctx)
	if err != nil {
		return engineResult{}, err
	}
	failing := slices.DeleteFunc(result.Constants, func(c report.Constant) bool { return c.Verdict == report.OK })
	partial := slices.ContainsFunc(failing, func(c report.Constant) bool { return c.Verdict == report.Unfinished })
	return engineResult{value: Verdicts{result.Findings, failing}, revised: true, partial: partial}, nil
}
