package rules

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"formal/internal/lean/decl"
	"formal/internal/lean/leanname"
	"formal/internal/report"
	"formal/internal/sys/lists"
	"formal/inventory"
)

// A SourceMap says whose each module is, and where its declarations are written.
type SourceMap struct {
	// Modules holds those that can be used, and Failures the others that were asked for.
	Modules  map[leanname.Name]Module
	Failures map[leanname.Name]BuildFailure
	// Lines holds the source text of the modules that are quoted or listed.
	Lines map[leanname.Name][]string
	// Pins are the Lean and the dependencies that they were built with.
	inventory.Pins
}

// A Module is a compiled module. File is its source as a report.Location names it, if it has one.
type Module struct {
	File                      string
	InRepository, InToolchain bool
	// LacksInit marks a module of the user's that, by `prelude`, does not import the toolchain's Init.
	LacksInit bool
	// Supplied names an import that the repository supplies in the toolchain's place, or to a git dependency.
	Supplied string
}

// A BuildFailure says why a module cannot be used. Reason completes "module M …".
type BuildFailure struct {
	Reason, Log string
	Location    report.Location
}

// InRepository reports whether a module's definitions are sealed one by one.
func (src *SourceMap) InRepository(module leanname.Name) bool {
	return src.Modules[module].InRepository
}

// Location returns the place of a declaration's name.
func (src *SourceMap) Location(d decl.Decl) report.Location {
	file, r := src.Modules[d.Module].File, d.Selection
	if file == "" {
		return report.Location{}
	}
	return report.Location{File: file, Line: r[0], Column: r[1], EndLine: r[2], EndColumn: r[3]}
}

// Step names a declaration with its place.
func (src *SourceMap) Step(d decl.Decl) report.Step {
	return report.Step{Name: NameOf(d), Module: d.Module.String(), Location: src.Location(d)}
}

func (src *SourceMap) path(decls []decl.Decl) []report.Step { return lists.Map(decls, src.Step) }

// NameOf returns the name that a user would type.
func NameOf(d decl.Decl) string { return d.Name.UserFacing().String() }

// authorOf names the declaration that a reader will find in the source.
func authorOf(d decl.Decl) string {
	if d.Author.IsZero() {
		return NameOf(d)
	}
	return d.Author.UserFacing().String()
}

// text returns a range of a module's source.
func (src *SourceMap) text(module leanname.Name, r decl.Range) string {
	lines := src.Lines[module]
	if r[0] < 1 || r[2] < r[0] || r[2] > len(lines) {
		return ""
	}
	part := append([]string(nil), lines[r[0]-1:r[2]]...)
	last := []rune(part[len(part)-1])
	part[len(part)-1] = string(last[:min(r[3], len(last))])
	first := []rune(part[0])
	part[0] = string(first[min(r[1], len(first)):])
	return strings.Join(part, "\n")
}

// Source returns a declaration as it is written, or "" for a generated one.
func (src *SourceMap) Source(d decl.Decl) string {
	if !d.Author.IsZero() {
		return ""
	}
	return src.text(d.Module, d.Range)
}

// IsWritten reports whether the declaration's name stands in the source, where Lean says that it does.
// Lean also gives places to what attributes and deriving handlers generate.
func (src *SourceMap) IsWritten(d decl.Decl) bool {
	text := src.text(d.Module, d.Selection)
	written, err := leanname.Parse(strings.TrimPrefix(text, "_root_."))
	return text == "instance" || err == nil && d.Author.IsZero() && d.Range != d.Selection && strings.HasSuffix("."+NameOf(d), "."+written.String())
}

// derivingClause matches a text that ends in a class of a `deriving` clause or command, and not in a comment's last word.
var derivingClause = regexp.MustCompile(`(?:^|\n)(?:[^-\n]|-[^-\n])*\bderiving\s+(?:instance\s+)?(?:[^\s,]+\s*,\s*)*[^\s,]+$`)

// isInDerivingClause reports whether a declaration's place is that of a class after `deriving`.
func (src *SourceMap) isInDerivingClause(d decl.Decl) bool {
	const longestClause = 20
	return derivingClause.MatchString(src.text(d.Module, decl.Range{max(1, d.Range[0]-longestClause), 0, d.Range[2], d.Range[3]}))
}

// IsListed reports whether a declaration has a footprint of its own in an editor.
func (src *SourceMap) IsListed(d decl.Decl) bool {
	return src.IsWritten(d) && !d.Projection && d.Kind != "constructor"
}

// BySource returns a module's declarations in the order of its text.
func BySource(decls []decl.Decl) []decl.Decl {
	return slices.SortedFunc(slices.Values(decls), func(a, b decl.Decl) int {
		return cmp.Or(slices.Compare(a.Selection[:], b.Selection[:]), leanname.Compare(a.Name, b.Name))
	})
}

// buildHint names no command: after a recheck, `lake build` would run a stranger's code outside the sandbox.
const buildHint = "fix the errors of the build"

// BuildFindings returns a finding for each of the modules that cannot be used.
func BuildFindings(src *SourceMap, modules ...leanname.Name) (findings []report.Finding) {
	for _, module := range modules {
		if failure, failed := src.Failures[module]; failed {
			findings = append(findings, report.Finding{
				Code: report.CodeModuleBuildFailed, Cause: module.String(), Location: failure.Location, Detail: failure.Log,
				Message: fmt.Sprintf("module %s %s, so it was not audited", module, failure.Reason), Hint: buildHint,
			})
		}
	}
	return findings
}

// Usable drops the modules that do not build.
func (src *SourceMap) Usable(modules []leanname.Name) []leanname.Name {
	return lists.Filter(modules, func(module leanname.Name) bool { _, failed := src.Failures[module]; return !failed })
}
