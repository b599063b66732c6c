package decl

import "formal/internal/lean/leanname"

// A Query asks how a text reads in a constant's module. With no text, the type is only printed.
type Query struct {
	Ref
	Text string          `json:"text"`
	Open []leanname.Name `json:"open"`
	// Offer asks for text that reads back, if this one does not.
	Offer bool `json:"offer"`
}

// A Statement answers a Query.
type Statement struct {
	Printed string
	// Form is what the text means: the term that it reads as, or else the type that prints as it.
	Form  *Form
	Reads bool
	// Agrees is the reader's own opinion, which only tells whether to ask it more.
	Agrees bool
	// Contrast holds the text's term and the type, printed so that they differ.
	Contrast []string
	// Unread says why the text does not read; Hidden why, though it is the printed type, that is not enough.
	Unread, Hidden string
	Offer          string
}

// An Evaluation says whether compiled code bears out a native assumption.
type Evaluation struct {
	Holds  bool
	Reason string
}
