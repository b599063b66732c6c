package daemon

import (
	"context"
	"reflect"
	"slices"
	"time"

	"formal/internal/report"
	"formal/internal/sys/lists"

	"go.uber.org/zap"
)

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
