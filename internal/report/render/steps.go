package render

import (
	"io"

	"formal/internal/report"
)

// Steps is how the steps of a gate ended.
type Steps struct {
	// Result is what the json format writes.
	Result   any
	Findings []report.Finding
	// Rows holds each step's status, name and summary.
	Rows       [][]string
	Passed     bool
	Unfinished bool
	Summary    string
}

// Gate writes the findings of several steps, a row for each step, and how they ended together.
func Gate(w io.Writer, s Steps, o Options) error {
	if o.Format == "text" {
		p := &printer{color: o.Color}
		p.items(itemsOf(s.Findings))
		p.table(s.Rows)
		p.line(p.outcome(s.Passed, outcome(s.Passed)+":"), " ", inline(s.Summary))
		return p.flush(w)
	}
	v := &view{Command: "gate", Passed: s.Passed, Summary: s.Summary, Items: itemsOf(s.Findings), scan: &report.ScanReport{}, home: report.Location{File: "."}}
	if s.Unfinished {
		v.unfinished = 1
	}
	for _, row := range s.Rows {
		v.addFact(row[1], row[0]+"; "+row[2])
	}
	return write(w, s.Result, v, o)
}
