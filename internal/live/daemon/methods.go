package daemon

import (
	"context"
	"encoding/json"
	"path/filepath"
	"slices"

	"formal/internal/engine/cache"
	"formal/internal/engine/edit"
	"formal/internal/live/rpc"
	"formal/internal/report"
	"formal/internal/sys/stamp"
)

// A found is what the engine said to a question.
type found struct {
	value any
	// module is set if the value depends on that module and its imports alone, and only if it depends on one file alone.
	module, only string
	revised      bool
	// partial says that a helper failed on some statement, as it may not again.
	partial bool
}

func isPartial(f report.Footprint) bool { return f.Statement == "" || f.Verdict == report.Unfinished }

type finder func(context.Context) (found, error)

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
	if find := d.finder(q); find != nil {
		if a := d.answers.current(q); a != nil {
			return a.reply(p.Known)
		}
		return d.inTurn(c, p, func(ctx context.Context) (any, error) {
			a, err := d.compute(ctx, q, find)
			if err != nil {
				return nil, toWire(err)
			}
			return a.reply(p.Known)
		}), nil
	}
	switch method {
	case methodCheck:
		return d.inTurn(c, p, d.report), nil
	case methodAdd:
		return d.inTurn(c, p, d.edit(func(ctx context.Context) (*Edit, error) { return d.add(ctx, p) })), nil
	case methodAccept:
		return d.inTurn(c, p, d.edit(func(ctx context.Context) (*Edit, error) { return d.accept(ctx, p.Name) })), nil
	case methodStatus:
		return d.status(), nil
	case methodStop:
		go d.stopAfter(c)
		return nil, nil
	}
	return nil, rpc.NoMethod(method)
}

// inTurn runs a request when the engine is free.
func (d *Daemon) inTurn(c *client, p params, request rpc.Later) rpc.Later {
	return func(ctx context.Context) (any, error) {
		if p.Progress {
			c.following.Add(1)
			defer c.following.Add(-1)
		}
		release, err := d.takeTurn(ctx)
		var result any
		hasTurn := err == nil
		if hasTurn {
			defer release()
			result, err = request(ctx)
		}
		// The daemon's own check is the same build, so cancelling must end it, unless someone awaits its news.
		if err != nil && ctx.Err() != nil && !p.Watching && d.isAlone(c) {
			d.abandonRefresh(hasTurn)
		}
		return result, err
	}
}

// finder returns the way to answer a question whose answer can be kept, or nil.
func (d *Daemon) finder(q question) finder {
	// Finding a constant by its name alone depends on every module.
	about := func(f *report.Footprint, value any) found {
		if f.Inventoried || q.module != "" {
			return found{value: value, module: f.Module, partial: isPartial(*f)}
		}
		return found{value: value, partial: isPartial(*f)}
	}
	switch q.method {
	case methodFootprint:
		return finding(func(ctx context.Context) (*report.Footprint, error) { return d.engine.Footprint(ctx, q.name, q.module) },
			func(f *report.Footprint) found { return about(f, f) })
	case methodWhy:
		return finding(func(ctx context.Context) (*report.Explanation, error) { return d.engine.Why(ctx, q.name, q.module) },
			func(x *report.Explanation) found { return about(&x.Footprint, x) })
	case methodFile:
		return finding(func(ctx context.Context) ([]report.Footprint, error) { return d.engine.Footprints(ctx, q.file) },
			func(all []report.Footprint) found {
				if len(all) == 0 {
					return found{value: []report.Footprint{}, revised: true}
				}
				return found{value: all, module: all[0].Module, revised: true, partial: slices.ContainsFunc(all, isPartial)}
			})
	case methodReferences:
		return func(ctx context.Context) (found, error) {
			module, all, err := d.engine.References(ctx, q.file)
			return found{value: append([]report.Reference{}, all...), module: module, revised: true}, err
		}
	case methodDeclarations:
		return finding(d.engine.Declarations,
			func(all []report.Declaration) found {
				return found{value: append([]report.Declaration{}, all...), revised: true}
			})
	case methodToolchain:
		return func(ctx context.Context) (found, error) {
			t, err := d.engine.Toolchain(ctx)
			if err != nil {
				return found{}, err
			}
			return found{value: toolchainOf(t), only: filepath.Join(d.engine.Root(), "lean-toolchain")}, nil
		}
	case methodVerdicts:
		return d.verdicts
	}
	return nil
}

func finding[T any](ask func(context.Context) (T, error), describe func(T) found) finder {
	return func(ctx context.Context) (found, error) {
		value, err := ask(ctx)
		if err != nil {
			return found{}, err
		}
		return describe(value), nil
	}
}

// compute answers a question, and keeps the answer if it can. The caller has the turn.
func (d *Daemon) compute(ctx context.Context, q question, find finder) (*answer, error) {
	if a := d.answers.current(q); a != nil {
		return a, nil
	}
	var f found
	still, err := d.read(ctx, func(ctx context.Context) (err error) {
		f, err = find(ctx)
		return err
	})
	a := &answer{err: toWire(err)}
	if err == nil {
		err = a.encode(f)
	} else if code := typed(err).Code; code == CodeUnknownName || code == string(report.CodeModuleBuildFailed) {
		// Any other failure may not happen again.
		f, err = found{}, nil
	}
	if err != nil || !still || f.partial {
		return a, err
	}
	if a.basis = d.basisOf(f.module); f.only != "" {
		a.basis = &basis{files: d.watcher.Watch(slices.DeleteFunc(slices.Clone(d.inputs.Sources), func(s stamp.Stamp) bool { return s.Path != f.only }))}
	}
	d.answers.put(q, a)
	return a, nil
}

func (a *answer) encode(f found) (err error) {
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
	options := edit.AddOptions{Names: []string{p.Name}, Negative: p.Negative, Update: p.Update}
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
