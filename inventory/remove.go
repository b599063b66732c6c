package inventory

import (
	"bytes"
	"regexp"
	"slices"

	"formal/internal/sys/lists"
)

// Promote returns the inventory data without the `proof` key of the rows named.
func Promote(data []byte, names []Name) ([]byte, error) {
	e, err := newEditor(data)
	if err != nil {
		return nil, err
	}
	for i, t := range e.rowTables() {
		if row := &e.want.Rows[i]; row.Pending && slices.Contains(names, row.Name) {
			row.Pending, e.splices = false, append(e.splices, e.keyRemoval(t.Child("proof")))
		}
	}
	return e.verify(e.spliced())
}

var (
	commaAfter = regexp.MustCompile(`^\s*,[ \t]*`)
	restOfLine = regexp.MustCompile(`^[ \t]*(\r?\n|$)`)
)

// removal takes out a key with its comma, or with its line unless a comment is on that.
func (e *editor) removal(start, end int, inline bool) splice {
	before, after := e.data[:start], e.data[end:]
	switch {
	case inline && commaAfter.Match(after):
		return splice{start, end + len(commaAfter.Find(after)), ""}
	case inline:
		return splice{len(bytes.TrimSuffix(bytes.TrimRight(before, " \t"), []byte(","))), end, ""}
	case restOfLine.Match(after):
		return splice{len(bytes.TrimRight(before, " \t")), end + len(restOfLine.Find(after)), ""}
	}
	return splice{start, len(e.data) - len(bytes.TrimLeft(after, " \t")), ""}
}

func (e *editor) keyRemoval(n *node) splice { return e.removal(n.Start, n.End, n.Inline) }

// RemoveRows returns the inventory data without some rows. Comments stay.
func RemoveRows(data []byte, names []Name) ([]byte, error) {
	e, err := newEditor(data)
	if err != nil {
		return nil, err
	}
	isGone := func(row Row) bool { return slices.Contains(names, row.Name) }
	for i, t := range e.rowTables() {
		if isGone(e.want.Rows[i]) {
			e.splices = append(e.splices, e.tableRemoval(t)...)
		}
	}
	e.want.Rows = slices.DeleteFunc(e.want.Rows, isGone)
	return e.verify(e.spliced())
}

func (e *editor) tableRemoval(t namedTable) []splice {
	if t.Braced {
		return []splice{e.keyRemoval(t.node)}
	}
	splices := lists.Map(t.fields, e.keyRemoval)
	if !e.hasHeader(t) {
		return splices
	}
	header := e.removal(bytes.LastIndexByte(e.data[:t.Start], '['), e.keyEnd(t.KeyStart, ']')+1, false)
	// A blank line above it goes too.
	if above := e.lineStart(max(header.start-1, 0)); above < header.start && len(bytes.TrimSpace(e.data[above:header.start])) == 0 {
		header.start = above
	}
	return append(splices, header)
}
