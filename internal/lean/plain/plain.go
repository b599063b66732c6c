// Package plain prints terms from compiled files with no notation, and so with no need of Lean.
// Every argument is shown, the implicit ones after an `@`. Only the universe levels of constants are left out.
package plain

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"formal/internal/lean/leanname"
	"formal/internal/lean/library"
	"formal/internal/lean/term"
)

// MaxLength is where a text is cut short with `…`. Shared subterms can make the whole exponentially long.
const MaxLength = 1 << 16

// Type prints the type of a constant.
func Type(lib *library.Library, c term.Const) (string, error) { return Term(lib, c, 0) }

// Term prints one of a constant's terms: 0 is its type, and 1 its value.
func Term(lib *library.Library, c term.Const, index int) (string, error) {
	p := &printer{reader: lib.NewReader(true), types: map[term.Const]term.Expr{}}
	p.store = p.reader.Store()
	terms, err := p.reader.Decode(c, index, 1)
	if err != nil {
		return "", err
	}
	if p.term(terms[0], loose); p.out.Len() > MaxLength {
		p.out.WriteString("…")
	}
	return p.out.String(), p.err
}

type printer struct {
	reader *library.Reader
	store  *term.Store
	types  map[term.Const]term.Expr
	// bound holds the variables in scope, the innermost last.
	bound []variable
	out   strings.Builder
	err   error
	// isBrief leaves out implicit arguments, and stops at the length of a goal's line.
	isBrief bool
}

type variable struct {
	name string
	typ  term.Expr
}

// A position says what a term may be without parentheses.
type position int

const (
	loose    position = iota
	operand           // an application, but no binder
	argument          // neither
)

func (p *printer) typeOf(c term.Const) term.Expr {
	if _, known := p.types[c]; !known && p.err == nil {
		var terms []term.Expr
		if terms, p.err = p.reader.Decode(c, 0, 1); p.err == nil {
			p.types[c] = terms[0]
		}
	}
	return p.types[c]
}

func (p *printer) write(parts ...string) {
	for _, part := range parts {
		if p.out.Len() <= MaxLength {
			p.out.WriteString(part)
		}
	}
}

func (p *printer) parenthesize(needed bool) (end func()) {
	if !needed {
		return func() {}
	}
	p.write("(")
	return func() { p.write(")") }
}

func (p *printer) term(e term.Expr, at position) {
	if p.out.Len() > MaxLength || p.isBrief && p.out.Len() > goalLineLength || p.err != nil {
		return
	}
	switch n := p.store.Nodes[e]; n.Kind {
	case term.Var, term.Constant, term.App:
		p.application(e, at)
	case term.Lambda, term.Pi, term.Let:
		defer p.parenthesize(at > loose)()
		p.binder(n)
	case term.Sort:
		p.sort(term.Level(n.A), at)
	case term.Proj:
		p.term(term.Expr(n.A), argument)
		p.write(fmt.Sprint(".", n.B+1))
	case term.Nat:
		if small, large := p.store.NatOf(&n); large != nil {
			p.write(large.String())
		} else {
			p.write(strconv.FormatUint(small, 10))
		}
	case term.String:
		p.write(strconv.Quote(p.store.TextOf(term.Text(n.A))))
	default:
		p.write("⟪", p.store.TextOf(term.Text(n.A)), "⟫")
	}
}

func (p *printer) application(e term.Expr, at position) {
	var args []term.Expr
	for ; p.store.Nodes[e].Kind == term.App; e = term.Expr(p.store.Nodes[e].A) {
		args = append(args, term.Expr(p.store.Nodes[e].B))
	}
	if p.isBrief {
		args = p.explicitOnly(p.store.Nodes[e], args)
	}
	defer p.parenthesize(at == argument && len(args) > 0)()
	switch head := p.store.Nodes[e]; {
	case head.Kind == term.Constant:
		name := p.reader.Name(term.Const(head.A))
		text := display(name)
		if p.isBound(leanname.Of(name.UserFacing().Components()[0]).String()) {
			text = "_root_." + text
		}
		p.head(text, p.typeOf(term.Const(head.A)), len(args))
	case head.Kind == term.Var && int(head.A) < len(p.bound):
		v := p.bound[len(p.bound)-1-int(head.A)]
		p.head(v.name, v.typ, len(args))
	case head.Kind == term.Var:
		p.write(fmt.Sprint("#", head.A))
	default:
		p.term(e, argument)
	}
	for _, arg := range slices.Backward(args) {
		p.write(" ")
		p.term(arg, argument)
	}
}

