package render

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"unicode"

	"formal/internal/report"
	"formal/internal/sys/lists"
	"formal/internal/text/textfile"
)

// Why writes the explanation of one constant.
func Why(w io.Writer, e *report.Explanation, o Options) error {
	p := &printer{color: o.Color}
	switch o.Format {
	case "json":
		return WriteJSON(w, e)
	case "mermaid":
		p.mermaid(e)
	default:
		p.explanation(e)
	}
	return p.flush(w)
}

func (p *printer) explanation(e *report.Explanation) {
	p.line(p.place(e.Location), inline(e.Kind), " ", p.paint(bold, e.Name), " in ", inline(e.Module))
	p.block("", e.Statement)
	if e.StatementPlain != "" {
		p.line("without the package's notation:")
		p.block("", e.StatementPlain)
	}
	if e.Note != "" {
		p.block("note", e.Note)
	}
	p.gap()
	p.line(p.paint(bold, "rests on:"), " ", inline(cmp.Or(strings.Join(e.Assumptions, ", "), "no axiom")))
	for _, route := range e.Routes {
		p.gap()
		p.line("shortest path to ", p.paint(bold, route.Assumption), ":")
		var rows [][]string
		for i, step := range route.Path {
			name := step.Name
			if i > 0 {
				name = "→ " + name
			}
			rows = append(rows, []string{name, whereIs(step)})
		}
		p.table(rows)
	}
	p.gap()
	if len(e.ReadingList) == 0 {
		p.line(p.paint(bold, "reading list:"), " the statement uses no definition of this package")
	} else {
		p.line(p.paint(bold, "reading list:"), " what the statement means depends on ", report.Count(len(e.ReadingList), "definition"))
	}
	for _, reading := range e.ReadingList {
		p.gap()
		p.line(p.place(reading.Location), inline(reading.Name))
		p.block("", reading.Source)
	}
	p.gap()
	p.macros(e.Macros)
	p.trustedBase(lists.Map(e.TrustedBase, func(code report.TrustedCode) trusted { return trusted{TrustedCode: code} }))
	p.items(itemsOf(e.Findings))
	p.notes(e.Notes)
	held := "it has no row, so it is held to the list that `formal scan` applies"
	if e.Inventoried {
		held = "as its row is judged"
	}
	if !e.Evidence.CanCarry() {
		held += "; its evidence is " + string(e.Evidence)
	}
	p.line("verdict: ", p.outcome(e.Verdict == report.OK, string(e.Verdict)), " (", held, ")")
}

// Only the start of each macro is shown, after its docstring, since a package may have hundreds.
const macroWidth = 100

func (p *printer) macros(macros []report.Reading) {
	if len(macros) == 0 {
		return
	}
	p.line(p.paint(bold, "macros:"), " that source may use the package's own, which can change what it means")
	p.table(lists.Map(macros, func(macro report.Reading) []string {
		source := macro.Source
		if _, code, _ := strings.Cut(source, "-/"); strings.HasPrefix(source, "/--") {
			source = code
		}
		text := []rune(textfile.OneLine(cmp.Or(source, macro.Name)))
		if len(text) > macroWidth {
			text = append(text[:macroWidth], '…')
		}
		return []string{whereIs(macro.Step), string(text)}
	}))
	p.gap()
}

func whereIs(step report.Step) string { return cmp.Or(step.Location.String(), step.Module) }

// mermaid draws the routes as solid arrows and the reading list as dotted ones.
func (p *printer) mermaid(e *report.Explanation) {
	p.line("flowchart LR")
	ids := map[[2]string]string{}
	node := func(step report.Step, opener, closer string) string {
		key := [2]string{step.Name, step.Module}
		if step.Name == e.Name && step.Module == "" {
			key[1] = e.Module
		}
		if ids[key] == "" {
			ids[key] = fmt.Sprint("n", len(ids))
			label := mermaidText(step.Name)
			if step.Location.File != "" {
				label += "<br/>" + mermaidText(step.Location.String())
			}
			p.line("  ", ids[key], opener, `"`, label, `"`, closer)
		}
		return ids[key]
	}
	top := node(report.Step{Name: e.Name, Module: e.Module, Location: e.Location}, "[", "]")
	drawn := map[[2]string]bool{}
	for _, route := range e.Routes {
		from := top
		for i, step := range route.Path {
			opener, closer := "[", "]"
			if i == len(route.Path)-1 {
				opener, closer = "{{", "}}"
			}
			to := node(step, opener, closer)
			if edge := [2]string{from, to}; from != to && !drawn[edge] {
				drawn[edge] = true
				p.line("  ", from, " --> ", to)
			}
			from = to
		}
	}
	for _, reading := range e.ReadingList {
		p.line("  ", top, " -.-> ", node(reading.Step, "(", ")"))
	}
}

// mermaidText writes ASCII punctuation as entity codes, since a label may hold HTML and Markdown.
func mermaidText(text string) string {
	var out strings.Builder
	for _, r := range inline(text) {
		if r > unicode.MaxASCII || unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(" ./", r) {
			out.WriteRune(r)
		} else {
			fmt.Fprintf(&out, "#%d;", r)
		}
	}
	return out.String()
}
