package rules

import (
	"fmt"

	"formal/internal/lean/leanname"
	"formal/internal/report"
	"formal/internal/sys/lists"
)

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
