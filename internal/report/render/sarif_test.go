package render

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"formal/internal/report"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"
)

// sarifSchema reads the OASIS schema out of go-sarif's source. That library's own
// validator checks its re-encoding of a log, with nulls added, and not the log's bytes.
func sarifSchema(t *testing.T) *jsonschema.Resolved {
	dir, err := exec.Command("go", "list", "-f", "{{.Dir}}", reflect.TypeFor[sarif.Report]().PkgPath()).Output()
	if err != nil {
		t.Fatal(err)
	}
	source, err := os.ReadFile(filepath.Join(strings.TrimSpace(string(dir)), "schema.go"))
	if err != nil {
		t.Fatal(err)
	}
	var schema jsonschema.Schema
	if err := json.Unmarshal([]byte(strings.Split(string(source), "`")[1]), &schema); err != nil {
		t.Fatal(err)
	}
	// It is of draft 4, but uses no keyword that draft 7 reads differently.
	schema.Schema = "http://json-schema.org/draft-07/schema#"
	resolved, err := schema.Resolve(nil)
	if err != nil {
		t.Fatal(err)
	}
	return resolved
}

func TestSARIF(t *testing.T) {
	logs := map[string]string{"clean": render(t, Scan, &report.ScanReport{}, Options{Format: "sarif"})}
	for _, text := range []string{"", hostile} {
		all := outputs(t, text)
		logs["check"+text], logs["scan"+text] = all["check.sarif"], all["scan.sarif"]
	}
	schema := sarifSchema(t)
	read := map[string]*sarif.Run{}
	for name, text := range logs {
		var log sarif.Report
		if err := json.Unmarshal([]byte(text), &log); err != nil {
			t.Fatal(err)
		}
		for text, valid := range map[string]bool{text: true, strings.Replace(text, `"driver"`, `"diver"`, 1): false} {
			var value any
			if err := json.Unmarshal([]byte(text), &value); err != nil {
				t.Fatal(err)
			}
			if err := schema.Validate(value); (err == nil) != valid {
				t.Errorf("%q: want valid = %t, got %v", name, valid, err)
			}
		}
		read[name] = log.Runs[0]
	}
	result := read["check"].Results[2]
	at, flow := result.Locations[0].PhysicalLocation, result.CodeFlows[0].ThreadFlows[0].Locations
	got := fmt.Sprintln(*result.RuleID, *at.ArtifactLocation.URI, *at.Region.StartLine, *at.Region.StartColumn, len(flow), *flow[3].Location.Message.Text)
	if want := "ProofHoleAssumption my%20formal/P/Base.lean 3 9 4 sorryAx\n"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	for _, result := range read["scan"].Results {
		if strings.Contains(*result.Message.Text, "`old`") {
			t.Errorf("a cause in the baseline is the result %q", *result.Message.Text)
		}
	}
}

func TestSARIFCountsWhatItLeavesOut(t *testing.T) {
	v := &view{Items: make([]item, maxSARIFResults+6), Notes: make([]report.Note, 1)}
	v.Items[0].Known = true
	results := sarifLog(v, Options{})["runs"].([]object)[0]["results"].([]object)
	if last := fmt.Sprint(results[len(results)-1]); len(results) != maxSARIFResults || !strings.Contains(last, "text:7 more") || !strings.Contains(last, "level:error") {
		t.Errorf("%d results, ending in %s", len(results), last)
	}
}
