// Package allowlist classifies the axioms that proofs rest on, and decides
// which are admitted: two by default, and more only through a decision record.
package allowlist

import (
	"slices"

	"formal/inventory"
)

const (
	// Hole is the axiom behind `sorry`. Nothing admits it.
	Hole = "sorryAx"
	// Choice is the one standard axiom that needs a record.
	Choice = "Classical.choice"
	// NativeEvaluation is the word that admits every assumption of ClassNative.
	NativeEvaluation = inventory.NativeEvaluation
)

var (
	// Default is what is admitted without a record.
	Default = []string{"propext", "Quot.sound"}
	// Standard is Lean's own three axioms.
	Standard = []string{"propext", "Quot.sound", Choice}

	compilerAxioms = []string{"Lean.ofReduceBool", "Lean.ofReduceNat", "Lean.trustCompiler"}
)

// An Axiom is an assumption that a proof reaches.
type Axiom struct {
	// Name is the user-facing name.
	Name inventory.Name
	// Toolchain says that the toolchain's own library declares it.
	Toolchain bool
	// Minted says that a tactic such as `native_decide` made it: it has that shape, and a declaration that it was made for.
	Minted bool
}

// A Class is a kind of axiom.
type Class int

// The classes. The zero value is the one that promises nothing.
const (
	ClassOther Class = iota
	ClassStandard
	ClassHole
	ClassNative
)

// Classify returns the class of a. Only a hole is known by its name alone.
func Classify(a Axiom) Class {
	switch name := a.Name.String(); {
	case name == Hole:
		return ClassHole
	case a.Toolchain && slices.Contains(Standard, name):
		return ClassStandard
	case a.Minted || a.Toolchain && slices.Contains(compilerAxioms, name):
		return ClassNative
	}
	return ClassOther
}
