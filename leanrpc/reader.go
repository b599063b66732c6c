package leanrpc

import (
	"context"

	"formal/internal/lean/decl"
	"formal/internal/lean/leanname"
)

// The values that requests and answers share with the engine.
type (
	// A Name is a Lean name.
	Name = leanname.Name
	// A Ref is a constant and its module.
	Ref = decl.Ref
	// A Term is a term on the wire.
	Term = decl.SentTerm
	// An Evaluation says whether compiled code bears out a native assumption.
	Evaluation = decl.Evaluation
)

// An Imported module is one from outside the toolchain.
type Imported struct {
	Name     Name   `json:"name"`
	Path     string `json:"path"`
	IsModule bool   `json:"isModule"`
	// Own says that its notation and instances yield to those of its imports.
	Own bool `json:"own"`
}

// A Question asks the reader about one constant. All but Axioms need Print.
type Question struct {
	Ref
	Axioms bool   `json:"axioms"`
	Print  bool   `json:"print"`
	Open   []Name `json:"open"`
	// Text is read unless it is empty. Contrast asks for its term and the type, printed so that they differ.
	Text     string `json:"text"`
	Contrast bool   `json:"contrast"`
	// Offer asks for the next printing of the type that reads, from number Style on and not among Tried.
	Offer bool     `json:"offer"`
	Style int      `json:"style"`
	Tried []string `json:"tried"`
}

// An Answer answers a Question. If it Failed, Unread says why.
type Answer struct {
	Failed bool
	// Alone says that only Axioms is answered: the rest needs a reader that imports this module alone.
	Alone bool
	// HasNotation says that the module has some of the package's notation, loaded or not.
	HasNotation bool
	Axioms      []Name
	// Unprintable says why Printed is not the whole type.
	Printed, Unprintable string
	// Term is what the text reads as. Otherwise Unread says why it does not read, and Printings how the type prints as it.
	Term      *Term
	Unread    string
	Printings []Printing
	Contrast  []string
	Offer     *Offer
}

// A Printing is faithful if Term is the type. That is the reading of Typed, which has the types that the text needs to read.
type Printing struct {
	Objection, Typed string
	Term             *Term
}

// An Offer is a printing of the type, and what it reads as.
type Offer struct {
	Style int
	Text  string
	Term  *Term
}

// A Reader is the helper in the role that loads notation, and may run the package's code.
type Reader struct{ *helper }

// Preload reads the toolchain's Init ahead of Import.
func (r *Reader) Preload(ctx context.Context, library string) error {
	return r.call(ctx, "preload", object{"library": library}, nil, nil)
}

// Import loads roots, once in a reader's life. usesPreloaded says that they import all that Preload read.
// With alone, the one root is imported so that no answer about it is Alone.
func (r *Reader) Import(ctx context.Context, library string, roots []Name, modules []Imported, usesPreloaded, alone bool) error {
	return r.call(ctx, "import", object{"library": library, "roots": roots, "modules": modules, "usesPreloaded": usesPreloaded, "alone": alone}, nil, onlyProgress)
}

// LoadNotation runs the package's initializers. From then on its notation takes part in reading and printing.
func (r *Reader) LoadNotation(ctx context.Context) error {
	return r.call(ctx, "loadNotation", nil, nil, onlyProgress)
}

// Read answers each question as it is ready.
func (r *Reader) Read(ctx context.Context, questions []Question, each func(int, Answer)) error {
	return callStream(ctx, r.helper, "read", object{"rows": questions}, len(questions), each)
}

// Evaluate runs the code of a native assumption again. It needs LoadNotation.
func (r *Reader) Evaluate(ctx context.Context, target Ref) (result Evaluation, err error) {
	err = r.call(ctx, "evaluate", target, &result, onlyProgress)
	return result, err
}
