package inventory

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"

	"formal/internal/text/tomldoc"
)

func editRow(data []byte, name Name) (e *editor, t namedTable, at int, err error) {
	if e, err = newEditor(data); err != nil {
		return nil, t, 0, err
	}
	if at = slices.IndexFunc(e.want.Rows, func(row Row) bool { return row.Name == name }); at < 0 {
		return nil, t, 0, &Error{File: FileName, Message: fmt.Sprintf("there is no row %q", name)}
	}
	return e, e.rowTables()[at], at, nil
}

var (
	simpleKey = regexp.MustCompile(`^(?:"(?:[^"\\]|\\.)*"|'[^']*'|[\w-]+)`)
	// stringOrComment finds the strings of a list, and the comments in which they do not count.
	stringOrComment = regexp.MustCompile(`#.*|"(?:[^"\\]|\\.)*"|'[^']*'`)
)

// keyEnd returns where closer follows the part of a key that starts at an offset.
func (e *editor) keyEnd(at int, closer byte) int {
	at += len(simpleKey.Find(e.data[at:]))
	return at + bytes.IndexByte(e.data[at:], closer)
}

// RenameTarget gives a target of the claim another name, and reports whether there was one.
func (inv *Inventory) RenameTarget(old Name, key string) (renamed bool) {
	for i := 0; inv.Claim != nil && i < len(inv.Claim.Targets); i++ {
		if CanonicalAssumption(inv.Claim.Targets[i]) == old.String() {
			inv.Claim.Targets[i], renamed = key, true
		}
	}
	return renamed
}

// RenameRow returns the inventory data with another name for a row, among the claim's targets too.
func RenameRow(data []byte, old, name Name) (edited []byte, err error) {
	// A key may or may not spell out the table that it is in. Only one of the two reads back.
	for _, table := range []string{"constant.", ""} {
		e, t, at, openErr := editRow(data, old)
		if openErr != nil {
			return nil, openErr
		}
		key := table + tomldoc.Quote(name.String())
		e.want.Rows[at].Key, e.want.Rows[at].Name = name.String(), name
		if e.hasHeader(t) || t.Braced {
			e.splices = append(e.splices, splice{t.Start, t.KeyStart + len(simpleKey.Find(data[t.KeyStart:])), key})
		} else {
			for _, field := range t.fields {
				e.splices = append(e.splices, splice{field.Start, field.KeyStart, key + "."})
			}
		}
		if e.want.RenameTarget(old, name.String()) {
			e.renameItems(e.root.Child("claim").Child("targets"), old, name)
		}
		if edited, err = e.verify(e.spliced()); err == nil {
			break
		}
	}
	return edited, err
}

func (e *editor) renameItems(list *node, old, name Name) {
	start, items := e.keyEnd(list.KeyStart, '='), list.Value.([]any)
	for _, span := range stringOrComment.FindAllIndex(e.data[start:list.End], -1) {
		if e.data[start+span[0]] == '#' || len(items) == 0 {
			continue
		}
		if CanonicalAssumption(fmt.Sprint(items[0])) == old.String() {
			e.splices = append(e.splices, splice{start + span[0], start + span[1], tomldoc.Quote(name.String())})
		}
		items = items[1:]
	}
}
