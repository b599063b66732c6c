package inspect

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"formal/internal/lean/decl"
	"formal/internal/lean/form"
	"formal/internal/lean/kernel"
	"formal/internal/lean/leanname"
	"formal/internal/lean/term"
	"formal/internal/sys/parallel"
	"formal/inventory"
)

// Meanings says what statements and definitions mean, as forms. It is safe for concurrent use.
type Meanings struct {
	*Catalog
	Primitives *kernel.Primitives
	Jobs       int

	idle   sync.Pool
	orders form.Orders
}

// A Former is lent for one question about one declaration.
type Former struct {
	*Catalog
	form.Context
	checker *kernel.Checker
	orders  *form.Orders
	sorry   term.Const
}

// Each calls ask for each of the declarations, in parallel.
func (m *Meanings) Each(ctx context.Context, ids []term.Const, ask func(f *Former, i int)) error {
	err := parallel.Each(ctx, m.Jobs, len(ids), 16, func(_, i int) error {
		f, _ := m.idle.Get().(*Former)
		if f == nil {
			reader := m.NewReader(false)
			f = &Former{Catalog: m.Catalog, checker: kernel.New(reader, m.Primitives, kernel.Limits{}), orders: &m.orders, sorry: reader.Builtin(leanname.Of("sorryAx"))}
			f.Context = form.Context{Store: reader.Store(), IsWritten: m.isWritten, Panic: reader.Builtin(leanname.Of("panicWithPosWithDecl"))}
		}
		defer m.idle.Put(f)
		return f.checker.Ask(ctx, ids[i], func(q kernel.Query) {
			f.Query = q
			ask(f, i)
		})
	})
	if err != nil {
		return fmt.Errorf("read what a declaration says: %w", err)
	}
	return m.Err()
}

// Term returns the form of some terms, with the declaration that gives each of its constants its meaning.
func (f *Former) Term(header string, universes []leanname.Name, terms ...term.Expr) (t decl.Term) {
	var constants []term.Const
	t.Form, constants = form.Of(f.Context, header, universes, terms...)
	for _, id := range constants {
		t.Uses = append(t.Uses, f.Ref(f.owner(id)))
	}
	return t
}

// owner returns the inductive type of a constructor or a recursor, and any other declaration itself.
func (f *Former) owner(id term.Const) term.Const {
	var owner term.Const
	switch d := f.Query.Declaration(id); d.Kind {
	case term.Constructor:
		owner = d.Induct
	case term.Recursor:
		name, _, _ := d.Name.Split()
		owner = f.Declared(f.Home(id), name)
	}
	if owner == 0 || f.Home(owner) != f.Home(id) {
		return id
	}
	return owner
}

// Statement returns the form of a declaration's type.
func (f *Former) Statement(id term.Const) decl.Term { return f.Term("", nil, f.Query.Term(id, 0)) }

// Type returns all that a declaration's type says.
func (f *Former) Type(id term.Const) decl.Type {
	typ := f.Query.Term(id, 0)
	t := decl.Type{Term: f.Statement(id), Shape: f.shape("", nil, typ), HasHole: f.mentions(typ, f.sorry)}
	if f.Query.Declaration(id).Kind != term.Theorem && !f.Query.IsProp(f.Query.Eval(typ, kernel.Scope{})) {
		t.Defines = f.Ref(f.owner(id))
	} else {
		t.Hollow = f.hollow(typ)
	}
	return t
}

func (f *Former) mentions(e term.Expr, id term.Const) bool {
	seen := map[term.Expr]bool{}
	for open := []term.Expr{e}; len(open) > 0; {
		e, open = open[len(open)-1], open[:len(open)-1]
		n := &f.Store.Nodes[e]
		if seen[e] {
			continue
		}
		switch seen[e] = true; n.Kind {
		case term.Constant:
			if term.Const(n.A) == id {
				return true
			}
		case term.App, term.Lambda, term.Pi:
			open = append(open, term.Expr(n.A), term.Expr(n.B))
		case term.Let:
			open = append(open, term.Expr(n.A), term.Expr(n.B), term.Expr(n.C))
		case term.Proj:
			open = append(open, term.Expr(n.A))
		}
	}
	return false
}

func (f *Former) shapeContext() form.Context {
	c := f.Context
	c.Orders, c.Sorry = f.orders, f.sorry
	c.InToolchain = func(id term.Const) bool { return f.Home(id).InToolchain }
	return c
}

// shape returns a digest that is part of the lock's format. A plain definition outside the toolchain stays nameless
// in it, since its content says all. Two types, axioms or opaque constants differ even where their contents do not.
func (f *Former) shape(header string, universes []leanname.Name, terms ...term.Expr) string {
	shape, constants := form.Of(f.shapeContext(), header, universes, terms...)
	parts := []string{shape.Text}
	for _, id := range constants {
		switch d := f.Query.Declaration(id); {
		case f.Home(id).InToolchain:
			parts = append(parts, "toolchain "+d.Name.UserFacing().String())
		case d.Kind == term.Definition && d.Safety == term.Safe:
			parts = append(parts, "definition")
		default:
			parts = append(parts, "named "+d.Name.UserFacing().String())
		}
	}
	return inventory.Digest(parts...)
}

