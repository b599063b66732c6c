package ndjson

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"formal/internal/lean/leanname"
	"formal/internal/lean/library"
	"formal/internal/lean/term"
)

// Roots returns what lean4export starts from when it is given modules: the constants of those and of all that they
// import, except for internal names, which have a component that starts with an underscore.
func Roots(l *library.Library, modules ...*library.Module) (roots []term.Const) {
	for _, m := range l.Modules {
		if !slices.ContainsFunc(modules, func(root *library.Module) bool { return root.Sees(m) }) {
			continue
		}
		for c := m.First; c < m.End(); c++ {
			if !slices.ContainsFunc(l.Name(c).Components(), func(text string) bool { return strings.HasPrefix(text, "_") }) {
				roots = append(roots, c)
			}
		}
	}
	return roots
}

// Write exports roots and all that they need in version 3.1 of the format, each after what it uses. Unsafe declarations are
// left out. Equal declarations of one name are written once. Of two theorems that differ only in their proofs, the second
// is written as NAME._twin.N, so that a kernel checks both. Any other two declarations of one name are an error.
//
// It judges nothing, but fails at what the format cannot hold. After an error, out has part of an export.
func Write(ctx context.Context, out io.Writer, l *library.Library, roots []term.Const) error {
	reader := l.NewReader(true)
	w := &walk{Reader: reader, encoder: newEncoder(out, reader), visited: make([]bool, l.Len())}
	w.natNeeds, w.stringNeeds = literalNeeds(term.Nat, reader.Builtin), literalNeeds(term.String, reader.Builtin)
	return catch(func() {
		w.encoder.meta()
		for _, root := range roots {
			reader.Store().Reset()
			for w.visit(root); len(w.stack) > 0; w.step() {
				if ctx.Err() != nil {
					panic(failure{context.Cause(ctx)})
				}
			}
		}
		w.encoder.flush()
	})
}

// A walk goes depth first, with a stack of its own since a chain of lemmas may be of any length.
type walk struct {
	*library.Reader
	encoder               *encoder
	visited               []bool
	natNeeds, stringNeeds []term.Const
	stack                 []*group
}

// A group is what is written together: a declaration, an inductive family, or the four quotient constants.
type group struct {
	members []member
	// Its terms are the nodes from start to end, and needs are the constants in them that are yet to be visited.
	start, end term.Expr
	needs      []term.Const
}

type member struct {
	*term.Declaration
	terms []term.Expr
}

func unexportable(name leanname.Name, why string) failure {
	return failure{fmt.Errorf("`%s` cannot be exported: %s", name, why)}
}

func (w *walk) step() {
	g := w.stack[len(w.stack)-1]
	if len(g.needs) == 0 {
		w.stack = w.stack[:len(w.stack)-1]
		w.encoder.group(g)
		return
	}
	next := g.needs[0]
	g.needs = g.needs[1:]
	w.visit(next)
}

func (w *walk) visit(c term.Const) {
	if c == 0 || w.visited[c] {
		return
	}
	d := w.declaration(c, c)
	if d.Safety == term.Unsafe {
		w.visited[c] = true
		return
	}
	g, ids := &group{start: term.Expr(len(w.Store().Nodes))}, w.writtenWith(c, d)
	if !slices.Contains(ids, c) {
		panic(unexportable(d.Name, "it is not one of the declarations that its type gives"))
	}
	for _, id := range ids {
		if w.visited[id] {
			panic(unexportable(d.Name, "its members do not agree on what was declared together"))
		}
		m := member{Declaration: d}
		if id != c {
			m.Declaration = w.declaration(c, id)
		}
		m.terms = slices.Clone(must(w.Decode(id, 0, m.NumTerms())))
		w.visited[id], g.members = true, append(g.members, m)
	}
	g.end = term.Expr(len(w.Store().Nodes))
	if d.Kind == term.Quotient {
		g.needs = append(g.needs, w.Resolve(w.Home(c), leanname.Of("Eq")))
	}
	w.listNeeds(g)
	w.stack = append(w.stack, g)
}

// declaration reads id, which is written with subject.
func (w *walk) declaration(subject, id term.Const) *term.Declaration {
	if id == 0 {
		panic(unexportable(w.Name(subject), "a declaration that belongs with it is missing"))
	}
	d := must(w.Declaration(id))
	if d.Name != w.Name(id) {
		panic(unexportable(w.Name(id), "its module lists it under a name that is not its own"))
	}
	return d
}

func (w *walk) writtenWith(c term.Const, d *term.Declaration) []term.Const {
	named := func(name leanname.Name) term.Const { return w.Resolve(w.Home(c), name) }
	switch d.Kind {
	case term.Quotient:
		quot := leanname.Of("Quot")
		return []term.Const{named(quot), named(quot.Append("mk")), named(quot.Append("lift")), named(quot.Append("ind"))}
	case term.Constructor:
		d = w.declaration(c, d.Induct)
	case term.Inductive, term.Recursor:
	default:
		return []term.Const{c}
	}
	var ctors, recursors, nested []term.Const
	for i, id := range d.All {
		t := w.declaration(c, id)
		ctors, recursors = append(ctors, t.Ctors...), append(recursors, named(t.Name.Append("rec")))
		for n := 1; i == 0 && n <= t.NumNested; n++ {
			nested = append(nested, named(t.Name.Append(fmt.Sprint("rec_", n))))
		}
	}
	return slices.Concat(d.All, ctors, recursors, nested)
}

func (w *walk) listNeeds(g *group) {
	need := func(constants ...term.Const) {
		for _, c := range constants {
			if c != 0 && !w.visited[c] {
				g.needs = append(g.needs, c)
			}
		}
	}
	nodes := w.Store().Nodes[g.start:g.end]
	for i := range nodes {
		switch n := &nodes[i]; n.Kind {
		case term.Constant:
			need(term.Const(n.A))
		case term.Proj:
			need(term.Const(n.C))
		case term.Nat:
			need(w.natNeeds...)
		case term.String:
			need(w.stringNeeds...)
		case term.Invalid:
			panic(unexportable(g.members[0].Name, "it holds "+w.Store().TextOf(term.Text(n.A))))
		}
	}
}
