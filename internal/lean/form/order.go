package form

import (
	"slices"
	"sync"

	"formal/internal/lean/leanname"
	"formal/internal/lean/term"
)

// Orders remembers the answers of UniverseOrder. It is safe for concurrent use.
type Orders struct{ known sync.Map }

// UniverseOrder returns a declaration's universe parameters as they first occur in its shape, and then the rest.
// A `universe` line can reorder the declared list, but not this one.
func UniverseOrder(c Context, id term.Const) []leanname.Name {
	d := c.Query.Declaration(id)
	if len(d.LevelParams) < 2 || c.InToolchain(id) || slices.Contains(c.ordering, id) {
		return d.LevelParams
	}
	if order, known := c.Orders.known.Load(id); known {
		return order.([]leanname.Name)
	}
	// Only what the kernel refuses leads back to itself from here.
	c.ordering = append(slices.Clip(c.ordering), id)
	w := newWriter(c)
	w.node(c.Query.Term(id, 0), &scope{}, false)
	if len(w.universes) < len(d.LevelParams) && d.Kind == term.Definition && d.Safety == term.Safe {
		w.node(c.Query.Term(id, 1), &scope{}, false)
	}
	rank := func(name leanname.Name) int {
		if at := slices.Index(w.universes, c.Store.Param(name)); at >= 0 {
			return at
		}
		return len(w.universes)
	}
	order := slices.SortedStableFunc(slices.Values(d.LevelParams), func(a, b leanname.Name) int { return rank(a) - rank(b) })
	c.Orders.known.Store(id, order)
	return order
}
