// Package outcome holds what a differential run and an exploration have in
// common: each looks for a counterexample, and proves nothing by finding none.
package outcome

import (
	"fmt"

	"formal/internal/model/config"
	"formal/internal/report"

	"go.uber.org/zap"
)

// Refuted is the evidence of a search that has a finding.
const Refuted report.Evidence = "REFUTED"

// A Workspace is where a search runs, and whom it tells.
type Workspace struct {
	// Root is the package's folder, absolute.
	Root     string
	Progress func(stage string, done, total int)
	Log      *zap.Logger
}

// An Outcome is how a search ended.
type Outcome struct {
	Name string `json:"name"`
	// Evidence is report.NotRefuted, Refuted or report.Unknown.
	Evidence report.Evidence `json:"evidence"`
	// Unfinished says why the evidence is report.Unknown, and what to do.
	Unfinished string           `json:"unfinished,omitempty"`
	Findings   []report.Finding `json:"findings"`
	// Seconds is the time of the search, without its builds.
	Seconds float64 `json:"seconds"`
}

// A Result is an Outcome with the figures of its kind of search.
type Result interface {
	Ended() *Outcome
	// Summary gives the figures in one line.
	Summary() string
}

// New returns the outcome of a search that has found nothing yet.
func New(name string) Outcome {
	return Outcome{Name: name, Evidence: report.NotRefuted, Findings: []report.Finding{}}
}

// Ended returns o.
func (o *Outcome) Ended() *Outcome { return o }

// Raise records a finding at a table of the configuration.
func (o *Outcome) Raise(at config.Table, f report.Finding) {
	f.Location = report.Location{File: config.FileName, Line: at.Line}
	o.Evidence, o.Findings = Refuted, append(o.Findings, f)
}

// GiveUp records that the search stopped early.
func (o *Outcome) GiveUp(format string, args ...any) {
	o.Evidence, o.Unfinished = report.Unknown, fmt.Sprintf(format, args...)
}
