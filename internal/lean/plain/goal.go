package plain

import (
	"slices"
	"strings"

	"formal/internal/lean/library"
	"formal/internal/lean/term"
)

// A goal shows this many of its hypotheses, the last ones, and this many bytes of each line.
const (
	goalHypotheses = 12
	goalLineLength = 300
)

// Goal prints a type of the reader's store under its binders, the innermost last, and leaves out implicit arguments.
// A zero binder binds a variable that is not shown.
func Goal(reader *library.Reader, binders []term.Node, typ term.Expr) string {
	p := &printer{reader: reader, store: reader.Store(), types: map[term.Const]term.Expr{}, isBrief: true}
	var lines []string
	line := func(prefix string, e term.Expr) {
		p.out.Reset()
		p.term(e, loose)
		text := p.out.String()
		if len(text) > goalLineLength {
			text = strings.ToValidUTF8(text[:goalLineLength], "") + "…"
		}
		lines = append(lines, prefix+text)
	}
	// Naming a variable reads all before it, so the outer binders of a very deep term stay unnamed.
	const mostNamed = 500
	binders = binders[max(0, len(binders)-mostNamed):]
	for i, n := range binders {
		name := p.freshName(p.store.NameOf(n.Name))
		if n.A != 0 && i >= len(binders)-1-goalHypotheses {
			line(name+" : ", term.Expr(n.A))
		} else if i == 0 && n.A != 0 {
			lines = append(lines, "…")
		}
		p.bound = append(p.bound, variable{name, term.Expr(n.A)})
	}
	line("⊢ ", typ)
	return strings.Join(lines, "\n")
}

// explicitOnly drops, from the arguments of head with the last first, those that Lean would fill in.
func (p *printer) explicitOnly(head term.Node, args []term.Expr) []term.Expr {
	var typ term.Expr
	if head.Kind == term.Constant {
		typ = p.typeOf(term.Const(head.A))
	} else if head.Kind == term.Var && int(head.A) < len(p.bound) {
		typ = p.bound[len(p.bound)-1-int(head.A)].typ
	}
	for i := len(args) - 1; i >= 0 && p.store.Nodes[typ].Kind == term.Pi; i, typ = i-1, term.Expr(p.store.Nodes[typ].B) {
		if p.store.Nodes[typ].Info != term.Explicit {
			args = slices.Delete(args, i, i+1)
		}
	}
	return args
}
