package casegen

import (
	"errors"
	"math/rand/v2"
	"slices"

	"formal/internal/model/differential/jsontree"
)

// A Class is one of the three sorts of case.
type Class string

// The classes.
const (
	WellFormed Class = "well-formed"
	Boundary   Class = "boundary"
	Malformed  Class = "malformed"
)

// A Case is one line for a decider, or a sequence of steps, one a line.
type Case struct {
	Class Class
	// Defect says what is wrong with a malformed case.
	Defect string
	Lines  []string
}

// A Generator is not safe for concurrent use.
type Generator struct {
	root, free *node
	steps      int
	beyond     []string // numbers just outside some bound of the schema
	merged     map[[2]*node]*node
	ranges     map[*node]*span

	source *rand.PCG
	*rand.Rand

	// What follows lasts for one case.
	boundary   bool
	sizeBudget int // values left before a draft only does what it must
	weights    map[any][]int
	drawn      map[jsontree.Kind][]string
}

const (
	attempts    = 200
	fuelPerLine = 200
	deepest     = 32
)

// New reads a JSON Schema. With steps above 0, a case is a sequence of at most
// that many values; otherwise it is one value.
func New(schema string, steps int) (*Generator, error) {
	c, err := compile(schema)
	if err != nil {
		return nil, err
	}
	source := rand.NewPCG(0, 0)
	g := &Generator{
		root: c.order[0], free: anything(), steps: steps, beyond: beyondBounds(c.order), source: source, Rand: rand.New(source),
		merged: map[[2]*node]*node{}, ranges: map[*node]*span{}, weights: map[any][]int{}, drawn: map[jsontree.Kind][]string{},
	}
	_, err = g.Case(0, 0)
	return g, err
}

// Case returns the case of that number under the seed. Of five cases, three
// are well-formed, one is a boundary case and one is malformed.
func (g *Generator) Case(seed uint64, number int) (Case, error) {
	// The odd constant spreads neighbouring numbers over the generator's states.
	g.source.Seed(seed, uint64(number)*0x9e3779b97f4a7c15)
	clear(g.weights)
	clear(g.drawn)
	c := Case{Class: [...]Class{WellFormed, WellFormed, WellFormed, Boundary, Malformed}[number%5]}
	g.boundary = c.Class == Boundary
	length := max(g.steps, 1)
	if !g.boundary {
		length -= g.IntN((length + 1) / 2)
	}
	corrupted := g.IntN(length)
	for i := range length {
		v, err := g.valid()
		if err != nil {
			return c, err
		}
		line := v.String()
		if c.Class == Malformed && i == corrupted {
			line, c.Defect = g.corrupt(line)
		}
		c.Lines = append(c.Lines, line)
	}
	return c, nil
}

func (g *Generator) valid() (jsontree.Value, error) {
	// A very large draft counts as several tries.
	for spent := 0; spent < attempts; spent += 1 + max(0, -g.sizeBudget)/maxDrawnLength {
		g.sizeBudget = fuelPerLine
		if v := g.draft(g.root, 0); g.root.accepts(&v) {
			return v, nil
		}
		clear(g.weights)
	}
	return jsontree.Value{}, errors.New("no value that the schema accepts could be drawn\n  look for keywords that contradict each other, or give `examples`")
}

func (g *Generator) oneIn(n int) bool { return g.IntN(n) == 0 }

func pick[T any](g *Generator, options ...T) T { return options[g.IntN(len(options))] }

// choose picks one of n options. Each case has its own favourites and leaves
// some options out, so that long runs of the same few steps are common.
func (g *Generator) choose(choice any, n int) int {
	if n == 1 {
		return 0
	}
	weighted := g.weights[choice]
	for len(weighted) == 0 {
		for option := range n {
			for range pick(g, 0, 1, 1, 3) {
				weighted = append(weighted, option)
			}
		}
		g.weights[choice] = weighted
	}
	return pick(g, weighted...)
}

// draft returns a value that n is likely to accept.
func (g *Generator) draft(n *node, depth int) jsontree.Value {
	if n == nil {
		n = g.free
	}
	for tries := 1; ; tries++ {
		// Only a schema that requires endless nesting, or a very large value, gets this far.
		if g.sizeBudget--; depth > deepest || g.sizeBudget < -16*maxDrawnLength {
			return jsontree.Value{Raw: "null"}
		}
		flat := g.flatten(n)
		v := g.draftFlat(flat, depth)
		// Trying again here keeps one hard field from costing the whole case.
		doubtful := n.not != nil || n.condition != nil || flat.not != nil || flat.pattern != nil || flat.multipleOf != nil
		if !doubtful || tries == 8 || n.accepts(&v) {
			return v
		}
	}
}

