package inventory

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"formal/internal/leanname"
	"formal/internal/suggest"
	"formal/internal/textfile"
	"formal/internal/tomldoc"
)

type node = tomldoc.Node

// A reader takes typed values out of a document, and keeps the first fault that it meets.
type reader struct {
	file string
	err  error
}

// load reads the file at path with parse.
func load[T any](path string, parse func(name string, data []byte) (*T, error)) (*T, error) {
	data, err := textfile.Read(path, MaxFileSize)
	if err != nil {
		return nil, err
	}
	return parse(filepath.Base(path), data)
}

func open(file string, data []byte) (*reader, *node, error) {
	if len(data) > MaxFileSize {
		return nil, nil, &Error{File: file, Message: fmt.Sprintf("the file is larger than the limit of %d MiB", MaxFileSize>>20)}
	}
	root, err := tomldoc.Parse(data)
	if err != nil {
		return nil, nil, &Error{File: file, Line: err.Line, Message: err.Message, Hint: err.Hint}
	}
	return &reader{file: file}, root, nil
}

func (r *reader) fail(line int, hint, format string, args ...any) {
	if r.err == nil {
		r.err = &Error{File: r.file, Line: line, Message: fmt.Sprintf(format, args...), Hint: hint}
	}
}

// A form says how each key of a table is read into a T.
type form[T any] map[string]func(*reader, *T, *node)

func (f form[T]) keys() []string { return slices.Sorted(maps.Keys(f)) }

// read fills into from entries, which belong to the table that where describes.
func (f form[T]) read(r *reader, into *T, entries []*node, where string) fieldLines {
	lines := make(fieldLines, 0, len(entries))
	for _, n := range entries {
		if r.err != nil {
			break
		}
		if read, ok := f[n.Key]; ok {
			read(r, into, n)
			lines = append(lines, fieldLine{n.Key, n.Line, n.EndLine})
		} else {
			r.fail(n.Line, choose(n.Key, f.keys()), "unknown key %q %s", n.Key, where)
		}
	}
	return lines
}

// choose hints at what was meant by a word that is not one of choices.
func choose(word string, choices []string) string {
	const mostListed = 12
	switch near := suggest.Near(word, choices); {
	case len(near) > 0 && strings.EqualFold(near[0], word):
		return fmt.Sprintf("case matters: write `%s`, once", near[0])
	case len(near) > 0:
		return fmt.Sprintf("did you mean `%s`?", near[0])
	case len(choices) == 0 || len(choices) > mostListed:
		return "define it, or remove it here"
	}
	return "use one of: " + strings.Join(choices, ", ")
}

func (r *reader) require(n *node, what string, keys ...string) {
	for _, key := range keys {
		if child := n.Child(key); r.err == nil && (child == nil || child.IsTable()) {
			r.fail(n.Line, fmt.Sprintf(`add %s = "…"`, key), "%s has no `%s`", what, key)
		}
	}
}

func (r *reader) table(n *node) []*node {
	if !n.IsTable() {
		r.fail(n.Line, "start it with a header in single brackets", "%q must be a table", n.Key)
		return nil
	}
	return n.Children
}

func (r *reader) text(n *node) string {
	text, ok := n.Value.(string)
	if !ok {
		r.fail(n.Line, fmt.Sprintf(`write %s = "…"`, n.Key), "%q must be a string", n.Key)
	}
	return textfile.LF(text)
}

// filled is text that may not be blank.
func (r *reader) filled(n *node) string {
	text := r.text(n)
	if strings.TrimSpace(text) == "" {
		r.fail(n.Line, "fill it in", "%q is blank", n.Key)
	}
	return text
}

func (r *reader) oneOf(n *node, choices ...string) string {
	text := r.text(n)
	if !slices.Contains(choices, text) {
		r.fail(n.Line, choose(text, choices), "%q cannot be %q", n.Key, text)
	}
	return text
}

func (r *reader) flag(n *node) bool {
	value, ok := n.Value.(bool)
	if !ok {
		r.fail(n.Line, fmt.Sprintf("write %s = true, without quotes", n.Key), "%q must be true or false", n.Key)
	}
	return value
}

// texts returns a list of strings, trimmed, and never nil.
func (r *reader) texts(n *node) []string {
	items, ok := n.Value.([]any)
	texts := make([]string, len(items))
	for i, item := range items {
		text, _ := item.(string)
		texts[i] = strings.TrimSpace(textfile.LF(text))
		ok = ok && texts[i] != ""
	}
	if !ok {
		r.fail(n.Line, fmt.Sprintf(`write %s = ["…", "…"]`, n.Key), "%q must be a list of strings, none of them blank", n.Key)
	}
	return texts
}

func (r *reader) name(line int, text string) leanname.Name {
	name, err := leanname.Parse(text)
	if err != nil {
		r.fail(line, "spell it as Lean prints it", "%v", err)
	}
	return name
}

func (r *reader) names(n *node) (names []leanname.Name) {
	for _, text := range r.texts(n) {
		names = append(names, r.name(n.Line, text))
	}
	return names
}

func (r *reader) assumptions(n *node) []string {
	words := r.texts(n)
	for _, word := range words {
		r.name(n.Line, word)
	}
	return words
}

// A namedTable is a table whose key may be dotted, as in [constant.Ns.name].
type namedTable struct {
	*node
	name   string
	fields []*node
}

// named returns the tables under parent that hold a value, or nothing at all, in file order.
func (r *reader) named(parent *node) []namedTable {
	var tables []namedTable
	var visit func(n *node, name string)
	visit = func(n *node, name string) {
		fields := n.Children
		if slices.ContainsFunc(fields, (*node).IsTable) {
			fields = slices.DeleteFunc(slices.Clone(fields), (*node).IsTable)
		}
		if len(fields) > 0 || len(n.Children) == 0 {
			tables = append(tables, namedTable{n, name, fields})
		}
		for _, child := range n.Children {
			if child.IsTable() {
				visit(child, name+"."+child.Key)
			}
		}
	}
	for _, n := range r.table(parent) {
		if !n.IsTable() {
			r.fail(n.Line, fmt.Sprintf(`start each with a header such as [%s."NAME"]`, parent.Key), "%q under [%s] must be a table", n.Key, parent.Key)
			return nil
		}
		visit(n, n.Key)
	}
	slices.SortStableFunc(tables, func(a, b namedTable) int { return a.Start - b.Start })
	return tables
}

// once fails if id was already seen in another table.
func (r *reader) once(seen map[string]namedTable, id string, t namedTable) {
	if first, ok := seen[id]; ok {
		r.fail(t.Line, "keep one of the two", "%q repeats %q of line %d", t.name, first.name, first.Line)
	}
	seen[id] = t
}
