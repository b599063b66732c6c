package render

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"formal/internal/report"
)

// Judgement writes the result for one candidate: as one line if the format is json, and otherwise as text.
func Judgement(w io.Writer, j *report.Judgement, o Options) error {
	if o.Format == "json" {
		data, err := JSON(j)
		if err != nil {
			return err
		}
		// JSON has escaped what a terminal or a CI runner would act on, and this keeps those escapes.
		line := json.NewEncoder(w)
		line.SetEscapeHTML(false)
		return line.Encode(json.RawMessage(data))
	}
	var out strings.Builder
	for _, t := range j.Targets {
		fmt.Fprintf(&out, "  %s: %s\n", t.Name, t.Status)
		if t.Body != "" {
			fmt.Fprintf(&out, "    := %s\n", strings.ReplaceAll(t.Body, "\n", "\n       "))
		}
	}
	for _, note := range j.Notes {
		fmt.Fprintf(&out, "  note(%s): %s\n", note.Kind, note.Message)
	}
	confined := ""
	if j.Sandbox == report.NoSandbox {
		confined = " (built with no sandbox)"
	}
	_, err := io.WriteString(w, Plain(fmt.Sprintf("%s: %s%s\n%s", strings.ReplaceAll(j.Candidate, "\n", " "), j.Verdict, confined, out.String())))
	return cmp.Or(err, Findings(w, j.Findings, o))
}
