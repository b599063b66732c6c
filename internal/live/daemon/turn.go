package daemon

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"formal/internal/engine"
	"formal/internal/live/watch"
	"formal/internal/sys/stamp"
)

const (
	// A file's stamp tells it from the next version only once it is this old.
	settling = 15 * time.Millisecond
	// Work that has run this long is begun again if a source is saved. The time doubles, so that the work does end.
	firstGrace = 2 * time.Second
)

var errSuperseded = errors.New("a source was saved")

// A desk holds what belongs to whoever has the turn at the engine.
type desk struct {
	// sources and outputs are the files as the last turn left them.
	sources, outputs *watch.Set
	inputs           *engine.Inputs
	// bases holds that of each module's answers, and under "" the whole package's.
	bases map[string]*basis
	// outdated says that files have changed since the last refresh.
	outdated bool
}

func (d *Daemon) takeTurn(ctx context.Context) (release func(), err error) {
	select {
	case d.turn <- struct{}{}:
		return func() { <-d.turn }, nil
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

// work runs a job on the engine; the caller has the turn. It reports whether the sources
// stood still meanwhile, so that d.inputs is what the job's result came from.
func (d *Daemon) work(ctx context.Context, job func(context.Context) error) (still bool, err error) {
	d.notice()
	began := time.Now()
	// A package that cannot be listed fails the job too, with the reason.
	_ = d.engine.ListModules(ctx)
	if d.inputs == nil {
		d.takeStock()
	}
	before := d.sources
	err = job(ctx)
	d.takeStock()
	still = stamp.SettledBy(d.inputs.Sources, began)
	if !before.Holds() {
		still, d.outdated = false, true
	} else if !still && !slices.Equal(before.Stamps(), d.sources.Stamps()) {
		d.outdated = true
	}
	return still, err
}

// notice brings the desk up to date with the files.
func (d *Daemon) notice() {
	if !d.sources.Holds() || !d.outputs.Holds() {
		// This also lets a save that takes several steps finish.
		time.Sleep(settling)
		d.sources, d.outputs, d.outdated = d.sources.Renewed(), d.outputs.Renewed(), true
	}
}

func (d *Daemon) takeStock() {
	// The engine is idle, so this does not wait.
	if in, _ := d.engine.Inputs(context.Background()); in != d.inputs {
		d.inputs, d.bases = in, map[string]*basis{}
		d.sources, d.outputs = d.watcher.Watch(in.Sources), d.watcher.Watch(in.Outputs)
	}
	// After a failure the engine's stamps may be old ones.
	d.sources, d.outputs = d.sources.Renewed(), d.outputs.Renewed()
}

// basisOf returns the basis of an answer about one module, or for "", about the package.
func (d *Daemon) basisOf(module string) *basis {
	if d.bases[module] == nil {
		d.bases[module] = newBasis(d.watcher, d.inputs.Of(module))
	}
	return d.bases[module]
}

// read is work for a job that writes nothing. A build may never end, so a save that could mend it starts the job again.
func (d *Daemon) read(ctx context.Context, job func(context.Context) error) (still bool, err error) {
	for grace := firstGrace; ; grace *= 2 {
		still, err = d.work(ctx, func(ctx context.Context) error {
			ctx, cancel := context.WithCancelCause(ctx)
			defer cancel(nil)
			go supersede(ctx, cancel, d.sources.Stamps(), grace)
			err := job(ctx)
			if err != nil && ctx.Err() != nil {
				return context.Cause(ctx)
			}
			return err
		})
		if !errors.Is(err, errSuperseded) {
			return still, err
		}
	}
}

func supersede(ctx context.Context, cancel context.CancelCauseFunc, sources []stamp.Stamp, grace time.Duration) {
	for wait := grace; sleep(ctx, wait); wait = firstGrace / 4 {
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
