package daemon

import (
	"cmp"
	"context"
	"encoding/json"
	"path/filepath"
	"slices"

	"formal/internal/engine/cache"
	"formal/internal/engine/edit"
	"formal/internal/lean/lake"
	"formal/internal/live/rpc"
	"formal/internal/report"
	"formal/internal/sys/lists"
	"formal/internal/sys/stamp"
)

// An engineResult is the engine's answer to a question.
type engineResult struct {
	value any
	// module is set if the value depends on that module and its imports alone, and only if it depends on one file alone.
	module, only string
	revised      bool
	// partial says that a helper failed on some statement, as it may not again.
	partial bool
}

func isPartial(f report.Footprint) bool { return f.Statement == "" || f.Verdict == report.Unfinished }

func (d *Daemon) handle(c *client, method string, p params) (any, error) {
	q := question{method: method}
	switch method {
	case methodFootprint, methodWhy, methodAdd, methodAccept:
		if q.name, q.module = p.Name, p.Module; p.Name == "" {
			return nil, rpc.BadParams("%s needs a name", method)
		}
	case methodFile, methodReferences:
		if q.file = filepath.Clean(p.File); p.File == "" {
			return nil, rpc.BadParams("%s needs a file", method)
		} else if !filepath.IsAbs(q.file) {
			q.file = filepath.Join(d.engine.Root(), q.file)
		}
	}
	switch method {
	case methodFootprint, methodWhy, methodFile, methodReferences, methodDeclarations, methodToolchain, methodVerdicts:
		if a := d.answers.current(q); a != nil {
			return a.reply(p.Known)
		}
		return d.withEngine(c, p, func(ctx context.Context) (any, error) {
			a, err := d.compute(ctx, q)
			if err != nil {
				return nil, toWire(err)
			}
			return a.reply(p.Known)
		}), nil
	case methodCheck:
		return d.withEngine(c, p, d.report), nil
	case methodAdd:
		return d.withEngine(c, p, d.edit(func(ctx context.Context) (*Edit, error) { return d.add(ctx, p) })), nil
	case methodAccept:
		return d.withEngine(c, p, d.edit(func(ctx context.Context) (*Edit, error) { return d.accept(ctx, p.Name) })), nil
	case methodStatus:
		return d.status(), nil
	case methodStop:
		go d.stopAfter(c)
		return nil, nil
	}
	return nil, rpc.NoMethod(method)
}

// withEngine runs a request when the engine is free.
func (d *Daemon) withEngine(c *client, p params, request rpc.Later) rpc.Later {
	return func(ctx context.Context) (any, error) {
		if p.Progress {
			c.wantsProgress.Add(1)
			defer c.wantsProgress.Add(-1)
		}
		release, err := d.lockEngine(ctx)
		var result any
		holdsLock := err == nil
		if holdsLock {
			defer release()
			result, err = request(ctx)
		}
		// The daemon's own check is the same build, so cancelling must end it, unless someone awaits its verdicts.
		if err != nil && ctx.Err() != nil && !p.Watching && d.isAlone(c) {
			d.abandonRefresh(holdsLock)
		}
		return result, err
	}
}

// query puts a question whose answer can be kept to the engine.
func (d *Daemon) query(ctx context.Context, q question) (engineResult, error) {
	switch q.method {
	case methodFootprint:
		f, err := d.engine.Footprint(ctx, q.name, q.module)
		return q.about(cmp.Or(f, &report.Footprint{}), f), err
	case methodWhy:
		x, err := d.engine.Why(ctx, q.name, q.module)
		return q.about(&cmp.Or(x, &report.Explanation{}).Footprint, x), err
	case methodFile:
		all, err := d.engine.Footprints(ctx, q.file)
		if len(all) == 0 {
			return engineResult{value: []report.Footprint{}, revised: true}, err
		}
		return engineResult{value: all, module: all[0].Module, revised: true, partial: slices.ContainsFunc(all, isPartial)}, err
	case methodReferences:
		module, all, err := d.engine.References(ctx, q.file)
		return engineResult{value: lists.OrEmpty(all), module: module, revised: true}, err
	case methodDeclarations:
		all, err := d.engine.Declarations(ctx)
		return engineResult{value: lists.OrEmpty(all), revised: true}, err
	case methodToolchain:
		t, err := d.engine.Toolchain(ctx)
		return engineResult{value: toolchainOf(cmp.Or(t, &lake.Toolchain{})), only: filepath.Join(d.engine.Root(), "lean-toolchain")}, err
	}
	return d.verdicts(ctx)
}

