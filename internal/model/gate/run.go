package gate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"formal/internal/report"
	"formal/internal/report/outcome"
	"formal/internal/sys/lists"
)

// The versions of the JSON forms of a Report and of a plan.
const (
	ReportSchema = "formal-gate/1"
	PlanSchema   = "formal-plan/1"
)

// A Status is how a step ended.
type Status string

// The statuses. Only Passed is a pass.
const (
	Passed     Status = "passed"
	Failed     Status = "failed"
	Unfinished Status = "unfinished"
)

// A Report holds a plan's steps, each with its end.
type Report struct {
	Schema string       `json:"schema"`
	Passed bool         `json:"passed"`
	Steps  []StepResult `json:"steps"`
}

// StepResult is a step that has run.
type StepResult struct {
	Step
	Status  Status `json:"status"`
	Summary string `json:"summary"`
	// Error says why the step is Unfinished.
	Error string `json:"error,omitempty"`
	// Result is a *report.Report, a *report.ScanReport, an *explore.Result or a *differential.Result, if the step got that far.
	Result any `json:"result,omitempty"`

	findings []report.Finding
}

// Run runs every step, whatever becomes of the earlier ones. It fails only if ctx ends.
func Run(ctx context.Context, w outcome.Workspace, plan []Step) (*Report, error) {
	result := &Report{Schema: ReportSchema, Passed: len(plan) > 0}
	for _, step := range plan {
		done := StepResult{Step: step, Status: Passed}
		w.Root = step.root
		if err := step.run(ctx, w, &done); ctx.Err() != nil {
			return nil, ctx.Err()
		} else if err != nil {
			done.Summary, done.Error = cmp.Or(done.Summary, string(report.Unknown)+": could not run"), err.Error()
		}
		if done.Error != "" {
			done.Status = Unfinished
		} else if len(done.findings) > 0 {
			done.Status = Failed
		}
		result.Passed, result.Steps = result.Passed && done.Status == Passed, append(result.Steps, done)
	}
	return result, nil
}

func (d *StepResult) recordSearch(result outcome.Result, err error) error {
	if err == nil {
		ended := result.Ended()
		d.Result, d.findings, d.Error = result, ended.Findings, ended.Unfinished
		d.Summary = string(ended.Evidence) + ": " + result.Summary()
	}
	return err
}

func (d *StepResult) recordCheck(result *report.Report) {
	d.Result, d.findings = result, result.AllFindings()
	var counts []string
	for _, evidence := range slices.Sorted(maps.Keys(result.Evidence)) {
		if count := result.Evidence[evidence]; count > 0 {
			counts = append(counts, fmt.Sprintf("%d %s", count, evidence))
		}
	}
	seal := "not sealed"
	if result.Sealed {
		seal = "sealed"
	}
	d.Summary = strings.Join(counts, ", ") + "; " + seal
	if result.Evidence[report.Unknown] > 0 {
		d.Error = "some rows could not be judged"
	}
}

// Findings returns those of every step, with their files relative to where the gate looks.
// hintsFor says how to rewrite the hints of the package in a folder.
func (r *Report) Findings(hintsFor func(root string) func(hint string) string) (findings []report.Finding) {
	for _, done := range r.Steps {
		rewrite := hintsFor(done.root)
		for _, f := range done.findings {
			f.Location, f.Path = done.fromTop(f.Location), lists.Map(f.Path, func(step report.Step) report.Step {
				step.Location = done.fromTop(step.Location)
				return step
			})
			f.Hint = rewrite(f.Hint)
			findings = append(findings, f)
		}
	}
	return findings
}

func (s Step) fromTop(at report.Location) report.Location {
	if at.File != "" && !filepath.IsAbs(at.File) {
		at.File = path.Join(s.Package, at.File)
	}
	return at
}

// Err says why each unfinished step is so, or is nil if there is none. withHints rewrites each reason.
func (r *Report) Err(withHints func(err error, root string) error) error {
	var errs []error
	for _, done := range r.Steps {
		if done.Status == Unfinished {
			errs = append(errs, withHints(fmt.Errorf("%s: %s", done.label(), done.Error), done.root))
		}
	}
	return errors.Join(errs...)
}

func (s Step) label() string {
	label := strings.TrimSpace(string(s.Kind) + " " + s.Name)
	if s.Package == "." {
		return label
	}
	return s.Package + ": " + label
}

// PlanRows returns a row of text for each step to run.
func PlanRows(plan []Step) [][]string {
	return lists.Map(plan, func(step Step) []string { return []string{step.label(), step.Intent} })
}

// Rows returns a row of text for each step that ran.
func (r *Report) Rows() [][]string {
	return lists.Map(r.Steps, func(done StepResult) []string { return []string{string(done.Status), done.label(), done.Summary} })
}

// Summary counts the steps that passed.
func (r *Report) Summary() string {
	passed := slices.DeleteFunc(slices.Clone(r.Steps), func(d StepResult) bool { return d.Status != Passed })
	text := fmt.Sprintf("%d of %s passed", len(passed), report.Count(len(r.Steps), "step"))
	if slices.ContainsFunc(passed, func(d StepResult) bool { return d.Kind != Check && d.Kind != Scan }) {
		text += "; " + string(report.NotRefuted) + " means that no counterexample was found, and is not a proof"
	}
	return text
}
