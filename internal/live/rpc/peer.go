// Package rpc adds to jsonrpc2 what a long-lived connection needs: messages are
// taken in order while slow requests run concurrently, and $/cancelRequest ends their work.
package rpc

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"sync"
	"sync/atomic"

	"github.com/sourcegraph/jsonrpc2"
)

const (
	// MaxPending bounds the slow requests that one peer may have open.
	MaxPending = 256

	// CodeCancelled and CodeFailed are the Language Server Protocol's numbers.
	CodeCancelled = -32800
	CodeFailed    = -32803

	cancelMethod = "$/cancelRequest"
)

// A Handler takes the messages one at a time, so it must not wait for anything. For a slow request it returns a Later.
type Handler func(peer *Peer, method string, params json.RawMessage) (any, error)

// A Later runs in a goroutine of its own. Its context ends if the peer cancels it or goes away.
type Later func(ctx context.Context) (any, error)

// A Peer is the other end of a connection. It is safe for concurrent use.
type Peer struct {
	conn    *jsonrpc2.Conn
	ready   chan struct{}
	handler Handler
	lastID  atomic.Uint64

	mu      sync.Mutex
	pending map[jsonrpc2.ID]context.CancelFunc
	// unanswered also counts requests whose reply is still being written.
	unanswered atomic.Int64
}

// Connect speaks JSON-RPC over a link until it closes or ctx ends. limit bounds a message that is read, in bytes.
func Connect(ctx context.Context, link io.ReadWriteCloser, limit int, handler Handler) *Peer {
	p := &Peer{ready: make(chan struct{}), handler: handler, pending: map[jsonrpc2.ID]context.CancelFunc{}}
	defer close(p.ready)
	stream := newStream(link, limit, func() bool { return p.unanswered.Load() > 0 })
	p.conn = jsonrpc2.NewConn(ctx, stream, p, jsonrpc2.SetLogger(log.New(io.Discard, "", 0)))
	return p
}

type cancelParams struct {
	ID jsonrpc2.ID `json:"id"`
}

// Handle implements jsonrpc2.Handler.
func (p *Peer) Handle(ctx context.Context, _ *jsonrpc2.Conn, request *jsonrpc2.Request) {
	<-p.ready
	var params json.RawMessage
	if request.Params != nil {
		params = *request.Params
	}
	if request.Method == cancelMethod {
		if cancelled, err := Decode[cancelParams](params); err == nil {
			p.end(cancelled.ID)
		}
		return
	}
	result, err := p.handler(p, request.Method, params)
	if request.Notif {
		return
	}
	if later, slow := result.(Later); slow && err == nil {
		if ctx, err = p.begin(ctx, request.ID); err == nil {
			go p.finish(ctx, request.ID, later)
			return
		}
	}
	p.reply(request.ID, result, err)
}

func (p *Peer) begin(ctx context.Context, id jsonrpc2.ID) (context.Context, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.pending[id] != nil {
		return nil, Errorf(jsonrpc2.CodeInvalidRequest, "InvalidRequest", "the id %s is that of a request that is still open", id)
	}
	if len(p.pending) >= MaxPending {
		return nil, Errorf(CodeFailed, "TooManyRequests", "%d requests are open on this connection, which is the limit", MaxPending)
	}
	ctx, p.pending[id] = context.WithCancel(ctx)
	p.unanswered.Add(1)
	return ctx, nil
}

func (p *Peer) end(id jsonrpc2.ID) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if cancel := p.pending[id]; cancel != nil {
		cancel()
	}
}

func (p *Peer) finish(ctx context.Context, id jsonrpc2.ID, later Later) {
	defer p.unanswered.Add(-1)
	result, err := later(ctx)
	if err != nil && ctx.Err() != nil {
		err = Errorf(CodeCancelled, "RequestCancelled", "the request was cancelled")
	}
	p.mu.Lock()
	p.pending[id]()
	delete(p.pending, id)
	p.mu.Unlock()
	p.reply(id, result, err)
}

func (p *Peer) reply(id jsonrpc2.ID, result any, err error) {
	response := &jsonrpc2.Response{ID: id}
	if raw, encoded := result.(json.RawMessage); encoded && err == nil {
		response.Result = &raw
	} else if err == nil {
		err = response.SetResult(result)
	}
	if err != nil && !errors.As(err, &response.Error) {
		response.Error = Errorf(CodeFailed, "CouldNotAudit", "%v", err)
	}
	if p.conn.SendResponse(context.Background(), response) != nil {
		p.Close()
	}
}

// Call makes a request. If ctx ends first, it tells the peer to stop.
func (p *Peer) Call(ctx context.Context, method string, params, result any) error {
	// Counting from 1 keeps an error with no id from passing for an answer.
	id := jsonrpc2.ID{Num: p.lastID.Add(1)}
	err := p.conn.Call(ctx, method, params, result, jsonrpc2.PickID(id))
	if err != nil && ctx.Err() != nil {
		_ = p.Notify(cancelMethod, cancelParams{id})
		return context.Cause(ctx)
	}
	return err
}

// Notify sends a notification. It waits while the peer does not read.
func (p *Peer) Notify(method string, params any) error {
	return p.conn.Notify(context.Background(), method, params)
}

// Done is closed once the connection has ended.
func (p *Peer) Done() <-chan struct{} { return p.conn.DisconnectNotify() }

// Close ends the connection.
func (p *Peer) Close() { _ = p.conn.Close() }

// Errorf returns an error with a number, and with a typed code in its data.
func Errorf(number int64, code, format string, args ...any) *jsonrpc2.Error {
	err := &jsonrpc2.Error{Code: number, Message: fmt.Sprintf(format, args...)}
	err.SetError(map[string]string{"code": code})
	return err
}

// NoMethod is the error for a method that a handler does not know.
func NoMethod(method string) error {
	return Errorf(jsonrpc2.CodeMethodNotFound, "MethodNotFound", "there is no method %.80q", method)
}

// BadParams is the error for parameters that make no sense.
func BadParams(format string, args ...any) error {
	return Errorf(jsonrpc2.CodeInvalidParams, "InvalidParams", format, args...)
}

// Decode reads a message's parameters, which may be absent.
func Decode[T any](params json.RawMessage) (value T, err error) {
	if len(params) > 0 {
		if err := json.Unmarshal(params, &value); err != nil {
			return value, BadParams("%v", err)
		}
	}
	return value, nil
}

// With calls handle with the decoded parameters.
func With[T any](params json.RawMessage, handle func(T) (any, error)) (any, error) {
	value, err := Decode[T](params)
	if err != nil {
		return nil, err
	}
	return handle(value)
}
