package ndjson

import (
	"io"
	"strconv"

	"formal/internal/lean/leanname"
	"formal/internal/lean/library"
	"formal/internal/lean/term"
	"formal/internal/sys/lists"
	"formal/internal/sys/version"

	"github.com/go-json-experiment/json/jsontext"
)

// An encoder writes lines, spelled as lean4export spells them. No name, level or term is written twice, since some kernels refuse that.
// As in lean4export, terms that differ only in the names and brackets of their binders are the same.
type encoder struct {
	out     io.Writer
	buffer  text
	library *library.Library
	store   *term.Store
	subject leanname.Name

	// These give the indices of names and levels. Zero is not yet written, unless it is the anonymous name or the level zero.
	names                            map[leanname.Name]uint32
	constNames, storeNames, levelIDs []uint32
	numLevels                        uint32

	// These give one more than the index of a term, by the indices of its parts. firstParents has a place for every term.
	exprs, lets  term.Table
	firstParents pages[parent]
	// indexOf is by node of the group being written.
	indexOf []uint32
	start   term.Expr

	// declared holds the line that declares each name of which the library has several.
	declared map[uint32]*written
	twins    int
}

type parent struct{ a, b, kind, id uint32 }

const flushSize = 1 << 16

func newEncoder(out io.Writer, reader *library.Reader) *encoder {
	e := &encoder{out: out, library: reader.Library, store: reader.Store(), names: map[leanname.Name]uint32{{}: 0}, declared: map[uint32]*written{}}
	e.exprs.Reset(0)
	e.lets.Reset(0)
	return e
}

// A text is JSON being written. Each method appends some fixed syntax, and then a value.
type text []byte

func (t text) raw(syntax string) text { return append(t, syntax...) }

func (t text) index(syntax string, n uint32) text {
	return strconv.AppendUint(t.raw(syntax), uint64(n), 10)
}

func (t text) count(syntax string, n int) text { return t.index(syntax, uint32(n)) }

func (t text) flag(syntax string, b bool) text { return strconv.AppendBool(t.raw(syntax), b) }

func (t text) quoted(syntax, s string) text { return must(jsontext.AppendQuote(t.raw(syntax), s)) }

func (t text) indices(syntax string, list []uint32) text {
	t, comma := t.raw(syntax).raw("["), ""
	for _, n := range list {
		t, comma = t.index(comma, n), ","
	}
	return t.raw("]")
}

// line ends a line that was appended to the buffer.
func (e *encoder) line(t text) {
	if e.buffer = t.raw("}\n"); len(e.buffer) >= flushSize {
		e.flush()
	}
}

func (e *encoder) flush() {
	must(e.out.Write(e.buffer))
	e.buffer = e.buffer[:0]
}

func (e *encoder) meta() {
	lean := ""
	if len(e.library.Modules) > 0 {
		lean = e.library.Modules[0].LeanVersion
	}
	e.line(e.buffer.quoted(`{"meta":{"exporter":{"name":"formal","version":`, version.Release).
		quoted(`},"format":{"version":"3.1.0"},"lean":{"githash":"","version":`, lean).raw("}}"))
}

func (e *encoder) name(name leanname.Name) uint32 {
	if id, known := e.names[name]; known {
		return id
	}
	parent, last, isText := name.Split()
	pre := e.name(parent)
	id := uint32(len(e.names))
	e.names[name] = id
	if t := e.buffer.index(`{"in":`, id); isText {
		e.line(t.index(`,"str":{"pre":`, pre).quoted(`,"str":`, last).raw("}"))
	} else {
		e.line(t.raw(`,"num":{"i":`).raw(last).index(`,"pre":`, pre).raw("}"))
	}
	return id
}

func (e *encoder) constName(c term.Const) uint32 {
	if c == 0 {
		panic(unexportable(e.subject, "it names a declaration that its module's imports do not declare"))
	}
	id := cell(&e.constNames, c)
	if *id == 0 {
		*id = e.name(e.library.Name(c))
	}
	return *id
}

func (e *encoder) storeName(name term.Name) uint32 {
	id := cell(&e.storeNames, name)
	if *id == 0 {
		*id = e.name(e.store.NameOf(name))
	}
	return *id
}

func (e *encoder) level(level term.Level) uint32 {
	if id := *cell(&e.levelIDs, level); id != 0 || level == term.Zero {
		return id
	}
	var key string
	var parts []uint32
	switch n := e.store.LevelOf(level); n.Kind {
	case term.Succ:
		key, parts = `,"succ":`, []uint32{e.level(n.A)}
	case term.Max:
		key, parts = `,"max":`, []uint32{e.level(n.A), e.level(n.B)}
	case term.IMax:
		key, parts = `,"imax":`, []uint32{e.level(n.A), e.level(n.B)}
	case term.Param:
		key, parts = `,"param":`, []uint32{e.storeName(term.Name(n.A))}
	default:
		panic(unexportable(e.subject, "it holds a universe metavariable"))
	}
	e.numLevels++
	e.levelIDs[level] = e.numLevels
	if t := e.buffer.index(`{"il":`, e.numLevels); len(parts) == 1 {
		e.line(t.index(key, parts[0]))
	} else {
		e.line(t.indices(key, parts))
	}
	return e.numLevels
}

