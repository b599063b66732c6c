// Package form makes the canonical form of terms. Two terms have the same form exactly when they differ only in the
// names of bound variables and universes, in embedded proofs, in generated auxiliaries, and in a `panic!`'s message.
//
// A form has one line for each distinct subterm, which refers to earlier lines by number, so its size follows the
// term's size with sharing. Locks store digests of forms, so every byte of one is part of the lock's format.
package form

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"formal/internal/lean/decl"
	"formal/internal/lean/kernel"
	"formal/internal/lean/leanname"
	"formal/internal/lean/term"
	"formal/internal/sys/lists"
)

// Context is what a form needs besides the terms.
type Context struct {
	Query kernel.Query
	Store *term.Store
	// IsWritten reports whether someone gave a declaration its name, or other code to run.
	IsWritten func(term.Const) bool
	// Panic is the toolchain's panicWithPosWithDecl.
	Panic term.Const
	// Orders and Sorry are set for a shape, which is the form that version 2 of the lock stores. It lists a constant's
	// levels as UniverseOrder says, and leaves out the place that labels a use of Sorry, the toolchain's sorryAx.
	Orders *Orders
	Sorry  term.Const
	// InToolchain reports whether a declaration counts by its name alone, and so keeps the order that it declares.
	InToolchain func(term.Const) bool

	// NamesStructures lists the structure of each projection among the constants. The type of the projected term
	// fixes it, unless that type is a hole that someone else fills.
	NamesStructures bool

	// MeetsClaim, if set, is told of each let of a proof, and the form then shows what that claims.
	MeetsClaim func()

	// Unfolds, if set, is told of each auxiliary whose value takes its place.
	Unfolds func(term.Const)

	// ordering holds the declarations whose order is being worked out.
	ordering []term.Const
}

// Of returns the form of some closed terms, and a declaration for each of its constants.
// The universes given are numbered first, and the rest as they occur.
func Of(c Context, header string, universes []leanname.Name, terms ...term.Expr) (decl.Form, []term.Const) {
	w := newWriter(c)
	w.universes = c.Store.Elements(c.Store.Params(universes))
	roots := []string{header}
	for _, e := range terms {
		roots = append(roots, strconv.Itoa(w.node(e, &scope{}, false)))
	}
	w.form.Text = w.text.String() + strings.Join(roots, " ")
	return w.form, w.constants
}

type writer struct {
	Context
	form        decl.Form
	constants   []term.Const
	constantIDs map[term.Const]int
	universes   []term.Level
	text        strings.Builder
	lines       map[string]int
	seen        map[occurrence]int
	auxiliaries map[instance]int
	unfolding   map[term.Const]bool
}

func newWriter(c Context) *writer {
	return &writer{Context: c, lines: map[string]int{}, seen: map[occurrence]int{}, constantIDs: map[term.Const]int{},
		auxiliaries: map[instance]int{}, unfolding: map[term.Const]bool{}}
}

type instance struct {
	c      term.Const
	levels term.Level
}

// A scope is a binder and those around it. The outermost has none, and may give levels to an auxiliary's parameters.
type scope struct {
	outer, root *scope
	values      kernel.Scope
	// counted is the number of binders so far that the form shows. It leaves out a let of a proof.
	counted int
	levels  map[term.Level]term.Level
}

type occurrence struct {
	e  term.Expr
	in *scope
}

func (w *writer) emit(format string, parts ...any) int {
	line := fmt.Sprintf(format, parts...)
	id, known := w.lines[line]
	if !known {
		id = len(w.lines)
		w.lines[line] = id
		w.text.WriteString(line + "\n")
	}
	return id
}

// node returns the line of e. isHead marks the function of an application that is no proof, and so is none itself.
func (w *writer) node(e term.Expr, in *scope, isHead bool) int {
	if in.root == nil {
		in.root = in
	}
	if w.Store.Nodes[e].Loose == 0 {
		in = in.root
	}
	id, known := w.seen[occurrence{e, in}]
	if !known {
		w.Query.Step()
		if !isHead && w.Query.IsProof(e, in.values) {
			id = w.emit("proof")
		} else {
			id = w.line(e, in, isHead)
		}
		w.Query.Return()
		w.seen[occurrence{e, in}] = id
	}
	return id
}

func (w *writer) line(e term.Expr, in *scope, isHead bool) int {
	n := w.Store.Nodes[e]
	a, b := term.Expr(n.A), term.Expr(n.B)
	body := func(counted int) *scope {
		return &scope{outer: in, root: in.root, values: w.Query.Enter(e, in.values), counted: in.counted + counted}
	}
	switch n.Kind {
	case term.App:
		return w.application(e, in)
	case term.Lambda:
		return w.emit("fun %d %d", w.node(a, in, false), w.node(b, body(1), false))
	case term.Pi:
		return w.emit("all %s %d %d", [...]string{"()", "{}", "{{}}", "[]"}[n.Info], w.node(a, in, false), w.node(b, body(1), false))
	case term.Let:
		if w.Query.IsProof(term.Expr(n.C), in.values) {
			if w.MeetsClaim == nil {
				return w.node(b, body(0), isHead)
			}
			w.MeetsClaim()
		}
		return w.emit("let %d %d %d", w.node(a, in, false), w.node(term.Expr(n.C), in, false), w.node(b, body(1), false))
	case term.Constant:
		return w.constant(term.Const(n.A), w.Store.Elements(term.Level(n.B)), in)
	case term.Proj:
		if w.NamesStructures {
			return w.emit("proj %d %d of %d", n.B, w.node(a, in, false), w.constant(term.Const(n.C), nil, in))
		}
		return w.emit("proj %d %d", n.B, w.node(a, in, false))
	case term.Sort:
		return w.emit("sort %s", w.level(w.substitute(term.Level(n.A), in.root.levels)))
	case term.Nat:
		small, large := w.Store.NatOf(&n)
		if large != nil {
			return w.emit("nat %s", large)
		}
		return w.emit("nat %d", small)
	case term.String:
		return w.emit("str %s", quote(w.Store.TextOf(term.Text(n.A))))
	case term.Var:
		binder := in
		for range n.A {
			binder = binder.outer
		}
		return w.emit("var %d", in.counted-binder.counted)
	}
	return w.emit("ill-formed")
}

