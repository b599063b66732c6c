package leanrpc

import (
	"context"
	"encoding/json"

	"formal/internal/leanname"
)

// A Ref is a declaration: names alone are not unique.
type Ref struct {
	Name   leanname.Name `json:"name"`
	Module leanname.Name `json:"module"`
}

// A Range is start line, start column, end line and end column, as Lean counts them.
type Range [4]int

// A Decl describes a declaration.
type Decl struct {
	Ref
	Kind string
	// Range spans the declaration and Selection its name. Both are zero if it has no place in the source.
	Range, Selection Range
	// Author is the declaration that this one was generated for, and whose place it has.
	Author leanname.Name
	// Traits holds "partial", "unsafe", "opaque", "extern", "implemented_by" and "noncomputable", where asked for.
	Traits []string
	// Doc is set by Declarations; Projection by Definitions too.
	Doc        string
	Projection bool
}

// A Form is a term up to bound names, proofs and generated auxiliaries.
type Form struct {
	Text      string
	Constants []leanname.Name
}

// A Term is a form with the declaration behind each of its constants.
type Term struct {
	Form Form
	Uses []Ref
}

// The kinds of Cause.
const (
	CauseAxiom     = "axiom"
	CauseHole      = "hole"
	CauseRejected  = "rejected"
	CauseEvaluates = "evaluates"
)

// A Cause is something that a constant rests on: an axiom, a declaration with
// a hole, one that the kernel refused, or one that makes the kernel run code.
type Cause struct {
	Kind string
	Decl Decl
	// Path is a shortest one, from the constant to Decl. A quiet axiom has none.
	Path []Decl
	// Minter is set for an axiom with the name and shape of native evaluation.
	Minter *Decl
	Reason string
	// Tainted is set by Scan.
	Tainted []Decl
}

// A Target is a constant to inspect.
type Target struct {
	Ref
	// Quiet names the toolchain's axioms for which no path is wanted.
	Quiet []leanname.Name `json:"quiet"`
}

// A Constant holds the facts about a Target. Decl is nil if the module does not declare it.
type Constant struct {
	Decl   *Decl
	Unsafe bool
	Term
	Causes []Cause
}

// A ModuleScan holds what the usable declarations of one module rest on.
type ModuleScan struct {
	Declarations int
	Causes       []Cause
}

// A Definition is what a definition, an inductive type or an axiom says.
type Definition struct {
	Decl
	Term
	// Family holds the inductive types that were declared with it.
	Family []Ref
}

// A Hypothesis is a predicate that a statement assumes of its variables.
type Hypothesis struct {
	Ref
	Recursive bool
}

// Code is what evaluating a declaration can run.
type Code struct {
	// Lemmas may rewrite the code. Replaced are the definitions in whose place other code runs.
	Lemmas, Replaced []Decl
}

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
func (i *Inspector) Inspect(ctx context.Context, targets []Target, each func(int, Constant), progress Progress) error {
	return callStream(ctx, i.helper, "inspect", object{"targets": targets}, "constant", len(targets), each, progress)
}

// Scan is Inspect for every declaration of the modules that a proof could use.
func (i *Inspector) Scan(ctx context.Context, modules, quiet []leanname.Name, each func(int, ModuleScan), progress Progress) error {
	return callStream(ctx, i.helper, "scan", object{"modules": modules, "quiet": quiet}, "module", len(modules), each, progress)
}

// Twins returns the groups of written theorems and axioms of one name that have a member in modules.
func (i *Inspector) Twins(ctx context.Context, modules []leanname.Name) (groups [][]Decl, err error) {
	err = i.call(ctx, "twins", object{"modules": modules}, &groups, nil)
	return groups, err
}

// Declarations returns, for each module, the declarations that have a place in its source.
func (i *Inspector) Declarations(ctx context.Context, modules []leanname.Name) ([][]Decl, error) {
	return callEach[[]Decl](ctx, i.helper, "declarations", "modules", modules)
}

// Locate returns, for each user-facing name, its declarations in the selected modules.
func (i *Inspector) Locate(ctx context.Context, names []leanname.Name) ([][]Decl, error) {
	return callEach[[]Decl](ctx, i.helper, "locate", "names", names)
}

// Definitions returns what each target says.
func (i *Inspector) Definitions(ctx context.Context, targets []Ref) ([]Definition, error) {
	return callEach[Definition](ctx, i.helper, "definitions", "targets", targets)
}

// Hypotheses returns what each target's statement assumes.
func (i *Inspector) Hypotheses(ctx context.Context, targets []Ref) ([][]Hypothesis, error) {
	return callEach[[]Hypothesis](ctx, i.helper, "hypotheses", "targets", targets)
}

// Code returns what evaluating each target can run.
func (i *Inspector) Code(ctx context.Context, targets []Ref) ([]Code, error) {
	return callEach[Code](ctx, i.helper, "code", "targets", targets)
}

// Settled returns the modules of which it has learnt more since Select or the last call.
func (i *Inspector) Settled(ctx context.Context) (modules []Settled, err error) {
	err = i.call(ctx, "settled", nil, &modules, nil)
	return modules, err
}
