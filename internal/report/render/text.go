package render

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"formal/internal/report"
	"formal/internal/sys/lists"
	"formal/internal/text/textfile"
)

// A style is a terminal's code for a colour or a weight.
type style string

const (
	bold   style = "1"
	dim    style = "2"
	red    style = "1;31"
	green  style = "1;32"
	yellow style = "1;33"
)

// A printer collects lines of text. Its callers pass users' text through paint, inline or block.
type printer struct {
	out   strings.Builder
	color bool
}

func (p *printer) paint(s style, text string) string {
	if text = inline(text); !p.color || text == "" {
		return text
	}
	return "\x1b[" + string(s) + "m" + text + "\x1b[0m"
}

func (p *printer) line(parts ...string) {
	p.out.WriteString(strings.TrimRight(strings.Join(parts, ""), " "))
	p.out.WriteByte('\n')
}

// gap leaves one blank line, except at the start.
func (p *printer) gap() {
	if text := p.out.String(); text != "" && !strings.HasSuffix(text, "\n\n") {
		p.line()
	}
}

// block writes text, if there is any, with its first line after label and the others under that.
func (p *printer) block(label, text string) {
	if strings.TrimSpace(text) == "" {
		return
	}
	for i, line := range lines(text) {
		if i == 0 {
			p.line("  ", p.paint(dim, label), line)
		} else {
			p.line("  ", strings.Repeat(" ", len(label)), line)
		}
	}
}

func (p *printer) table(rows [][]string) {
	var out strings.Builder
	w := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		fmt.Fprintln(w, strings.Join(lists.Map(row, func(cell string) string { return textfile.OneLine(visible(cell)) }), "\t"))
	}
	_ = w.Flush() // a strings.Builder cannot fail
	for line := range strings.Lines(out.String()) {
		p.line("  ", strings.TrimSuffix(line, "\n"))
	}
}

func (p *printer) flush(w io.Writer) error {
	_, err := io.WriteString(w, escapeCommands(p.out.String()))
	return err
}

func (p *printer) place(l report.Location) string {
	if l.File == "" {
		return ""
	}
	return p.paint(bold, l.String()+":") + " "
}

func (p *printer) item(it item) {
	p.line(p.place(it.Location), p.paint(red, "error("+string(it.Code)+"):"), " ", inline(it.Message))
	p.body(it)
}

func (p *printer) items(all []item) {
	for _, it := range rootCauses(all) {
		p.item(it)
		p.gap()
	}
}

const mostRowsListed = 50

// body writes all of a finding but its first line.
func (p *printer) body(it item) {
	if len(it.Path) > 1 {
		p.block("", shortChain(it.Path))
	}
	p.sites(it)
	p.block("taints: ", firstNames(it.Tainted))
	p.block("fails:  ", someNames(it.Rows, mostRowsListed))
	p.change(it.Change, it.Code == report.CodeDefinitionDrift, "expected: ", "actual:   ")
	p.block("write:    ", it.Offer)
	p.block("", it.Detail)
	p.block("hint: ", it.Hint)
}

// details returns the body of a finding as plain text, for the formats that quote it.
func details(it item) string {
	p := &printer{}
	p.body(it)
	return p.unindented()
}

func (p *printer) unindented() string {
	return strings.TrimSuffix(strings.ReplaceAll("\n"+p.out.String(), "\n  ", "\n")[1:], "\n")
}

func writeText(w io.Writer, v *view, color bool) error {
	p := &printer{color: color}
	p.items(v.failures())
	p.notes(v.Notes)
	p.gap()
	if v.Claim != nil {
		p.line(p.paint(bold, claimLabel(v.Claim)+":"), " ", inline(v.Claim.Sentence))
		p.gap()
	}
	if v.Coverage != nil {
		p.line(p.paint(bold, "coverage:"))
		p.table(coverageRows(v.Coverage))
		p.block("", v.Coverage.Caveat)
		p.gap()
	}
	p.trustedBase(v.Trusted)
	p.tables(v.Tables)
	for _, f := range v.Facts {
		p.line(p.paint(dim, f.Label+":"), " ", inline(f.Value))
	}
	p.line(p.outcome(v.Passed, outcome(v.Passed)+":"), " ", inline(v.Summary))
	return p.flush(w)
}

func (p *printer) outcome(passed bool, text string) string {
	if passed {
		return p.paint(green, text)
	}
	return p.paint(red, text)
}

const trustedCaveat = "other code runs in the place of these definitions"

func (p *printer) notes(notes []report.Note) {
	for _, n := range notes {
		p.line(p.place(n.Location), p.paint(yellow, "note("+n.Kind+"):"), " ", inline(n.Message))
	}
}

func (p *printer) trustedBase(base []trusted) {
	if len(base) > 0 {
		p.line(p.paint(bold, "trusted base:"), " ", trustedCaveat)
		p.table(trustedRows(base))
		p.gap()
	}
}

func coverageRows(coverage *report.Coverage) [][]string {
	return lists.Map(coverage.Criteria, func(c report.Criterion) []string { return []string{c.ID, c.Status, c.Says, coveredBy(c)} })
}

func trustedRows(base []trusted) [][]string {
	return lists.Map(base, func(t trusted) []string { return []string{t.Name, t.Reason, t.Location.String(), firstNames(t.Rows)} })
}

// Table writes rows in aligned columns.
func Table(w io.Writer, rows [][]string) error {
	p := &printer{}
	p.table(rows)
	return p.flush(w)
}
