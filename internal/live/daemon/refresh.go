package daemon

import (
	"context"
	"maps"
	"reflect"
	"slices"
	"time"

	"formal/internal/report"
)

const (
	watchInterval = 25 * time.Millisecond
	// Where looking at the files is slow, it gets one part in this many of the time.
	watchShare = 20
)

// keepFresh checks the package now and after every change, and tells the clients.
func (d *Daemon) keepFresh(ctx context.Context) {
	for wait := time.Duration(0); sleep(ctx, wait); {
		release, err := d.takeTurn(ctx)
		if err != nil {
			return
		}
		began := time.Now()
		d.notice()
		if wait = max(watchInterval, watchShare*time.Since(began)); d.outdated {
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
	d.answers.age()
	// A failure reaches the clients as news.
	_, _ = d.compute(ctx, question{method: methodVerdicts}, d.verdicts)
	d.broadcast(methodRefreshed, struct{}{})
}

// abandonRefresh stops the daemon's own check, or the one that is due, until the next change or request.
func (d *Daemon) abandonRefresh(hasTurn bool) {
	if hasTurn && d.outdated {
		d.outdated = false
		d.broadcast(methodRefreshed, struct{}{})
	} else if cancel := d.stopRefresh.Load(); cancel != nil {
		(*cancel)()
	}
}

// check runs a check, and tells the clients if it came out differently from the last. The caller has the turn.
func (d *Daemon) check(ctx context.Context) (*report.Report, error) {
	result, err := d.engine.Check(ctx)
	if ctx.Err() != nil {
		return result, err
	}
	news, verdicts := VerdictsChanged{Changes: []VerdictChange{}, Findings: []report.Finding{}, Error: typed(err)}, map[string]report.Code{}
	if result != nil {
		news.Findings = result.Findings
		for _, c := range result.Constants {
			verdicts[c.Name] = c.Verdict
		}
	}
	names := slices.AppendSeq(slices.Collect(maps.Keys(verdicts)), maps.Keys(d.lastVerdicts))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		if was, is := d.lastVerdicts[name], verdicts[name]; was != is {
			news.Changes = append(news.Changes, VerdictChange{name, was, is})
		}
	}
	if len(news.Changes) > 0 || !reflect.DeepEqual(news.Findings, d.lastNews.Findings) || !reflect.DeepEqual(news.Error, d.lastNews.Error) {
		d.broadcast(methodVerdictsChanged, news)
	}
	d.lastNews, d.lastVerdicts = news, verdicts
	return result, err
}

func (d *Daemon) verdicts(ctx context.Context) (found, error) {
	result, err := d.check(ctx)
	if err != nil {
		return found{}, err
	}
	failing := slices.DeleteFunc(result.Constants, func(c report.Constant) bool { return c.Verdict == report.OK })
	partial := slices.ContainsFunc(failing, func(c report.Constant) bool { return c.Verdict == report.Unfinished })
	return found{value: Verdicts{result.Findings, failing}, revised: true, partial: partial}, nil
}
