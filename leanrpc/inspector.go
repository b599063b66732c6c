package leanrpc

import (
	"context"
	"encoding/json"

	"formal/internal/lean/decl"
	"formal/internal/lean/leanname"
)

// A Loaded module refers to its imports by their place in the list, which is before its own.
type Loaded struct {
	Name     leanname.Name
	Imports  []int
	IsModule bool
	Error    string
}

// A Selected module is one that later requests may speak of.
type Selected struct {
	Name      leanname.Name `json:"name"`
	Path      string        `json:"path"`
	Toolchain bool          `json:"toolchain"`
	Replay    bool          `json:"replay"`
	// Settled is what an earlier run learnt of the same module.
	Settled json.RawMessage `json:"settled,omitempty"`
	// Earlier must be set for every module that changed since one earlier audit, or for none.
	Earlier *Earlier `json:"earlier,omitempty"`
}

// Earlier gives a module's former compiled file and what was settled in it, if its imports are the same modules as then.
type Earlier struct {
	Path    string          `json:"path,omitempty"`
	Settled json.RawMessage `json:"settled,omitempty"`
}

// Settled is what the inspector has learnt of a module, in a form of its own.
type Settled struct {
	Module  leanname.Name
	Settled json.RawMessage
}

// An Inspector is the helper in the role that runs none of the package's code.
type Inspector struct{ *helper }

// Hash returns, for each file, the hash by which Lake knows it.
func (i *Inspector) Hash(ctx context.Context, paths []string) ([]string, error) {
	return callEach[string](ctx, i.helper, "hash", "paths", paths)
}

// Load reads roots and all that they import: from files, else from the toolchain's library.
func (i *Inspector) Load(ctx context.Context, library string, files map[leanname.Name]string, roots []leanname.Name) (modules []Loaded, err error) {
	pairs := [][2]any{}
	for name, path := range files {
		pairs = append(pairs, [2]any{name, path})
	}
	err = i.call(ctx, "load", object{"library": library, "files": pairs, "roots": roots}, &modules, nil)
	return modules, err
}

// Outline writes, for each pair of files, the outline of the module in the first to the second.
func (i *Inspector) Outline(ctx context.Context, files [][2]string) error {
	return i.call(ctx, "outline", object{"files": files}, nil, nil)
}

// Index readies modules for a later Select that includes them all. withTerms readies them for the kernel and for forms too.
func (i *Inspector) Index(ctx context.Context, modules []Selected, withTerms bool) error {
	return i.call(ctx, "index", object{"modules": modules, "withTerms": withTerms}, nil, nil)
}

// Select sets the modules under audit, each after its imports.
func (i *Inspector) Select(ctx context.Context, modules []Selected) error {
	return i.call(ctx, "select", object{"modules": modules}, nil, nil)
}

// Inspect walks and replays the targets, and hands over each as it is ready.
func (i *Inspector) Inspect(ctx context.Context, targets []decl.Target, each func(int, decl.Constant), progress Progress) error {
	return callStream(ctx, i.helper, "inspect", object{"targets": targets}, "constant", len(targets), each, progress)
}

// Scan is Inspect for every declaration of the modules that a proof could use.
func (i *Inspector) Scan(ctx context.Context, modules, quiet []leanname.Name, each func(int, decl.ModuleScan), progress Progress) error {
	return callStream(ctx, i.helper, "scan", object{"modules": modules, "quiet": quiet}, "module", len(modules), each, progress)
}

// Twins returns the groups of written theorems and axioms of one name that have a member in modules.
func (i *Inspector) Twins(ctx context.Context, modules []leanname.Name) (groups [][]decl.Decl, err error) {
	err = i.call(ctx, "twins", object{"modules": modules}, &groups, nil)
	return groups, err
}

// Declarations returns, for each module, the declarations that have a place in its source.
func (i *Inspector) Declarations(ctx context.Context, modules []leanname.Name) ([][]decl.Decl, error) {
	return callEach[[]decl.Decl](ctx, i.helper, "declarations", "modules", modules)
}

// Locate returns, for each user-facing name, its declarations in the selected modules.
func (i *Inspector) Locate(ctx context.Context, names []leanname.Name) ([][]decl.Decl, error) {
	return callEach[[]decl.Decl](ctx, i.helper, "locate", "names", names)
}

// Definitions returns what each target says.
func (i *Inspector) Definitions(ctx context.Context, targets []decl.Ref) ([]decl.Definition, error) {
	return callEach[decl.Definition](ctx, i.helper, "definitions", "targets", targets)
}

// Hypotheses returns what each target's statement assumes.
func (i *Inspector) Hypotheses(ctx context.Context, targets []decl.Ref) ([][]decl.Hypothesis, error) {
	return callEach[[]decl.Hypothesis](ctx, i.helper, "hypotheses", "targets", targets)
}

// Code returns what evaluating each target can run.
func (i *Inspector) Code(ctx context.Context, targets []decl.Ref) ([]decl.Code, error) {
	return callEach[decl.Code](ctx, i.helper, "code", "targets", targets)
}

// Settled returns the modules of which it has learnt more since Select or the last call.
func (i *Inspector) Settled(ctx context.Context) (modules []Settled, err error) {
	err = i.call(ctx, "settled", nil, &modules, nil)
	return modules, err
}
