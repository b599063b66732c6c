package tomldoc

import (
	"fmt"
	"strings"
	"unicode"
)

// Quote writes text as a TOML string on one line; it also serves as a key.
func Quote(text string) string {
	return `"` + escape(text, true) + `"`
}

// QuoteLines is Quote, but keeps the lines of a text that has several, for
// people to read. Neither TOML library writes that form.
func QuoteLines(text string) string {
	if !strings.Contains(text, "\n") {
		return Quote(text)
	}
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = escape(line, strings.Contains(line, `""`) || strings.HasSuffix(line, `"`))
		if isConflictMarker([]byte(lines[i])) {
			lines[i] = fmt.Sprintf(`\u%04X%s`, line[0], lines[i][1:])
		}
	}
	return `"""` + "\n" + strings.Join(lines, "\n") + `"""`
}

// QuoteList writes a TOML array of strings on one line.
func QuoteList(texts []string) string {
	quoted := make([]string, len(texts))
	for i, text := range texts {
		quoted[i] = Quote(text)
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}

// escape also spells out invisible characters, which could mislead a reviewer.
func escape(text string, quotes bool) string {
	var out strings.Builder
	out.Grow(len(text))
	for _, r := range text {
		switch {
		case r == '\\' || r == '"' && quotes:
			out.WriteString(`\` + string(r))
		case r == '\n':
			out.WriteString(`\n`)
		case r <= 0xFFFF && (unicode.IsControl(r) || r > unicode.MaxASCII && unicode.Is(unicode.Cf, r)):
			fmt.Fprintf(&out, `\u%04X`, r)
		default:
			out.WriteRune(r)
		}
	}
	return out.String()
}
