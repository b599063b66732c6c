package render

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"unicode"

	"formal/internal/text/textfile"
)

// Any output may land on a terminal or in a CI log. A terminal obeys control
// characters. GitHub's runner obeys a line that starts with `::` after white
// space, and one that holds `##[` anywhere.
const (
	commandPrefix    = "::"
	oldCommandPrefix = "##["
)

func isUnsafe(r rune) bool {
	if r < unicode.MaxASCII {
		return r < ' ' && r != '\n' && r != '\t'
	}
	return unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) || r == '\u2028' || r == '\u2029'
}

// visible spells out the characters that would move the cursor or reorder text. It keeps line ends.
func visible(text string) string { return escapeRune(textfile.LF(text)) }

func escapeRune(text string) string {
	if !strings.ContainsFunc(text, isUnsafe) {
		return strings.ToValidUTF8(text, "\ufffd")
	}
	var out strings.Builder
	for _, r := range text {
		if isUnsafe(r) {
			fmt.Fprintf(&out, `\u%04x`, r)
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// Plain returns text, such as what a build printed, in a form that cannot act on a terminal or a CI runner.
func Plain(text string) string { return escapeCommands(visible(text)) }

// inline is visible for text that must stay on its line.
func inline(text string) string { return strings.ReplaceAll(visible(text), "\n", " ") }

func isCommand(line string) bool { return strings.HasPrefix(strings.TrimSpace(line), commandPrefix) }

// lines cuts users' text for display. A line that starts with `::`, as one of a
// Lean list may, joins the line before it, which leaves a term as it was.
func lines(text string) (cut []string) {
	var line strings.Builder
	for i, next := range strings.Split(strings.Trim(visible(text), "\n"), "\n") {
		if i > 0 && isCommand(next) {
			next = " " + strings.TrimSpace(next)
		} else if i > 0 {
			cut = append(cut, line.String())
			line.Reset()
		}
		line.WriteString(next)
	}
	return append(cut, line.String())
}

// escapeCommands puts a backslash into whatever could still be a workflow command.
func escapeCommands(text string) string {
	var out strings.Builder
	out.Grow(len(text))
	for line := range strings.Lines(text) {
		if isCommand(line) {
			line = strings.Replace(line, commandPrefix, `\`+commandPrefix, 1)
		}
		out.WriteString(strings.ReplaceAll(line, oldCommandPrefix, `##\[`))
	}
	return out.String()
}

// JSON returns v indented, with a final line end, and with <, > and & as they are.
func JSON(v any) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(v); err != nil {
		return nil, err
	}
	return []byte(inertJSON(out.String())), nil
}

// inertJSON escapes more than JSON needs to; the value stays the same.
func inertJSON(text string) string {
	return strings.ReplaceAll(escapeRune(text), oldCommandPrefix, `##\u005b`)
}

// WriteJSON writes JSON(v).
func WriteJSON(w io.Writer, v any) error {
	data, err := JSON(v)
	if err == nil {
		_, err = w.Write(data)
	}
	return err
}
