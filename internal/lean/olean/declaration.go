package olean

import (
	"encoding/binary"

	"formal/internal/lean/leanname"
	"formal/internal/lean/term"
)

// fieldCounts gives, for each kind, the fields of its structure in Lean.Declaration. The first is a ConstantVal.
var fieldCounts = [...]int{term.Axiom: 1, term.Definition: 4, term.Theorem: 3, term.Opaque: 3, term.Quotient: 1,
	term.Inductive: 6, term.Constructor: 5, term.Recursor: 7}

const rulesField = 6

// constant returns a declaration's kind, its structure, and in that its name, universe parameters and type.
func (m *Module) constant(index int) (kind term.DeclKind, value, signature object) {
	info := m.object(m.constants.at(index))
	kind = min(term.DeclKind(info.tag()), term.Recursor)
	value = m.object(info.constructor(uint8(kind), 1).field(0)).constructor(0, fieldCounts[kind])
	return kind, value, m.object(value.field(0)).constructor(0, 3)
}

// Declaration reads all of declaration number index but its terms.
func (d *Decoder) Declaration(m *Module, scope, index int) (decl *term.Declaration, err error) {
	d.module, d.scope = m, scope
	return decl, m.guarded(func() { decl = d.declaration(index) })
}

func (d *Decoder) declaration(index int) *term.Declaration {
	m := d.module
	kind, v, signature := m.constant(index)
	decl := &term.Declaration{Name: m.name(signature.field(0)), Kind: kind, Height: term.OpaqueHeight}
	for param := range m.list(signature.field(1)) {
		decl.LevelParams = append(decl.LevelParams, d.store.NameOf(d.name(param)))
	}
	safeUnless := func(at int) {
		if v.scalars(at + 1)[at] != 0 {
			decl.Safety = term.Unsafe
		}
	}
	switch kind {
	case term.Axiom, term.Opaque:
		safeUnless(0)
	case term.Definition:
		decl.Height = m.height(v.field(2))
		decl.Safety = [...]term.Safety{term.Unsafe, term.Safe, term.Partial, term.Unsafe}[min(v.scalars(1)[0], 3)]
	case term.Quotient:
		decl.QuotKind = v.scalars(1)[0]
	case term.Inductive:
		decl.NumParams, decl.NumIndices, decl.NumNested = count(v.field(1)), count(v.field(2)), count(v.field(5))
		decl.All, decl.Ctors = d.constants(v.field(3)), d.constants(v.field(4))
		decl.IsRec, decl.IsReflexive = v.scalars(3)[0] != 0, v.scalars(3)[2] != 0
		safeUnless(1)
	case term.Constructor:
		decl.Induct, decl.Index, decl.NumParams, decl.NumFields = d.constant(v.field(1)), count(v.field(2)), count(v.field(3)), count(v.field(4))
		safeUnless(0)
	case term.Recursor:
		decl.All, decl.K = d.constants(v.field(1)), v.scalars(2)[0] != 0
		decl.NumParams, decl.NumIndices, decl.NumMotives, decl.NumMinors = count(v.field(2)), count(v.field(3)), count(v.field(4)), count(v.field(5))
		for w := range m.list(v.field(rulesField)) {
			rule := m.object(w).constructor(0, 3)
			decl.Rules = append(decl.Rules, term.Rule{Ctor: d.constant(rule.field(0)), NumFields: count(rule.field(1))})
		}
		safeUnless(1)
	}
	return decl
}

func (m *Module) height(hints word) term.Height {
	const opaque, abbrev, tagRegular = 1, 3, 2
	switch hints {
	case opaque:
		return term.OpaqueHeight
	case abbrev:
		return term.AbbrevHeight
	}
	return term.Height(binary.LittleEndian.Uint32(m.object(hints).constructor(tagRegular, 0).scalars(4)))
}

func (d *Decoder) constants(list word) (all []term.Const) {
	for name := range d.module.list(list) {
		all = append(all, d.constant(name))
	}
	return all
}

// termsOf appends the addresses of a declaration's terms, in the order that term.Declaration gives them.
func (m *Module) termsOf(terms []word, index int) []word {
	kind, v, signature := m.constant(index)
	terms = append(terms, signature.field(2))
	switch kind {
	case term.Definition, term.Theorem, term.Opaque:
		terms = append(terms, v.field(1))
	case term.Recursor:
		for rule := range m.list(v.field(rulesField)) {
			terms = append(terms, m.object(rule).constructor(0, 3).field(2))
		}
	}
	return terms
}

// A Resolver returns the declaration that a name means in a scope, or zero.
type Resolver func(scope int, name leanname.Name) term.Const
