package render

import (
	"fmt"
	"strings"

	"formal/internal/report"
	"formal/internal/sys/lists"
	"formal/internal/text/markdown"
)

// GitHub refuses a comment past 65,536 characters, and a step summary past 1 MiB.
const (
	commentLimit     = 60_000
	stepSummaryLimit = 1_000_000
)

// A page collects Markdown up to a size, and counts what does not fit.
type page struct {
	out     strings.Builder
	limit   int
	omitted int
}

// add writes one entry. Once one is left out so are all after it, to keep tables whole.
func (p *page) add(text string) {
	if p.omitted > 0 || p.out.Len()+len(text) > p.limit {
		p.omitted++
		return
	}
	p.out.WriteString(text)
}

func (p *page) heading(text string) {
	if p.omitted == 0 {
		p.out.WriteString("\n" + text + "\n")
	}
}

func (p *page) table(title string, header []string, rows [][]string) {
	if len(rows) == 0 {
		return
	}
	p.heading(title + "\n\n| " + strings.Join(header, " | ") + " |\n" + strings.Repeat("|---", len(header)) + "|")
	for _, row := range rows {
		p.add("| " + strings.Join(lists.Map(row, prose), " | ") + " |\n")
	}
}

func (p *page) String() string {
	text := p.out.String()
	if p.omitted > 0 {
		text += fmt.Sprintf("\n**Left out for size: %d more.** `--format text` and `--format json` give everything.\n", p.omitted)
	}
	return escapeCommands(text)
}

// prose writes a message with its `quoted` parts as code and all else as plain text.
func prose(text string) string {
	parts := strings.Split(inline(text), "`")
	// A bar ends a table's cell even within backticks.
	if len(parts)%2 == 0 || strings.Contains(text, "``") || strings.Contains(text, "|") {
		return markdown.Text(inline(text))
	}
	for i, part := range parts {
		if i%2 == 1 {
			parts[i] = markdown.Code(part)
		} else {
			parts[i] = markdown.Text(part)
		}
	}
	return strings.Join(parts, "")
}

// quote writes text as a block of code, cut if it alone would crowd out the rest.
func quote(text string) string {
	const longest = 8000
	if text == "" {
		return ""
	}
	if len(text) > longest {
		text = strings.ToValidUTF8(text[:longest], "") + "\n… (cut; `--format text` gives the rest)"
	}
	return "\n" + markdown.Block("text", text)
}

func markdownPage(v *view, limit int) string {
	p := &page{limit: limit}
	fmt.Fprintf(&p.out, "## formal %s: %s\n\n**Result:** %s\n\n", v.Command, outcome(v.Passed), prose(v.Summary))
	for _, f := range v.Facts {
		p.add(fmt.Sprintf("- %s: %s\n", prose(f.Label), prose(f.Value)))
	}
	if v.Claim != nil {
		p.add(fmt.Sprintf("\n**The %s:** %s\n", claimLabel(v.Claim), prose(v.Claim.Sentence)))
	}
	if failures := rootCauses(v.failures()); len(failures) > 0 {
		p.heading("### Findings")
		for _, it := range failures {
			at := ""
			if it.Location.File != "" {
				at = " at " + markdown.Code(inline(it.Location.String()))
			}
			p.add(fmt.Sprintf("\n**%s**%s: %s\n%s", prose(string(it.Code)), at, prose(it.Message), quote(details(it))))
		}
	}
	notes := lists.Map(v.Notes, func(n report.Note) []string { return []string{n.Kind, n.Location.String(), n.Message} })
	p.table("### Notes", []string{"Kind", "Where", "Note"}, notes)
	if v.Coverage != nil {
		p.table("### Coverage\n\nNote: "+prose(v.Coverage.Caveat), []string{"Criterion", "Status", "Says", "By"}, coverageRows(v.Coverage))
	}
	p.table("### Trusted base\n\nNote: "+trustedCaveat+".", []string{"Definition", "Why", "Where", "Reached by"}, trustedRows(v.Trusted))
	p.tables(v.Tables)
	return p.String()
}
