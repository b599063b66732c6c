package olean

import (
	"math"
	"strconv"

	"formal/internal/lean/term"
)

// The constructors of Lean.Expr.
const (
	tagBVar = iota
	tagFVar
	tagMVar
	tagSort
	tagConst
	tagApp
	tagLambda
	tagPi
	tagLet
	tagLiteral
	tagMetadata
	tagProj
)

// A Decoder turns the objects of modules into terms. It is for one goroutine.
//
// Each call gives a scope with its module: a number of the caller's, under which the module's names are resolved.
// A scope must always go with the same module.
type Decoder struct {
	// BinderNames asks for the names of bound variables, which only printing needs.
	BinderNames bool

	store   *term.Store
	resolve Resolver
	module  *Module
	scope   int
	// known holds what the names and levels of each scope decode to.
	known term.Table
	// shared has an entry for each word of the module, and so is as kind to the processor's cache as the file is.
	// An entry above floor is shift plus the term that this call made of the object there. top is the highest entry.
	shared            []uint32
	floor, shift, top uint32
	// preloaded keeps the compiler from dropping the reads of preload.
	preloaded uint32
	addresses []word
	terms     []term.Expr
}

// What is known of an address.
const (
	asConstant = iota
	asName
	asLevel
	asLevels
)

// NewDecoder returns a decoder into store.
func NewDecoder(store *term.Store, resolve Resolver) *Decoder {
	d := &Decoder{store: store, resolve: resolve}
	d.known.Reset(0)
	return d
}

// Terms decodes count of the terms of declaration number index, from number first on, as term.Source does.
func (d *Decoder) Terms(m *Module, scope, index, first, count int) ([]term.Expr, error) {
	d.module, d.scope, d.terms = m, scope, d.terms[:0]
	err := m.guarded(func() {
		if d.addresses = m.termsOf(d.addresses[:0], index); first+count > len(d.addresses) {
			damaged("a declaration changed while it was being read")
		}
		if d.forgetShared(); count > 1 {
			d.preload(index)
		}
		for _, address := range d.addresses[first : first+count] {
			d.terms = append(d.terms, d.expr(address, 0))
		}
	})
	return d.terms, err
}

func (d *Decoder) forgetShared() {
	if words := d.module.size/8 + 1; words > len(d.shared) || d.top > math.MaxUint32/2 {
		d.shared, d.top = make([]uint32, max(2*words, len(d.shared))), 0
	}
	d.floor, d.shift = d.top, d.top+1-uint32(len(d.store.Nodes))
}

// preload reads ahead the objects that Lean wrote for a declaration: those since the one before it. Memory is many times
// quicker read in order than in the order of a term's parts.
func (d *Decoder) preload(index int) {
	const lookBack, mostBytes, cacheLine = 8, 1 << 20, 64
	m := d.module
	end := m.constants.at(index)
	for i := index - 1; i >= max(index-lookBack, 0); i-- {
		if start := m.constants.at(i); start < end && end-start < mostBytes {
			o, place := m.locate(start)
			sum := d.preloaded
			for at := 0; at < min(int(end-start), len(o.data)); at += cacheLine {
				sum += uint32(o.data[at]) + d.shared[place+at/8]
			}
			d.preloaded = sum
			return
		}
	}
}

// recall returns what is known of an address, and calls decode if nothing is.
func (d *Decoder) recall(as int, w word, decode func() uint32) uint32 {
	low, high, question := uint32(w), uint32(w>>32), uint32(d.scope<<2|as)
	if known := d.known.Get(low, high, question); known != 0 {
		return known - 1
	}
	result := decode()
	*d.known.Slot(low, high, question) = result + 1
	return result
}

func (d *Decoder) constant(w word) term.Const {
	return term.Const(d.recall(asConstant, w, func() uint32 { return uint32(d.resolve(d.scope, d.module.name(w))) }))
}

func (d *Decoder) name(w word) term.Name {
	return term.Name(d.recall(asName, w, func() uint32 { return uint32(d.store.Name(d.module.name(w))) }))
}

func tooDeep() { damaged("a term is nested deeper than " + strconv.Itoa(term.MaxDepth)) }

