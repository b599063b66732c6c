// Package term holds Lean's terms, universe levels and declarations, as the readers decode them
// and the kernel takes them. Everything is a small number into a Store, so the collector has nothing to trace.
package term

import (
	"math/big"

	"formal/internal/lean/leanname"
)

// MaxDepth bounds the nesting of one term, so that no recursion over terms can overflow the stack.
const MaxDepth = 1 << 18

// An Expr is a term in a Store. Zero is no term.
type Expr uint32

// A Const is a declaration of a Source. Names alone are not unique. Zero is no declaration.
type Const uint32

// MaxConst bounds the number of declarations in one Source.
const MaxConst = 1 << 27

// A Kind is the constructor of a term. The comments say what a Node's A, B and C hold.
type Kind uint8

// The kinds of term. Metadata means nothing to the logic, so the readers drop it.
const (
	Invalid  Kind = iota // A: a Text that says why no declaration may hold this
	Var                  // A: de Bruijn index
	Sort                 // A: Level
	Constant             // A: Const, B: list of levels
	App                  // A: function, B: argument
	Lambda               // A: domain, B: body
	Pi                   // A: domain, B: body
	Let                  // A: type, B: body, C: value
	Proj                 // A: term, B: field, C: Const of the structure
	Nat                  // see Store.NatOf
	String               // A: Text
)

// A BinderInfo is the brackets of a binder.
type BinderInfo uint8

// The brackets, numbered as in Lean.
const (
	Explicit BinderInfo = iota
	Implicit
	StrictImplicit
	InstImplicit
)

// A Node is one term. Loose, Free and HasParams are computed here, never read from a file.
type Node struct {
	Kind Kind
	Info BinderInfo
	// HasParams says that a universe parameter occurs.
	HasParams bool
	// Parents has bit 0 set if the term is a part of another, and bit 1 if of several.
	Parents uint8
	A, B, C uint32
	// Name is a binder's name, if the reader was asked for those.
	Name Name
	// Loose is one more than the highest loose variable.
	Loose uint32
	// Free has bit i set if variable i may occur. Bit 63 stands for all from 63 on.
	Free uint64
}

// IsShared reports whether a walk over some term could reach n twice.
func (n *Node) IsShared() bool { return n.Parents&2 != 0 }

func (s *Store) child(e Expr) *Node {
	n := &s.Nodes[e]
	n.Parents = n.Parents<<1 | 1
	return n
}

// A Name is a name that a Store has interned. Zero is the anonymous name.
type Name uint32

// A Text is a string that a Store has interned.
type Text uint32

// A Store holds terms. Children come before their parents. It is for one goroutine.
type Store struct {
	Nodes  []Node
	bigs   []*big.Int
	levels []LevelNode
	// levelIDs makes equal levels one level.
	levelIDs Table
	names    interned[leanname.Name]
	texts    interned[string]
}

type interned[T comparable] struct {
	items []T
	ids   map[T]uint32
}

func (t *interned[T]) id(item T) uint32 {
	id, known := t.ids[item]
	if !known {
		id = uint32(len(t.items))
		t.items, t.ids[item] = append(t.items, item), id
	}
	return id
}

// NewStore returns an empty store.
func NewStore() *Store {
	s := &Store{Nodes: make([]Node, 1, 1024), levels: make([]LevelNode, 1)}
	s.names.ids, s.texts.ids = map[leanname.Name]uint32{}, map[string]uint32{}
	s.levelIDs.Reset(0)
	s.Name(leanname.Name{})
	return s
}

// Reset forgets the terms. Levels, names and texts stay.
func (s *Store) Reset() { s.Nodes, s.bigs = s.Nodes[:1], nil }

// Truncate forgets the terms from first on.
func (s *Store) Truncate(first Expr) { s.Nodes = s.Nodes[:first] }

// Name interns a name.
func (s *Store) Name(name leanname.Name) Name { return Name(s.names.id(name)) }

// NameOf reverses Name.
func (s *Store) NameOf(name Name) leanname.Name { return s.names.items[name] }