// about describes an answer about one constant. Finding it by its name alone depends on every module.
func (q question) about(f *report.Footprint, value any) engineResult {
	if f.Inventoried || q.module != "" {
		return engineResult{value: value, module: f.Module, partial: isPartial(*f)}
	}
	return engineResult{value: value, partial: isPartial(*f)}
}

// compute answers a question, and keeps the answer if it can. The caller holds engineLock.
func (d *Daemon) compute(ctx context.Context, q question) (*answer, error) {
	if a := d.answers.current(q); a != nil {
		return a, nil
	}
	var f engineResult
	unchanged, err := d.read(ctx, func(ctx context.Context) (err error) {
		f, err = d.query(ctx, q)
		return err
	})
	a := &answer{err: toWire(err)}
	if err == nil {
		err = a.encode(f)
	} else if code := typed(err).Code; code == CodeUnknownName || code == string(report.CodeModuleBuildFailed) {
		// Any other failure may not happen again.
		f, err = engineResult{}, nil
	}
	if err != nil || !unchanged || f.partial {
		return a, err
	}
	a.watchedInputs = d.inputsOf(f.module)
	if f.only != "" {
		a.watchedInputs = &watchedInputs{files: d.watcher.Watch(slices.DeleteFunc(slices.Clone(d.inputs.Sources), func(s stamp.Stamp) bool { return s.Path != f.only }))}
	}
	d.answers.put(q, a)
	return a, nil
}

func (a *answer) encode(f engineResult) (err error) {
	if a.result, err = json.Marshal(f.value); err == nil && f.revised {
		a.revision = cache.Key(string(a.result))[:24]
		a.result, err = json.Marshal(Revised[json.RawMessage]{a.revision, a.result})
	}
	return err
}

func (a *answer) reply(known string) (any, error) {
	if known != "" && known == a.revision {
		return Revised[json.RawMessage]{Revision: known}, nil
	}
	return a.result, a.err
}

// report is never kept, since it also says what git does.
func (d *Daemon) report(ctx context.Context) (any, error) {
	var result *report.Report
	_, err := d.read(ctx, func(ctx context.Context) (err error) {
		result, err = d.check(ctx)
		return err
	})
	if err != nil {
		failure := typed(err)
		failure.Report = result
		return nil, toWire(failure)
	}
	return result, nil
}

func (d *Daemon) edit(change func(context.Context) (*Edit, error)) rpc.Later {
	return func(ctx context.Context) (any, error) {
		var result *Edit
		_, err := d.work(ctx, func(ctx context.Context) (err error) {
			result, err = change(ctx)
			return err
		})
		return result, toWire(err)
	}
}

func newEdit(refused, accepted []report.Finding) *Edit {
	return &Edit{append([]report.Finding{}, refused...), append([]report.Finding{}, accepted...)}
}

func (d *Daemon) add(ctx context.Context, p params) (*Edit, error) {
	options := edit.AddOptions{Names: []string{p.Name}, Negative: p.Negative, Update: p.Update, Pending: p.Pending}
	if p.Module != "" {
		options.Modules = []string{p.Module}
	}
	result, err := edit.Add(ctx, d.engine, options)
	if err != nil {
		return nil, err
	}
	return newEdit(result.Findings, result.Accepted), nil
}

func (d *Daemon) accept(ctx context.Context, name string) (*Edit, error) {
	result, err := edit.Seal(ctx, d.engine, edit.SealOptions{Accept: true, Names: []string{name}})
	if err != nil {
		return nil, err
	}
	return newEdit(result.Report.AllFindings(), result.Accepted), nil
}
