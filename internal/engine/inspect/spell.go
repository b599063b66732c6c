package inspect

import (
	"fmt"
	"slices"

	"formal/internal/lean/library"
	"formal/internal/lean/plain"
	"formal/internal/lean/term"
	"formal/internal/sys/lists"
)

func (c *Comparison) spell(id term.Const, index int) string {
	text, err := plain.Term(c.Library, id, index)
	c.note(err)
	return text
}

func (c *Comparison) spellDeclaration(id term.Const) string {
	d := c.declaration(id)
	text := fmt.Sprintf("%s %s : %s", d.Kind, d.Name.UserFacing(), c.spell(id, 0))
	if d.HasValue() && d.Kind != term.Theorem && !c.holes[id] {
		text += " := " + c.spell(id, 1)
	}
	for _, ctor := range lists.Filter(d.Ctors, func(ctor term.Const) bool { return ctor != 0 }) {
		text += fmt.Sprintf(" | %s : %s", c.Name(ctor).UserFacing(), c.spell(ctor, 0))
	}
	return text
}

// A body is printed with at most this many of the definitions under it.
const mostSpelt = 100

// spellBody prints what fills a hole, and then the solution's own definitions under it, where the real answer may be.
func (c *Comparison) spellBody(hole term.Const) string {
	text, found := c.spell(hole, 1), []term.Const{hole}
	for i := 0; i < len(found); i++ {
		if i > mostSpelt {
			return text + "\nwhere …"
		} else if i > 0 {
			text += "\nwhere " + c.spellDeclaration(found[i])
		}
		for _, used := range c.usedBy(found[i]) {
			if c.modules[c.Home(used).Index].Untrusted && c.declaration(used).Kind != term.Theorem && !slices.Contains(found, used) && len(found) <= mostSpelt+1 {
				found = append(found, used)
			}
		}
	}
	return text
}

func (c *Comparison) usedBy(id term.Const) (used []term.Const) {
	count := min(c.declaration(id).NumTerms(), 2)
	c.withReader(func(r *library.Reader) error {
		_, err := r.Decode(id, 0, count)
		for _, n := range r.Store().Nodes {
			if n.Kind == term.Constant {
				used = append(used, term.Const(n.A))
			}
		}
		return err
	})
	return used
}
