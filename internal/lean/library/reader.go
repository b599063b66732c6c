package library

import (
	"formal/internal/lean/leanname"
	"formal/internal/lean/olean"
	"formal/internal/lean/term"
)

// A Reader is a term.Source over a library. It is for one goroutine.
type Reader struct {
	*Library
	store   *term.Store
	decoder *olean.Decoder
}

// NewReader returns a reader with a store of its own. binderNames asks for the names of bound variables.
func (l *Library) NewReader(binderNames bool) *Reader {
	r := &Reader{Library: l, store: term.NewStore()}
	r.decoder = olean.NewDecoder(r.store, func(scope int, name leanname.Name) term.Const { return l.Resolve(l.Modules[scope], name) })
	r.decoder.BinderNames = binderNames
	return r
}

// Store implements term.Source.
func (r *Reader) Store() *term.Store { return r.store }

// Declaration implements term.Source.
func (r *Reader) Declaration(c term.Const) (*term.Declaration, error) {
	m := r.Home(c)
	return r.decoder.Declaration(m.Module, m.Index, int(c-m.First))
}

// Decode implements term.Source.
func (r *Reader) Decode(c term.Const, first, count int) ([]term.Expr, error) {
	m := r.Home(c)
	return r.decoder.Terms(m.Module, m.Index, int(c-m.First), first, count)
}

// Builtin implements term.Source: it is the toolchain's constant of the name.
func (r *Reader) Builtin(name leanname.Name) term.Const {
	for _, c := range r.Named(name) {
		if r.Home(c).InToolchain {
			return c
		}
	}
	return 0
}