// Definition returns what a definition, an inductive type or an axiom says.
func (f *Former) Definition(id term.Const) decl.Definition {
	d, result := f.Query.Declaration(id), decl.Definition{Decl: f.describeInFull(id)}
	own := func(ids []term.Const) []term.Const {
		return slices.DeleteFunc(slices.Clone(ids), func(other term.Const) bool { return other == 0 || f.Home(other) != f.Home(id) })
	}
	header, terms := "axiom", []term.Expr{f.Query.Term(id, 0)}
	switch d.Kind {
	case term.Inductive:
		header = fmt.Sprint("inductive ", d.NumParams)
		// Each constructor counts with its name, so that swapping two is a change.
		for _, ctor := range own(d.Ctors) {
			terms = append(terms, f.Store.String(f.Name(ctor).UserFacing().String()), f.Query.Term(ctor, 0))
		}
	case term.Definition:
		header, terms = "def", append(terms, f.Query.Term(id, 1))
	case term.Opaque:
		header, terms = "opaque", append(terms, f.Query.Term(id, 1))
	}
	result.Term = f.Term(header, d.LevelParams, terms...)
	result.Shape = f.shape(header, form.UniverseOrder(f.shapeContext(), id), terms...)
	// The source of a `partial` definition is that of its compiled twin.
	if result.Name == compiledTwin(result.Author) {
		result.Author = leanname.Name{}
	}
	for _, member := range own(d.All) {
		result.Family = append(result.Family, f.Ref(member))
	}
	result.IsAbsurd = d.Kind == term.Axiom && f.isAbsurd(terms[0])
	return result
}

// Auxiliaries returns the definitions that are sealed as parts of a declaration. Matchers, which conclude their own motive, are left out.
func (f *Former) Auxiliaries(id term.Const) (found []decl.Decl) {
	noting := *f
	noting.Unfolds = func(auxiliary term.Const) {
		n := f.Store.Nodes[f.Query.Term(auxiliary, 0)]
		for n.Kind == term.Pi {
			n = f.Store.Nodes[n.B]
		}
		for n.Kind == term.App {
			n = f.Store.Nodes[n.A]
		}
		if n.Kind != term.Var || f.Name(auxiliary).HasMacroScopes() {
			found = append(found, f.Describe(auxiliary))
		}
	}
	noting.Definition(id)
	return found
}

// The search for hypotheses is bounded in the conjuncts that it splits, and in the depth and number of types that it opens.
const (
	conjunctDepth   = 16
	hypothesisDepth = 32
	mostHypotheses  = 10_000
)

// Hypotheses returns the predicates that a statement, or a conjunct of it, assumes of its variables.
func (f *Former) Hypotheses(id term.Const) []decl.Hypothesis {
	s := &hypothesisSearch{Former: f, seen: map[kernel.Value]bool{}}
	s.statement(f.Query.Eval(f.Query.Term(id, 0), kernel.Scope{}), conjunctDepth)
	return s.found
}

type hypothesisSearch struct {
	*Former
	seen  map[kernel.Value]bool
	found []decl.Hypothesis
}

func (s *hypothesisSearch) statement(v kernel.Value, depth int) {
	v = s.Query.Whnf(v)
	for domain, body := s.Query.Intro(v); domain != 0; domain, body = s.Query.Intro(v) {
		s.assumed(domain, hypothesisDepth)
		v = s.Query.Whnf(body)
	}
	if sides, isAnd := s.applied(v, 2, "And"); isAnd && depth > 1 {
		s.statement(sides[0], depth-1)
		s.statement(sides[1], depth-1)
	}
}

// assumed finds the predicates that a value of typ vouches for, through definitions, conjunctions and structures.
func (s *hypothesisSearch) assumed(typ kernel.Value, depth int) {
	q := s.Query
	if typ = q.WhnfCore(typ); depth == 0 || !q.IsOpen(typ) || len(s.seen) > mostHypotheses || s.seen[typ] {
		return
	}
	predicate := typ
	// A test that holds is a predicate too.
	if sides, isEq := s.applied(typ, 3, "Eq"); isEq {
		if _, isTrue := s.applied(sides[2], 0, "Bool", "true"); isTrue {
			predicate = sides[1]
		}
	}
	head, _ := q.Spine(predicate)
	if head == 0 {
		return
	}
	s.seen[typ] = true
	if h := (decl.Hypothesis{Ref: s.Ref(head), Recursive: q.Declaration(head).IsRec, Baseless: s.isBaseless(typ, nil)}); q.IsProp(typ) && !slices.Contains(s.found, h) {
		s.found = append(s.found, h)
	}
	if unfolded := q.Unfold(typ); unfolded != 0 {
		s.assumed(unfolded, depth-1)
	} else if fields := q.Fields(typ); fields != 0 {
		for field, rest := q.Intro(fields); field != 0; field, rest = q.Intro(rest) {
			s.assumed(field, depth-1)
		}
	}
}
