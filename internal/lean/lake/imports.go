package lake

import (
	"regexp"
	"slices"
	"strings"

	"formal/internal/lean/leanname"
)

var headerWord = regexp.MustCompile(`^(?:«[^»]*»|[^\s«/-])+`)

// ImportsOf lists what a source imports, for planning a build. No verdict rests on it: what is judged is the imports in the compiled file.
func ImportsOf(source string) []leanname.Name {
	imports, source := []leanname.Name{leanname.Of("Init")}, strings.TrimPrefix(source, "\ufeff")
	for expectsName := false; ; {
		source = SkipComments(source)
		word := headerWord.FindString(source)
		source = source[len(word):]
		switch name, err := leanname.Parse(word); {
		case expectsName && word == "all":
		case expectsName && err == nil:
			imports, expectsName = append(imports, name), false
		case word == "import":
			expectsName = true
		case !slices.Contains([]string{"module", "prelude", "public", "meta"}, word):
			return imports
		}
	}
}

// SkipComments also skips white space.
func SkipComments(text string) string {
	for {
		text = strings.TrimLeft(text, " \t\r\n")
		switch length := BlockCommentLength(text); {
		case length > 0:
			text = text[length:]
		case strings.HasPrefix(text, "--"):
			_, text, _ = strings.Cut(text, "\n")
		default:
			return text
		}
	}
}

// BlockCommentLength measures the block comment that starts a text. They nest, and one that never ends is none.
func BlockCommentLength(text string) int {
	for at, depth := 0, 0; at < len(text); at++ {
		switch {
		case strings.HasPrefix(text[at:], "/-"):
			at, depth = at+1, depth+1
		case depth == 0:
			return 0
		case strings.HasPrefix(text[at:], "-/"):
			if at, depth = at+1, depth-1; depth == 0 {
				return at + 1
			}
		}
	}
	return 0
}
