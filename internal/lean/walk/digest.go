package walk

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"

	"formal/internal/lean/term"
)

// A digester hashes all of a declaration that the kernel looks at. Such digests are only cached, never stored in users' files.
type digester struct {
	bytes []byte
	// levels is by term.Level, whose numbers differ from one store to the next.
	levels [][sha256.Size]byte
}

// digest takes a store that holds the declaration's terms and no others.
func (w *digester) digest(store *term.Store, d *term.Declaration, terms []term.Expr, number func(term.Const) uint32) [sha256.Size]byte {
	out := fmt.Appendf(w.bytes[:0], "%q %q", d.Name, d.LevelParams)
	words := func(all ...uint32) {
		for _, word := range all {
			out = binary.LittleEndian.AppendUint32(out, word)
		}
	}
	words(uint32(d.Kind), uint32(d.Safety), uint32(d.Height), uint32(d.Height>>32), uint32(len(terms)), uint32(len(store.Nodes)))
	if d.Kind >= term.Quotient {
		out = fmt.Append(out, d.QuotKind, d.NumParams, d.NumIndices, d.NumNested, d.IsRec, d.IsReflexive, d.Index, d.NumFields, d.NumMotives, d.NumMinors, d.K, len(d.Ctors), len(d.All), ";")
		for _, relative := range relativesOf(d) {
			words(number(relative))
		}
		for _, rule := range d.Rules {
			words(uint32(rule.NumFields))
		}
	}
	for _, e := range terms {
		words(uint32(e))
	}
	for i := range store.Nodes {
		n := &store.Nodes[i]
		switch out = append(out, byte(n.Kind)); n.Kind {
		case term.App:
			words(n.A, n.B)
		case term.Sort:
			out = append(out, w.level(store, term.Level(n.A))...)
		case term.Constant:
			words(number(term.Const(n.A)))
			out = append(out, w.level(store, term.Level(n.B))...)
		case term.Proj:
			words(n.A, n.B, number(term.Const(n.C)))
		case term.Nat:
			small, large := store.NatOf(n)
			out = fmt.Appendf(out, "%x %x;", small, large)
		case term.String, term.Invalid:
			if i > 0 {
				out = fmt.Appendf(out, "%q", store.TextOf(term.Text(n.A)))
			}
		default:
			words(n.A, n.B, n.C)
		}
	}
	w.bytes = out
	return sha256.Sum256(out)
}

// level relies on a level's parts having lower numbers than it has.
func (w *digester) level(store *term.Store, l term.Level) []byte {
	for next := term.Level(len(w.levels)); next <= l; next++ {
		n := store.LevelOf(next)
		content := []byte{byte(n.Kind)}
		if n.Kind == term.Param {
			content = append(content, store.NameOf(term.Name(n.A)).String()...)
		} else if next != term.Zero {
			content = append(append(content, w.levels[n.A][:]...), w.levels[n.B][:]...)
		}
		w.levels = append(w.levels, sha256.Sum256(content))
	}
	return w.levels[l][:]
}
