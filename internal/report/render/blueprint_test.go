package render

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"formal/internal/report"
)

func blueprintByState(w io.Writer, r *report.BlueprintReport, o Options) error {
	return Blueprint(w, r, false, o)
}

func manyNodes(count int, suffix string) *report.BlueprintReport {
	r := &report.BlueprintReport{Schema: report.BlueprintSchema}
	for i := range count {
		r.Nodes = append(r.Nodes, report.Node{
			Label: fmt.Sprint("lemma-", i, suffix), Kind: "lemma", State: report.NodeStates[i*len(report.NodeStates)/count], Uses: []int{i / 2, i / 3},
			Location: report.Location{File: "blueprint/src/content.tex", Line: i + 1}, Declarations: []report.Step{{Name: fmt.Sprint("P.lemma_", i)}},
		})
	}
	return r
}

func TestBlueprintSummaryInEveryFormat(t *testing.T) {
	for _, format := range []string{"text", "sarif", "github", "markdown", "html"} {
		if text := render(t, blueprintByState, manyNodes(16, ""), Options{Format: format}); !strings.Contains(text, "4 of 16 nodes fully proved or defined") {
			t.Errorf("%s has no summary:\n%s", format, text)
		}
	}
}
