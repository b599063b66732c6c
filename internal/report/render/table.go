package render

import (
	"fmt"
	"slices"
	"strings"
)

// A table is shown in text, in Markdown and on the page. It has its most useful rows first.
type table struct {
	Title  string     `json:"title"`
	Header []string   `json:"header"`
	Rows   [][]string `json:"rows"`
	// isWhole says that text shows every row.
	isWhole bool
}

// rowsInText is how much of a table fits a terminal.
const rowsInText = 10

func (p *printer) tables(tables []table) {
	for _, t := range tables {
		shown := t.Rows
		if !t.isWhole {
			shown = shown[:min(len(shown), rowsInText)]
		}
		p.line(p.paint(bold, t.Title+":"))
		p.table(slices.Concat([][]string{t.Header}, shown))
		if more := len(t.Rows) - len(shown); more > 0 {
			p.block("", fmt.Sprintf("and %d more, which the formats html, markdown and json list", more))
		}
		p.gap()
	}
}

func (p *page) tables(tables []table) {
	for _, t := range tables {
		p.table("### "+strings.ToUpper(t.Title[:1])+t.Title[1:], t.Header, t.Rows)
	}
}
