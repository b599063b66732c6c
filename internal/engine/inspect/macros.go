package inspect

import (
	"regexp"
	"slices"

	"formal/internal/lean/decl"
	"formal/internal/lean/leanname"
	"formal/internal/lean/library"
	"formal/internal/lean/term"
)

// macroType matches the types of the code that gives source text its meaning.
var macroType = regexp.MustCompile(`^Lean\..*(Macro|Elab|Tactic|Parser|ParserDescr)$`)

// Macros returns the parsers, macros and elaborators that a module declares. It goes by their types, since a local one leaves no other trace.
func (c *Catalog) Macros(module leanname.Name) (macros []decl.Decl) {
	m := c.Module(module)
	for id := m.First; id < m.End(); id++ {
		if c.declaration(id).Kind != term.Theorem && macroType.MatchString(c.typeName(id).String()) {
			macros = append(macros, c.Describe(id))
		}
	}
	slices.SortFunc(macros, func(a, b decl.Decl) int { return slices.Compare(a.Range[:], b.Range[:]) })
	// One command may declare several.
	return slices.CompactFunc(macros, func(a, b decl.Decl) bool { return a.Range == b.Range && a.Range != decl.Range{} })
}

// typeName returns the constant that is a declaration's whole type, if there is one.
func (c *Catalog) typeName(id term.Const) (name leanname.Name) {
	c.withReader(func(r *library.Reader) error {
		terms, err := r.Decode(id, 0, 1)
		if err == nil && r.Store().Nodes[terms[0]].Kind == term.Constant {
			name = c.Name(term.Const(r.Store().Nodes[terms[0]].A))
		}
		return err
	})
	return name
}
