package ndjson

import (
	"slices"

	"formal/internal/lean/leanname"
	"formal/internal/lean/term"
)

// A Reader is a term.Source over a file. It is for one goroutine.
//
// A declaration sees only those before it and its own inductive family. Any other constant decodes
// to a term.Invalid, which the kernel rejects, and so there can be no cycle.
type Reader struct {
	file  *File
	store *term.Store
	// natAfter and stringAfter are the last of the constants that a literal stands for.
	natAfter, stringAfter term.Const
	// levels and names hold what those of the file have been copied to.
	levels []term.Level
	names  []term.Name

	// These belong to one call of Decode.
	subject *declaration
	shared  term.Table
	terms   []term.Expr
}

// NewReader returns a reader with a store of its own.
func (f *File) NewReader() *Reader {
	last := func(kind term.Kind) term.Const {
		if needs := literalNeeds(kind, func(name leanname.Name) term.Const { return f.byName[name] }); !slices.Contains(needs, 0) {
			return slices.Max(needs)
		}
		return term.MaxConst
	}
	return &Reader{file: f, store: term.NewStore(), natAfter: last(term.Nat), stringAfter: last(term.String)}
}

// Store implements term.Source.
func (r *Reader) Store() *term.Store { return r.store }

// Builtin implements term.Source: it is the file's constant of the name.
func (r *Reader) Builtin(name leanname.Name) term.Const { return r.file.byName[name] }

// Declaration implements term.Source.
func (r *Reader) Declaration(c term.Const) (*term.Declaration, error) {
	return &r.file.declarations[c].Declaration, nil
}

// Decode implements term.Source.
func (r *Reader) Decode(c term.Const, first, count int) ([]term.Expr, error) {
	r.subject, r.terms = r.file.declarations[c], r.terms[:0]
	r.shared.Reset(0)
	for _, id := range r.subject.terms[first : first+count] {
		r.terms = append(r.terms, r.expr(id))
	}
	return r.terms, nil
}

func (r *Reader) expr(id uint32) term.Expr {
	if e := r.shared.Get(id, 0, 0); e != 0 {
		return term.Expr(e)
	}
	e := r.copy(r.file.exprs.at(id))
	*r.shared.Slot(id, 0, 0) = uint32(e)
	return e
}

func (r *Reader) copy(e *expr) term.Expr {
	f, s := r.file, r.store
	switch e.kind {
	case term.App:
		return s.App(r.expr(e.a), r.expr(e.b))
	case term.Lambda, term.Pi:
		return s.Binder(e.kind, r.name(e.name), e.info, r.expr(e.a), 0, r.expr(e.b))
	case term.Let:
		return s.Binder(e.kind, r.name(e.name), e.info, r.expr(e.a), r.expr(e.c), r.expr(e.b))
	case term.Var:
		return s.Var(uint64(e.a))
	case term.Sort:
		return s.Sort(r.level(term.Level(e.a)))
	case term.Nat:
		if r.natAfter >= r.subject.first {
			return s.Invalid("a number before `Nat` is declared")
		}
		return s.BigNat(f.bigs[e.a])
	case term.String:
		if r.stringAfter >= r.subject.first {
			return s.Invalid("a string before `String.ofList`, `Char.ofNat` and their types are declared")
		}
		return s.String(f.atoms.TextOf(term.Text(e.a)))
	}
	c := f.constants[e.name]
	switch {
	case c == 0 || c >= r.subject.visible:
		return s.Invalid("`" + f.atoms.NameOf(e.name).String() + "`, which is not declared before it")
	case e.kind == term.Proj:
		return s.Proj(c, uint64(e.b), r.expr(e.a))
	}
	return s.Constant(c, r.level(term.Level(e.b)))
}

func (r *Reader) name(name term.Name) term.Name {
	copied := cell(&r.names, name)
	if *copied == 0 {
		*copied = r.store.Name(r.file.atoms.NameOf(name))
	}
	return *copied
}

// level copies a level or a list of them.
func (r *Reader) level(level term.Level) term.Level {
	if level != term.Zero && *cell(&r.levels, level) == 0 {
		// The parts of a level have lower numbers, so the list does not grow meanwhile.
		if n := r.file.atoms.LevelOf(level); n.Kind == term.Param {
			r.levels[level] = r.store.Param(r.file.atoms.NameOf(term.Name(n.A)))
		} else {
			r.levels[level] = r.store.Level(n.Kind, r.level(n.A), r.level(n.B))
		}
	}
	return *cell(&r.levels, level)
}