// stripArguments returns the function that e applies to count arguments, or zero if it has fewer.
func (w *writer) stripArguments(e term.Expr, count int) term.Expr {
	for ; count > 0; count-- {
		if w.Store.Nodes[e].Kind != term.App {
			return 0
		}
		e = term.Expr(w.Store.Nodes[e].A)
	}
	return e
}

// applies returns the constant that e applies to exactly count arguments, or zero.
func (w *writer) applies(e term.Expr, count int) term.Const {
	if n := &w.Store.Nodes[w.stripArguments(e, count)]; n.Kind == term.Constant {
		return term.Const(n.A)
	}
	return 0
}

var autoParam, optParam = leanname.Of("autoParam"), leanname.Of("optParam")

func (w *writer) application(e term.Expr, in *scope) int {
	n := w.Store.Nodes[e]
	if f := w.applies(e, 2); f != 0 && (w.Query.Declaration(f).Name == autoParam || w.Query.Declaration(f).Name == optParam) {
		return w.node(term.Expr(w.Store.Nodes[n.A].B), in, false)
	}
	// The last five arguments of a panic! quote the source and its place, and mean nothing.
	if f := w.applies(e, 7); f != 0 && f == w.Panic {
		return w.emit("panic %d", w.node(w.stripArguments(e, 5), in, true))
	}
	if f := w.applies(e, 3); f != 0 && f == w.Sorry {
		return w.emit("sorry %d", w.node(term.Expr(n.A), in, true))
	}
	return w.emit("a %d %d", w.node(term.Expr(n.A), in, true), w.node(term.Expr(n.B), in, false))
}

func (w *writer) constant(c term.Const, levels []term.Level, in *scope) int {
	for i, level := range levels {
		levels[i] = w.substitute(level, in.root.levels)
	}
	d := w.Query.Declaration(c)
	if d.Kind == term.Definition && d.Safety == term.Safe && len(levels) == len(d.LevelParams) && looksGenerated(d.Name) && !w.IsWritten(c) && !w.unfolding[c] {
		return w.auxiliary(c, d, levels)
	}
	id, known := w.constantIDs[c]
	if !known {
		id = len(w.constants)
		w.constantIDs[c], w.constants, w.form.Constants = id, append(w.constants, c), append(w.form.Constants, d.Name)
	}
	if w.Orders != nil && len(levels) > 1 && len(levels) == len(d.LevelParams) {
		levels = lists.Map(UniverseOrder(w.Context, c), func(name leanname.Name) term.Level { return levels[slices.Index(d.LevelParams, name)] })
	}
	texts := make([]string, len(levels))
	for i, level := range levels {
		texts[i] = w.level(level)
	}
	return w.emit("c %d %s", id, strings.Join(texts, " "))
}

// auxiliary returns the line of the value of c.
func (w *writer) auxiliary(c term.Const, d *term.Declaration, levels []term.Level) int {
	at := instance{c, w.Store.List(levels...)}
	if _, known := w.auxiliaries[at]; !known {
		own := &scope{values: w.Query.At(c, at.levels), levels: map[term.Level]term.Level{}}
		for i, name := range d.LevelParams {
			own.levels[w.Store.Param(name)] = levels[i]
		}
		if w.Unfolds != nil {
			w.Unfolds(c)
		}
		w.unfolding[c] = true
		w.auxiliaries[at] = w.node(w.Query.Term(c, 1), own, true)
		delete(w.unfolding, c)
	}
	return w.auxiliaries[at]
}

// looksGenerated reports whether a name is like those that Lean makes up, and that an unrelated edit may renumber.
func looksGenerated(name leanname.Name) bool {
	for _, part := range name.Public().Components() {
		for _, stem := range []string{"match_", "proof_"} {
			if number, ok := strings.CutPrefix(part, stem); ok && number != "" && strings.Trim(number, "0123456789_") == "" {
				return true
			}
		}
		if strings.HasPrefix(part, "_") {
			return true
		}
	}
	return false
}

// quote spells a string as Lean's JSON printer did when the format was fixed.
func quote(text string) string {
	var out strings.Builder
	for _, r := range text {
		switch {
		case r == '"' || r == '\\':
			out.WriteString(`\` + string(r))
		case r == '\n':
			out.WriteString(`\n`)
		case r == '\r':
			out.WriteString(`\r`)
		case r < ' ':
			fmt.Fprintf(&out, `\u%04x`, r)
		default:
			out.WriteRune(r)
		}
	}
	return `"` + out.String() + `"`
}