func (d *Decoder) expr(w word, depth int) term.Expr {
	o, place := d.module.locate(w)
	if entry := d.shared[place]; entry > d.floor {
		return term.Expr(entry - d.shift)
	}
	if depth++; depth > term.MaxDepth {
		tooDeep()
	}
	var e term.Expr
	switch o.tag() {
	case tagApp:
		o = o.constructor(tagApp, 2)
		e = d.store.App(d.expr(o.field(0), depth), d.expr(o.field(1), depth))
	case tagLambda, tagPi, tagLet:
		e = d.binder(o, depth)
	case tagMetadata:
		e = d.expr(o.constructor(tagMetadata, 2).field(1), depth)
	case tagProj:
		o = o.constructor(tagProj, 3)
		if structure, inner := d.constant(o.field(0)), d.expr(o.field(2), depth); structure != 0 {
			e = d.store.Proj(structure, index(o.field(1)), inner)
		} else {
			e = d.undeclared(o.field(0))
		}
	default:
		e = d.leaf(o)
	}
	d.shared[place] = uint32(e) + d.shift
	d.top = max(d.top, d.shared[place])
	return e
}

// index reads the number of a variable or a field. One that is no scalar is too large to mean anything.
func index(w word) uint64 {
	if !w.isScalar() {
		return math.MaxUint64
	}
	return w.scalar()
}

func (d *Decoder) binder(o object, depth int) term.Expr {
	var name term.Name
	if o = o.constructor(o.tag(), 3); d.BinderNames {
		name = d.name(o.field(0))
	}
	domain := d.expr(o.field(1), depth)
	if o.tag() == tagLet {
		o = o.constructor(tagLet, 4)
		return d.store.Binder(term.Let, name, term.Explicit, domain, d.expr(o.field(2), depth), d.expr(o.field(3), depth))
	}
	// The brackets follow the word of hash and flags.
	kind, info := term.Lambda, term.BinderInfo(o.scalars(9)[8])
	if info > term.InstImplicit {
		damaged("a binder has brackets of no known kind")
	}
	if o.tag() == tagPi {
		kind = term.Pi
	}
	return d.store.Binder(kind, name, info, domain, 0, d.expr(o.field(2), depth))
}

func (d *Decoder) undeclared(name word) term.Expr {
	return d.store.Invalid("`" + d.module.name(name).String() + "`, which its module's imports do not declare")
}

func (d *Decoder) leaf(o object) term.Expr {
	m, s := d.module, d.store
	switch o.tag() {
	case tagBVar:
		return s.Var(index(o.constructor(tagBVar, 1).field(0)))
	case tagFVar:
		return s.Invalid("a free variable")
	case tagMVar:
		return s.Invalid("a metavariable")
	case tagSort:
		return s.Sort(d.level(o.constructor(tagSort, 1).field(0), 0))
	case tagConst:
		o = o.constructor(tagConst, 2)
		if c := d.constant(o.field(0)); c != 0 {
			return s.Constant(c, d.levels(o.field(1)))
		}
		return d.undeclared(o.field(0))
	}
	const tagNat, tagText = 0, 1
	literal := m.object(o.constructor(tagLiteral, 1).field(0))
	if literal.tag() == tagText {
		return s.String(string(m.text(literal.constructor(tagText, 1).field(0))))
	}
	n := literal.constructor(tagNat, 1).field(0)
	if n.isScalar() {
		return s.SmallNat(n.scalar())
	}
	return s.BigNat(m.bigNat(n))
}

func (d *Decoder) levels(list word) term.Level {
	if list == 1 {
		return term.Nil
	}
	return term.Level(d.recall(asLevels, list, func() uint32 {
		var levels []term.Level
		for w := range d.module.list(list) {
			levels = append(levels, d.level(w, 0))
		}
		return uint32(d.store.List(levels...))
	}))
}

func (d *Decoder) level(w word, depth int) term.Level {
	if w == 1 {
		return term.Zero
	}
	if depth++; depth > maxListLength {
		tooDeep()
	}
	return term.Level(d.recall(asLevel, w, func() uint32 {
		// Lean.Level numbers its constructors as term.LevelKind does.
		o := d.module.object(w)
		kind := min(term.LevelKind(o.tag()), term.LevelMeta)
		o = o.constructor(uint8(kind), [...]int{0, 1, 2, 2, 1, 1}[kind])
		var a, b term.Level
		switch kind {
		case term.LevelZero:
			return uint32(term.Zero)
		case term.Succ:
			a = d.level(o.field(0), depth)
		case term.Max, term.IMax:
			a, b = d.level(o.field(0), depth), d.level(o.field(1), depth)
		case term.Param:
			a = term.Level(d.name(o.field(0)))
		}
		return uint32(d.store.Level(kind, a, b))
	}))
}