// terms writes the nodes of a group. Children come before their parents, so one pass is enough.
func (e *encoder) terms(g *group) {
	e.start, e.indexOf = g.start, e.indexOf[:0]
	for i := g.start; i < g.end; i++ {
		n := &e.store.Nodes[i]
		slot := e.slot(n)
		if *slot == 0 {
			*slot = e.firstParents.add(parent{}) + 1
			e.expr(n, *slot-1)
		}
		e.indexOf = append(e.indexOf, *slot-1)
	}
}

func (e *encoder) child(node uint32) uint32 { return e.indexOf[node-uint32(e.start)] }

// slot returns the place that holds one more than the index of n, or zero if n is new.
func (e *encoder) slot(n *term.Node) *uint32 {
	kind := uint32(n.Kind)
	switch n.Kind {
	case term.App, term.Lambda, term.Pi:
		// Most terms are the only parent of their newer child. Keeping those by that child saves a cache miss in the large table.
		a, b := e.child(n.A), e.child(n.B)
		first := e.firstParents.at(max(a, b))
		if first.id == 0 {
			*first = parent{a, b, kind, 0}
		}
		if first.a == a && first.b == b && first.kind == kind {
			return &first.id
		}
		return e.exprs.Slot(a, b, kind)
	case term.Let:
		return e.lets.Slot(e.child(n.A), e.child(n.B), e.child(n.C))
	case term.Proj:
		return e.exprs.Slot(e.child(n.A), e.constName(term.Const(n.C)), n.B<<8|kind)
	case term.Constant:
		return e.exprs.Slot(e.constName(term.Const(n.A)), n.B, kind)
	case term.Nat:
		if _, large := e.store.NatOf(n); large != nil {
			return e.exprs.Slot(uint32(e.store.Text(string(large.Bytes()))), 0, 1<<8|kind)
		}
	}
	return e.exprs.Slot(n.A, n.B, kind)
}

// expr writes a term. Its names and levels are written first, since they too append to the buffer.
func (e *encoder) expr(n *term.Node, id uint32) {
	switch n.Kind {
	case term.App:
		e.line(e.buffer.index(`{"app":{"arg":`, e.child(n.B)).index(`,"fn":`, e.child(n.A)).index(`},"ie":`, id))
	case term.Lambda:
		name := e.storeName(n.Name)
		e.line(e.binder(e.buffer.index(`{"ie":`, id).raw(`,"lam":`), n, name))
	case term.Pi:
		name := e.storeName(n.Name)
		e.line(e.binder(e.buffer.raw(`{"forallE":`), n, name).index(`,"ie":`, id))
	case term.Let:
		name := e.storeName(n.Name)
		e.line(e.buffer.index(`{"ie":`, id).index(`,"letE":{"body":`, e.child(n.B)).index(`,"name":`, name).
			index(`,"nondep":false,"type":`, e.child(n.A)).index(`,"value":`, e.child(n.C)).raw("}"))
	case term.Var:
		e.line(e.buffer.index(`{"bvar":`, n.A).index(`,"ie":`, id))
	case term.Sort:
		level := e.level(term.Level(n.A))
		e.line(e.buffer.index(`{"ie":`, id).index(`,"sort":`, level))
	case term.Constant:
		name, levels := e.constName(term.Const(n.A)), lists.Map(e.store.Elements(term.Level(n.B)), e.level)
		e.line(e.buffer.index(`{"const":{"name":`, name).indices(`,"us":`, levels).index(`},"ie":`, id))
	case term.Proj:
		name := e.constName(term.Const(n.C))
		e.line(e.buffer.index(`{"ie":`, id).index(`,"proj":{"idx":`, n.B).index(`,"struct":`, e.child(n.A)).index(`,"typeName":`, name).raw("}"))
	case term.Nat:
		small, large := e.store.NatOf(n)
		digits := strconv.FormatUint(small, 10)
		if large != nil {
			digits = large.String()
		}
		e.line(e.buffer.index(`{"ie":`, id).quoted(`,"natVal":`, digits))
	case term.String:
		e.line(e.buffer.index(`{"ie":`, id).quoted(`,"strVal":`, e.store.TextOf(term.Text(n.A))))
	}
}

func (e *encoder) binder(t text, n *term.Node, name uint32) text {
	return t.raw(`{"binderInfo":"`).raw(binderInfos[n.Info]).index(`","body":`, e.child(n.B)).index(`,"name":`, name).index(`,"type":`, e.child(n.A)).raw("}")
}
