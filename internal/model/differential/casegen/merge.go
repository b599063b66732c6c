package casegen

import (
	"cmp"
	"math/big"
	"slices"
)

// flatten returns a schema without combinations, having chosen one branch of each.
func (g *Generator) flatten(n *node) *node {
	flat := n
	for _, part := range n.all {
		flat = g.merge(flat, g.flatten(part))
	}
	for _, branches := range [][]*node{n.anyOf, n.oneOf} {
		if branches != nil {
			flat = g.merge(flat, g.flatten(branches[g.choose(&branches[0], len(branches))]))
		}
	}
	if n.condition != nil && g.oneIn(2) {
		flat = g.merge(g.merge(flat, g.flatten(n.condition)), g.flatten(cmp.Or(n.then, g.free)))
	} else if n.condition != nil {
		flat = g.merge(flat, g.flatten(cmp.Or(n.otherwise, g.free)))
	}
	return flat
}

// merge returns constraints that come close to those of a and b together.
func (g *Generator) merge(a, b *node) *node {
	if !a.constrains {
		return b
	}
	if !b.constrains {
		return a
	}
	pair := [2]*node{a, b}
	if g.merged[pair] == nil {
		g.merged[pair] = both(a, b)
	}
	return g.merged[pair]
}

func both(a, b *node) *node {
	m := &node{
		constrains: true, enum: a.enum, examples: slices.Concat(a.examples, b.examples),
		required: slices.Concat(a.required, b.required), additional: conjunction(a.additional, b.additional),
		items: conjunction(a.items, b.items), unique: a.unique || b.unique,
		minItems: max(a.minItems, b.minItems), maxItems: min(a.maxItems, b.maxItems),
		minLength: max(a.minLength, b.minLength), maxLength: min(a.maxLength, b.maxLength),
		pattern: cmp.Or(a.pattern, b.pattern), shape: cmp.Or(a.shape, b.shape),
		minimum: tighter(a.minimum, b.minimum, 1), above: tighter(a.above, b.above, 1),
		maximum: tighter(a.maximum, b.maximum, -1), below: tighter(a.below, b.below, -1),
		multipleOf: tighter(a.multipleOf, b.multipleOf, 1),
	}
	if a.enum == nil || b.enum != nil && len(b.enum) < len(a.enum) {
		m.enum = b.enum
	}
	if a.types != nil || b.types != nil {
		m.types = slices.DeleteFunc(slices.Clone(typeNames), func(t string) bool { return !a.allows(t) || !b.allows(t) })
	}
	for _, p := range slices.Concat(a.properties, b.properties) {
		if !slices.ContainsFunc(m.properties, func(q property) bool { return q.name == p.name }) {
			m.properties = append(m.properties, property{p.name, p.key, conjunction(a.property(p.name), b.property(p.name))})
		}
	}
	for i := range max(len(a.prefix), len(b.prefix)) {
		m.prefix = append(m.prefix, conjunction(a.item(i), b.item(i)))
	}
	return m
}

func conjunction(a, b *node) *node {
	if a == nil || b == nil {
		return cmp.Or(a, b)
	}
	n := anything()
	n.all = []*node{a, b}
	return n
}

// tighter returns the greater of two bounds if side is 1, and the lesser if it is -1.
func tighter(a, b *big.Rat, side int) *big.Rat {
	if a == nil || b != nil && b.Cmp(a) == side {
		return b
	}
	return a
}
