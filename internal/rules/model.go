package rules

import (
	"fmt"
	"slices"
	"strings"

	"formal/internal/lean/decl"
	"formal/internal/report"
)

// dependencyFindings holds the package's requires to the model's list.
func dependencyFindings(inv *Inventory, requires []string) (findings []report.Finding) {
	if inv.Model == nil || inv.Model.Dependencies == nil {
		return nil
	}
	for _, name := range requires {
		if !slices.Contains(inv.Model.Dependencies, name) {
			findings = append(findings, report.Finding{Code: report.CodeFormalPackageDependency, Cause: name, Location: inv.At(inv.Model.LineOf("dependencies")),
				Message: fmt.Sprintf("the package requires `%s`, which the model does not allow", name),
				Hint:    "remove the `require`, or add it to `dependencies` under [model]"})
		}
	}
	return findings
}

// totalityFindings holds each definition to being a total function that runs.
func totalityFindings(src *SourceMap, decls []decl.Decl) (findings []report.Finding) {
	for _, d := range decls {
		if trait := firstTrait(d, "partial", "unsafe", "opaque", "noncomputable"); trait != "" && !isDerived(src, d) {
			findings = append(findings, report.Finding{Code: report.CodeModelDefinitionNotTotal, Cause: NameOf(d), Location: src.Location(d),
				Message: fmt.Sprintf("`%s` is %s, but the model must be total", NameOf(d), trait),
				Hint:    "define it by structural or well-founded recursion, or move it out of the package's libraries"})
		}
	}
	return findings
}

// isDerived reports whether Lean generated d: for a `deriving` clause, whose instances it names inst…, or as a member of a type.
func isDerived(src *SourceMap, d decl.Decl) bool {
	if d.Projection || d.Kind == "constructor" {
		return true
	}
	return !src.IsWritten(d) && slices.ContainsFunc(d.Name.UserFacing().Components(), func(part string) bool { return strings.HasPrefix(part, "inst") })
}
