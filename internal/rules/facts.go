// Package rules turns facts into findings. Every function takes plain values:
// none reads a file, starts a process or waits, so all are tested without Lean.
package rules

import (
	"cmp"
	"slices"
	"strings"

	"formal/allowlist"
	"formal/internal/lean/decl"
	"formal/internal/lean/leanname"
	"formal/internal/sys/lists"
	"formal/inventory"
)

// RowFacts is all that the rules need to judge one row. Decl is nil if its module does not declare the constant.
type RowFacts struct {
	Row    inventory.Row
	Policy allowlist.Policy
	decl.Constant
	// Elsewhere and Near help to find a missing constant.
	Elsewhere []decl.Decl
	Near      []string

	Assumptions []Assumption
	Hypotheses  []decl.Hypothesis
	// Statement is how the row's text reads, unless ReadErr says why that is unknown.
	Statement decl.Statement
	ReadErr   error

	// Beneath lists the definitions under the statement, the nearest first. Those of a row that names a definition include it.
	Beneath []*Reached
	// Evaluated lists the Bodies, then the definitions under them.
	Evaluated []*Reached
	// Swaps are gathered for the targets of the claim.
	Swaps []Swap
	// Admitted lists every axiom that the row admits and can see, so that editing a proof changes no digest.
	// Each list holds the axiom, then the definitions under it.
	Admitted [][]*Reached
	// TermDigest covers the statement, MeaningDigest also Beneath and Evaluated, and FullDigest also SealableAxioms.
	TermDigest, MeaningDigest, FullDigest string
	// These are for version 1 of the lock.
	V1TermDigest, V1MeaningDigest string
	// RenamedV1 is set where those are not the lock's. It has them under the names that the lock gives the helpers.
	RenamedV1 inventory.SealedRow
}

// A Swap is a rewrite of compiled code, with what its lemma rests on.
type Swap struct {
	decl.Rewrite
	Assumptions []Assumption
	// Replaced is the package's code under the new function in whose place yet other code runs.
	Replaced []decl.Decl
}

func (r *RowFacts) isDefinition() bool { return r.Defines != decl.Ref{} }

// Roots returns the constants that the row speaks of.
func (r *RowFacts) Roots() []decl.Ref {
	if r.isDefinition() {
		return append(slices.Clip(r.Uses), r.Defines)
	}
	return r.Uses
}

// Bodies returns the code that the row's admitted native evaluations run, unseen by the logic.
func (r *RowFacts) Bodies() (bodies []decl.Body) {
	for _, a := range r.Assumptions {
		bodies = append(bodies, a.Bodies...)
	}
	return bodies
}

// Definitions returns all that the lock lists for the row.
func (r *RowFacts) Definitions() []*Reached {
	return slices.Concat(r.Beneath, r.Evaluated, slices.Concat(r.Admitted...))
}

// Ref returns the constant that the row names.
func (r *RowFacts) Ref() decl.Ref { return decl.Ref{Name: r.Row.Name, Module: r.Row.Module} }

// SealableAxioms returns the admitted axioms that the row reaches and that count by content, not by name.
func (r *RowFacts) SealableAxioms() (axioms []decl.Ref) {
	for _, a := range r.Assumptions {
		if a.isAxiom() && !a.InToolchain && r.Policy.Admits(a.axiom()) && allowlist.Classify(a.axiom()) == allowlist.ClassOther {
			axioms = append(axioms, a.Decl.Ref)
		}
	}
	return axioms
}

// A Definition is something outside the toolchain that gives statements their meaning.
type Definition struct {
	decl.Decl
	// Mentions are the constants in its terms, and Uses the definitions behind them.
	Mentions []leanname.Name
	Uses     []decl.Ref
	Family   []decl.Ref
	decl.Digests
	// V1 are the digests of version 1 of the lock, in which every name counts.
	V1 decl.Digests
	// Hole is a definition, this one or one beneath it, that has a `sorry` outside its proofs. It is zero if none has.
	Hole decl.Ref
	// IsAbsurd says that it is an axiom, and plainly false.
	IsAbsurd bool
}

// A Reached definition knows the one through which it was first reached; that of a root is nil.
type Reached struct {
	*Definition
	From *Reached
}

// An Assumption is something that a constant rests on: an axiom, a hole or a rejected declaration.
type Assumption struct {
	decl.Cause
	// InToolchain says that Lean's own library declares it.
	InToolchain bool
	// Refuted says why an admitted native assumption did not come out true.
	Refuted string
	// Replaced is the package's code that runs in place of a definition when it is evaluated.
	Replaced []decl.Decl
	Bodies   []decl.Body
}

func (a Assumption) axiom() allowlist.Axiom {
	return allowlist.Axiom{Name: a.Decl.Name.UserFacing(), Toolchain: a.InToolchain, Minted: a.Minter != nil && a.Refuted == ""}
}

func (a Assumption) isAxiom() bool { return a.Kind == decl.CauseAxiom }

// SortAssumptions puts them in the order in which findings name them.
func SortAssumptions(all []Assumption) {
	slices.SortFunc(all, func(a, b Assumption) int {
		return cmp.Or(strings.Compare(a.Kind, b.Kind), leanname.Compare(a.Decl.Name, b.Decl.Name), leanname.Compare(a.Decl.Module, b.Decl.Module))
	})
}

// axiomNames names the axioms among the assumptions, sorted.
func axiomNames(all []Assumption) []string {
	return lists.SortedSet(lists.Map(lists.Filter(all, Assumption.isAxiom), func(a Assumption) string { return NameOf(a.Decl) }))
}
