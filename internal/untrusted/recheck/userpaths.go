package recheck

import (
	"cmp"
	"path/filepath"
	"strings"

	"formal/internal/report"
)

// toUserPaths names the workspace's files in text as the user knows them, since the workspace will be gone.
func (w *workspace) toUserPaths(text string) string {
	return strings.NewReplacer(w.packages(), filepath.Join(w.repo.Dir, w.checkouts), w.top, w.repo.Dir).Replace(text)
}

func (w *workspace) reportWithUserPaths(result *report.Report) {
	place := func(l *report.Location) {
		if l.File != "" && !filepath.IsAbs(l.File) {
			file, _ := filepath.Rel(w.Root, w.toUserPaths(filepath.Join(w.root, l.File)))
			l.File = cmp.Or(file, l.File)
		}
	}
	findings := func(findings []report.Finding) {
		for i := range findings {
			f := &findings[i]
			f.Message, f.Detail, f.Hint = w.toUserPaths(f.Message), w.toUserPaths(f.Detail), w.toUserPaths(f.Hint)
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

// A userPathsError is an error whose message names the user's files.
type userPathsError struct {
	message string
	cause   error
}

func (e *userPathsError) Error() string { return e.message }
func (e *userPathsError) Unwrap() error { return e.cause }
