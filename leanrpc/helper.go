// Package leanrpc compiles, starts and supervises the Lean helper, and speaks
// its JSON-RPC protocol, which docs/protocols.md describes.
package leanrpc

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"formal/internal/sys/framing"
	"formal/internal/sys/proc"

	"github.com/sourcegraph/jsonrpc2"
)

const (
	// ProtocolVersion is what the helper must answer in the handshake.
	ProtocolVersion = 2
	// MaxMessageSize bounds one message from the helper.
	MaxMessageSize = 512 << 20

	watchInterval = 250 * time.Millisecond
)

// Limits bound a helper process.
type Limits struct {
	// Silence is the longest that it may work on a request without a message.
	Silence time.Duration
	// Reading takes the place of Silence while statements are read.
	Reading time.Duration
	// Memory is the most that it may allocate, in bytes; 0 is no limit.
	Memory int64
}

// A Failure is the end of a helper process in the middle of its work.
type Failure struct {
	// Code is HelperCrashed, HelperHung or HelperOutOfMemory.
	Code   string
	Detail string
}

// The ways in which a helper fails.
const (
	HelperCrashed     = "HelperCrashed"
	HelperHung        = "HelperHung"
	HelperOutOfMemory = "HelperOutOfMemory"
)

func (f *Failure) Error() string { return f.Code + ": " + f.Detail }

// A Refusal is the helper's answer that it cannot do what was asked. The process lives on.
type Refusal struct{ Message string }

func (r *Refusal) Error() string { return r.Message }

// A helper is one process. It serves one request at a time.
type helper struct {
	limits  Limits
	process *proc.Process
	conn    *jsonrpc2.Conn
	stderr  proc.Tail
	// life ends, with the reason, when the process must.
	life context.Context
	end  context.CancelCauseFunc

	calling sync.Mutex
	// listener receives the notifications of the request in flight.
	listening sync.Mutex
	listener  listener
	heard     atomic.Int64
}

type listener func(method string, params json.RawMessage) error

type pipes struct {
	io.ReadCloser
	io.Writer
}

// start runs cmd and shakes hands. The process outlives ctx, until Close.
// It answers on its first extra file if cmd has room for one, else on its standard output.
func start(ctx context.Context, cmd *exec.Cmd, leanCommit string, limits Limits) (*helper, error) {
	h := &helper{limits: limits}
	h.life, h.end = context.WithCancelCause(context.Background())
	input, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	output, childOutput, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	if cmd.Stdout, cmd.Stderr = childOutput, &h.stderr; len(cmd.ExtraFiles) > 0 {
		cmd.Stdout, cmd.ExtraFiles[0] = &h.stderr, childOutput
	}
	h.process, err = proc.Start(h.life, cmd)
	// While this end is open here, the helper's death does not show.
	if _ = childOutput.Close(); err != nil {
		_ = output.Close()
		return nil, fmt.Errorf("start the helper: %w", err)
	}
	stream := jsonrpc2.NewBufferedStream(pipes{output, input}, framing.Codec{Limit: MaxMessageSize})
	h.conn = jsonrpc2.NewConn(h.life, stream, h, jsonrpc2.SetLogger(log.New(io.Discard, "", 0)))

	var hello struct {
		Protocol                int
		LeanVersion, LeanCommit string
	}
	err = h.call(ctx, "initialize", nil, &hello, nil)
	if err == nil && (hello.Protocol != ProtocolVersion || !strings.HasPrefix(hello.LeanCommit, leanCommit)) {
		err = fmt.Errorf("the helper speaks protocol %d for Lean %s (%s), not protocol %d for commit %s\n  run `formal cache clean --all`",
			hello.Protocol, hello.LeanVersion, hello.LeanCommit, ProtocolVersion, leanCommit)
	}
	if err != nil {
		h.Close()
		return nil, err
	}
	return h, nil
}

// Handle implements jsonrpc2.Handler. Notifications arrive in order, before their request's answer.
func (h *helper) Handle(_ context.Context, _ *jsonrpc2.Conn, request *jsonrpc2.Request) {
	h.heard.Store(time.Now().UnixNano())
	h.listening.Lock()
	defer h.listening.Unlock()
	err := errUnasked
	if h.listener != nil && request.Params != nil {
		err = h.listener(request.Method, *request.Params)
	}
	if err != nil {
		h.end(&Failure{HelperCrashed, fmt.Sprintf("the helper sent a bad %.40q message: %v", request.Method, err)})
	}
}

func (h *helper) listen(l listener) {
	h.listening.Lock()
	defer h.listening.Unlock()
	h.listener = l
}

// call makes one request. The helper cannot be interrupted, so if ctx ends, the process does.
func (h *helper) call(ctx context.Context, method string, params, result any, l listener) error {
	h.calling.Lock()
	defer h.calling.Unlock()
	h.listen(l)
	defer h.listen(nil)
	h.heard.Store(time.Now().UnixNano())
	answered := make(chan struct{})
	defer close(answered)
	silence := h.limits.Silence
	if method == "read" {
		silence = h.limits.Reading
	}
	go h.watch(ctx, silence, answered)

	return h.explain(h.conn.Call(h.life, method, params, result))
}

// explain turns the error of a request into a Refusal, or ends the process with a Failure.
func (h *helper) explain(err error) error {
	var refused *jsonrpc2.Error
	switch {
	case h.life.Err() != nil:
		return context.Cause(h.life)
	case errors.As(err, &refused):
		return &Refusal{refused.Message}
	case err != nil:
		h.end(h.crash(err))
		return context.Cause(h.life)
	}
	return nil
}

func (h *helper) crash(wireErr error) *Failure {
	how := "broke the protocol: " + wireErr.Error()
	select {
	case <-h.process.Done():
		how = "ended"
		if err := h.process.Wait(); err != nil {
			how += ": " + err.Error()
		}
	case <-time.After(watchInterval):
	}
	return &Failure{HelperCrashed, strings.TrimSpace("the helper " + how + "\n" + h.stderr.String())}
}

func (h *helper) watch(ctx context.Context, silence time.Duration, answered <-chan struct{}) {
	ticker := time.NewTicker(watchInterval)
	defer ticker.Stop()
	for {
		select {
		case <-answered:
			return
		case <-ctx.Done():
			select {
			case <-answered:
			default:
				h.end(context.Cause(ctx))
			}
			return
		case <-ticker.C:
		}
		if time.Since(time.Unix(0, h.heard.Load())) > silence {
			h.end(&Failure{HelperHung, fmt.Sprintf("the helper gave no answer for %v", silence)})
		}
		if h.limits.Memory > 0 && h.process.Allocated() > h.limits.Memory {
			h.end(&Failure{HelperOutOfMemory, fmt.Sprintf("the helper outgrew its limit of %d MB\n  lower --jobs, or raise --memory", h.limits.Memory>>20)})
		}
	}
}

// Alive reports whether the process can take a request.
func (h *helper) Alive() bool {
	select {
	case <-h.process.Done():
		return false
	default:
		return h.life.Err() == nil
	}
}

// Close ends the process.
func (h *helper) Close() {
	h.end(&Failure{HelperCrashed, "the helper was closed"})
	h.process.Kill()
	_ = h.conn.Close()
}
