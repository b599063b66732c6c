package render

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"formal/internal/report"
	"formal/internal/sys/atomicfile"
	"formal/internal/text/textfile"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
)

var update = flag.Bool("update", false, "write the expected outputs and the schemas anew")

// hostile is text that means something to a terminal, a CI runner, a browser or Markdown.
const hostile = "\x1b[2J\u009b\u202e\r::stop-commands::x\n  ::error::forged\n##[error]old %0A | a <b>&amp; `` ```\n</script><img src=x onerror=\"document.title='ran'\"> [l](u) {0} {{data}}\"]\n# H\n"

func render[R any](t *testing.T, with func(io.Writer, R, Options) error, report R, o Options) string {
	t.Helper()
	var out strings.Builder
	if err := with(&out, report, o); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

// outputs renders each sample in each of its formats, under the name "command.format".
func outputs(t *testing.T, text string) map[string]string {
	all := map[string]string{}
	top := t.TempDir()
	for _, format := range Formats {
		o := Options{Format: format, Top: top, Root: filepath.Join(top, "my formal")}
		all["check."+format], all["scan."+format] = render(t, Check, sampleCheck(text), o), render(t, Scan, sampleScan(text), o)
	}
	for _, format := range WhyFormats {
		all["why."+format] = render(t, Why, sampleWhy(text), Options{Format: format})
	}
	for _, format := range DiffFormats {
		all["diff."+format] = render(t, Diff, sampleDiff(text), Options{Format: format})
	}
	return all
}

func matchFile(t *testing.T, path, got string) {
	t.Helper()
	if *update {
		if err := atomicfile.Write(path, []byte(got)); err != nil {
			t.Fatal(err)
		}
	}
	if want, err := os.ReadFile(path); err != nil || got != textfile.Text(want) {
		t.Errorf("%s differs (%v); if that is meant, run `go test ./internal/report/render -update`. Got:\n%.3000s", path, err, got)
	}
}

func TestOutputs(t *testing.T) {
	all := outputs(t, "")
	for name := range strings.FieldsSeq("check.text check.github check.markdown scan.text why.text why.mermaid diff.text diff.markdown") {
		matchFile(t, filepath.Join("testdata", name), all[name])
	}
	for _, format := range Formats {
		for name, findings := range map[string][]report.Finding{"check.": sampleCheck("").AllFindings(), "scan.": sampleScan("").AllFindings()} {
			for _, f := range findings {
				out := all[name+format]
				isListed := f.Constant != "" && regexp.MustCompile(`fails: .*\b`+regexp.QuoteMeta(f.Constant)+`\b`).MatchString(out)
				if !strings.Contains(out, string(f.Code)) || !strings.Contains(out, f.Message) && !isListed {
					t.Errorf("%s%s lacks %v", name, format, f)
				}
			}
		}
	}
}

func TestUsersTextStaysText(t *testing.T) {
	ours := regexp.MustCompile(`^::(error|notice) title=[A-Za-z]+(,[a-zA-Z]+=[^,:]*)*::`)
	all := outputs(t, hostile)
	for name, out := range all {
		for line := range strings.SplitSeq(out, "\n") {
			obeyed := strings.HasPrefix(strings.TrimSpace(line), "::") && (!strings.HasSuffix(name, "github") || !ours.MatchString(line))
			if obeyed || strings.ContainsAny(line, "\x1b\u009b\u202e\r") || strings.Contains(line, "##[") {
				t.Errorf("%s has the line %.300q", name, line)
			}
		}
	}
	for _, name := range []string{"check.markdown", "scan.markdown", "diff.markdown"} {
		var html bytes.Buffer
		if err := goldmark.New(goldmark.WithExtensions(extension.Table)).Convert([]byte(all[name]), &html); err != nil {
			t.Fatal(err)
		}
		if found := regexp.MustCompile(`raw HTML omitted|<a |<h1|<img`).FindString(html.String()); found != "" {
			t.Errorf("%s renders with %s:\n%s", name, found, all[name])
		}
	}
	if page := all["check.html"]; strings.Count(page, "</script>") != 2 || strings.Contains(page, "<img") {
		t.Error("text became markup in the page")
	}
	if graph := all["why.mermaid"]; strings.Contains(graph, "<img") || strings.Count(graph, `"`) != 2*6 {
		t.Errorf("text left its label:\n%s", graph)
	}
	var back report.Report
	if err := json.Unmarshal([]byte(all["check.json"]), &back); err != nil || !reflect.DeepEqual(&back, sampleCheck(hostile)) {
		t.Errorf("the JSON does not read back as the report: %v", err)
	}
}

func TestAnOfferStaysATerm(t *testing.T) {
	out := render(t, Findings, []report.Finding{{Offer: "xs = a\n  :: rest"}}, Options{})
	if !strings.Contains(out, "xs = a :: rest") {
		t.Errorf("got %s", out)
	}
}

func TestColourOnlyAddsCodes(t *testing.T) {
	plain, coloured := render(t, Check, sampleCheck(""), Options{}), render(t, Check, sampleCheck(""), Options{Color: true})
	if stripped := regexp.MustCompile("\x1b\\[[0-9;]+m").ReplaceAllString(coloured, ""); stripped != plain || coloured == plain {
		t.Errorf("got %q", coloured)
	}
}

func TestAnUnfinishedAuditIsNoPass(t *testing.T) {
	result := &report.Report{Constants: []report.Constant{row("done", "True")}}
	if out := render(t, Check, result, Options{}); !strings.HasSuffix(out, "ok: 1 of 1 row passed\n") {
		t.Errorf("got %s", out)
	}
	result.Constants = append(result.Constants, report.Constant{Name: "late", Verdict: report.Unfinished, Evidence: report.Unknown})
	for format, says := range map[string]string{
		"text": "did not finish; first failing constant: late\n", "github": "::error ", "sarif": `"executionSuccessful": false`,
		"markdown": "check: failed", "html": "check: failed",
	} {
		if out := render(t, Check, result, Options{Format: format}); !strings.Contains(out, says) {
			t.Errorf("%s lacks %q", format, says)
		}
	}
}

// manyRows has a hole under every tenth row, of 40 holes in all.
func manyRows(n int) *report.Report {
	result := sampleCheck("")
	for i := len(result.Constants); i < n; i++ {
		name, statement := fmt.Sprint("List.theorem_", i), fmt.Sprintf("∀ {α : Type u} (l : List α), (List.take %d l).length ≤ l.length", i)
		c := row(name, statement)
		if cause := i / 10 % 40; i%10 == 0 {
			c = row(name, statement, hole(name, fmt.Sprint("List.lemma_", cause), 100+cause))
		}
		c.Assumptions = []string{"propext", "Quot.sound", "Classical.choice"}[:i%4]
		result.Constants = append(result.Constants, c)
	}
	return result
}

func TestGitHubKeepsToItsLimits(t *testing.T) {
	summary := filepath.Join(t.TempDir(), "summary.md")
	if err := os.WriteFile(summary, []byte("earlier\n"), 0o644); err != nil {
		t.Fatal(err)
	}
	report := manyRows(10_000)
	out := render(t, Check, report, Options{Format: "github", StepSummary: summary})
	written, err := os.ReadFile(summary)
	if n := strings.Count(out, "::error "); n != maxAnnotations || err != nil {
		t.Errorf("%d annotations, %v", n, err)
	}
	if !bytes.HasPrefix(written, []byte("earlier\n## formal")) || !bytes.Contains(written, []byte("List.theorem_9990")) {
		t.Errorf("the summary is %.200s", written)
	}
	// A cause is told once, so only many causes fill a comment.
	for _, c := range report.Constants {
		for i := range c.Findings {
			c.Findings[i].Cause = c.Name
		}
	}
	if comment := render(t, Check, report, Options{Format: "markdown"}); len(comment) > 65_536 || !strings.Contains(comment, "Left out for size") {
		t.Errorf("a comment of %d bytes", len(comment))
	}
}
