package ndjson

import (
	"slices"
	"strconv"

	"formal/internal/lean/leanname"
	"formal/internal/lean/term"
	"formal/internal/sys/lists"
)

// A written is what was declared under a name.
type written struct {
	// statement is set for a theorem: its universe parameters and its type.
	statement string
	lines     []string
}

func (e *encoder) group(g *group) {
	e.subject = g.members[0].Name
	e.terms(g)
	if g.members[0].Kind < term.Inductive {
		for _, m := range g.members {
			e.declare(e.single(m), m)
		}
		return
	}
	var byKind [3]text
	for _, m := range g.members {
		if m.Kind < term.Inductive {
			panic(unexportable(e.subject, "`"+m.Name.String()+"` is not of the kind that its place among the inductive types requires"))
		}
		list := &byKind[m.Kind-term.Inductive]
		if len(*list) > 0 {
			*list = list.raw(",")
		}
		*list = e.object(*list, m)
	}
	e.declare(slices.Concat(text(`{"inductive":{"ctors":[`), byKind[1], text(`],"recs":[`), byKind[2], text(`],"types":[`), byKind[0], text("]}")), g.members...)
}

func (e *encoder) single(m member) text {
	if m.Kind >= term.Inductive {
		panic(unexportable(m.Name, "it is not a quotient, though `Quot` is"))
	}
	return e.object(text(nil).quoted("{", [...]string{"axiom", "def", "thm", "opaque", "quot"}[m.Kind]).raw(":"), m)
}

// declare writes the line that declares members, unless it has been written.
func (e *encoder) declare(line text, members ...member) {
	for _, m := range members {
		if len(e.library.Named(m.Name)) < 2 {
			continue
		}
		now := &written{lines: []string{string(line)}}
		if m.Kind == term.Theorem {
			now.statement = string(e.signature(nil, m))
		}
		switch before := e.declared[e.name(m.Name)]; {
		case before == nil:
			e.declared[e.name(m.Name)] = now
		case slices.Contains(before.lines, string(line)):
			return
		case m.Kind == term.Theorem && before.statement == now.statement:
			before.lines, line = append(before.lines, string(line)), e.single(e.renamed(m))
		default:
			panic(unexportable(m.Name, "two modules declare it in different ways, and an export holds one declaration of each name"))
		}
	}
	e.line(append(e.buffer, line...))
}

// renamed returns a copy of m under a name that nothing has.
func (e *encoder) renamed(m member) member {
	d := *m.Declaration
	for len(e.library.Named(d.Name)) > 0 {
		e.twins++
		d.Name = m.Name.Append("_twin").AppendNumber(strconv.Itoa(e.twins))
	}
	return member{&d, m.terms}
}

func (e *encoder) signature(t text, m member) text {
	// nanoda expects a level for each universe parameter, even one that no term uses.
	params := lists.Map(m.LevelParams, func(name leanname.Name) uint32 {
		e.level(e.store.Param(name))
		return e.name(name)
	})
	return t.index(`{"name":`, e.name(m.Name)).indices(`,"levelParams":`, params).index(`,"type":`, e.child(uint32(m.terms[0])))
}

// object appends a declaration to t, which is not the buffer.
func (e *encoder) object(t text, m member) text {
	t = e.signature(t, m)
	if m.HasValue() {
		// Which definitions were written in one `mutual` block means nothing to a kernel, and is not read.
		t = t.index(`,"value":`, e.child(uint32(m.terms[1]))).indices(`,"all":`, []uint32{e.name(m.Name)})
	}
	switch m.Kind {
	case term.Theorem:
		return t.raw("}")
	case term.Definition:
		return hints(t, m.Height).quoted(`,"safety":`, safeties[m.Safety]).raw("}")
	case term.Quotient:
		if int(m.QuotKind) >= len(quotKinds) {
			panic(unexportable(m.Name, "it is a quotient of no known kind"))
		}
		return t.quoted(`,"kind":`, quotKinds[m.QuotKind]).raw("}")
	case term.Inductive:
		t = t.count(`,"numParams":`, m.NumParams).count(`,"numIndices":`, m.NumIndices).count(`,"numNested":`, m.NumNested).
			indices(`,"all":`, lists.Map(m.All, e.constName)).indices(`,"ctors":`, lists.Map(m.Ctors, e.constName)).
			flag(`,"isRec":`, m.IsRec).flag(`,"isReflexive":`, m.IsReflexive)
	case term.Constructor:
		t = t.index(`,"induct":`, e.constName(m.Induct)).count(`,"cidx":`, m.Index).count(`,"numParams":`, m.NumParams).count(`,"numFields":`, m.NumFields)
	case term.Recursor:
		t = t.count(`,"numParams":`, m.NumParams).count(`,"numIndices":`, m.NumIndices).count(`,"numMotives":`, m.NumMotives).
			count(`,"numMinors":`, m.NumMinors).indices(`,"all":`, lists.Map(m.All, e.constName)).flag(`,"k":`, m.K).raw(`,"rules":[`)
		for i, rule := range m.Rules {
			if i > 0 {
				t = t.raw(",")
			}
			t = t.index(`{"ctor":`, e.constName(rule.Ctor)).count(`,"nfields":`, rule.NumFields).index(`,"rhs":`, e.child(uint32(m.terms[1+i]))).raw("}")
		}
		t = t.raw("]")
	}
	return t.flag(`,"isUnsafe":`, m.Safety != term.Safe).raw("}")
}

func hints(t text, height term.Height) text {
	switch height {
	case term.OpaqueHeight:
		return t.raw(`,"hints":"opaque"`)
	case term.AbbrevHeight:
		return t.raw(`,"hints":"abbrev"`)
	}
	return t.index(`,"hints":{"regular":`, uint32(height)).raw("}")
}