// Text interns a string.
func (s *Store) Text(text string) Text { return Text(s.texts.id(text)) }

// TextOf reverses Text.
func (s *Store) TextOf(text Text) string { return s.texts.items[text] }

func (s *Store) add(n Node) Expr {
	s.Nodes = append(s.Nodes, n)
	return Expr(len(s.Nodes) - 1)
}

// Invalid stands for what Lean's format can hold but no declaration may, such as a metavariable.
func (s *Store) Invalid(why string) Expr { return s.add(Node{Kind: Invalid, A: uint32(s.Text(why))}) }

// Var is a bound variable.
func (s *Store) Var(index uint64) Expr {
	if index >= MaxDepth {
		return s.Invalid("a loose bound variable")
	}
	return s.add(Node{Kind: Var, A: uint32(index), Loose: uint32(index) + 1, Free: 1 << min(index, 63)})
}

// Sort is `Sort level`.
func (s *Store) Sort(level Level) Expr {
	return s.add(Node{Kind: Sort, A: uint32(level), HasParams: s.levels[level].HasParams})
}

// Constant is a declaration at a list of levels.
func (s *Store) Constant(c Const, levels Level) Expr {
	return s.add(Node{Kind: Constant, A: uint32(c), B: uint32(levels), HasParams: s.levels[levels].HasParams})
}

// App is `f arg`.
func (s *Store) App(f, arg Expr) Expr {
	e := s.add(Node{})
	n, a, b := &s.Nodes[e], s.child(f), s.child(arg)
	n.Kind, n.A, n.B = App, uint32(f), uint32(arg)
	n.HasParams, n.Loose, n.Free = a.HasParams || b.HasParams, max(a.Loose, b.Loose), a.Free|b.Free
	return e
}

// Binder is a Lambda, a Pi or a Let. Only a Let has a value.
func (s *Store) Binder(kind Kind, name Name, info BinderInfo, domain, value, body Expr) Expr {
	a, b, c := s.child(domain), s.child(body), s.child(value)
	loose := max(b.Loose, 1) - 1
	// The shift copies the top bit, since variable 63 of the body may be any from there on.
	free := uint64(int64(b.Free) >> 1)
	if loose < 64 {
		free &= 1<<loose - 1
	}
	return s.add(Node{Kind: kind, Info: info, Name: name, A: uint32(domain), B: uint32(body), C: uint32(value),
		HasParams: a.HasParams || b.HasParams || c.HasParams, Loose: max(a.Loose, loose, c.Loose), Free: a.Free | free | c.Free})
}

// Proj is field number index of e, a term of the structure.
func (s *Store) Proj(structure Const, index uint64, e Expr) Expr {
	if index >= MaxDepth {
		return s.Invalid("a projection of a field that does not exist")
	}
	n := s.child(e)
	return s.add(Node{Kind: Proj, A: uint32(e), B: uint32(index), C: uint32(structure), HasParams: n.HasParams, Loose: n.Loose, Free: n.Free})
}

// SmallNat is a literal that fits a word.
func (s *Store) SmallNat(n uint64) Expr {
	return s.add(Node{Kind: Nat, A: uint32(n), B: uint32(n >> 32)})
}

// BigNat is any literal. The store keeps n, which must not be negative.
func (s *Store) BigNat(n *big.Int) Expr {
	if n.IsUint64() {
		return s.SmallNat(n.Uint64())
	}
	s.bigs = append(s.bigs, n)
	return s.add(Node{Kind: Nat, C: uint32(len(s.bigs))})
}

// NatOf returns the number in a Nat node: large if it does not fit a word, else small.
func (s *Store) NatOf(n *Node) (small uint64, large *big.Int) {
	if n.C != 0 {
		return 0, s.bigs[n.C-1]
	}
	return uint64(n.A) | uint64(n.B)<<32, nil
}

// String is a string literal.
func (s *Store) String(text string) Expr { return s.add(Node{Kind: String, A: uint32(s.Text(text))}) }
