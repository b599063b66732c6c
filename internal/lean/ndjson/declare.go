package ndjson

import (
	"cmp"
	"slices"

	"formal/internal/lean/kernel"
	"formal/internal/lean/term"

	"github.com/go-json-experiment/json/jsontext"
)

func (p *parser) readDeclarations(r *record) {
	switch {
	case r.Axiom != nil || r.AxiomInfo != nil:
		p.declare(term.Axiom, cmp.Or(r.Axiom, r.AxiomInfo))
	case r.Quot != nil || r.QuotInfo != nil:
		p.declare(term.Quotient, cmp.Or(r.Quot, r.QuotInfo))
	case r.Opaque != nil:
		p.declare(term.Opaque, r.Opaque)
	case r.Thm != nil:
		for _, theorem := range p.oneOrMany(r.Thm) {
			p.declare(term.Theorem, theorem)
		}
	case r.Def != nil:
		for _, definition := range p.oneOrMany(r.Def) {
			if r.Def.Kind() == '[' && need(p, definition, "def").Hints == nil {
				p.declare(term.Opaque, definition)
			} else {
				p.declare(term.Definition, definition)
			}
		}
	case r.Inductive != nil:
		p.declareFamily(r.Inductive)
	default:
		p.fail(`a level must have "il", and a term "ie"`)
	}
}

func (p *parser) oneOrMany(value jsontext.Value) []*declarationRecord {
	records := make([]*declarationRecord, 1)
	if value.Kind() == '[' {
		p.unmarshal(value, &records)
	} else {
		p.unmarshal(value, &records[0])
	}
	return records
}

// declare adds a declaration, with all but what only the members of an inductive family have.
func (p *parser) declare(kind term.DeclKind, r *declarationRecord) {
	id, name := term.Const(p.Len()), p.name(need(p, r, kind.String()).Name, "name")
	d := &declaration{first: id, visible: id, terms: []uint32{p.expr(r.Type, "type")}}
	d.Name, d.Kind, d.Height = p.atoms.NameOf(name), kind, term.OpaqueHeight
	for _, index := range p.list(r.LevelParams, "levelParams") {
		d.LevelParams = append(d.LevelParams, p.atoms.NameOf(p.name(&index, "levelParams")))
	}
	if d.HasValue() {
		d.terms = append(d.terms, p.expr(r.Value, "value"))
	}
	switch {
	case kind == term.Definition:
		d.Height, d.Safety = p.height(r.Hints), term.Safety(p.oneOf(safeties, r.Safety, "safety"))
	case kind == term.Quotient:
		d.QuotKind = p.oneOf(quotKinds, r.Kind, "kind")
	case kind != term.Theorem && r.IsUnsafe:
		d.Safety = term.Unsafe
	}
	if id == term.MaxConst {
		p.fail("the file has %d declarations or more", term.MaxConst)
	}
	require(p.constants[name] == 0, d, "a name must be declared only once")
	p.declarations, p.constants[name], p.byName[d.Name] = append(p.declarations, d), id, id
}

func require(holds bool, d *declaration, rule string) {
	if !holds {
		panic(failure{&kernel.Rejection{Declaration: d.Name, Rule: rule}})
	}
}

func (p *parser) height(hints jsontext.Value) term.Height {
	if hints.Kind() == '{' {
		var height struct {
			Regular *uint32 `json:"regular"`
		}
		p.unmarshal(hints, &height)
		return term.Height(need(p, height.Regular, "regular"))
	}
	var word *string
	if hints != nil {
		p.unmarshal(hints, &word)
	}
	return [...]term.Height{term.OpaqueHeight, term.AbbrevHeight}[p.oneOf([]string{"opaque", "abbrev"}, word, "hints")]
}

func (p *parser) declareFamily(r *familyRecord) {
	first := term.Const(p.Len())
	var records []*declarationRecord
	for i, group := range [][]*declarationRecord{slices.Concat(r.Types, r.InductiveVals), slices.Concat(r.Ctors, r.ConstructorVals), slices.Concat(r.Recs, r.RecursorVals)} {
		for _, member := range group {
			p.declare(term.Inductive+term.DeclKind(i), member)
		}
		records = append(records, group...)
	}
	if len(records) == 0 {
		p.fail(`"inductive" declares nothing`)
	}
	// Names resolve only now, when the whole family is declared.
	for i, d := range p.declarations[first:] {
		d.first, d.visible = first, term.Const(p.Len())
		p.readMember(d, records[i])
	}
	p.requireWhole(first)
}

func (p *parser) readMember(d *declaration, r *declarationRecord) {
	d.NumParams = p.count(r.NumParams, "numParams")
	switch d.Kind {
	case term.Inductive:
		d.All, d.Ctors = p.constantList(r.All, "all"), p.constantList(r.Ctors, "ctors")
		d.NumIndices, d.NumNested = p.count(r.NumIndices, "numIndices"), p.count(r.NumNested, "numNested")
		d.IsRec, d.IsReflexive = need(p, r.IsRec, "isRec"), need(p, r.IsReflexive, "isReflexive")
	case term.Constructor:
		d.Induct, d.Index, d.NumFields = p.constants[p.name(r.Induct, "induct")], p.count(r.Index, "cidx"), p.count(r.NumFields, "numFields")
	default:
		d.All, d.K = p.constantList(r.All, "all"), need(p, r.K, "k")
		d.NumIndices, d.NumMotives, d.NumMinors = p.count(r.NumIndices, "numIndices"), p.count(r.NumMotives, "numMotives"), p.count(r.NumMinors, "numMinors")
		for _, rule := range need(p, r.Rules, "rules") {
			d.Rules = append(d.Rules, term.Rule{Ctor: p.constants[p.name(rule.Ctor, "ctor")], NumFields: p.count(rule.NumFields, "nfields")})
			d.terms = append(d.terms, p.expr(rule.RHS, "rhs"))
		}
	}
}

func (p *parser) count(member *uint64, key string) int {
	if need(p, member, key) > maxCount {
		p.fail("%q is more than %d", key, maxCount)
	}
	return int(*member)
}

func (p *parser) constantList(member *[]uint64, key string) (all []term.Const) {
	for _, index := range p.list(member, key) {
		all = append(all, p.constants[p.name(&index, key)])
	}
	return all
}

// requireWhole holds the constants from first on to be one family and nothing else. The kernel checks the name of
// each recursor and the count of nested occurrences, so with the right number of recursors none can be missing.
func (p *parser) requireWhole(first term.Const) {
	members := p.declarations[first:]
	var byKind [term.Recursor + 1][]term.Const
	var listed []term.Const
	for i, d := range members {
		byKind[d.Kind], listed = append(byKind[d.Kind], first+term.Const(i)), append(listed, d.Ctors...)
	}
	for _, d := range members {
		require(d.Safety == members[0].Safety, d, "an inductive declaration must be safe or unsafe as a whole")
		require(d.Kind == term.Constructor || slices.Equal(d.All, byKind[term.Inductive]), d, "an inductive declaration must hold exactly the types that its members list")
	}
	slices.Sort(listed)
	require(len(byKind[term.Inductive]) > 0 && slices.Equal(listed, byKind[term.Constructor]), members[0], "an inductive declaration must hold exactly the constructors that its types list")
	require(len(byKind[term.Recursor]) == len(byKind[term.Inductive])+members[0].NumNested, members[0], "an inductive declaration must hold one recursor for each type and each nested occurrence")
}
