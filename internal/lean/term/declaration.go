package term

import "formal/internal/lean/leanname"

// A DeclKind is the kind of a declaration.
type DeclKind uint8

// The kinds of declaration, numbered as in Lean's ConstantInfo.
const (
	Axiom DeclKind = iota
	Definition
	Theorem
	Opaque
	Quotient
	Inductive
	Constructor
	Recursor
)

func (k DeclKind) String() string {
	return [...]string{"axiom", "definition", "theorem", "opaque", "quotient", "inductive", "constructor", "recursor"}[k]
}

// A Safety says whether proofs may use a declaration.
type Safety uint8

// Only what is Safe is part of the logic. Partial marks the code that the compiler runs for a `partial def`.
const (
	Safe Safety = iota
	Unsafe
	Partial
)

// A Height says which of two definitions to unfold first: the higher. It bears on speed, never on soundness.
type Height int64

// The heights of Lean's `opaque` and `abbrev` hints. A regular definition is between them.
const (
	OpaqueHeight Height = -1
	AbbrevHeight Height = 1 << 32
)

// A Declaration is all that a file says of a constant but its terms. None of it is believed before the kernel has checked it.
// A Const in it is zero where the name that the file gives resolves to nothing.
type Declaration struct {
	Name        leanname.Name
	Kind        DeclKind
	Safety      Safety
	LevelParams []leanname.Name
	Height      Height
	// QuotKind is 0 to 3 for Quot, Quot.mk, Quot.lift and Quot.ind.
	QuotKind uint8

	// NumParams is for inductive types, constructors and recursors.
	NumParams int
	// All, the types declared together, and NumIndices are for inductive types and recursors.
	All        []Const
	NumIndices int

	// For an inductive type.
	Ctors              []Const
	NumNested          int
	IsRec, IsReflexive bool

	// For a constructor.
	Induct           Const
	Index, NumFields int

	// For a recursor.
	NumMotives, NumMinors int
	Rules                 []Rule
	K                     bool
}

// A Rule says how a recursor computes on one constructor.
type Rule struct {
	Ctor      Const
	NumFields int
}

// HasValue reports whether the declaration's second term is its value.
func (d *Declaration) HasValue() bool {
	return d.Kind == Definition || d.Kind == Theorem || d.Kind == Opaque
}

// NumTerms counts the declaration's terms: its type, then its value or the right side of each rule.
func (d *Declaration) NumTerms() int {
	if d.HasValue() {
		return 2
	}
	return 1 + len(d.Rules)
}

// A Source gives declarations, and decodes their terms when asked. It is for one goroutine.
// An error means that the input cannot be read, and says nothing of its logic.
type Source interface {
	// Store is where Decode puts terms. The source's user may Reset it.
	Store() *Store
	// Declaration returns a value that is never changed.
	Declaration(c Const) (*Declaration, error)
	// Decode returns count of the terms of c, from number first on; see NumTerms. The slice is valid until the next call.
	// The terms share subterms with each other, and none with those of another call.
	Decode(c Const, first, count int) ([]Expr, error)
	// Builtin returns the declaration that may have the meaning that Lean's kernel gives to this name, or zero.
	Builtin(name leanname.Name) Const
}
