package lsp

import (
	"context"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"sync"

	"formal/internal/engine"
	"formal/internal/lean/lake"
	"formal/internal/live/daemon"
	"formal/internal/report"
	"formal/inventory"
)

// A project is one package that has documents open.
type project struct {
	*server
	// engine judges unsaved text, and builds nothing.
	engine *engine.Engine
	// editorRoot is the package's folder as the editor knows it, which may be through a link.
	editorRoot string
	ctx        context.Context
	end        context.CancelFunc
	// stale asks for the daemon's results, and republish for them to be published.
	stale, republish signal

	connecting sync.Mutex
	client     *daemon.Client

	// opened holds the documents by their real path.
	opened       map[string]*document
	verdicts     *daemon.Revised[daemon.Verdicts]
	declarations *daemon.Revised[[]report.Declaration]
	// failure says why there are no verdicts.
	failure   *daemon.Error
	published map[string]publication
}

// projectAt returns the package in a folder, or nil if it cannot be opened.
func (s *server) projectAt(editorRoot string) *project {
	options := s.Engine
	options.Root, options.Progress = editorRoot, nil
	e, err := engine.Open(options)
	if err != nil {
		s.showMessage(severityError, err.Error())
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if p := s.projects[e.Root()]; p != nil {
		return p
	}
	p := &project{server: s, engine: e, editorRoot: editorRoot, stale: newSignal(), republish: newSignal(), opened: map[string]*document{}}
	p.ctx, p.end = context.WithCancel(s.lifetime)
	s.projects[e.Root()] = p
	s.running.Go(p.refreshLoop)
	s.running.Go(p.publishLoop)
	return p
}

func (p *project) inventoryPath() string { return filepath.Join(p.engine.Root(), inventory.FileName) }

// pathOf returns the file of a finding's location.
func (p *project) pathOf(at report.Location) string {
	if path := filepath.FromSlash(at.File); filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(p.engine.Root(), at.File)
}

// uriOf spells a file as the editor does. The caller holds the lock.
func (p *project) uriOf(path string) string {
	if d := p.opened[path]; d != nil {
		return d.uri
	}
	if root := p.engine.Root(); lake.Within(root, path) {
		path = p.editorRoot + path[len(root):]
	}
	return URI(path)
}

func (p *project) connect(ctx context.Context) (*daemon.Client, error) {
	p.connecting.Lock()
	defer p.connecting.Unlock()
	if p.client != nil {
		select {
		case <-p.client.Done():
			p.client.Close()
			p.client = nil
		default:
			return p.client, nil
		}
	}
	if err := errors.Join(ctx.Err(), p.ctx.Err()); err != nil {
		return nil, err
	}
	client, err := daemon.Attach(p.ctx, p.engine, daemon.Listeners{Refreshed: p.stale.raise})
	if err != nil {
		return nil, err
	}
	p.client = client
	go func() {
		<-client.Done()
		p.stale.raise()
	}()
	return client, nil
}

// ask puts a request to the package's daemon, and to another if that one ends.
func ask[T any](ctx context.Context, p *project, request func(*daemon.Client) (T, error)) (result T, err error) {
	for range 2 {
		var client *daemon.Client
		if client, err = p.connect(ctx); err == nil {
			result, err = request(client)
		}
		if !errors.Is(err, daemon.ErrGone) {
			break
		}
		if client != nil {
			client.Close()
		}
	}
	return result, err
}

// revise keeps an answer up to date in a field that the server's lock guards.
func revise[T any](ctx context.Context, p *project, field **daemon.Revised[T],
	request func(*daemon.Client, *daemon.Revised[T]) (*daemon.Revised[T], error),
) (value T, err error) {
	p.mu.Lock()
	last := *field
	p.mu.Unlock()
	now, err := ask(ctx, p, func(c *daemon.Client) (*daemon.Revised[T], error) { return request(c, last) })
	if ctx.Err() != nil {
		return value, ctx.Err()
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	*field = now
	if err != nil {
		return value, err
	}
	return now.Value, nil
}

// refreshLoop fetches the results for saved text whenever they may have changed.
func (p *project) refreshLoop() {
	for p.stale.wait(p.ctx) {
		p.mu.Lock()
		documents := slices.Collect(maps.Values(p.opened))
		p.mu.Unlock()
		for _, d := range documents {
			if d.isLean() {
				d.refresh()
			}
		}
		_, err := revise(p.ctx, p, &p.verdicts, func(c *daemon.Client, last *daemon.Revised[daemon.Verdicts]) (*daemon.Revised[daemon.Verdicts], error) {
			return c.Verdicts(p.ctx, last)
		})
		if p.ctx.Err() == nil {
			p.setFailure(err)
			p.republish.raise()
		}
	}
	p.connecting.Lock()
	defer p.connecting.Unlock()
	if p.client != nil {
		p.client.Close()
	}
	p.engine.Close()
}

func (p *project) setFailure(err error) {
	failure, typed := errors.AsType[*daemon.Error](err)
	if err != nil && !typed {
		failure = &daemon.Error{Code: daemon.CodeCouldNotAudit, Message: err.Error()}
	} else if typed && failure.Code == daemon.CodeNoInventory {
		failure = nil
	}
	p.mu.Lock()
	isNew := failure != nil && (p.failure == nil || p.failure.Message != failure.Message)
	p.failure = failure
	p.mu.Unlock()
	if isNew && failure.Location.File == "" {
		p.showMessage(severityError, failure.Message)
	}
}

// log says in the editor's log of the server why something is not shown.
func (p *project) log(what string, err error) {
	if !errors.Is(err, context.Canceled) {
		_ = p.editor.Notify("window/logMessage", object{"type": severityInfo, "message": what + ": " + err.Error()})
	}
}
