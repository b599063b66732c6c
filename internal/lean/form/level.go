package form

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"formal/internal/lean/term"
)

// Forms spell a level as Lean 4.33's Level.normalize left it. That is not a canonical form, and the result depends on
// how Lean simplified the level on substitution. Both are followed here case by case, because locks store the result.

// level numbers the parameters of l, and spells its normal form.
func (w *writer) level(l term.Level) string {
	var text strings.Builder
	w.spell(&text, w.normalize(w.number(l)))
	return text.String()
}

// number replaces each parameter by one whose name is its number. Only this file reads such a level.
func (w *writer) number(l term.Level) term.Level {
	w.Query.Step()
	defer w.Query.Return()
	switch n := w.Store.LevelOf(l); {
	case n.Kind == term.Param:
		if !slices.Contains(w.universes, l) {
			w.universes = append(w.universes, l)
		}
		return w.Store.Level(term.Param, term.Level(slices.Index(w.universes, l)), term.Zero)
	case n.HasParams:
		return w.Store.Level(n.Kind, w.number(n.A), w.number(n.B))
	}
	return l
}

func (w *writer) spell(text *strings.Builder, l term.Level) {
	w.Query.Step()
	defer w.Query.Return()
	switch n := w.Store.LevelOf(l); n.Kind {
	case term.LevelZero:
		text.WriteString("0")
	case term.Succ:
		w.spell(text, n.A)
		text.WriteString("+")
	case term.Max, term.IMax:
		text.WriteString(map[term.LevelKind]string{term.Max: "max(", term.IMax: "imax("}[n.Kind])
		w.spell(text, n.A)
		text.WriteString(",")
		w.spell(text, n.B)
		text.WriteString(")")
	case term.Param:
		text.WriteString("u" + strconv.Itoa(int(n.A)))
	default:
		text.WriteString("?")
	}
}

// An offsetLevel is base + offset, where base is no successor.
type offsetLevel struct {
	base   term.Level
	offset int
}

func (w *writer) split(l term.Level) (o offsetLevel) {
	for o.base = l; w.Store.LevelOf(o.base).Kind == term.Succ; o.offset++ {
		o.base = w.Store.LevelOf(o.base).A
	}
	return o
}

func (w *writer) plus(l term.Level, offset int) term.Level {
	for range offset {
		l = w.Store.Level(term.Succ, l, term.Zero)
	}
	return l
}

func (w *writer) substitute(l term.Level, levels map[term.Level]term.Level) term.Level {
	n := w.Store.LevelOf(l)
	if replacement, ok := levels[l]; ok {
		return replacement
	} else if len(levels) == 0 || !n.HasParams || n.Kind == term.Param {
		return l
	}
	w.Query.Step()
	defer w.Query.Return()
	a, b := w.substitute(n.A, levels), w.substitute(n.B, levels)
	switch {
	case n.Kind == term.Max || n.Kind == term.IMax && w.Query.IsNeverZero(b):
		return w.simpleMax(a, b)
	case n.Kind == term.IMax && (a == term.Zero || b == term.Zero || a == b):
		return b
	}
	return w.Store.Level(n.Kind, a, b)
}

func (w *writer) simpleMax(a, b term.Level) term.Level {
	covers := func(upper, lower term.Level) bool {
		n, low := w.Store.LevelOf(upper), w.split(lower)
		return low.base == term.Zero && w.split(upper).offset >= low.offset || n.Kind == term.Max && (n.A == lower || n.B == lower)
	}
	switch x, y := w.split(a), w.split(b); {
	case covers(a, b):
		return a
	case covers(b, a):
		return b
	case x.base == y.base:
		return w.plus(x.base, max(x.offset, y.offset))
	}
	return w.Store.Level(term.Max, a, b)
}

func (w *writer) normalize(l term.Level) term.Level {
	w.Query.Step()
	defer w.Query.Return()
	o := w.split(l)
	switch n := w.Store.LevelOf(o.base); {
	case n.Kind == term.Max:
		return w.normalMax(w.operands(nil, o.base, false), o.offset)
	case n.Kind != term.IMax:
		return l
	case w.Query.IsNeverZero(n.B):
		return w.plus(w.normalize(w.Store.Level(term.Max, n.A, n.B)), o.offset)
	default:
		a, b := w.normalize(n.A), w.normalize(n.B)
		if b != term.Zero && a != term.Zero && a != w.plus(term.Zero, 1) && a != b {
			b = w.Store.Level(term.IMax, a, b)
		}
		return w.plus(b, o.offset)
	}
}

// operands appends the normal forms of what nested maxima are taken of.
func (w *writer) operands(list []term.Level, l term.Level, isNormal bool) []term.Level {
	w.Query.Step()
	defer w.Query.Return()
	if n := w.Store.LevelOf(l); n.Kind == term.Max {
		return w.operands(w.operands(list, n.A, isNormal), n.B, isNormal)
	} else if !isNormal {
		return w.operands(list, w.normalize(l), true)
	}
	return append(list, l)
}

// normalMax sorts the operands, keeps the highest of each base, and drops a number that another operand covers.
func (w *writer) normalMax(operands []term.Level, offset int) term.Level {
	slices.SortFunc(operands, w.compare)
	var kept []offsetLevel
	for _, operand := range operands {
		if o := w.split(operand); len(kept) > 0 && kept[len(kept)-1].base == o.base {
			kept[len(kept)-1] = o
		} else {
			kept = append(kept, o)
		}
	}
	if kept[0].base == term.Zero && slices.ContainsFunc(kept[1:], func(o offsetLevel) bool { return o.offset >= kept[0].offset }) {
		kept = kept[1:]
	}
	result := w.plus(kept[0].base, kept[0].offset+offset)
	for _, o := range kept[1:] {
		result = w.Store.Level(term.Max, result, w.plus(o.base, o.offset+offset))
	}
	return result
}

// compare orders by kind (number, parameter, max, imax), then by the parts, then by offset.
func (w *writer) compare(a, b term.Level) int {
	w.Query.Step()
	defer w.Query.Return()
	x, y := w.split(a), w.split(b)
	rank := map[term.LevelKind]int{term.Param: 1, term.LevelMeta: 2, term.Max: 3, term.IMax: 4}
	switch p, q := w.Store.LevelOf(x.base), w.Store.LevelOf(y.base); {
	case x.base == y.base:
		return cmp.Compare(x.offset, y.offset)
	case p.Kind != q.Kind:
		return cmp.Compare(rank[p.Kind], rank[q.Kind])
	case p.Kind == term.Param:
		return cmp.Compare(p.A, q.A)
	case p.A != q.A:
		return w.compare(p.A, q.A)
	default:
		return w.compare(p.B, q.B)
	}
}
