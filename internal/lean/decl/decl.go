// Package decl holds the facts that an audit gathers about declarations, as plain values.
package decl

import (
	"strings"

	"formal/internal/lean/leanname"
)

// A Ref is a declaration: names alone are not unique.
type Ref struct {
	Name   leanname.Name `json:"name"`
	Module leanname.Name `json:"module"`
}

// A Range is start line, start column, end line and end column, as Lean counts them.
type Range [4]int

// A Decl describes a declaration.
type Decl struct {
	Ref
	Kind string
	// Range spans the declaration and Selection its name. Both are zero if it has no place in the source.
	Range, Selection Range
	// Author is the declaration that this one was generated for, and whose place it has.
	Author leanname.Name
	// Traits holds "partial", "unsafe", "opaque", "extern", "implemented_by" and "noncomputable", where asked for.
	Traits []string
	// Doc is set by Declarations; Projection by Definitions too.
	Doc        string
	Projection bool
}

// A Form is a term up to bound names, proofs and generated auxiliaries.
type Form struct {
	Text      string
	Constants []leanname.Name
}

// A Term is a form with the declaration behind each of its constants.
type Term struct {
	Form Form
	Uses []Ref
}

// The kinds of Cause.
const (
	CauseAxiom     = "axiom"
	CauseHole      = "hole"
	CauseRejected  = "rejected"
	CauseEvaluates = "evaluates"
	CauseUndecided = "undecided"
	// CauseLeftToLean is no fault: Lean's kernel accepted what the built-in one could not decide.
	CauseLeftToLean = "left to Lean"
)

// A Cause is something that a constant rests on: an axiom, a declaration with
// a hole, one that a kernel refused or could not decide, or one that makes the kernel run code.
type Cause struct {
	Kind string
	Decl Decl
	// Path is a shortest one, from the constant to Decl. A quiet axiom has none.
	Path []Decl
	// Minter is set for an axiom with the name and shape of native evaluation.
	Minter *Decl
	Reason string
	// Tainted is set by Scan, and so is Labels, which tells apart the `sorry`s of a hole.
	Tainted []Decl
	// Sites are those of a hole.
	Sites []Site
}

// A Target is a constant to inspect.
type Target struct {
	Ref
	// Quiet names the toolchain's axioms for which no path is wanted.
	Quiet []leanname.Name `json:"quiet"`
}

// A Type is what a declaration's type says.
type Type struct {
	Term
	// Shape is a digest of the term that leaves out the names of plain definitions.
	Shape string
	// Defines is zero for a proof. For anything else, it is the definition that gives the declaration its meaning.
	Defines Ref
	// HasHole says that a `sorry` is written in it, even if only in a proof.
	HasHole bool
	Hollow  Hollow
}

// Hollow says in which plain ways a statement says nothing.
type Hollow struct {
	// IsTrue says that it unfolds to True, and IsAssumed that it concludes one of its hypotheses.
	IsTrue, IsAssumed bool
	// Baseless is an inductive type that it assumes, and that has no base case.
	Baseless leanname.Name
}

// A Constant holds the facts about a Target. Decl is nil if the module does not declare it.
type Constant struct {
	Decl   *Decl
	Unsafe bool
	Type
	Causes []Cause
	// StoredAxioms are what its module's own table says that it rests on. Causes include them.
	StoredAxioms []leanname.Name
}

// A ModuleScan holds what the usable declarations of one module rest on.
type ModuleScan struct {
	Declarations int
	// Theorems counts those that have a place in the source.
	Theorems int
	Causes   []Cause
}

// A Definition is what a definition, an inductive type or an axiom says.
type Definition struct {
	Decl
	Term
	// Shape is as in Type.
	Shape string
	// IsAbsurd says that it is an axiom, and plainly false.
	IsAbsurd bool
	// Family holds the inductive types that were declared with it.
	Family []Ref
}

// Digests identify a definition. Own covers its terms, and Deep also every definition beneath it.
type Digests struct{ Own, Deep string }

// A Hypothesis is a predicate that a statement assumes of its variables.
type Hypothesis struct {
	Ref
	// Baseless says that it is an inductive predicate with no base case, which nothing satisfies.
	Recursive, Baseless bool
}

// A CodeQuery asks what runs when a module evaluates some declarations.
type CodeQuery struct {
	Module leanname.Name
	Roots  []Ref
	// Native says that a proof rests on the result, so that even a dependency's local attribute counts.
	Native bool
	// Local holds the last words of the names of lemmas that a source marks `local csimp`.
	Local []string
}

// Code answers a CodeQuery.
type Code struct {
	Rewrites []Rewrite
	// Replaced are the definitions in whose place other code runs.
	Replaced []Decl
	// Bodies are outside the toolchain, and the logic does not see that they run.
	Bodies []Body
}

// A Rewrite is a lemma @From = @To, by which the compiler may run To in the place of From.
type Rewrite struct{ Lemma, From, To Decl }

// A Body is code that runs in the place of For. Where that is zero, it is unsafe code that another body calls.
type Body struct {
	Ref
	For leanname.Name
}

// MinterName returns X for an axiom that is named as native evaluation names its own: X._native.TACTIC.ax_N.
// Outside a declaration, as in a `variable`, X is anonymous.
func MinterName(axiom leanname.Name) (minter leanname.Name, ok bool) {
	tactic, last, _ := axiom.UserFacing().Split()
	native, _, _ := tactic.Split()
	minter, mark, _ := native.Split()
	return minter, mark == "_native" && strings.HasPrefix(last, "ax")
}
