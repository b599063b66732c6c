package audit

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"formal/internal/lean/decl"
	"formal/internal/lean/lake"
	"formal/internal/lean/leanname"
)

// dependencyFindings holds the package's requires to the model's list.
func (e *Engine) dependencyFindings(ctx context.Context, p *promises) (findings []Finding, err error) {
	if p.Model == nil || p.Model.Dependencies == nil {
		return nil, nil
	}
	config, err := e.project.Config(ctx)
	if err != nil {
		return nil, err
	}
	for _, require := range config.Requires {
		if name := strings.Trim(require.Name, "«»"); !slices.Contains(p.Model.Dependencies, name) {
			findings = append(findings, Finding{Code: CodeFormalPackageDependency, Cause: name, Location: p.at(p.Model.LineOf("dependencies")),
				Message: fmt.Sprintf("the package requires `%s`, which the model does not allow", name),
				Hint:    "remove the `require`, or add it to `dependencies` under [model]"})
		}
	}
	return findings, nil
}

// totalityFindings holds every definition of the modules to being a total function that runs.
func totalityFindings(ctx context.Context, g *guide, modules []leanname.Name) ([]Finding, error) {
	usable, findings := buildFindings(g, modules)
	declared, err := g.Declarations(ctx, usable)
	for _, decls := range declared {
		for _, d := range bySource(decls) {
			if trait := firstTrait(d, "partial", "unsafe", "opaque", "noncomputable"); trait != "" && !isDerived(g, d) {
				findings = append(findings, Finding{Code: CodeModelDefinitionNotTotal, Cause: nameOf(d), Location: g.location(d),
					Message: fmt.Sprintf("`%s` is %s, but the model must be total", nameOf(d), trait),
					Hint:    "define it by structural or well-founded recursion, or move it out of the package's libraries"})
			}
		}
	}
	return findings, err
}

// isDerived reports whether Lean generated d: for a `deriving` clause, whose instances it names inst…, or as a member of a type.
func isDerived(g *guide, d decl.Decl) bool {
	if d.Projection || d.Kind == "constructor" {
		return true
	}
	return !g.isWritten(d) && slices.ContainsFunc(d.Name.UserFacing().Components(), func(part string) bool { return strings.HasPrefix(part, "inst") })
}

func bySource(decls []decl.Decl) []decl.Decl {
	return slices.SortedFunc(slices.Values(decls), func(a, b decl.Decl) int {
		if order := slices.Compare(a.Selection[:], b.Selection[:]); order != 0 {
			return order
		}
		return leanname.Compare(a.Name, b.Name)
	})
}

// buildFindings sorts modules into those that can be used, and a finding for each of the others.
func buildFindings(g *guide, modules []leanname.Name) (usable []leanname.Name, findings []Finding) {
	for _, module := range modules {
		if failure, failed := g.Failures[module]; failed {
			findings = append(findings, buildFinding(g.engine, module, failure))
		} else {
			usable = append(usable, module)
		}
	}
	return usable, findings
}

// buildHint names no command: after a recheck, `lake build` would run a stranger's code outside the sandbox.
const buildHint = "fix the errors of the build"

func buildFinding(e *Engine, module leanname.Name, failure lake.Failure) Finding {
	return Finding{
		Code: CodeModuleBuildFailed, Cause: module.String(), Location: e.failureLocation(failure), Detail: failure.Log,
		Message: fmt.Sprintf("module %s %s, so it was not audited", module, failure.Reason),
		Hint:    buildHint,
	}
}
