// Package tomldoc reads TOML into a tree that knows where each key stands, so
// that messages can give lines and edits can leave the rest of a file alone.
//
// BurntSushi/toml decides what is valid and what each value is. It keeps no
// offsets, so those come from go-toml's scanner.
package tomldoc

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"

	"formal/internal/text/textfile"

	"github.com/BurntSushi/toml"
)

// A Node is a key with its value.
type Node struct {
	Key string
	// Value is as BurntSushi/toml decodes it, but read a table through Children.
	Value any
	// Children are a table's keys, or the tables of a [[list]], in file order.
	Children []*Node
	// Line and EndLine span the header, or the key and its value.
	Line, EndLine int
	// The byte offsets of `dotted.key = value`: its start, the last part of
	// the key, a string value, and its end. A header has only Start.
	Start, KeyStart, ValueStart, End int
	// Inline says that the key stands between braces; Braced, that its value is such a table.
	Inline, Braced bool
	// LastEnd is where the last entry of a Braced table ends, or else just after its brace.
	LastEnd int

	index map[string]*Node
	list  bool
}

// IsTable reports whether n's value is a table.
func (n *Node) IsTable() bool {
	_, ok := n.Value.(map[string]any)
	return ok
}

// IsList reports whether n was written as [[key]].
func (n *Node) IsList() bool { return n.list }

// Child returns the child with this key, or nil.
func (n *Node) Child(key string) *Node {
	if n.index != nil {
		return n.index[key]
	}
	for _, child := range n.Children {
		if child.Key == key {
			return child
		}
	}
	return nil
}

// An Error is a fault at a line; Line is 0 if it is the whole file's.
type Error struct {
	Line          int
	Message, Hint string
}

func (e *Error) Error() string { return e.Message }

// Parse reads a document. Offsets count from the start of data, byte-order mark included.
func Parse(data []byte) (*Node, *Error) {
	if err := checkText(data); err != nil {
		return nil, err
	}
	body := bytes.TrimPrefix(data, []byte(textfile.BOM))
	// The scan goes first because it refuses the deep nesting that would slow the decoder.
	root, scanErr := scan(body, len(data)-len(body))
	if scanErr != nil && scanErr.Hint == tooDeep {
		return nil, scanErr
	}
	var values map[string]any
	if _, err := toml.Decode(string(body), &values); err != nil {
		var syntax toml.ParseError
		if errors.As(err, &syntax) {
			return nil, &Error{syntax.Position.Line, syntax.Message, syntaxHint}
		}
		return nil, &Error{0, err.Error(), syntaxHint}
	}
	if scanErr != nil {
		return nil, scanErr
	}
	return root, root.attach(values)
}

const syntaxHint = `this is not valid TOML; quote keys that hold more than letters, digits, _ and -, and put text with \ or " between '''`

func checkText(data []byte) *Error {
	const saveAs = "save the file as UTF-8"
	if bytes.HasPrefix(data, []byte("\xff\xfe")) || bytes.HasPrefix(data, []byte("\xfe\xff")) {
		return &Error{1, "the file is UTF-16", saveAs}
	}
	number := 0
	for line := range bytes.Lines(data) {
		number++
		// Inside a multi-line string a conflict would be valid TOML.
		if isConflictMarker(line) {
			return &Error{number, "the file holds a merge conflict", "resolve it, and delete the <<<<<<<, ======= and >>>>>>> lines"}
		}
		if bytes.IndexByte(bytes.TrimRight(line, "\r\n"), '\r') >= 0 {
			return &Error{number, "a line ends in a carriage return alone", "save the file with LF or CRLF line ends"}
		}
		if !utf8.Valid(line) {
			return &Error{number, "the file is not UTF-8", saveAs}
		}
	}
	return nil
}

// HasConflict reports whether data holds the markers of a merge conflict.
func HasConflict(data []byte) bool {
	return slices.ContainsFunc(bytes.Split(data, []byte("\n")), isConflictMarker)
}

func isConflictMarker(line []byte) bool {
	line = bytes.TrimPrefix(line, []byte(textfile.BOM))
	return bytes.HasPrefix(line, []byte("<<<<<<<")) || bytes.HasPrefix(line, []byte(">>>>>>>"))
}

// attach gives each node its value. It fails where the two libraries see different keys.
func (n *Node) attach(value any) *Error {
	n.Value = value
	table, _ := value.(map[string]any)
	list, _ := value.([]map[string]any)
	if value == nil || n.list && len(list) != len(n.Children) || !n.list && len(table) != len(n.Children) {
		return &Error{n.Line, fmt.Sprintf("key %q is defined in two ways", n.Key), syntaxHint}
	}
	for i, child := range n.Children {
		value := table[child.Key]
		if n.list {
			value = list[i]
		}
		if err := child.attach(value); err != nil {
			return err
		}
	}
	return nil
}
