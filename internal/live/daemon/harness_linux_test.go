package daemon

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"formal/internal/dev/leantest"
	"formal/internal/engine"
	"formal/internal/report"
	"formal/internal/sys/framing"
)

// A served is a package with a daemon on its socket.
type served struct {
	*Daemon
	root string
}

func serve(t *testing.T, options engine.Options, files map[string]string) served {
	// A test's own folder may be too deep for a socket.
	runtime, err := os.MkdirTemp("", "run")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(runtime) })
	t.Setenv("XDG_RUNTIME_DIR", runtime)
	options.Root = leantest.Package(t, files)
	socket, err := Listen(options.Root)
	if err != nil {
		t.Fatal(err)
	}
	d, err := Start(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		d.Run(socket, 0)
	}()
	t.Cleanup(func() { <-ended })
	return served{d, options.Root}
}

// save writes a file in place, as many editors do, but never leaves it empty for the daemon to report on.
func (s served) save(t *testing.T, name, text string) {
	t.Helper()
	file, err := os.OpenFile(filepath.Join(s.root, name), os.O_WRONLY|os.O_CREATE, 0o644)
	if err != nil {
		t.Fatal(err)
	}
	_, err = file.WriteString(text)
	if size, _ := file.Seek(0, io.SeekEnd); size > int64(len(text)) {
		err = errors.Join(err, file.Truncate(int64(len(text))))
	}
	if err := errors.Join(err, file.Close()); err != nil {
		t.Fatal(err)
	}
}

func (s served) read(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(s.root, name))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// A tester is a client whose requests must succeed.
type tester struct {
	*Client
	t   *testing.T
	ctx context.Context
}

func (s served) dial(t *testing.T, listeners Listeners) tester {
	ctx, cancel := context.WithTimeout(t.Context(), leantest.HangLimit)
	t.Cleanup(cancel)
	c, err := Dial(ctx, s.root, listeners)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(c.Close)
	return tester{c, t, ctx}
}

// expect asks until the answer is one that the daemon keeps, so that a later change has something to outdate.
func (c tester) expect(name string, verdict report.Code) (f *report.Footprint) {
	c.t.Helper()
	for range 2 {
		var err error
		if f, err = c.Footprint(c.ctx, name, ""); err != nil || f.Verdict != verdict {
			c.t.Fatalf("`%s` should be %s, but got %+v, %v", name, verdict, f, err)
		}
		time.Sleep(settleTime)
	}
	return f
}

// expectFindings runs a check, and compares the code and the constant of each finding.
func (c tester) expectFindings(want ...string) {
	c.t.Helper()
	report, err := c.Check(c.ctx)
	if err != nil {
		c.t.Fatal(err)
	}
	var got []string
	for _, f := range report.AllFindings() {
		got = append(got, string(f.Code)+" "+f.Constant)
	}
	if !slices.Equal(got, want) {
		c.t.Fatalf("the check found %q, not %q", got, want)
	}
}

// expectError returns the place that the error names.
func expectError(t *testing.T, err error, code string) report.Location {
	t.Helper()
	failure, ok := errors.AsType[*Error](err)
	if !ok || failure.Code != code {
		t.Fatalf("the error should be %s, but is %#v", code, err)
	}
	return failure.Location
}

// A wire is a client that knows only the framing.
type wire struct {
	*net.UnixConn
	t      *testing.T
	reader *bufio.Reader
}

type response struct {
	ID     any
	Method string
	Result map[string]any
	Error  struct {
		Code int
		Data struct{ Code string }
	}
}

func (s served) wire(t *testing.T) wire {
	link, err := net.DialUnix("unix", nil, &net.UnixAddr{Name: socketPath(s.root)})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = link.Close() })
	_ = link.SetDeadline(time.Now().Add(leantest.HangLimit))
	return wire{link, t, bufio.NewReader(link)}
}

func (w wire) send(message string) {
	w.t.Helper()
	if err := (framing.Codec{}).WriteObject(w, json.RawMessage(message)); err != nil {
		w.t.Fatal(err)
	}
}

// receive returns the next message that is not a notification.
func (w wire) receive() response {
	w.t.Helper()
	for {
		var r response
		if err := (framing.Codec{Limit: maxAnswerSize}).ReadObject(w.reader, &r); err != nil {
			w.t.Fatal(err)
		}
		if r.Method == "" {
			return r
		}
	}
}

func (w wire) expectError(number int, code string) {
	w.t.Helper()
	if got := w.receive(); got.Error.Code != number || got.Error.Data.Code != code {
		w.t.Fatalf("got %+v, not the error %d %s", got, number, code)
	}
}