// head writes a name, after an `@` if Lean would otherwise fill in one of its arguments, or the next.
func (p *printer) head(name string, typ term.Expr, args int) {
	for n := p.store.Nodes[typ]; !p.isBrief && args >= 0 && n.Kind == term.Pi; n, args = p.store.Nodes[n.B], args-1 {
		if n.Info != term.Explicit {
			p.write("@")
			break
		}
	}
	p.write(name)
}

// display marks a name that cannot be typed, as Lean does.
func display(name leanname.Name) string {
	if name != name.UserFacing() {
		return name.UserFacing().String() + "✝"
	}
	return name.String()
}

func (p *printer) isBound(name string) bool {
	return slices.ContainsFunc(p.bound, func(v variable) bool { return v.name == name })
}

// freshName returns a name for a binder that hides no other.
func (p *printer) freshName(name leanname.Name) string {
	stem := "x"
	if !name.IsZero() {
		stem = leanname.Of(name.Components()[0]).String()
	}
	text := stem
	for i := len(p.bound); p.isBound(text); i++ {
		text = fmt.Sprint(stem, "_", i)
	}
	return text
}

var brackets = map[term.BinderInfo][2]string{term.Explicit: {"(", ")"}, term.Implicit: {"{", "}"}, term.StrictImplicit: {"⦃", "⦄"}, term.InstImplicit: {"[", "]"}}

func (p *printer) binder(n term.Node) {
	name, domain, around := p.freshName(p.store.NameOf(n.Name)), term.Expr(n.A), brackets[n.Info]
	switch {
	case n.Kind == term.Let:
		p.write("let ", name, " : ")
		p.term(domain, loose)
		p.write(" := ")
		p.term(term.Expr(n.C), operand)
		p.write("; ")
	case n.Kind == term.Lambda:
		p.write("fun ", around[0], name, " : ")
		p.term(domain, loose)
		p.write(around[1], " => ")
	case n.Info == term.Explicit && p.store.Nodes[n.B].Free&1 == 0:
		p.term(domain, operand)
		p.write(" → ")
		name = ""
	default:
		p.write("∀ ", around[0], name, " : ")
		p.term(domain, loose)
		p.write(around[1], ", ")
	}
	p.bound = append(p.bound, variable{name, domain})
	p.term(term.Expr(n.B), loose)
	p.bound = p.bound[:len(p.bound)-1]
}

func (p *printer) sort(level term.Level, at position) {
	word, l := "Sort ", p.store.LevelOf(level)
	switch {
	case level == term.Zero:
		p.write("Prop")
		return
	case l.Kind == term.Succ && l.A == term.Zero:
		p.write("Type")
		return
	case l.Kind == term.Succ:
		word, level = "Type ", l.A
	}
	defer p.parenthesize(at == argument)()
	p.write(word)
	p.level(level)
}

func (p *printer) level(level term.Level) {
	l, offset := p.store.LevelOf(level), 0
	for ; l.Kind == term.Succ; l = p.store.LevelOf(l.A) {
		offset++
	}
	if l.Kind == term.LevelZero || p.out.Len() > MaxLength {
		p.write(strconv.Itoa(offset))
		return
	}
	defer p.parenthesize(offset > 0 || l.Kind != term.Param)()
	switch l.Kind {
	case term.Param:
		p.write(display(p.store.NameOf(term.Name(l.A))))
	case term.Max, term.IMax:
		p.write(map[term.LevelKind]string{term.Max: "max ", term.IMax: "imax "}[l.Kind])
		p.level(l.A)
		p.write(" ")
		p.level(l.B)
	default:
		p.write("?")
	}
	if offset > 0 {
		p.write(fmt.Sprint(" + ", offset))
	}
}
