package daemon

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"os"
	"runtime/metrics"
	"sync"
	"sync/atomic"
	"time"

	"formal/internal/engine"
	"formal/internal/live/rpc"
	"formal/internal/live/watch"
	"formal/internal/report"
	"formal/internal/sys/version"

	"go.uber.org/zap"
)

const (
	// A client that has this many notifications unread is dropped.
	maxUnread        = 256
	progressInterval = 100 * time.Millisecond
)

// A Daemon serves one package.
type Daemon struct {
	engine   *engine.Engine
	log      *zap.Logger
	watcher  *watch.Watcher
	answers  answers
	lifetime context.Context
	stop     context.CancelFunc
	ended    chan struct{}

	// engineLock is full while someone uses the engine, the watchState and the last check's results.
	engineLock chan struct{}
	watchState
	lastVerdicts map[string]report.Code
	lastChange   VerdictsChanged
	stopRefresh  atomic.Pointer[context.CancelFunc]

	mu      sync.Mutex
	clients map[*client]bool
	socket  string
	// lastUsed is when the last client left, and lastProgress when progress was last sent.
	lastUsed, lastProgress time.Time
}

type client struct {
	gone   chan struct{}
	unread chan notification
	drop   context.CancelFunc
	// wantsProgress counts its open requests that asked for progress.
	wantsProgress atomic.Int32
}

type notification struct {
	method string
	params any
}

// Start begins to check and watch a package, until ctx ends or the daemon is stopped.
func Start(ctx context.Context, options engine.Options) (*Daemon, error) {
	d := &Daemon{ended: make(chan struct{}), engineLock: make(chan struct{}, 1), clients: map[*client]bool{}, lastUsed: time.Now()}
	options.LongLived, options.Progress = true, d.progress
	var err error
	if d.engine, err = engine.Open(options); err != nil {
		return nil, err
	}
	d.log, d.watcher = d.engine.Options().Log, watch.New()
	d.watchState = watchState{sources: d.watcher.Watch(nil), outputs: d.watcher.Watch(nil), outdated: true}
	d.lifetime, d.stop = context.WithCancel(ctx)
	go func() {
		defer close(d.ended)
		d.watchLoop(d.lifetime)
		// Each request ends when the daemon stops, and none may begin after it.
		d.engineLock <- struct{}{}
		d.engine.Close()
		d.watcher.Close()
	}()
	return d, nil
}

// Close stops the daemon, and waits until its helpers and builds have ended.
func (d *Daemon) Close() {
	d.stop()
	<-d.ended
}

// Serve answers one client until it leaves or the daemon stops.
func (d *Daemon) Serve(link io.ReadWriteCloser) {
	ctx, drop := context.WithCancel(d.lifetime)
	c := &client{gone: make(chan struct{}), unread: make(chan notification, maxUnread), drop: drop}
	d.mu.Lock()
	d.clients[c] = true
	d.mu.Unlock()
	defer func() {
		drop()
		close(c.gone)
		d.mu.Lock()
		defer d.mu.Unlock()
		delete(d.clients, c)
		d.lastUsed = time.Now()
	}()
	peer := rpc.Connect(ctx, link, MaxRequestSize, func(_ *rpc.Peer, method string, raw json.RawMessage) (any, error) {
		return rpc.With(raw, func(p params) (any, error) { return d.handleLogged(c, method, p) })
	})
	go func() {
		for {
			select {
			case n := <-c.unread:
				if peer.Notify(n.method, n.params) != nil {
					drop()
				}
			case <-ctx.Done():
				return
			}
		}
	}()
	<-peer.Done()
}

// handleLogged logs each request once it has its answer.
func (d *Daemon) handleLogged(c *client, method string, p params) (any, error) {
	began := time.Now()
	logged := func(result any, err error) (any, error) {
		fields := []zap.Field{zap.String("method", method), zap.String("subject", cmp.Or(p.Name, p.File)), zap.Duration("took", time.Since(began))}
		if err != nil {
			d.log.Warn("request failed", append(fields, zap.Error(err))...)
		} else {
			d.log.Debug("request", fields...)
		}
		return result, err
	}
	result, err := d.handle(c, method, p)
	if later, slow := result.(rpc.Later); slow {
		return rpc.Later(func(ctx context.Context) (any, error) { return logged(later(ctx)) }), nil
	}
	return logged(result, err)
}

// stopAfter leaves the client that asked a moment to get its answer.
func (d *Daemon) stopAfter(c *client) {
	select {
	case <-c.gone:
	case <-time.After(100 * time.Millisecond):
	}
	d.stop()
}

// isAlone reports whether there is no client but c, which may have left.
func (d *Daemon) isAlone(c *client) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return len(d.clients) == 0 || len(d.clients) == 1 && d.clients[c]
}

func (d *Daemon) broadcast(method string, params any) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for c := range d.clients {
		select {
		case c.unread <- notification{method, params}:
		default:
			d.log.Warn("dropped a client that reads no notifications")
			c.drop()
		}
	}
}

func (d *Daemon) progress(stage string, done, total int) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if total > 0 && time.Since(d.lastProgress) < progressInterval {
		return
	}
	d.lastProgress = time.Now()
	for c := range d.clients {
		// Send progress only when the queue is empty, so that it never crowds out a verdict.
		if c.wantsProgress.Load() > 0 && len(c.unread) == 0 {
			c.unread <- notification{methodProgress, progress{stage, done, total}}
		}
	}
}

func (d *Daemon) status() Status {
	heap := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(heap)
	d.mu.Lock()
	defer d.mu.Unlock()
	return Status{
		Protocol: ProtocolVersion, Build: version.Build(), Root: d.engine.Root(), Settings: settingsOf(d.engine),
		Socket: d.socket, PID: os.Getpid(), Clients: len(d.clients), Busy: len(d.engineLock) > 0, Heap: heap[0].Value.Uint64(),
	}
}

func (d *Daemon) idleFor() time.Duration {
	d.mu.Lock()
	defer d.mu.Unlock()
	if len(d.clients) > 0 {
		return 0
	}
	return time.Since(d.lastUsed)
}
