package snapshot

import (
	"bytes"
	"os"
	"regexp"
	"strings"
	"unicode/utf8"

	"formal/internal/lean/lake"
	"formal/internal/text/textfile"
)

// A Hole is a command in which Lean found a `sorry`. Line and Column are as Lean counts them.
type Hole struct {
	Line, Column int
	// Text is the command from that place on, without its comments and strings.
	Text string
}

const guardWord = "#guard_msgs"

var (
	exampleStart = regexp.MustCompile(`(?m)(?:^|[\s\]])(example)[\s:({\[⦃]`)
	// The quote character is matched so that it starts no string.
	stringOrComment = regexp.MustCompile(`\br"[^"]*"|\br#+"(?s:.*?)"#+|"(?:[^"\\]|\\(?s:.))*"|'\\?"'|--.*|/-`)
	sorryWord       = regexp.MustCompile(`(?:^|[^\pL\pN_.'«])(?:sorry|admit|stop|sorryAx)(?:$|[^\pL\pN_'.])`)
)

// Holes returns the places of the warnings that Lake kept from the module's build. An `example` leaves no other mark.
// Where the warnings are switched off, or `#guard_msgs` or the artifact cache has dropped them, it looks for `sorry` in the text of examples.
func (m *Module) Holes() (holes []Hole) {
	trace, _ := os.ReadFile(lake.TraceFile(m.Olean))
	source, _ := os.ReadFile(m.Source)
	option, recorded := []byte("warn.sorry"), lake.ParseTrace(trace)
	unwarned := bytes.Contains(source, option) || bytes.Contains(trace, option) || recorded.Fetched
	if !unwarned && len(recorded.Sorries) == 0 && !bytes.Contains(source, []byte(guardWord)) {
		return nil
	}
	code := withoutComments(textfile.Text(source))
	lines, seen := strings.Split(code, "\n"), map[[2]int]bool{}
	add := func(line, column int, sure bool) {
		hole := Hole{line, column, commandAt(lines, line, column)}
		if at := [2]int{line, column}; !seen[at] && (sure || sorryWord.MatchString(hole.Text)) {
			seen[at], holes = true, append(holes, hole)
		}
	}
	for _, at := range recorded.Sorries {
		add(at[0], at[1], true)
	}
	written := strings.Split(textfile.Text(source), "\n")
	for i, line := range lines {
		at := exampleStart.FindStringSubmatchIndex(line + "\n")
		if at == nil {
			continue
		}
		first := commandStart(lines, i)
		if isGuarded := strings.Contains(strings.Join(lines[first:i+1], " "), guardWord); unwarned || isGuarded {
			// The comment before a guard quotes the warning that it expects.
			add(i+1, utf8.RuneCountInString(line[:at[2]]), isGuarded && strings.Contains(strings.Join(written[first:i+1], " "), lake.SorryWarning))
		}
	}
	return holes
}

// commandStart returns the first line that leads up to the command on a line: comments, and commands that end in `in`.
func commandStart(lines []string, line int) int {
	for ; line > 0; line-- {
		if words := strings.Fields(lines[line-1]); len(words) > 0 && words[len(words)-1] != "in" {
			break
		}
	}
	return line
}

// withoutComments blanks comments and plain strings. Where the end of a string is a guess, it keeps the text to the end of that line.
func withoutComments(text string) string {
	var code strings.Builder
	for at := stringOrComment.FindStringIndex(text); at != nil; at = stringOrComment.FindStringIndex(text) {
		found, rest := text[at[0]:at[1]], text[at[1]:]
		switch {
		case found == "/-":
			length := max(0, lake.BlockCommentLength(text[at[0]:])-len(found))
			found, rest = blank(found+rest[:length]), rest[length:]
		case found[0] == '"' && strings.ContainsAny(found, "{\n"):
			line, _, _ := strings.Cut(rest, "\n")
			found, rest = found+line, rest[len(line):]
		default:
			found = blank(found)
		}
		code.WriteString(text[:at[0]] + found)
		text = rest
	}
	return code.String() + text
}

// blank keeps the places of what follows a text.
func blank(text string) string {
	return strings.Map(func(r rune) rune {
		if r == '\n' {
			return r
		}
		return ' '
	}, text)
}

// commandAt returns the text from a place up to the next line that is indented no further, with its spaces collapsed.
func commandAt(lines []string, line, column int) string {
	if line < 1 || line > len(lines) {
		return ""
	}
	indent := func(text string) int { return len(text) - len(strings.TrimLeft(text, " ")) }
	first := []rune(lines[line-1])
	words := strings.Fields(string(first[min(column, len(first)):]))
	for _, next := range lines[line:] {
		if rest := strings.TrimSpace(next); rest != "" && rest[0] != '|' && indent(next) <= indent(lines[line-1]) && !strings.HasPrefix(rest, "by") && !sorryWord.MatchString(rest[:min(len(rest), 6)]) {
			break
		}
		words = append(words, strings.Fields(next)...)
	}
	return strings.Join(words, " ")
}
