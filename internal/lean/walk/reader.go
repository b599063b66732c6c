package walk

import (
	"slices"

	"formal/internal/lean/library"
	"formal/internal/lean/term"
)

// A reader turns declarations into nodes.
type reader struct {
	*library.Reader
	// places has, for each constant, its place among the edges of the declaration that last used it.
	places   []place
	edges    []term.Const
	digester digester
}

type place struct {
	user  term.Const
	index uint32
}

func (r *reader) read(c term.Const, withDigest bool) (Node, error) {
	d, err := r.Declaration(c)
	if err != nil {
		return Node{}, err
	}
	store, home := r.Store(), r.Home(c)
	store.Reset()
	terms, err := r.Decode(c, 0, d.NumTerms())
	if err != nil {
		return Node{}, err
	}
	r.places, r.edges = append(r.places, make([]place, r.Len()-len(r.places))...), r.edges[:0]
	fault := ""
	link := func(used term.Const) {
		if used == 0 {
			fault = "it belongs with a declaration that its module's imports do not declare"
		}
		for ; used != 0 && r.places[used].user != c; used = r.Before(home, used) {
			r.places[used], r.edges = place{c, uint32(len(r.edges))}, append(r.edges, used)
		}
	}
	for i := range store.Nodes[1:] {
		switch n := &store.Nodes[1+i]; n.Kind {
		case term.Constant:
			link(term.Const(n.A))
		case term.Proj:
			link(term.Const(n.C))
		case term.Invalid:
			fault = "it uses " + store.TextOf(term.Text(n.A))
		}
	}
	for _, relative := range relativesOf(d) {
		link(relative)
	}
	node := Node{Edges: slices.Clone(r.edges), Kind: d.Kind, ProvesNothing: d.Safety != term.Safe, isRead: true}
	if node.Family, err = r.family(d); err != nil {
		return Node{}, err
	}
	if node.ProvesNothing {
		fault = ""
	}
	if d.Kind == term.Quotient && !home.InToolchain {
		fault = "only Lean's own library declares quotients"
	}
	if d.Name != r.Name(c) {
		fault = "it is stored under another name than its own"
	}
	if fault != "" || withDigest {
		node.Extra = &Extra{Fault: fault}
	}
	if withDigest {
		node.Digest = r.digester.digest(store, d, terms, func(used term.Const) uint32 { return r.places[used].index })
	}
	return node, nil
}

// relativesOf lists what a declaration refers to outside its terms.
func relativesOf(d *term.Declaration) []term.Const {
	relatives := slices.Concat(d.Ctors, d.All)
	if d.Kind == term.Constructor {
		relatives = append(relatives, d.Induct)
	}
	for _, rule := range d.Rules {
		relatives = append(relatives, rule.Ctor)
	}
	return relatives
}

func (r *reader) family(d *term.Declaration) (first term.Const, err error) {
	if d.Kind == term.Constructor && d.Induct != 0 {
		if d, err = r.Declaration(d.Induct); err != nil || d.Kind != term.Inductive {
			return 0, err
		}
	}
	if len(d.All) == 0 {
		return 0, nil
	}
	return d.All[0], nil
}
