package rpc

import (
	"cmp"
	"errors"
	"io"
	"net"
	"time"

	"formal/internal/sys/framing"

	"github.com/sourcegraph/jsonrpc2"
)

// A peer on a socket that takes no bytes for this long is dropped.
const writeTimeout = 30 * time.Second

// A stream says why it ends on bad input, and lets a peer that has only stopped writing have its answers.
type stream struct {
	jsonrpc2.ObjectStream
	link       io.Writer
	hasPending func() bool
}

func newStream(link io.ReadWriteCloser, limit int, hasPending func() bool) stream {
	return stream{jsonrpc2.NewBufferedStream(link, framing.Codec{Limit: limit}), link, hasPending}
}

func (s stream) renewDeadline() {
	if socket, ok := s.link.(net.Conn); ok {
		_ = socket.SetWriteDeadline(time.Now().Add(writeTimeout))
	}
}

func (s stream) WriteObject(message any) error {
	s.renewDeadline()
	return s.ObjectStream.WriteObject(message)
}

func (s stream) ReadObject(message any) error {
	err := s.ObjectStream.ReadObject(message)
	if errors.Is(err, io.EOF) {
		for s.hasPending() && s.isConnected() {
			time.Sleep(20 * time.Millisecond)
		}
	} else if err != nil {
		_ = s.WriteObject(map[string]any{"jsonrpc": "2.0", "id": nil, "error": Errorf(jsonrpc2.CodeParseError, "ParseError", "%v", err)})
	}
	return err
}

// isConnected sends no bytes, which fails only once a socket's peer has gone altogether.
func (s stream) isConnected() bool {
	s.renewDeadline()
	_, err := s.link.Write(nil)
	return err == nil
}

// Link joins two pipes, such as standard input and output.
func Link(in io.ReadCloser, out io.WriteCloser) io.ReadWriteCloser { return pipes{in, out} }

type pipes struct {
	io.ReadCloser
	io.WriteCloser
}

func (p pipes) Close() error { return cmp.Or(p.ReadCloser.Close(), p.WriteCloser.Close()) }
