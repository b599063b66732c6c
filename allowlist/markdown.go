package allowlist

import (
	"bytes"
	"fmt"
	"strings"
	"unicode"

	"formal/internal/text/markdown"
	"formal/internal/text/textfile"
	"formal/inventory"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// A record is a Markdown file, cut at its headings.
type record struct {
	lines    []string
	headings []heading
}

type heading struct {
	title       string
	level, line int
	// quoted holds what stands in backticks from here to the next heading.
	quoted []string
}

// maxMarks limits the > and [ on one line, since the parser's time is quadratic in them.
const maxMarks = 500

func hasTooManyMarks(data []byte) bool {
	for line := range bytes.Lines(data) {
		if bytes.Count(line, []byte(">"))+bytes.Count(line, []byte("[")) > maxMarks {
			return true
		}
	}
	return false
}

func parseRecord(data []byte) *record {
	rec := &record{lines: strings.Split(strings.ReplaceAll(textfile.Text(data), "\r", "\n"), "\n")}
	for i, line := range rec.lines {
		rec.lines[i] = strings.TrimRight(line, " \t")
	}
	source := []byte(strings.Join(rec.lines, "\n"))
	document := parser.NewParser(
		parser.WithBlockParsers(parser.DefaultBlockParsers()...),
		parser.WithInlineParsers(parser.DefaultInlineParsers()...),
		parser.WithParagraphTransformers(parser.DefaultParagraphTransformers()...),
	).Parse(text.NewReader(source))

	offset, line := 0, 1
	// A comment that opens within a block of HTML hides the Markdown after that block too.
	commented := false
	_ = ast.Walk(document, func(n ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		switch n := n.(type) {
		case *ast.HTMLBlock:
			html := n.Lines().Value(source)
			if n.HasClosure() {
				html = append(bytes.Clone(html), n.ClosureLine.Value(source)...)
			}
			if opens, closes := bytes.LastIndex(html, []byte("<!--")), bytes.LastIndex(html, []byte("-->")); opens != closes {
				commented = opens > closes
			}
		case *ast.Heading:
			if !commented && n.Parent() == document && n.Lines().Len() > 0 {
				start := n.Lines().At(0).Start
				offset, line = start, line+bytes.Count(source[offset:start], []byte("\n"))
				rec.headings = append(rec.headings, heading{title: plainText(n, source), level: n.Level, line: line})
			}
		case *ast.CodeSpan:
			if last := len(rec.headings) - 1; last >= 0 && !commented {
				rec.headings[last].quoted = append(rec.headings[last].quoted, inventory.CanonicalAssumption(plainText(n, source)))
			}
		}
		return ast.WalkContinue, nil
	})
	return rec
}

// plainText returns what a reader sees of an inline node.
func plainText(n ast.Node, source []byte) string {
	var out []byte
	_ = ast.Walk(n, func(n ast.Node, entering bool) (ast.WalkStatus, error) {
		if t, ok := n.(*ast.Text); ok && entering {
			if t.IsRaw() {
				out = append(out, t.Value(source)...)
			} else {
				out = append(out, util.ResolveEntityNames(util.UnescapePunctuations(t.Value(source)))...)
			}
			if t.SoftLineBreak() {
				out = append(out, ' ')
			}
		}
		return ast.WalkContinue, nil
	})
	return textfile.OneLine(string(out))
}

// matching returns the headings with this title or, if there are none, with its slug.
func (rec *record) matching(title string) []int {
	var exact, loose []int
	wanted := slug(title)
	for i, h := range rec.headings {
		if h.title == title {
			exact = append(exact, i)
		} else if wanted != "" && slug(h.title) == wanted {
			loose = append(loose, i)
		}
	}
	// A title that is its own slug may be meant as either.
	if len(exact) == 0 || wanted == title {
		return append(exact, loose...)
	}
	return exact
}

// slug returns the anchor that GitHub gives a heading.
func slug(title string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == ' ':
			return '-'
		case r == '-' || r == '_' || unicode.IsLetter(r) || unicode.IsNumber(r):
			return unicode.ToLower(r)
		}
		return -1
	}, title)
}

// AppendAdmission adds to a record, which may be empty, a section that admits
// one assumption, and returns its heading. The reason is written as plain text.
func AppendAdmission(record []byte, assumption, reason string) (updated []byte, heading string) {
	title := textfile.OneLine("Admit " + strings.Map(func(r rune) rune {
		if r == '.' || r == '-' || unicode.IsLetter(r) || unicode.IsNumber(r) {
			return r
		}
		return ' '
	}, assumption))
	existing := parseRecord(record)
	heading = title
	for n := 2; len(existing.matching(slug(heading))) > 0; n++ {
		heading = fmt.Sprintf("%s (%d)", title, n)
	}
	// A lower level would make it a part of the section before it, and so change that section's digest.
	section := fmt.Sprintf("# %s\n\nWe admit %s. Reason: %s\n", heading, markdown.Code(assumption), markdown.Text(textfile.OneLine(reason)))
	updated = textfile.Append(record, section)
	if len(parseRecord(updated).matching(heading)) == 0 {
		// The record ends inside a code fence or a comment, so only its start is safe.
		body := bytes.TrimPrefix(record, []byte(textfile.BOM))
		updated = fmt.Appendf(nil, "%s%s%s", record[:len(record)-len(body)], textfile.EndLinesLike(record, section+"\n"), body)
	}
	return updated, heading
}