func (g *Generator) draftFlat(n *node, depth int) jsontree.Value {
	if n.enum != nil {
		return n.enum[g.choose(n, len(n.enum))]
	}
	if len(n.examples) > 0 && g.oneIn(3) {
		return pick(g, n.examples...)
	}
	switch typeName := g.typeOf(n); typeName {
	case "object":
		return g.object(n, depth)
	case "array":
		return g.array(n, depth)
	case "string":
		return g.scalar(n, jsontree.String, func() string { return g.text(n) })
	case "integer", "number":
		return g.scalar(n, jsontree.Number, func() string { return g.number(n, typeName == "number") })
	case "boolean":
		return jsontree.Value{Raw: pick(g, "true", "false")}
	}
	return jsontree.Value{Raw: "null"}
}

func (g *Generator) typeOf(n *node) string {
	switch {
	case len(n.types) > 0:
		return pick(g, n.types...)
	case n.properties != nil || n.required != nil:
		return "object"
	case n.items != nil || n.prefix != nil || n.minItems > 0:
		return "array"
	case n.pattern != nil || n.minLength > 0:
		return "string"
	case n.minimum != nil || n.maximum != nil:
		return "number"
	}
	return pick(g, typeNames...)
}

// scalar often repeats a value of the same case: a rule and the row that it is
// applied to would otherwise almost never name the same thing.
func (g *Generator) scalar(n *node, kind jsontree.Kind, fresh func() string) jsontree.Value {
	if drawn := g.drawn[kind]; len(drawn) > 0 && g.oneIn(2) {
		if v := (jsontree.Value{Raw: pick(g, drawn...)}); n.constraintsHold(&v) {
			return v
		}
	}
	raw := fresh()
	g.drawn[kind] = append(g.drawn[kind], raw)
	return jsontree.Value{Raw: raw}
}

// isLargeEnough says that a draft has grown enough.
func (g *Generator) isLargeEnough(depth int) bool { return g.sizeBudget <= 0 || depth > 6 }

func (g *Generator) object(n *node, depth int) jsontree.Value {
	v := jsontree.Value{Raw: "{"}
	add := func(key string, schema *node) {
		item := g.draft(schema, depth+1)
		item.Key = key
		v.Items = append(v.Items, item)
	}
	// A boundary case has all of the optional fields, or none.
	all := g.oneIn(2)
	for _, p := range n.properties {
		if slices.Contains(n.required, p.name) || !g.isLargeEnough(depth) && (g.boundary && all || !g.boundary && g.oneIn(2)) {
			add(p.key, p.schema)
		}
	}
	names := n.required
	if n.additional != nil && n.additional.not == nil && !g.isLargeEnough(depth) {
		names = slices.Concat(names, []string{"a", "b", "é"}[:g.IntN(4)])
	}
	for _, name := range names {
		if v.Field(name) == nil {
			add(jsontree.Text(name).Raw, n.property(name))
		}
	}
	if g.boundary && g.oneIn(2) {
		slices.Reverse(v.Items)
	}
	return v
}

func (g *Generator) array(n *node, depth int) jsontree.Value {
	v := jsontree.Value{Raw: "["}
	length := n.minItems
	if !g.isLargeEnough(depth) {
		length = g.length(n.minItems, n.maxItems, max(4, len(n.prefix)), 17)
	}
	for tries := 0; len(v.Items) < length && tries < 4*length+8; tries++ {
		if item := g.draft(n.item(len(v.Items)), depth+1); !n.unique || !contains(v.Items, &item) {
			v.Items = append(v.Items, item)
		}
	}
	return v
}

// length is at most usual above least, or for a boundary case at one end of
// the range; long stands in for an end that is far away.
func (g *Generator) length(least, most, usual, long int) int {
	most = max(least, most)
	if !g.boundary {
		return least + g.IntN(min(most-least, usual)+1)
	}
	// Most values stay short, or a few long ones would take all of a run's time.
	if most > maxDrawnLength && g.oneIn(8) {
		return least + long
	} else if most > maxDrawnLength {
		most = least + 2
	}
	return pick(g, least, min(least+1, most), max(most-1, least), most)
}
