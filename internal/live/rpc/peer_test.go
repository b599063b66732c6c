package rpc

import (
	"context"
	"encoding/json"
	"errors"
	"net"
	"testing"

	"github.com/sourcegraph/jsonrpc2"
)

func TestASlowRequestBlocksNoOtherAndCanBeCancelled(t *testing.T) {
	ours, theirs := net.Pipe()
	started, ended := make(chan struct{}), make(chan struct{})
	Connect(t.Context(), theirs, 1<<10, func(_ *Peer, method string, params json.RawMessage) (any, error) {
		switch method {
		case "double":
			return With(params, func(n int) (any, error) { return 2 * n, nil })
		case "wait":
			return Later(func(ctx context.Context) (any, error) {
				close(started)
				defer close(ended)
				<-ctx.Done()
				return nil, ctx.Err()
			}), nil
		}
		return nil, NoMethod(method)
	})
	client := Connect(t.Context(), ours, 1<<10, nil)
	ctx, cancel := context.WithCancel(t.Context())
	waited := make(chan error)
	go func() { waited <- client.Call(ctx, "wait", nil, nil) }()
	<-started

	var four int
	if err := client.Call(t.Context(), "double", 2, &four); err != nil || four != 4 {
		t.Errorf("got %d, %v", four, err)
	}
	for method, code := range map[string]int64{"double": jsonrpc2.CodeInvalidParams, "other": jsonrpc2.CodeMethodNotFound} {
		if failure, ok := errors.AsType[*jsonrpc2.Error](client.Call(t.Context(), method, "text", nil)); !ok || failure.Code != code {
			t.Errorf("%s: got %v; want %d", method, failure, code)
		}
	}
	cancel()
	if err := <-waited; !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	<-ended
}
