package leanrpc

import (
	"context"

	"formal/internal/leanname"
)

// An Imported module is one from outside the toolchain.
type Imported struct {
	Name     leanname.Name `json:"name"`
	Path     string        `json:"path"`
	IsModule bool          `json:"isModule"`
	// Own says that its notation and instances yield to those of its imports.
	Own bool `json:"own"`
}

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
	// Leftover says that its module's outline leaves the constant out, and so is no key for this answer.
	Leftover bool
}

// An Evaluation says whether compiled code bears out a native assumption.
type Evaluation struct {
	Holds  bool
	Reason string
}

// A Reader is the helper in the role that loads notation, and may run the package's code.
type Reader struct{ *helper }

// Preload reads the toolchain's Init ahead of Import.
func (r *Reader) Preload(ctx context.Context, library string) error {
	return r.call(ctx, "preload", object{"library": library}, nil, nil)
}

// Import loads roots, once in a reader's life. usesPreloaded says that they import all that Preload read.
func (r *Reader) Import(ctx context.Context, library string, roots []leanname.Name, modules []Imported, usesPreloaded bool) error {
	return r.call(ctx, "import", object{"library": library, "roots": roots, "modules": modules, "usesPreloaded": usesPreloaded}, nil, nil)
}

// Read answers each query as it is ready. Only with full does any of the package's notation run.
func (r *Reader) Read(ctx context.Context, queries []Query, full bool, each func(int, Statement)) error {
	return callStream(ctx, r.helper, "read", object{"rows": queries, "full": full}, "statement", len(queries), each, func(int, int) {})
}

// Evaluate runs the code of a native assumption again.
func (r *Reader) Evaluate(ctx context.Context, target Ref) (result Evaluation, err error) {
	err = r.call(ctx, "evaluate", target, &result, nil)
	return result, err
}
