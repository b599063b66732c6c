package declared

import (
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A syntax says what is not code in a family of languages.
type syntax struct {
	lineComments []string
	// blockComments holds openers and closers in turn.
	blockComments []string
	nested        bool
	// quotes open and close strings, longest first. Where ' is not among them,
	// it is a character's quote, a lifetime or a prime.
	quotes []string
	// equations says that `name arguments = …` at the margin defines name.
	equations bool
}

func syntaxOf(path string) syntax {
	slashes, stars := []string{"//"}, []string{"/*", "*/"}
	double, both := []string{`"""`, `"`}, []string{`"""`, `'''`, `"`, `'`, "`"}
	switch strings.ToLower(strings.TrimPrefix(filepath.Ext(path), ".")) {
	case "go":
		return syntax{lineComments: slashes, blockComments: stars, quotes: []string{`"`, "`"}}
	case "rs", "swift", "kt", "kts", "scala":
		return syntax{lineComments: slashes, blockComments: stars, nested: true, quotes: double}
	case "c", "h", "cc", "cpp", "cxx", "hpp", "hh", "cs", "java", "zig", "sv", "dfy":
		return syntax{lineComments: slashes, blockComments: stars, quotes: double}
	case "js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "dart", "sol", "groovy", "proto":
		return syntax{lineComments: slashes, blockComments: stars, quotes: both}
	case "py", "pyi", "rb", "sh", "bash", "zsh", "pl", "r", "ex", "exs", "nim", "rego", "toml", "yaml", "yml":
		return syntax{lineComments: []string{"#"}, blockComments: []string{"\n=begin", "\n=end"}, quotes: both}
	case "jl":
		return syntax{lineComments: []string{"#"}, blockComments: []string{"#=", "=#"}, nested: true, quotes: double, equations: true}
	case "lean":
		return syntax{lineComments: []string{"--"}, blockComments: []string{"/-", "-/"}, nested: true, quotes: []string{`"`}}
	case "hs", "elm", "purs", "idr", "agda":
		return syntax{lineComments: []string{"--"}, blockComments: []string{"{-", "-}"}, nested: true, quotes: double, equations: true}
	case "ml", "mli", "fs", "fsx", "v", "thy":
		return syntax{lineComments: slashes, blockComments: []string{"(*", "*)", "/*", "*/"}, nested: true, quotes: double}
	case "tla":
		return syntax{lineComments: []string{`\*`}, blockComments: []string{"(*", "*)"}, nested: true, quotes: double, equations: true}
	case "sql", "lua", "adb", "ads", "vhd":
		return syntax{lineComments: []string{"--"}, blockComments: []string{"--[[", "]]", "/*", "*/"}, quotes: both}
	case "erl", "hrl":
		return syntax{lineComments: []string{"%"}, quotes: double, equations: true}
	case "clj", "cljs", "lisp", "el", "scm", "rkt":
		return syntax{lineComments: []string{";"}, blockComments: []string{"#|", "|#"}, quotes: double}
	}
	// In doubt, take too much for a comment: that can fail a binding but not pass one.
	return syntax{
		lineComments: []string{"//", "#", "--", "%"}, quotes: both,
		blockComments: []string{"/*", "*/", "(*", "*)", "<!--", "-->"},
	}
}

type tokenKind int

const (
	symbol tokenKind = iota
	word
	literal
)

type token struct {
	kind tokenKind
	// text is a word, one symbol, or what a string holds.
	text string
	// first says that the token starts its line, after indent bytes.
	first  bool
	indent int
}

// tokens returns the code of a source, without its comments.
func (s syntax) tokens(source string) (tokens []token) {
	lineStart, first := 0, true
	for at := 0; at < len(source); {
		rest := source[at:]
		if n := s.commentLength(rest); n > 0 {
			at += n
			continue
		}
		r, size := utf8.DecodeRuneInString(rest)
		if unicode.IsSpace(r) {
			if at += size; r == '\n' {
				lineStart, first = at, true
			}
			continue
		}
		t := token{kind: symbol, text: rest[:size], first: first, indent: at - lineStart}
		if text, n := s.literal(rest); n > 0 {
			t.kind, t.text, size = literal, text, n
		} else if isWordRune(r) {
			size = s.wordLength(rest)
			t.kind, t.text = word, rest[:size]
		}
		tokens, at, first = append(tokens, t), at+size, false
	}
	return tokens
}

func isWordRune(r rune) bool {
	return r == '_' || r == '$' || unicode.IsLetter(r) || unicode.IsNumber(r)
}

// wordLength takes in the marks that some languages allow in a name: `x'`, `empty?`, `to-list`.
func (s syntax) wordLength(text string) int {
	for i, r := range text {
		next, _ := utf8.DecodeRuneInString(text[i+1:]) // only read after a mark, which is one byte
		inWord := isWordRune(r) || r == '\'' && !slices.Contains(s.quotes, `'`) ||
			(r == '?' || r == '!') && next != '=' && next != '.' && next != ':' || r == '-' && unicode.IsLetter(next)
		if !inWord {
			return i
		}
	}
	return len(text)
}

func (s syntax) commentLength(text string) int {
	for pair := range slices.Chunk(s.blockComments, 2) {
		if !strings.HasPrefix(text, pair[0]) {
			continue
		}
		for at, depth := len(pair[0]), 1; at < len(text); {
			switch {
			case strings.HasPrefix(text[at:], pair[1]):
				if at, depth = at+len(pair[1]), depth-1; depth == 0 {
					return at
				}
			case s.nested && strings.HasPrefix(text[at:], pair[0]):
				at, depth = at+len(pair[0]), depth+1
			default:
				at++
			}
		}
		return len(text)
	}
	for _, opener := range s.lineComments {
		if strings.HasPrefix(text, opener) {
			line, _, _ := strings.Cut(text, "\n")
			return len(line)
		}
	}
	return 0
}

// literal returns the content and the length of the string or character that text starts with.
func (s syntax) literal(text string) (content string, length int) {
	// Raw strings: r#"…"# and R"tag(…)tag".
	if rest, ok := strings.CutPrefix(text, "r#"); ok {
		if body := strings.TrimLeft(rest, "#"); strings.HasPrefix(body, `"`) {
			opener := len(text) - len(body) + 1
			return quoted(text, opener, `"`+text[1:opener-1], false)
		}
	}
	if rest, ok := strings.CutPrefix(text, `R"`); ok {
		const longestTag = 16
		if tag, _, ok := strings.Cut(rest[:min(len(rest), longestTag+1)], "("); ok && !strings.ContainsAny(tag, `" `) {
			return quoted(text, len(`R"(`)+len(tag), ")"+tag+`"`, false)
		}
	}
	for _, quote := range s.quotes {
		if strings.HasPrefix(text, quote) {
			return quoted(text, len(quote), quote, quote != "`" || slices.Contains(s.quotes, `'`))
		}
	}
	for _, length := range []int{len(`'x'`), len(`'\x'`)} {
		if len(text) >= length && text[0] == '\'' && text[length-1] == '\'' && (text[1] == '\\') == (length == len(`'\x'`)) {
			return text[1 : length-1], length
		}
	}
	return "", 0
}

func quoted(text string, start int, closer string, escapes bool) (content string, length int) {
	for at := start; at < len(text); at++ {
		if escapes && text[at] == '\\' {
			at++
		} else if strings.HasPrefix(text[at:], closer) {
			return text[start:at], at + len(closer)
		}
	}
	return text[start:], len(text)
}
