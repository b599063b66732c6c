// Package walk finds what declarations refer to, and orders them so that each comes after all that it reaches.
// No step recurses along references, so a chain of any length is safe.
package walk

import (
	"context"
	"slices"

	"formal/internal/lean/library"
	"formal/internal/lean/term"
	"formal/internal/sys/parallel"
)

// A Node is what the walk knows of one declaration.
type Node struct {
	// Edges are all that it stands or falls with. Where a name has several declarations in sight, each counts.
	Edges []term.Const
	// Family is the first of the inductive types that it was declared with, if it is one or belongs to one.
	Family term.Const
	Kind   term.DeclKind
	// ProvesNothing marks unsafe code and the compiler's partial definitions, which the kernel lets no proof use.
	ProvesNothing bool
	isRead        bool
	// Extra is nil unless the declaration is malformed, or its digest was asked for.
	*Extra
}

// Extra is what few nodes have.
type Extra struct {
	// Fault says why no kernel need be asked about the declaration.
	Fault string
	// Digest covers the declaration's content, with each constant in it standing for its place in Edges.
	Digest [32]byte
}

// A Graph holds the nodes of a library, as far as they have been read. It is for one goroutine.
type Graph struct {
	Library *library.Library
	// Jobs is the number of goroutines that read.
	Jobs int
	// WantsDigest says for which modules nodes get a Digest. Its answer for a module must not change.
	WantsDigest func(*library.Module) bool

	nodes   []Node
	readers []*reader
}

// Node returns a node that Read or Expand has reached.
func (g *Graph) Node(c term.Const) *Node { return &g.nodes[c] }

// Forget drops the nodes from first on, before the library drops their modules.
func (g *Graph) Forget(first term.Const) {
	g.nodes, g.readers = g.nodes[:min(int(first), len(g.nodes))], nil
}

// Neighbours in a module share subterms, so a goroutine takes this many at once.
const batchSize = 64

// Read reads the nodes of some constants, which must be distinct.
func (g *Graph) Read(ctx context.Context, constants ...term.Const) error {
	g.nodes = append(g.nodes, make([]Node, g.Library.Len()-len(g.nodes))...)
	for len(g.readers) < max(g.Jobs, 1) {
		g.readers = append(g.readers, &reader{Reader: g.Library.NewReader(false)})
	}
	return parallel.Each(ctx, g.Jobs, len(constants), batchSize, func(worker, i int) (err error) {
		if c := constants[i]; !g.nodes[c].isRead {
			g.nodes[c], err = g.readers[worker].read(c, g.WantsDigest != nil && g.WantsDigest(g.Library.Home(c)))
		}
		return err
	})
}

// Expand reads all that the roots reach, without entering a constant for which stop is true.
func (g *Graph) Expand(ctx context.Context, roots []term.Const, stop func(term.Const) bool) error {
	queued := make([]bool, g.Library.Len())
	var frontier, next []term.Const
	enqueue := func(constants []term.Const) {
		for _, c := range constants {
			if !queued[c] {
				if queued[c] = true; !stop(c) {
					next = append(next, c)
				}
			}
		}
	}
	for enqueue(roots); len(next) > 0; {
		frontier, next = next, frontier[:0]
		slices.Sort(frontier)
		if err := g.Read(ctx, frontier...); err != nil {
			return err
		}
		for _, c := range frontier {
			enqueue(g.nodes[c].Edges)
		}
	}
	return nil
}

// Components returns the strongly connected components under the roots, each after all that it reaches,
// by Tarjan's algorithm. Expand must have been called with the same arguments.
func (g *Graph) Components(roots []term.Const, stop func(term.Const) bool) (components [][]term.Const) {
	const finished = ^uint32(0)
	// low is 0 before a visit, and then the lowest place on the stack that the node is known to reach, from 1.
	low := make([]uint32, g.Library.Len())
	type frame struct {
		c     term.Const
		place uint32
		edges []term.Const
	}
	var stack, members []term.Const
	for frames := []frame{{edges: roots}}; len(frames) > 1 || len(frames[0].edges) > 0; {
		top := &frames[len(frames)-1]
		if len(top.edges) == 0 {
			if frames = frames[:len(frames)-1]; low[top.c] == top.place {
				start := len(members)
				members, stack = append(members, stack[top.place-1:]...), stack[:top.place-1]
				component := slices.Clip(members[start:])
				for _, member := range component {
					low[member] = finished
				}
				slices.Sort(component)
				components = append(components, component)
			}
			continue
		}
		switch target := top.edges[0]; {
		case low[target] == 0 && !stop(target):
			stack = append(stack, target)
			low[target] = uint32(len(stack))
			frames = append(frames, frame{target, low[target], g.nodes[target].Edges})
		case low[target] != 0:
			low[top.c] = min(low[top.c], low[target])
			fallthrough
		default:
			top.edges = top.edges[1:]
		}
	}
	return components
}

// IsCircular reports whether a component's members depend on themselves. Only one inductive family may, and unsafe code.
func (g *Graph) IsCircular(members []term.Const) bool {
	first := &g.nodes[members[0]]
	some := func(holds func(*Node) bool) bool {
		return slices.ContainsFunc(members, func(c term.Const) bool { return holds(&g.nodes[c]) })
	}
	return (len(members) > 1 || slices.Contains(first.Edges, members[0])) && some(func(n *Node) bool { return !n.ProvesNothing }) &&
		(some(func(n *Node) bool { return n.Family == 0 || n.Family != first.Family }) || g.Library.Home(members[0]) != g.Library.Home(members[len(members)-1]))
}

// Path returns a shortest way from one constant to another, through those for which mayLead is true.
// If there is none, it returns just the two.
func (g *Graph) Path(ctx context.Context, from, to term.Const, mayLead func(term.Const) bool) ([]term.Const, error) {
	previous := map[term.Const]term.Const{from: 0}
	for queue := []term.Const{from}; len(queue) > 0 && previous[to] == 0 && from != to; queue = queue[1:] {
		if err := g.Read(ctx, queue[0]); err != nil {
			return nil, err
		}
		for _, target := range g.nodes[queue[0]].Edges {
			if _, seen := previous[target]; !seen && mayLead(target) {
				previous[target], queue = queue[0], append(queue, target)
			}
		}
	}
	if previous[to] == 0 && from != to {
		previous[to] = from
	}
	var path []term.Const
	for c := to; c != 0; c = previous[c] {
		path = append(path, c)
	}
	slices.Reverse(path)
	return path, nil
}
