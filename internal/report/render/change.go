package render

import (
	"fmt"
	"slices"
	"strings"

	"formal/internal/report"
)

// A diff keeps this many unchanged lines, or characters of a line, on each side of a change.
const (
	contextLines      = 2
	contextCharacters = 60
)

// change writes both sides of a change and a diff by words. Source text gets only the diff, by lines if it has several.
func (p *printer) change(c *report.Change, isSource bool, before, after string) {
	if c == nil {
		return
	}
	if isSource && strings.Contains(c.Expected+c.Actual, "\n") {
		p.lineDiff(report.LineDiff(c.Expected, c.Actual))
		return
	}
	differs := slices.ContainsFunc(c.Diff, func(s report.Span) bool { return s.Op != report.Kept })
	if !isSource || !differs {
		p.block(before, c.Expected)
		p.block(after, c.Actual)
	}
	if !differs {
		return
	}
	var diff strings.Builder
	for i, span := range c.Diff {
		switch span.Op {
		case report.Removed:
			diff.WriteString(p.paint(red, "[-"+span.Text+"-]"))
		case report.Added:
			diff.WriteString(p.paint(green, "{+"+span.Text+"+}"))
		default:
			diff.WriteString(inline(string(inContext([]rune(span.Text), contextCharacters, '…', i > 0, i < len(c.Diff)-1))))
		}
	}
	p.line("  ", p.paint(dim, fmt.Sprintf("%-*s", len(before), "diff:")), diff.String())
}

func (p *printer) lineDiff(spans []report.Span) {
	for i, span := range spans {
		all := lines(strings.TrimSuffix(span.Text, "\n"))
		if span.Op == report.Kept {
			all = inContext(all, contextLines, "…", i > 0, i < len(spans)-1)
		}
		mark := map[report.Op]string{report.Kept: " ", report.Removed: p.paint(red, "-"), report.Added: p.paint(green, "+")}[span.Op]
		for _, line := range all {
			p.line("  ", mark, " ", line)
		}
	}
}

// inContext puts gap in the place of what is further than size from the changes before and after some unchanged items.
func inContext[T any](items []T, size int, gap T, afterChange, beforeChange bool) []T {
	head, tail := 0, len(items)
	if afterChange {
		head = size
	}
	if beforeChange {
		tail -= size
	}
	if tail-head < 2 {
		return items
	}
	return slices.Concat(items[:head], []T{gap}, items[tail:])
}
