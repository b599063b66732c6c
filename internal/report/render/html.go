package render

import (
	"cmp"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"encoding/json"
	"html"
	"io"
	"slices"
	"strings"

	"formal/allowlist"
	"formal/internal/report"
	"formal/internal/text/textfile"
)

var (
	//go:embed page/page.html
	pageHTML string
	//go:embed page/page.css
	pageStyle string
	//go:embed page/page.js
	pageScript string
	//go:embed page/picture.js
	pictureScript string
	//go:embed page/graph.js
	graphScript string
)

// pageData is all that the page shows. Its script writes it only as text nodes.
type pageData struct {
	*view
	// Findings are the items; the first Loose of them are listed above the rows.
	Findings []item `json:"findings"`
	Loose    int    `json:"loose"`
	// Supports are the holes and axioms that rows rest on.
	Supports []support `json:"supports"`
	Rows     []pageRow `json:"rows"`
	// States is set for a blueprint, whose rows are its nodes.
	States []report.NodeState `json:"states,omitempty"`

	supportIndex map[string]int
}

type support struct {
	Name string `json:"name"`
	// State is "hole", "refused" or "admitted".
	State string `json:"state"`
}

type pageRow struct {
	Name      string          `json:"name"`
	Module    string          `json:"module"`
	Where     string          `json:"where,omitempty"`
	Verdict   report.Code     `json:"verdict"`
	Evidence  report.Evidence `json:"evidence,omitempty"`
	Kind      string          `json:"kind,omitempty"`
	Statement string          `json:"statement,omitempty"`
	Negative  string          `json:"negative,omitempty"`
	Binding   string          `json:"binding,omitempty"`
	// Findings and Supports index the page's lists.
	Findings []int `json:"findings,omitempty"`
	Supports []int `json:"supports,omitempty"`
	// A node has the names of its declarations, and the indices of the rows that it uses.
	Lean string `json:"lean,omitempty"`
	Uses []int  `json:"uses,omitempty"`
}

// baselined is the verdict that the page gives a declaration which the baseline excuses.
const baselined report.Code = "baseline"

func (d *pageData) restOn(row *pageRow, s support) {
	i, ok := d.supportIndex[s.Name]
	if !ok {
		i, d.Supports = len(d.Supports), append(d.Supports, s)
		d.supportIndex[s.Name] = i
	}
	if s.State != "admitted" {
		d.Supports[i] = s
	}
	if !slices.Contains(row.Supports, i) {
		row.Supports = append(row.Supports, i)
	}
}

// blame records what a finding says that a row rests on.
func (d *pageData) blame(row *pageRow, finding int) {
	row.Findings = append(row.Findings, finding)
	switch f := d.Findings[finding]; f.Code {
	case report.CodeProofHoleAssumption:
		d.restOn(row, support{"sorry in " + cmp.Or(f.Cause, row.Name), "hole"})
	case report.CodeKernelRejectedDeclaration:
		d.restOn(row, support{"rejected: " + cmp.Or(f.Cause, row.Name), "hole"})
	case report.CodeNativeEvaluationAssumption, report.CodeAssumptionOutsideAllowlist:
		if name := cmp.Or(f.Assumption, f.Cause); name != "" {
			d.restOn(row, support{name, "refused"})
		}
	}
}

func (d *pageData) addCheck(r *report.Report) {
	causes := rootCauses(d.Findings)
	d.Loose, d.Findings = len(causes), append(causes, d.Findings[len(r.Findings):]...)
	finding := d.Loose
	for _, c := range r.Constants {
		row := pageRow{
			Name: c.Name, Module: c.Module, Where: c.Location.String(), Verdict: c.Verdict, Evidence: c.Evidence,
			Statement: cmp.Or(c.StatementElaborated, c.StatementExpected), Negative: c.Negative, Binding: c.Binding,
		}
		if c.StatementPlain != "" {
			row.Statement += "\n-- without the package's notation:\n" + c.StatementPlain
		}
		for range c.Findings {
			d.blame(&row, finding)
			finding++
		}
		for _, name := range c.Assumptions {
			if name != allowlist.Hole {
				d.restOn(&row, support{name, "admitted"})
			}
		}
		d.Rows = append(d.Rows, row)
	}
}

func (d *pageData) addScan(r *report.ScanReport) {
	d.Loose = len(d.Findings)
	index := map[report.Step]int{}
	for i, c := range r.Causes {
		for _, t := range c.Tainted {
			if _, ok := index[t.Step]; !ok {
				index[t.Step] = len(d.Rows)
				d.Rows = append(d.Rows, pageRow{Name: t.Name, Module: t.Module, Where: t.Location.String(), Kind: t.Kind, Verdict: baselined})
			}
			row := &d.Rows[index[t.Step]]
			if row.Verdict == baselined && !t.Known && !c.Known {
				row.Verdict = c.Code
			}
			d.blame(row, len(r.Findings)+i)
		}
	}
}

func writeHTML(w io.Writer, v *view) error {
	d := &pageData{view: v, Findings: v.Items, supportIndex: map[string]int{}}
	switch {
	case v.check != nil:
		d.addCheck(v.check)
	case v.blueprint != nil:
		d.addBlueprint(v.blueprint)
	default:
		d.addScan(v.scan)
	}
	// Marshal escapes < and >, so no text can close the element that holds the data.
	data, err := json.Marshal(d)
	if err != nil {
		return err
	}
	// A browser hashes these with LF line ends, however they were checked out.
	script, style := textfile.LF(pictureScript+graphScript+pageScript), textfile.LF(pageStyle)
	_, err = strings.NewReplacer(
		"{{policy}}", "default-src 'none'; script-src "+hashSource(script)+"; style-src "+hashSource(style),
		"{{style}}", style, "{{script}}", script, "{{data}}", inertJSON(string(data)),
		"{{command}}", v.Command, "{{outcome}}", outcome(v.Passed), "{{summary}}", escapeCommands(html.EscapeString(inline(v.Summary))),
	).WriteString(w, pageHTML)
	return err
}

func hashSource(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}
