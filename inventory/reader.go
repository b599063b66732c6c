package inventory

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"formal/internal/text/textfile"
	"formal/internal/text/tomldoc"
	"formal/internal/text/tomlform"
)

type (
	node     = tomldoc.Node
	fields   = tomlform.Fields
	optional = tomlform.Optional
)

// A reader adds what is particular to this package's files.
type reader struct{ *tomlform.Reader }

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
	r, root, err := tomlform.Open(file, data)
	return &reader{r}, root, err
}

// withResolveHint names the command that mends an inventory or a lock with a merge conflict.
func withResolveHint(err error, data []byte) error {
	if fault, ok := errors.AsType[*Error](err); ok && tomldoc.HasConflict(data) {
		fault.Hint = "run `formal resolve`, or if git's merge is over, mend the file by hand"
	}
	return err
}

// A namedTable is a table whose key may be dotted, as in [constant.Ns.name].
type namedTable struct {
	*node
	name   string
	fields []*node
}

// namedTables returns the tables under parent that hold a value, or nothing at all, in file order.
func (r *reader) namedTables(parent *node) []namedTable {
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
	for _, n := range r.Table(parent) {
		if !n.IsTable() {
			r.Fail(n.Line, fmt.Sprintf(`start each with a header such as [%s."NAME"]`, parent.Key), "%q under [%s] must be a table", n.Key, parent.Key)
			return nil
		}
		visit(n, n.Key)
	}
	slices.SortStableFunc(tables, func(a, b namedTable) int { return a.Start - b.Start })
	return tables
}

// checkUnique fails if id was already seen in another table.
func (r *reader) checkUnique(seen map[string]namedTable, id string, t namedTable) {
	if first, ok := seen[id]; ok {
		r.Fail(t.Line, "keep one of the two", "%q repeats %q of line %d", t.name, first.name, first.Line)
	}
	seen[id] = t
}
