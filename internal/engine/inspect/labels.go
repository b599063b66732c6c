package inspect

import (
	"fmt"

	"formal/internal/engine/cache"
	"formal/internal/lean/leanname"
	"formal/internal/lean/library"
	"formal/internal/lean/term"
)

// holeLabels returns a text for each `sorry` of a declaration. Lean labels one with its place in the source,
// so its copies in the declarations that Lean generates have the same text.
func (c *Catalog) holeLabels(id term.Const) (labels []string) {
	count := c.declaration(id).NumTerms()
	c.withReader(func(r *library.Reader) error {
		if _, err := r.Decode(id, 0, count); err != nil {
			return err
		}
		store := r.Store()
		nodes := store.Nodes
		isSorry := func(n term.Node) bool {
			return n.Kind == term.Constant && c.Name(term.Const(n.A)) == leanname.Of("sorryAx")
		}
		// A node's parts come before it. holes has each `sorryAx TYPE SYNTHETIC`, and whether a label was found for it.
		digests, holes := make([]string, len(nodes)), map[uint32]bool{}
		var digest func(e uint32) string
		digest = func(e uint32) string {
			if n := &nodes[e]; digests[e] == "" {
				switch n.Kind {
				case term.App:
					digests[e] = cache.Key(digest(n.A), digest(n.B))
				case term.String:
					digests[e] = "text " + store.TextOf(term.Text(n.A))
				case term.Constant:
					digests[e] = "constant " + c.Name(term.Const(n.A)).String()
				default:
					digests[e] = fmt.Sprint(n.Kind, n.A)
				}
			}
			return digests[e]
		}
		for e, n := range nodes {
			if n.Kind != term.App {
				continue
			}
			if _, isHole := holes[n.A]; isHole {
				holes[n.A], labels = true, append(labels, digest(n.B))
			} else if f := nodes[n.A]; f.Kind == term.App && isSorry(nodes[f.A]) {
				holes[uint32(e)] = false
			}
		}
		for e, isLabelled := range holes {
			if !isLabelled {
				labels = append(labels, fmt.Sprint(c.Name(id), e))
			}
		}
		return nil
	})
	return labels
}
