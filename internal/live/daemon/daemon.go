package daemon

import (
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
)

const (
	// A client that has this many notifications unread is dropped.
	maxUnread        = 256
	progressInterval = 100 * time.Millisecond
)

// A Daemon serves one package.
type Daemon struct {
	engine  *engine.Engine
	watcher *watch.Watcher
	answers answers
	life    context.Context
	stop    context.CancelFunc
	ended   chan struct{}

	// turn is full while someone uses the engine, the desk and the last check's results.
	turn chan struct{}
	desk
	lastVerdicts map[string]report.Code
	lastNews     VerdictsChanged
	stopRefresh  atomic.Pointer[context.CancelFunc]

	mu      sync.Mutex
	clients map[*client]bool
	socket  string
	// lastUsed is when the last client left, and lastProgress when progress was last told.
	lastUsed, lastProgress time.Time
}

type client struct {
	gone   chan struct{}
	unread chan notification
	drop   context.CancelFunc
	// following counts its open requests that asked for progress.
	following atomic.Int32
}

type notification struct {
	method string
	params any
}

// Start begins to check and watch a package, until ctx ends or the daemon is stopped.
func Start(ctx context.Context, options engine.Options) (*Daemon, error) {
	d := &Daemon{ended: make(chan struct{}), turn: make(chan struct{}, 1), clients: map[*client]bool{}, lastUsed: time.Now()}
	options.LongLived, options.Progress = true, d.progress
	var err error
	if d.engine, err = engine.Open(options); err != nil {
		return nil, err
	}
	d.watcher = watch.New()
	d.desk = desk{sources: d.watcher.Watch(nil), outputs: d.watcher.Watch(nil), outdated: true}
	d.life, d.stop = context.WithCancel(ctx)
	go func() {
		defer close(d.ended)
		d.keepFresh(d.life)
		// Each request ends with the daemon's life, and none may begin after it.
		d.turn <- struct{}{}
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
	ctx, drop := context.WithCancel(d.life)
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
		return rpc.With(raw, func(p params) (any, error) { return d.handle(c, method, p) })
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
		// Progress never takes the room of news.
		if c.following.Load() > 0 && len(c.unread) == 0 {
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
		Socket: d.socket, PID: os.Getpid(), Clients: len(d.clients), Busy: len(d.turn) > 0, Heap: heap[0].Value.Uint64(),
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
