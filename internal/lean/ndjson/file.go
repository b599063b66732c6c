// Package ndjson writes, reads and checks the export format of leanprover/lean4export, which external kernels take.
//
// A file is one JSON object on each line. The first gives the format's version. Each of the others is a declaration,
// or a name, a level or a term with the index by which later lines refer to it.
package ndjson

import (
	"math/big"

	"formal/internal/lean/leanname"
	"formal/internal/lean/term"
)

// The format's words for term.BinderInfo, term.Safety and a declaration's QuotKind.
var (
	binderInfos = []string{"default", "implicit", "strictImplicit", "instImplicit"}
	safeties    = []string{"safe", "unsafe", "partial"}
	quotKinds   = []string{"type", "ctor", "lift", "ind"}
)

// A File is an export that has been read. Its constants are numbered in the order of its lines. It is safe for concurrent use.
type File struct {
	// atoms holds the names, levels and strings.
	atoms *term.Store
	exprs pages[expr]
	bigs  []*big.Int
	// declarations is by constant, and constants is by name.
	declarations []*declaration
	constants    []term.Const
	byName       map[leanname.Name]term.Const
}

// An expr is like a term.Node, except that it gives constants and structures by name.
type expr struct {
	kind    term.Kind
	info    term.BinderInfo
	a, b, c uint32
	name    term.Name
	depth   uint32
}

type declaration struct {
	term.Declaration
	terms []uint32
	// first is the first constant of its inductive family, or else itself. It may use the constants before visible.
	first, visible term.Const
}

// Len is one more than the last constant.
func (f *File) Len() int { return len(f.declarations) }

// literalNeeds lists the constants that a Nat or a String literal stands for. One that is not declared is zero.
func literalNeeds(kind term.Kind, named func(leanname.Name) term.Const) []term.Const {
	find := func(components ...string) term.Const { return named(leanname.Of(components...)) }
	if kind == term.Nat {
		return []term.Const{find("Nat")}
	}
	ofList := find("String", "ofList")
	// Before Lean 4.26 a string was a list of characters.
	if ofList == 0 {
		ofList = find("String", "mk")
	}
	return []term.Const{find("Nat"), find("Char"), find("Char", "ofNat"), find("List"), find("List", "nil"), find("List", "cons"), find("String"), ofList}
}

// pages is a list that grows without being copied, since it can be most of a process's memory.
type pages[T any] struct {
	pages []*[pageSize]T
	len   uint32
}

const pageSize = 1 << 12

func (p *pages[T]) at(i uint32) *T { return &p.pages[i/pageSize][i%pageSize] }

func (p *pages[T]) add(item T) uint32 {
	if p.len%pageSize == 0 {
		p.pages = append(p.pages, new([pageSize]T))
	}
	*p.at(p.len) = item
	p.len++
	return p.len - 1
}

// cell returns the place of item i, and first extends the list with zeros to hold it.
func cell[T any, I ~uint32](list *[]T, i I) *T {
	if missing := int(i) + 1 - len(*list); missing > 0 {
		*list = append(*list, make([]T, missing)...)
	}
	return &(*list)[i]
}

// A failure is what the functions of this package panic with, and catch recovers.
type failure struct{ err error }

func must[T any](value T, err error) T {
	if err != nil {
		panic(failure{err})
	}
	return value
}

func catch(work func()) (err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case failure:
			err = cause.err
		default:
			panic(cause)
		}
	}()
	work()
	return nil
}
