package render

import (
	"fmt"
	"io"
	"path"
	"slices"

	"formal/internal/report"
	"formal/internal/report/review"
	"formal/internal/text/markdown"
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
	for _, e := range causesFirst(r.Entries) {
		at, label := report.Location{}, p.paint(yellow, "note("+string(e.Kind)+"):")
		if e.Line > 0 || e.Package != "" {
			at = report.Location{File: path.Join(e.Package, inventory.FileName), Line: e.Line}
		}
		if e.Breaks {
			label = p.paint(red, "error("+string(e.Kind)+"):")
		}
		if o.Hint != nil {
			e.Message = o.Hint(e.Message)
		}
		p.line(p.place(at), label, " ", inline(e.Message))
		p.entryBody(e)
		p.gap()
	}
	if r.Digest != "" && !r.Approved {
		p.line(p.paint(dim, "to approve exactly these changes:"), " --approved ", r.Digest)
	}
	passed := r.Passed()
	p.line(p.outcome(passed, outcome(passed)+":"), " ", diffSummary(r))
	return p.flush(w)
}

// causesFirst starts with the changed definitions, and makes one entry of a package's rows that only follow from those.
func causesFirst(entries []review.Entry) []review.Entry {
	var definitions, breaking, consequences, others []review.Entry
	for _, e := range entries {
		switch last := len(consequences) - 1; {
		case !e.Breaks:
			others = append(others, e)
		case e.Kind == review.DefinitionChanged:
			definitions = append(definitions, e)
		case !e.IsConsequence:
			breaking = append(breaking, e)
		case last < 0 || consequences[last].Package != e.Package:
			consequences = append(consequences, e)
		default:
			first := &consequences[last]
			if first.Rows == nil {
				first.Rows = []string{first.Subject}
			}
			first.Rows = append(first.Rows, e.Subject)
		}
	}
	return slices.Concat(definitions, breaking, consequences, others)
}

func (p *printer) entryBody(e review.Entry) {
	p.block("", e.Text)
	p.change(e.Change, e.Kind == review.DefinitionChanged, "before: ", "after:  ")
	p.block("without the package's notation: ", e.Plain)
	p.block("rows: ", someNames(e.Rows, mostRowsListed))
}

func diffSummary(r *review.Report) string {
	since, breaking := " since "+shortCommit(r.Base), r.Breaking()
	switch {
	case len(r.Entries) == 0:
		return "the promises are the same" + since
	case r.Approved:
		return fmt.Sprintf("%s%s; the %d that remove or change a promise are approved", report.Count(len(r.Entries), "difference"), since, breaking)
	case breaking == 0:
		return report.Count(len(r.Entries), "difference") + since + "; no promise was removed or changed"
	}
	return fmt.Sprintf("%s%s; a promise was removed or changed in %d", report.Count(len(r.Entries), "difference"), since, breaking)
}

func diffPage(r *review.Report) string {
	p := &page{limit: commentLimit}
	fmt.Fprintf(&p.out, "## formal diff: %s\n\n**Result:** %s\n", outcome(r.Passed()), diffSummary(r))
	if r.Digest != "" {
		fmt.Fprintf(&p.out, "\n**Digest of these changes:** `%s`\n", r.Digest)
	}
	entries := causesFirst(r.Entries)
	for i, e := range entries {
		if i == 0 && e.Breaks {
			p.heading("### Promises removed or changed")
		} else if !e.Breaks && (i == 0 || entries[i-1].Breaks) {
			p.heading("### Other differences")
		}
		body := &printer{}
		body.entryBody(e)
		where := ""
		if e.Package != "" {
			where = " in " + markdown.Code(inline(e.Package))
		}
		p.add(fmt.Sprintf("\n**%s**%s: %s\n%s", e.Kind, where, prose(e.Message), quote(body.unindented())))
	}
	return p.String()
}
