package inspect

import (
	"fmt"
	"slices"
	"strconv"

	"formal/internal/lean/decl"
	"formal/internal/lean/leanname"
	"formal/internal/lean/library"
	"formal/internal/lean/plain"
	"formal/internal/lean/term"
)

// sitesOf returns each `sorry` of a declaration.
func (f *Footprints) sitesOf(id term.Const) []decl.Site {
	if sites, known := f.sites[id]; known {
		return sites
	}
	if f.siteReader == nil {
		f.siteReader, f.sites = f.NewReader(true), map[term.Const][]decl.Site{}
	}
	w := &siteWalk{Reader: f.siteReader, owner: f.Name(id)}
	w.Store().Reset()
	terms, err := w.Decode(id, 0, f.declaration(id).NumTerms())
	if f.note(err); err != nil {
		return nil
	}
	w.visited = make([]bool, len(w.Store().Nodes))
	for _, e := range slices.Clone(terms) {
		w.visit(e)
	}
	f.sites[id] = w.sites
	return w.sites
}

// A siteWalk finds the uses of sorryAx in some terms. A shared subterm is seen under the binders of its first use.
type siteWalk struct {
	*library.Reader
	owner   leanname.Name
	visited []bool
	binders []term.Node
	sites   []decl.Site
}

func (w *siteWalk) node(e term.Expr) term.Node { return w.Store().Nodes[e] }

// spine returns what a term applies, its name if that is a constant, and the arguments.
func (w *siteWalk) spine(e term.Expr) (head term.Expr, name leanname.Name, args []term.Expr) {
	for head = e; w.node(head).Kind == term.App; head = term.Expr(w.node(head).A) {
		args = append(args, term.Expr(w.node(head).B))
	}
	if slices.Reverse(args); w.node(head).Kind == term.Constant {
		name = w.Name(term.Const(w.node(head).A))
	}
	return head, name, args
}

var sorryAx = leanname.Of("sorryAx")

func (w *siteWalk) visit(e term.Expr) {
	if w.visited[e] {
		return
	}
	w.visited[e] = true
	switch n := w.node(e); n.Kind {
	case term.Proj:
		w.visit(term.Expr(n.A))
	case term.Lambda, term.Pi, term.Let:
		w.visit(term.Expr(n.A))
		w.visit(term.Expr(n.C))
		w.binders = append(w.binders, n)
		w.visit(term.Expr(n.B))
		w.binders = w.binders[:len(w.binders)-1]
	case term.App, term.Constant:
		head, name, args := w.spine(e)
		if name == sorryAx {
			w.add(e, args)
		} else {
			w.visit(head)
		}
		for _, arg := range args {
			w.visit(arg)
		}
	}
}

// add takes `sorryAx TYPE SYNTHETIC`, or as Lean elaborates a `sorry`, `sorryAx (TAG → TYPE) SYNTHETIC LABEL`.
// The label is a name that starts MODULE.LINE.COLUMN.LINE.COLUMN.N.N._sorry.
func (w *siteWalk) add(e term.Expr, args []term.Expr) {
	const numbers = 6
	site, binders := decl.Site{Label: fmt.Sprint(w.owner, " ", e)}, w.binders
	var goal term.Expr
	var label []string
	if len(args) > 0 {
		goal = args[0]
	}
	if len(args) > 2 && w.node(goal).Kind == term.Pi {
		label = w.nameIn(args[2])
	}
	if mark := slices.Index(label, "_sorry"); mark >= 0 {
		site.Label, binders, goal = fmt.Sprintf("%q", label), append(slices.Clip(binders), term.Node{}), term.Expr(w.node(goal).B)
		for i := 0; mark > numbers && i < len(site.Range); i++ {
			site.Module = leanname.Of(label[:mark-numbers]...)
			site.Range[i], _ = strconv.Atoi(label[mark-numbers+i])
		}
	}
	if slices.ContainsFunc(w.sites, func(s decl.Site) bool { return s.Label == site.Label }) {
		return
	}
	if goal != 0 {
		site.Goal = plain.Goal(w.Reader, binders, goal)
	}
	w.sites = append(w.sites, site)
}

// nameIn returns the components of the name that a term spells out, or that it gives to Function.const.
func (w *siteWalk) nameIn(e term.Expr) (components []string) {
	for e != 0 {
		_, name, args := w.spine(e)
		if e = 0; name == leanname.Of("Function", "const") && len(args) == 4 {
			e = args[3]
		} else if len(args) == 2 {
			e, components = args[0], append(components, w.literal(args[1]))
		}
	}
	slices.Reverse(components)
	return components
}

func (w *siteWalk) literal(e term.Expr) string {
	if _, name, args := w.spine(e); name == leanname.Of("OfNat", "ofNat") && len(args) > 1 {
		e = args[1]
	}
	switch n := w.node(e); n.Kind {
	case term.String:
		return w.Store().TextOf(term.Text(n.A))
	case term.Nat:
		number, _ := w.Store().NatOf(&n)
		return strconv.FormatUint(number, 10)
	}
	return ""
}
