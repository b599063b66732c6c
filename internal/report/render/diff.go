package render

import (
	"fmt"
	"io"

	"formal/internal/report"
	"formal/internal/report/review"
	"formal/inventory"
)

// DiffFormats are those of Diff.
var DiffFormats = []string{"text", "markdown", "json"}

// Diff writes what a change does to the promises.
func Diff(w io.Writer, r *review.Report, o Options) error {
	switch o.Format {
	case "json":
		return WriteJSON(w, r)
	case "markdown":
		_, err := io.WriteString(w, diffPage(r))
		return err
	}
	p := &printer{color: o.Color}
	for _, e := range r.Entries {
		at, label := report.Location{}, p.paint(yellow, "note("+string(e.Kind)+"):")
		if e.Line > 0 {
			at = report.Location{File: inventory.FileName, Line: e.Line}
		}
		if e.Breaks {
			label = p.paint(red, "error("+string(e.Kind)+"):")
		}
		p.line(p.place(at), label, " ", inline(e.Message))
		p.entryBody(e)
		p.gap()
	}
	passed := r.Breaking() == 0
	p.line(p.outcome(passed, outcome(passed)+":"), " ", diffSummary(r))
	return p.flush(w)
}

func (p *printer) entryBody(e review.Entry) {
	p.block("", e.Text)
	p.change(e.Change, "before: ", "after:  ")
	p.block("rows: ", firstNames(e.Rows))
}

func diffSummary(r *review.Report) string {
	since, breaking := " since "+shortCommit(r.Base), r.Breaking()
	switch {
	case len(r.Entries) == 0:
		return "the promises are the same" + since
	case breaking == 0:
		return report.Count(len(r.Entries), "difference") + since + "; no promise was removed or changed"
	}
	return fmt.Sprintf("%s%s; a promise was removed or changed in %d", report.Count(len(r.Entries), "difference"), since, breaking)
}

func diffPage(r *review.Report) string {
	p := &page{limit: commentLimit}
	fmt.Fprintf(&p.out, "## formal diff: %s\n\n**Result:** %s\n", outcome(r.Breaking() == 0), diffSummary(r))
	for i, e := range r.Entries {
		if i == 0 && e.Breaks {
			p.heading("### Promises removed or changed")
		} else if !e.Breaks && (i == 0 || r.Entries[i-1].Breaks) {
			p.heading("### Other differences")
		}
		body := &printer{}
		body.entryBody(e)
		p.add(fmt.Sprintf("\n**%s**: %s\n%s", e.Kind, prose(e.Message), quote(body.unindented())))
	}
	return p.String()
}
