// Package render writes the results of an audit in each output format. A check
// and a scan both become one view, so every format shows the same findings.
package render

import (
	"io"
	"path/filepath"
	"slices"

	"formal/internal/report"
)

var (
	// Formats are those of Check and Scan.
	Formats = []string{"text", "json", "sarif", "github", "markdown", "html"}
	// WhyFormats are those of Why.
	WhyFormats = []string{"text", "json", "mermaid"}
)

// Options say how to render. The zero value is text with no colour.
type Options struct {
	// Format is one of those listed for the function called.
	Format string
	Color  bool
	// Root is the package's folder and Top the repository's, both absolute.
	// The sarif and github formats give paths relative to Top.
	Root, Top string
	// StepSummary is the file that the github format appends its summary to, if any.
	StepSummary string
	// Hint, if set, rewrites the commands in a hint or a note for the folder in which they will be pasted.
	Hint func(string) string
}

func (o Options) items(items []item) []item {
	for i := 0; o.Hint != nil && i < len(items); i++ {
		items[i].Hint = o.Hint(items[i].Hint)
	}
	return items
}

func (o Options) notes(notes []report.Note) []report.Note {
	notes = slices.Clone(notes)
	for i := 0; o.Hint != nil && i < len(notes); i++ {
		notes[i].Message = o.Hint(notes[i].Message)
	}
	return notes
}

// Check writes the report of a check.
func Check(w io.Writer, r *report.Report, o Options) error { return write(w, r, checkView(r), o) }

// Scan writes the report of a scan.
func Scan(w io.Writer, r *report.ScanReport, o Options) error { return write(w, r, scanView(r), o) }

// Findings writes findings as text, with no summary.
func Findings(w io.Writer, findings []report.Finding, o Options) error {
	p := &printer{color: o.Color}
	for _, it := range rootCauses(o.items(itemsOf(findings))) {
		p.item(it)
	}
	return p.flush(w)
}

// Notes writes notes as text.
func Notes(w io.Writer, notes []report.Note, o Options) error {
	p := &printer{color: o.Color}
	p.notes(o.notes(notes))
	return p.flush(w)
}

func write(w io.Writer, result any, v *view, o Options) error {
	v.Items, v.Notes = o.items(v.Items), o.notes(v.Notes)
	switch o.Format {
	case "json":
		return WriteJSON(w, result)
	case "sarif":
		return WriteJSON(w, sarifLog(v, o))
	case "github":
		return writeGitHub(w, v, o)
	case "markdown":
		_, err := io.WriteString(w, markdownPage(v, commentLimit))
		return err
	case "html":
		return writeHTML(w, v)
	}
	return writeText(w, v, o.Color)
}

// fromTop returns a location's file relative to the repository's top, or false and its absolute path.
func (o Options) fromTop(file string) (path string, inside bool) {
	path = filepath.FromSlash(file)
	if !filepath.IsAbs(path) {
		if o.Top == "" {
			return file, true
		}
		path = filepath.Join(o.Root, path)
	}
	if rel, err := filepath.Rel(o.Top, path); err == nil && filepath.IsLocal(rel) {
		return filepath.ToSlash(rel), true
	}
	return filepath.ToSlash(path), false
}
