package render

import (
	"io"

	"formal/internal/report"
)

// Table writes rows in aligned columns.
func Table(w io.Writer, rows [][]string) error {
	p := &printer{}
	p.table(rows)
	return p.flush(w)
}

// Steps writes the findings of several steps as text, a row for each step, and how they ended together.
func Steps(w io.Writer, findings []report.Finding, rows [][]string, passed bool, summary string, o Options) error {
	p := &printer{color: o.Color}
	p.items(itemsOf(findings))
	p.table(rows)
	p.line(p.outcome(passed, outcome(passed)+":"), " ", inline(summary))
	return p.flush(w)
}
