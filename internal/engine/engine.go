// Package engine gathers the facts about a Lean package that a request needs, and
// hands them to package rules. Every front end uses it; package edit does the writing.
package engine

import (
	"context"
	"errors"

	"formal/internal/engine/snapshot"
	"formal/internal/lean/lake"
)

// A request is tried this many times if another build rewrites the compiled files under it.
const attempts = 3

// An Engine audits one package, and keeps its helpers warm between requests.
// It is safe for concurrent use, and serves one request at a time. Each request
// answers for the files as they are when it begins.
type Engine struct {
	// busy is full during a request, which alone may use pkg.
	busy chan struct{}
	pkg  Package
}

// A Package holds the parts that a request works with.
type Package struct {
	Options *Options
	Files   *Files
	Builder *Builder
	Modules *Modules
	Finder  Finder
	inputs  *Inputs
}

// Open finds the package. It starts nothing.
func Open(options Options) (*Engine, error) {
	if err := options.fillDefaults(); err != nil {
		return nil, err
	}
	files := &Files{options: &options}
	builder := newBuilder(&options, files)
	files.store = builder.store
	modules := &Modules{files: files, builder: builder}
	return &Engine{make(chan struct{}, 1), Package{Options: &options, Files: files, Builder: builder, Modules: modules, Finder: Finder{modules, builder}}}, nil
}

// Options returns the engine's options, with the defaults filled in.
func (e *Engine) Options() Options { return *e.pkg.Options }

// Root returns the package's folder.
func (e *Engine) Root() string { return e.pkg.Options.Root }

// Top returns the top of the package's repository, or Root outside one.
func (e *Engine) Top() string { return e.pkg.Options.Top }

// Toolchain returns the Lean that the engine audits with.
func (e *Engine) Toolchain(ctx context.Context) (*lake.Toolchain, error) {
	return Do(ctx, e, func(pkg *Package) (*lake.Toolchain, error) {
		project, err := pkg.Builder.open(ctx)
		if err != nil {
			return nil, err
		}
		return project.Toolchain, nil
	})
}

// Close waits for the request in progress, and ends the helpers.
func (e *Engine) Close() {
	e.busy <- struct{}{}
	defer func() { <-e.busy }()
	e.pkg.Builder.close()
}

// Do runs one request, alone. It runs it again if the compiled files changed meanwhile.
func Do[T any](ctx context.Context, e *Engine, request func(*Package) (T, error)) (result T, err error) {
	select {
	case e.busy <- struct{}{}:
		defer func() { <-e.busy }()
	case <-ctx.Done():
		return result, context.Cause(ctx)
	}
	for range attempts {
		if result, err = request(&e.pkg); !errors.Is(err, snapshot.ErrMoved) {
			break
		}
		e.pkg.Builder.closeSession()
	}
	return result, err
}
