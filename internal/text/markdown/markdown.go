// Package markdown writes users' text into Markdown so that it stays text.
package markdown

import (
	"strings"
	"unicode"

	"formal/internal/text/textfile"
)

// Text returns prose on one line, with nothing left that could format, link or quote.
// It must not start a line, where digits and dashes have meanings too.
func Text(prose string) string {
	var out strings.Builder
	for _, r := range prose {
		if strings.ContainsRune("\\`*_[]<>&|~#$!@", r) {
			out.WriteByte('\\')
		} else if unicode.IsSpace(r) {
			r = ' '
		}
		out.WriteRune(r)
	}
	return out.String()
}

// Code returns text on one line, in backticks.
func Code(text string) string {
	text = textfile.OneLine(text)
	if text == "" {
		return ""
	}
	ticks := fence(text, 1)
	if len(ticks) > 1 {
		text = " " + text + " "
	}
	return ticks + text + ticks
}

// Block returns text as a fenced block of code, with a final line end.
func Block(language, text string) string {
	ticks := fence(text, 3)
	return ticks + language + "\n" + strings.TrimSuffix(text, "\n") + "\n" + ticks + "\n"
}

// fence returns a run of backticks longer than any in text.
func fence(text string, shortest int) string {
	run := 0
	for _, r := range text {
		if run++; r != '`' {
			run = 0
		}
		shortest = max(shortest, run+1)
	}
	return strings.Repeat("`", shortest)
}
