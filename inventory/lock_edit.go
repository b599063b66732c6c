package inventory

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
)

// Move carries a row's seal over to the row under another name or module. It accepts no other change.
func (l *Lock) Move(old, row Row) {
	from, to := old.Name.String(), row.Name.String()
	if at := slices.Index(l.Unsealed, from); at >= 0 {
		l.Unsealed[at] = to
	}
	seal, isSealed := l.Rows[from]
	if !isSealed {
		return
	}
	if old.IsSealedBy(seal.Row) {
		seal.Row = row.Digest()
	}
	if ending := old.Module.File("", ".lean"); old.Module != row.Module {
		folder, _ := strings.CutSuffix(seal.Source, filepath.ToSlash(ending))
		seal.Source = folder + filepath.ToSlash(row.Module.File("", ".lean"))
	}
	delete(l.Rows, from)
	l.Rows[to] = seal
	for i := range l.Definitions {
		if d := &l.Definitions[i]; d.Row == from {
			d.Row = to
		}
	}
}

// Remove drops the seals of some rows, and the definitions that no other row reaches. Version 1 does not say which those are.
func (l *Lock) Remove(names []Name) {
	for _, name := range nameStrings(names) {
		delete(l.Rows, name)
		l.Unsealed = slices.DeleteFunc(l.Unsealed, func(other string) bool { return other == name })
	}
	if l.IsV1 {
		return
	}
	var roots []string
	for row := range maps.Values(l.Rows) {
		roots = slices.AppendSeq(append(roots, row.Uses...), maps.Keys(row.Axioms))
	}
	l.Definitions = slices.SortedFunc(slices.Values(l.Reach(roots)), compareDefinitions)
}
