package daemon

import (
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"
	"strings"
	"sync"
	"testing"
	"time"

	"formal/internal/dev/leantest"
	"formal/internal/live/rpc"
	"formal/internal/report"
	"formal/internal/sys/framing"
)

func (s served) protocol(t *testing.T) {
	s.dial(t, Listeners{}).expectFindings()
	w := s.wire(t)
	w.send(`{"jsonrpc":"2.0","id":"a","method":"formal/footprint","params":{"name":"loose"}}`)
	got := w.receive()
	for key, want := range map[string]any{
		"name": "loose", "module": "P", "statement": "∀ (a b : Prop), (a ↔ b) → a = b", "assumptions": []any{"propext"}, "verdict": "ok", "inventoried": false,
	} {
		if got.ID != "a" || !reflect.DeepEqual(got.Result[key], want) {
			t.Errorf("%s should be %v in %+v", key, want, got)
		}
	}
	for _, bad := range []struct {
		method, params string
		number         int
		code           string
	}{
		{"formal/footprint", `{"name":"nothing"}`, -32803, CodeUnknownName},
		{"formal/footprint", `{}`, -32602, "InvalidParams"},
		{"formal/why", `{"name":7}`, -32602, "InvalidParams"},
		{"formal/nothing", `{}`, -32601, "MethodNotFound"},
	} {
		w.send(fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":%q,"params":%s}`, bad.method, bad.params))
		w.expectError(bad.number, bad.code)
	}

	// A client that has only stopped writing still gets its answer.
	w.send(`{"jsonrpc":"2.0","id":2,"method":"formal/check","params":{}}`)
	_ = w.CloseWrite()
	if got := w.receive(); got.Result["schema"] != report.ReportSchema {
		t.Errorf("a check gave %+v", got)
	}

	if f := s.dial(t, Listeners{}).expect("Nat.add_comm", report.OK); !strings.HasPrefix(f.Module, "Init.") {
		t.Errorf("a constant of the toolchain: %+v", f)
	}
}

func (s served) malformedClients(t *testing.T) {
	c := s.dial(t, Listeners{})
	framed := func(body string) string { return fmt.Sprintf("Content-Length: %d\r\n\r\n%s", len(body), body) }
	for _, input := range []string{
		"hello\r\n\r\n", "Content-Length: -1\r\n\r\n", fmt.Sprintf("Content-Length: %d\r\n\r\n", MaxRequestSize+1),
		framed("{"), framed("{}"), framed("null"), framed("[]"), framed("[null]"), framed(`{"id":{},"method":"formal/status"}`),
		framed(`[{"jsonrpc":"2.0","id":1,"method":"formal/status"}]`),
	} {
		t.Run(input, func(t *testing.T) {
			w := s.wire(t)
			_, _ = io.WriteString(w, input)
			w.expectError(-32700, "ParseError")
			if _, err := io.ReadAll(w.reader); err != nil {
				t.Errorf("the connection should end, but: %v", err)
			}
		})
	}
	c.expect("top", report.OK)
}

func (s served) slowClients(t *testing.T) {
	_, _ = io.WriteString(s.wire(t), "Content-Length: 100\r\n\r\n{")
	// One asks and never reads, until the daemon can write no more to it.
	deaf := s.wire(t)
	request := map[string]any{"jsonrpc": "2.0", "id": 1, "method": methodWhy, "params": params{Name: "side"}}
	var err error
	for err == nil {
		_ = deaf.SetWriteDeadline(time.Now().Add(200 * time.Millisecond))
		err = framing.Codec{}.WriteObject(deaf, request)
	}
	if !errors.Is(err, os.ErrDeadlineExceeded) {
		t.Fatal(err)
	}

	var others sync.WaitGroup
	for range 16 {
		c := s.dial(t, Listeners{})
		others.Go(func() {
			for range 20 {
				if f, err := c.Footprint(c.ctx, "base", ""); err != nil || f.Module != "P.Base" {
					t.Errorf("got %+v, %v", f, err)
				}
			}
		})
	}
	others.Wait()
	s.dial(t, Listeners{}).expectFindings()
	if clients := s.status().Clients; clients < 19 {
		t.Errorf("the others were served only once a slow client was dropped: %d are left", clients)
	}

	for range maxUnread + 2 {
		s.broadcast(methodRefreshed, struct{}{})
		time.Sleep(time.Millisecond)
	}
	leantest.Await(t, "the client that reads no news to be dropped", func() bool {
		_ = deaf.SetWriteDeadline(time.Now().Add(time.Second))
		_, err := deaf.Write(nil)
		return err != nil
	})
}

// flood opens as many requests as a client may, and more. The engine must be busy.
func (w wire) flood() {
	defer w.Close()
	const check = `{"jsonrpc":"2.0","id":%d,"method":"formal/check"}`
	for id := range rpc.MaxPending + 1 {
		w.send(fmt.Sprintf(check, id))
	}
	w.expectError(-32803, "TooManyRequests")
	w.send(fmt.Sprintf(check, 1))
	w.expectError(-32600, "InvalidRequest")
}
