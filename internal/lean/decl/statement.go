package decl

import (
	"slices"

	"formal/internal/lean/leanname"
)

// A Query asks how a text reads in a constant's module. With no text, the type is only printed.
type Query struct {
	Ref
	Text string
	Open []leanname.Name
	// Offer asks for text that reads back, if this one does not.
	Offer bool
}

// A Statement answers a Query.
type Statement struct {
	Printed string
	// Plain is the type as printed without the package's notation. It is empty if that took no part in Printed.
	Plain string
	// Unprintable says why Printed is not the whole type.
	Unprintable string
	// Form is what the text means: the term that it reads as, or else the type that prints as it.
	Form *Form
	// Reads says that the text reads as a term, and Agrees that Form is the type's.
	Reads, Agrees bool
	// Contrast holds the text's term and the type, printed so that they differ.
	Contrast []string
	// Unread says why the text does not read; Hidden why, though it is the printed type, that is not enough.
	Unread, Hidden string
	Offer          string
	// Helper is the build of the helper that answered.
	Helper string
}

// Equal reports whether f is there, and is other.
func (f *Form) Equal(other Form) bool {
	return f != nil && f.Text == other.Text && slices.Equal(f.Constants, other.Constants)
}

// A SentTerm is a term as the helper sends it; docs/protocols.md describes the nodes. Nothing in it is believed.
type SentTerm struct {
	Nodes [][4]uint32
	Names []leanname.Name
	Texts []string
}

// An Evaluation says whether compiled code bears out a native assumption.
type Evaluation struct {
	Holds  bool
	Reason string
}
