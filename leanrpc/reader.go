package leanrpc

import (
	"context"

	"formal/internal/lean/decl"
	"formal/internal/lean/leanname"
)

// An Imported module is one from outside the toolchain.
type Imported struct {
	Name     leanname.Name `json:"name"`
	Path     string        `json:"path"`
	IsModule bool          `json:"isModule"`
	// Own says that its notation and instances yield to those of its imports.
	Own bool `json:"own"`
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
func (r *Reader) Read(ctx context.Context, queries []decl.Query, full bool, each func(int, decl.Statement)) error {
	return callStream(ctx, r.helper, "read", object{"rows": queries, "full": full}, "statement", len(queries), each)
}

// Evaluate runs the code of a native assumption again.
func (r *Reader) Evaluate(ctx context.Context, target decl.Ref) (result decl.Evaluation, err error) {
	err = r.call(ctx, "evaluate", target, &result, nil)
	return result, err
}
