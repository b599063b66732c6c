package render

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"formal/internal/report"
)

// maxAnnotations is how many errors, and how many notices, GitHub shows for one step.
const maxAnnotations = 10

// writeGitHub annotates the root causes, and gives everything in the log and in the step's summary.
func writeGitHub(w io.Writer, v *view, o Options) error {
	var out strings.Builder
	causes := rootCauses(v.failures())
	size := func(it item) int { return max(len(it.Tainted), len(it.Rows), 1) }
	slices.SortStableFunc(causes, func(a, b item) int { return size(b) - size(a) })
	causes = withOtherSites(causes)
	for _, it := range causes[:min(len(causes), maxAnnotations)] {
		out.WriteString(annotation("error", string(it.Code), it.Message+"\n"+details(it), it.Location, o))
	}
	if len(causes) == 0 && !v.Passed {
		out.WriteString(annotation("error", "formal "+v.Command, v.Summary, report.Location{}, o))
	}
	for _, n := range v.Notes[:min(len(v.Notes), maxAnnotations)] {
		out.WriteString(annotation("notice", n.Kind, n.Message, n.Location, o))
	}
	if _, err := io.WriteString(w, out.String()); err != nil {
		return err
	}
	if err := writeText(w, v, false); err != nil || o.StepSummary == "" {
		return err
	}
	// Earlier commands of the step may have written there, so the file is appended to and not replaced.
	file, err := os.OpenFile(o.StepSummary, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644)
	if err == nil {
		_, err = file.WriteString(markdownPage(v, stepSummaryLimit) + "\n")
		err = errors.Join(err, file.Close())
	}
	if err != nil {
		return fmt.Errorf("writing the step summary: %w", err)
	}
	return nil
}

func annotation(level, title, message string, at report.Location, o Options) string {
	data := strings.NewReplacer("%", "%25", "\n", "%0A")
	property := strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
	properties := "title=" + property.Replace(inline(title))
	if path, inside := o.fromTop(at.File); at.File != "" && inside {
		properties += ",file=" + property.Replace(escapeCommands(inline(path)))
		if at.Line > 0 {
			properties += fmt.Sprintf(",line=%d,col=%d", at.Line, at.Column+1)
		}
		// An annotation that spans lines may not have columns, so only a one-line range has its end.
		if at.Line > 0 && at.EndLine == at.Line {
			properties += fmt.Sprintf(",endColumn=%d", at.EndColumn+1)
		}
	}
	return fmt.Sprintf("::%s %s::%s\n", level, properties, data.Replace(escapeCommands(strings.TrimSpace(visible(message)))))
}
