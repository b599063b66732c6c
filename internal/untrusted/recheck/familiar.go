package recheck

import (
	"cmp"
	"path/filepath"
	"strings"

	"formal/internal/report"
)

// familiar names the workspace's files in text as the user knows them, since the workspace will be gone.
func (w *workspace) familiar(text string) string {
	return strings.NewReplacer(w.packages(), filepath.Join(w.repo.Dir, w.checkouts), w.top, w.repo.Dir).Replace(text)
}

func (w *workspace) familiarize(result *report.Report) {
	place := func(l *report.Location) {
		if l.File != "" && !filepath.IsAbs(l.File) {
			file, _ := filepath.Rel(w.Root, w.familiar(filepath.Join(w.root, l.File)))
			l.File = cmp.Or(file, l.File)
		}
	}
	findings := func(findings []report.Finding) {
		for i := range findings {
			f := &findings[i]
			f.Message, f.Detail, f.Hint = w.familiar(f.Message), w.familiar(f.Detail), w.familiar(f.Hint)
			place(&f.Location)
			for j := range f.Path {
				place(&f.Path[j].Location)
			}
		}
	}
	findings(result.Findings)
	for i := range result.Constants {
		c := &result.Constants[i]
		findings(c.Findings)
		place(&c.Location)
		for j := range c.TrustedBase {
			place(&c.TrustedBase[j].Location)
		}
	}
}

// A familiarError is an error with a familiar message.
type familiarError struct {
	message string
	cause   error
}

func (e *familiarError) Error() string { return e.message }
func (e *familiarError) Unwrap() error { return e.cause }
