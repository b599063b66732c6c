// Package tomlform takes typed values out of a TOML file that a user wrote, and
// refuses anything else with the line and the likely fix.
package tomlform

import (
	"fmt"
	"strings"

	"formal/internal/lean/leanname"
	"formal/internal/text/suggest"
	"formal/internal/text/textfile"
	"formal/internal/text/tomldoc"
)

type node = tomldoc.Node

// An Error is a fault in a file, with the likely fix.
type Error struct {
	File string
	// Line is 0 for a fault of the whole file.
	Line    int
	Message string
	Hint    string
	// Cause is a sentinel that errors.Is finds, if any.
	Cause error
}

func (e *Error) Error() string {
	text := fmt.Sprintf("%s:%d: %s", e.File, e.Line, e.Message)
	if e.Line == 0 {
		text = e.File + ": " + e.Message
	}
	if e.Hint != "" {
		text += "\n  " + e.Hint
	}
	return text
}

func (e *Error) Unwrap() error { return e.Cause }

// A Reader keeps the first fault that it meets.
type Reader struct {
	// File is the name in messages.
	File string
	Err  error
}

// Open parses a document; file is its name, for messages.
func Open(file string, data []byte) (*Reader, *tomldoc.Node, error) {
	root, err := tomldoc.Parse(data)
	if err != nil {
		return nil, nil, &Error{File: file, Line: err.Line, Message: err.Message, Hint: err.Hint}
	}
	return &Reader{File: file}, root, nil
}

// Fail records a fault, unless there is one already.
func (r *Reader) Fail(line int, hint, format string, args ...any) {
	if r.Err == nil {
		r.Err = &Error{File: r.File, Line: line, Message: fmt.Sprintf(format, args...), Hint: hint}
	}
}

// Require fails unless the table n, which what describes, has a value for each key.
func (r *Reader) Require(n *node, what string, keys ...string) {
	for _, key := range keys {
		if child := n.Child(key); r.Err == nil && (child == nil || child.IsTable()) {
			r.Fail(n.Line, fmt.Sprintf(`add %s = "…"`, key), "%s has no `%s`", what, key)
		}
	}
}

// Table returns the entries of a table.
func (r *Reader) Table(n *node) []*node {
	if !n.IsTable() {
		r.Fail(n.Line, "start it with a header in single brackets", "%q must be a table", n.Key)
		return nil
	}
	return n.Children
}

// Text returns a string, with LF line ends.
func (r *Reader) Text(n *node) string {
	text, ok := n.Value.(string)
	if !ok {
		r.Fail(n.Line, fmt.Sprintf(`write %s = "…"`, n.Key), "%q must be a string", n.Key)
	}
	return textfile.LF(text)
}

// Texts returns a list of strings, trimmed, and never nil.
func (r *Reader) Texts(n *node) []string {
	items, ok := n.Value.([]any)
	texts := make([]string, len(items))
	for i, item := range items {
		text, _ := item.(string)
		texts[i] = strings.TrimSpace(textfile.LF(text))
		ok = ok && texts[i] != ""
	}
	if !ok {
		r.Fail(n.Line, fmt.Sprintf(`write %s = ["…", "…"]`, n.Key), "%q must be a list of strings, none of them blank", n.Key)
	}
	return texts
}

// Name reads a Lean name.
func (r *Reader) Name(line int, text string) leanname.Name {
	name, err := leanname.Parse(text)
	if err != nil {
		r.Fail(line, "spell it as Lean prints it", "%v", err)
	}
	return name
}

// Choose returns the hint for a word that is not one of choices.
func Choose(word string, choices []string) string {
	const maxListed = 12
	switch near := suggest.Near(word, choices); {
	case len(near) > 0 && strings.EqualFold(near[0], word):
		return fmt.Sprintf("case matters: write `%s`, once", near[0])
	case len(near) > 0:
		return fmt.Sprintf("did you mean `%s`?", near[0])
	case len(choices) == 0 || len(choices) > maxListed:
		return "define it, or remove it here"
	}
	return "use one of: " + strings.Join(choices, ", ")
}
