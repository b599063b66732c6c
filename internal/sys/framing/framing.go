// Package framing carries JSON-RPC messages with Content-Length headers, up to a limit.
package framing

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
)

const maxHeaderLines = 16

// A Codec is a jsonrpc2.ObjectCodec that, unlike the library's, refuses oversized input.
type Codec struct {
	// Limit is the size of the largest message to read, in bytes.
	Limit int
}

// WriteObject writes one message.
func (Codec) WriteObject(w io.Writer, message any) error {
	body, err := json.Marshal(message)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, "Content-Length: %d\r\n\r\n%s", len(body), body)
	return err
}

// ReadObject reads one message. The reader's buffer bounds a header line.
func (c Codec) ReadObject(r *bufio.Reader, message any) error {
	length, err := readHeader(r)
	if err != nil {
		return err
	}
	if length > c.Limit {
		return fmt.Errorf("a message of %d bytes is over the limit of %d", length, c.Limit)
	}
	// Memory follows the bytes that arrive, not the length that is claimed.
	body, err := io.ReadAll(io.LimitReader(r, int64(length)))
	if err != nil {
		return err
	}
	if len(body) < length {
		return io.ErrUnexpectedEOF
	}
	return json.Unmarshal(body, message)
}

func readHeader(r *bufio.Reader) (length int, err error) {
	length = -1
	for range maxHeaderLines {
		line, err := r.ReadSlice('\n')
		if err != nil {
			return 0, err
		}
		name, value, isField := strings.Cut(strings.TrimSpace(string(line)), ":")
		switch {
		case name == "" && !isField && length >= 0:
			return length, nil
		case !isField:
			return 0, fmt.Errorf("expected a Content-Length header, got %.40q", line)
		case strings.EqualFold(name, "Content-Length"):
			if length, err = strconv.Atoi(strings.TrimSpace(value)); err != nil || length < 0 {
				return 0, fmt.Errorf("bad Content-Length %.40q", value)
			}
		}
	}
	return 0, errors.New("too many header lines")
}
