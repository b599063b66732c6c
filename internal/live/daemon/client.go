package daemon

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"path/filepath"
	"reflect"
	"time"

	"formal/internal/engine"
	"formal/internal/engine/cache"
	"formal/internal/engine/snapshot"
	"formal/internal/live/rpc"
	"formal/internal/report"
	"formal/internal/sys/version"

	"go.uber.org/zap"
)

const statusTimeout = 3 * time.Second

var errSilent = errors.New("the daemon does not answer\n  it may be suspended: resume its process, or end it")

// A Client talks to a daemon. It is safe for concurrent use. A request fails with an *Error, or with ErrGone.
type Client struct {
	peer      *rpc.Peer
	listeners Listeners
	// release ends the daemon, if the client runs it.
	release func()
}

// Listeners receive a daemon's notifications, in order. Any may be nil; none may make a request.
type Listeners struct {
	VerdictsChanged func(VerdictsChanged)
	// Refreshed is called once a change of files has been dealt with.
	Refreshed func()
	Progress  func(stage string, done, total int)
}

// Dial connects to the daemon of the package at root.
func Dial(ctx context.Context, root string, listeners Listeners) (*Client, error) {
	path := socketPath(root)
	if err := checkPrivate(filepath.Dir(path)); errors.Is(err, fs.ErrNotExist) {
		return nil, ErrGone
	} else if err != nil {
		return nil, err
	}
	link, err := new(net.Dialer).DialContext(ctx, "unix", path)
	if err != nil {
		return nil, ErrGone
	}
	return NewClient(link, listeners), nil
}

// NewClient talks to the daemon at the other end of a link.
func NewClient(link io.ReadWriteCloser, listeners Listeners) *Client {
	c := &Client{listeners: listeners, release: func() {}}
	c.peer = rpc.Connect(context.Background(), link, maxAnswerSize, c.onNotification)
	return c
}

func (c *Client) onNotification(_ *rpc.Peer, method string, raw json.RawMessage) (any, error) {
	switch l := c.listeners; {
	case method == methodRefreshed && l.Refreshed != nil:
		l.Refreshed()
	case method == methodVerdictsChanged && l.VerdictsChanged != nil:
		if notice, err := rpc.Decode[VerdictsChanged](raw); err == nil {
			l.VerdictsChanged(notice)
		}
	case method == methodProgress && l.Progress != nil:
		if p, err := rpc.Decode[progress](raw); err == nil {
			l.Progress(p.Stage, p.Done, p.Total)
		}
	}
	return nil, rpc.NoMethod(method)
}

// Close ends the connection.
func (c *Client) Close() {
	c.peer.Close()
	c.release()
}

// Done is closed once the connection has ended.
func (c *Client) Done() <-chan struct{} { return c.peer.Done() }

func (c *Client) call(ctx context.Context, method string, p params, result any) error {
	p.Progress, p.Watching = c.listeners.Progress != nil, c.listeners.VerdictsChanged != nil || c.listeners.Refreshed != nil
	return fromWire(ctx, c.peer.Call(ctx, method, p, result))
}

// callPromptly is for the requests that a daemon answers without waiting for anything.
func (c *Client) callPromptly(ctx context.Context, method string, result any) error {
	ctx, cancel := context.WithTimeoutCause(ctx, statusTimeout, errSilent)
	defer cancel()
	return c.call(ctx, method, params{}, result)
}

func ask[T any](ctx context.Context, c *Client, method string, p params) (*T, error) {
	result := new(T)
	if err := c.call(ctx, method, p, result); err != nil {
		return nil, err
	}
	return result, nil
}

// revise returns the current form of an answer, which may be last itself; last may be nil.
func revise[T any](ctx context.Context, c *Client, method, file string, last *Revised[T]) (*Revised[T], error) {
	p := params{File: file}
	if last != nil {
		p.Known = last.Revision
	}
	now, err := ask[Revised[T]](ctx, c, method, p)
	if err == nil && now.Revision == p.Known {
		return last, nil
	}
	return now, err
}

// Status describes the daemon.
func (c *Client) Status(ctx context.Context) (*Status, error) {
	status := new(Status)
	return status, c.callPromptly(ctx, methodStatus, status)
}

// Footprint is Engine.Footprint.
func (c *Client) Footprint(ctx context.Context, name, module string) (*report.Footprint, error) {
	return ask[report.Footprint](ctx, c, methodFootprint, params{Name: name, Module: module})
}

// Why is Engine.Why.
func (c *Client) Why(ctx context.Context, name, module string) (*report.Explanation, error) {
	return ask[report.Explanation](ctx, c, methodWhy, params{Name: name, Module: module})
}

