package decl

import "formal/internal/lean/leanname"

// A Problem is what a challenge asks of a solution.
type Problem struct {
	Challenge, Solution []leanname.Name
	// Theorems are to be proved, and Holes are definitions to be given a body. Axioms are those permitted.
	Theorems, Holes, Axioms []leanname.Name
	// AllowDisproofs accepts NAME.disproof, of the negation, in place of a theorem.
	AllowDisproofs bool
}

// An Answer is what a solution gives for one theorem or hole of a challenge.
type Answer struct {
	Name   leanname.Name
	IsHole bool
	// Decl is nil if the solution declares nothing of the name. Disproves says that it is the name's disproof.
	Decl      *Decl
	Disproves bool
	// Mismatch is nil if it states what the challenge does, down to every definition.
	Mismatch *Mismatch
	// Body is the value that fills a hole, printed with no notation.
	Body string
}

// A Mismatch is the first place at which a solution differs from its challenge.
type Mismatch struct {
	// Path leads from the answer to the solution's declaration that differs.
	Path []Decl
	// Expected and Actual are printed with no notation.
	Expected, Actual string
}
