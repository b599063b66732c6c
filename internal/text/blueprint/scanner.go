package blueprint

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A scanner finds the commands of one TeX file, and their arguments. It expands no macro.
type scanner struct {
	rest string
	at   Place
}

func (s *scanner) advance(bytes int) {
	passed := s.rest[:bytes]
	if last := strings.LastIndexByte(passed, '\n'); last >= 0 {
		s.at.Line, s.at.Column, passed = s.at.Line+strings.Count(passed, "\n"), 0, passed[last+1:]
	}
	s.at.Column, s.rest = s.at.Column+utf8.RuneCountInString(passed), s.rest[bytes:]
}

// skipPast goes to the end of the file if there is no such text.
func (s *scanner) skipPast(text string) (found bool) {
	_, after, found := strings.Cut(s.rest, text)
	s.advance(len(s.rest) - len(after))
	return found
}

func (s *scanner) take(belongs func(rune) bool) string {
	text := s.rest[:len(s.rest)-len(strings.TrimLeftFunc(s.rest, belongs))]
	s.advance(len(text))
	return text
}

func (s *scanner) takeRune() string {
	_, size := utf8.DecodeRuneInString(s.rest)
	text := s.rest[:size]
	s.advance(size)
	return text
}

// skipBlanks passes white space and comments, and reports whether prefix follows.
func (s *scanner) skipBlanks(prefix string) bool {
	for s.take(unicode.IsSpace); strings.HasPrefix(s.rest, "%"); s.take(unicode.IsSpace) {
		s.skipPast("\n")
	}
	return strings.HasPrefix(s.rest, prefix)
}

// command returns the next command without its backslash, or false at the end of the file.
func (s *scanner) command() (Word, bool) {
	for s.rest != "" {
		s.take(func(r rune) bool { return r != '\\' && r != '%' })
		at := s.at
		if s.takeRune() != `\` {
			s.skipPast("\n")
			continue
		}
		name := s.take(func(r rune) bool { return r < utf8.RuneSelf && unicode.IsLetter(r) })
		if name == "" {
			name = s.takeRune()
		}
		at.EndColumn = s.at.Column
		return Word{name, at}, true
	}
	return Word{}, false
}

// list reads an argument in braces, split at each separator. It returns nothing if no brace follows.
func (s *scanner) list(separator string) (words []Word, err error) {
	if !s.skipBlanks("{") {
		return nil, nil
	}
	opened := s.at
	s.takeRune()
	var text strings.Builder
	var place Place
	for depth, quoted := 1, false; depth > 0; {
		at := s.at
		next := s.takeRune()
		switch next {
		case "":
			return nil, opened.errorf("this `{` is never closed")
		case "%":
			s.skipPast("\n")
			continue
		case `\`:
			if next += s.takeRune(); strings.ContainsAny(next, "_%#&$") {
				next = next[1:]
			}
		case "«", "»":
			quoted = next == "«"
		case "{":
			depth++
		case "}":
			depth--
		}
		if depth == 0 || next == separator && !quoted {
			if text.Len() > 0 {
				words = append(words, Word{strings.TrimSpace(text.String()), place})
			}
			text.Reset()
			continue
		}
		isBlank := strings.TrimSpace(next) == ""
		if text.Len() == 0 && isBlank {
			continue
		} else if text.Len() == 0 {
			place = at
		}
		if text.WriteString(next); !isBlank && s.at.Line == place.Line {
			place.EndColumn = s.at.Column
		}
	}
	return words, nil
}

// argument reads an argument in braces whole.
func (s *scanner) argument() (Word, error) {
	words, err := s.list("")
	if len(words) == 0 {
		return Word{At: s.at}, err
	}
	return words[0], err
}

// skipDefinition passes what follows a command such as \newcommand: a name, then some groups in braces.
func (s *scanner) skipDefinition(groups int) (err error) {
	s.take(func(r rune) bool { return r == '*' })
	if s.skipBlanks("{") {
		_, err = s.argument()
	} else {
		s.command()
	}
	for ; groups > 0 && err == nil; groups-- {
		for s.skipBlanks("") && s.rest != "" && s.rest[0] != '{' {
			if s.takeRune() == "[" {
				s.skipPast("]")
			}
		}
		_, err = s.argument()
	}
	return err
}

// notConditionals start like TeX's conditionals, but have no \fi.
var notConditionals = []string{"iff", "ifthenelse", "ifdef", "ifundef", "ifbool", "iftoggle", "ifstrempty", "ifstrequal"}

// skipFalseBranch passes what follows \iffalse, up to its \else or \fi.
func (s *scanner) skipFalseBranch(start Place) error {
	for depth := 1; depth > 0; {
		switch command, ok := s.command(); {
		case !ok:
			return start.errorf("this `\\iffalse` has no `\\fi`")
		case command.Text == "fi" || command.Text == "else" && depth == 1:
			depth--
		case strings.HasPrefix(command.Text, "if") && !slices.Contains(notConditionals, command.Text):
			depth++
		}
	}
	return nil
}