// Check is Engine.Check.
func (c *Client) Check(ctx context.Context) (*report.Report, error) {
	result, err := ask[report.Report](ctx, c, methodCheck, params{})
	if failure, ok := errors.AsType[*Error](err); ok {
		result = failure.Report
	}
	return result, err
}

// Verdicts returns what a check finds wrong.
func (c *Client) Verdicts(ctx context.Context, last *Revised[Verdicts]) (*Revised[Verdicts], error) {
	return revise(ctx, c, methodVerdicts, "", last)
}

// File is Engine.Footprints.
func (c *Client) File(ctx context.Context, file string, last *Revised[[]report.Footprint]) (*Revised[[]report.Footprint], error) {
	return revise(ctx, c, methodFile, file, last)
}

// References is Engine.References.
func (c *Client) References(ctx context.Context, file string, last *Revised[[]report.Reference]) (*Revised[[]report.Reference], error) {
	return revise(ctx, c, methodReferences, file, last)
}

// Declarations is Engine.Declarations.
func (c *Client) Declarations(ctx context.Context, last *Revised[[]report.Declaration]) (*Revised[[]report.Declaration], error) {
	return revise(ctx, c, methodDeclarations, "", last)
}

// Add promises a theorem; with update, it accepts the drift of the theorem's row.
func (c *Client) Add(ctx context.Context, name, module string, update bool) (*Edit, error) {
	return ask[Edit](ctx, c, methodAdd, params{Name: name, Module: module, Update: update})
}

// AddPending promises a theorem whose proof may have a hole.
func (c *Client) AddPending(ctx context.Context, name, module string) (*Edit, error) {
	return ask[Edit](ctx, c, methodAdd, params{Name: name, Module: module, Pending: true})
}

// Accept seals the changes of one row, table or cited section.
func (c *Client) Accept(ctx context.Context, name string) (*Edit, error) {
	return ask[Edit](ctx, c, methodAccept, params{Name: name})
}

// DialMatching connects to a daemon only if it would answer as the engine does.
func DialMatching(ctx context.Context, e *engine.Engine, listeners Listeners) (*Client, error) {
	c, err := Dial(ctx, e.Root(), listeners)
	if err != nil {
		return nil, err
	}
	if err := c.matches(ctx, e); err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

func (c *Client) matches(ctx context.Context, e *engine.Engine) error {
	switch status, err := c.Status(ctx); {
	case err != nil:
		return err
	case status.Build != version.Build() || status.Root != e.Root():
		return fmt.Errorf("the daemon is of another build, %s", status.Build)
	case !reflect.DeepEqual(status.Settings, settingsOf(e)):
		return fmt.Errorf("the daemon has other options, %+v", status.Settings)
	}
	var store *cache.Store
	if !e.Options().NoCache {
		store = cache.Open(version.Build())
	}
	ours, err := snapshot.FindToolchain(ctx, e.Root(), store)
	if err != nil {
		return err
	}
	theirs, err := ask[toolchain](ctx, c, methodToolchain, params{})
	if err == nil && *theirs != toolchainOf(ours) {
		return fmt.Errorf("the daemon has another toolchain, %s", theirs.Dir)
	}
	return err
}

// An Auditor is an engine, or a client of a daemon.
type Auditor interface {
	Check(ctx context.Context) (*report.Report, error)
	Why(ctx context.Context, name, module string) (*report.Explanation, error)
}

// Ask puts a request to a running daemon that has the engine's settings, and otherwise to the engine.
func Ask[T any](ctx context.Context, e *engine.Engine, request func(Auditor) (T, error)) (T, error) {
	options := e.Options()
	c, err := DialMatching(ctx, e, Listeners{Progress: options.Progress})
	if err == nil {
		defer c.Close()
		options.Log.Debug("asking the daemon")
		var result T
		if result, err = request(c); !errors.Is(err, ErrGone) {
			return result, err
		}
	}
	options.Log.Debug("working without a daemon", zap.String("reason", err.Error()))
	return request(e)
}

// Attach connects to a running daemon that has the engine's settings. Otherwise it runs one in this
// process until the client is closed, and shares it on the package's socket if that is free.
func Attach(ctx context.Context, e *engine.Engine, listeners Listeners) (*Client, error) {
	if c, err := DialMatching(ctx, e, listeners); err == nil {
		return c, nil
	}
	d, err := Start(ctx, e.Options())
	if err != nil {
		return nil, err
	}
	ours, theirs := net.Pipe()
	go d.Serve(theirs)
	c := NewClient(ours, listeners)
	c.release = d.Close
	if socket, err := Listen(e.Root()); err == nil {
		ended := make(chan struct{})
		go func() {
			defer close(ended)
			d.Run(socket, 0)
		}()
		c.release = func() {
			d.stop()
			<-ended
		}
	}
	return c, nil
}
