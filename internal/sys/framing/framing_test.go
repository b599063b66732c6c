package framing

import (
	"bufio"
	"bytes"
	"reflect"
	"strings"
	"testing"
)

func TestBadInputNamesItsCause(t *testing.T) {
	for input, want := range map[string]string{
		"hello\r\n\r\n":                 "expected a Content-Length",
		"Content-Type: x\r\n\r\n{}":     "expected a Content-Length",
		"Content-Length: -1\r\n\r\n":    "bad Content-Length",
		"Content-Length: 101\r\n\r\n":   "over the limit of 100",
		"Content-Length: 5\r\n\r\n{}":   "unexpected EOF",
		strings.Repeat("A: b\r\n", 100): "too many header lines",
		strings.Repeat("x", 10000):      "buffer full",
	} {
		if err := (Codec{100}).ReadObject(bufio.NewReader(strings.NewReader(input)), new(any)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.30q: got %v, want %q", input, err, want)
		}
	}
}

// Whatever is read can be written, and reads back the same with nothing left over.
func FuzzRoundTrip(f *testing.F) {
	f.Add([]byte("Content-Length: 11\r\n\r\n{\"a\":\"é\"} "))
	f.Add([]byte("content-length:2\nContent-Type: x\n\n[]"))
	f.Fuzz(func(t *testing.T, input []byte) {
		var first, second any
		if (Codec{1 << 16}).ReadObject(bufio.NewReader(bytes.NewReader(input)), &first) != nil {
			return
		}
		var wire bytes.Buffer
		codec, reader := Codec{1 << 20}, bufio.NewReader(&wire)
		if codec.WriteObject(&wire, first) != nil || codec.ReadObject(reader, &second) != nil || !reflect.DeepEqual(first, second) || reader.Buffered() > 0 {
			t.Errorf("%v became %v", first, second)
		}
	})
}
