package lake

import (
	"regexp"
	"slices"
	"strings"

	"formal/internal/lean/leanname"
)

var (
	headerWord     = regexp.MustCompile(`^(?:«[^»]*»|[^\s«/-])+`)
	headerKeywords = []string{"module", "prelude", "public", "meta", "import"}
)

// HeaderOf returns the words of a source before its first command.
func HeaderOf(source string) (words []string) {
	source = strings.TrimPrefix(source, "\ufeff")
	for expectsName := false; ; {
		source = SkipComments(source)
		word := headerWord.FindString(source)
		if word == "" || !expectsName && !slices.Contains(headerKeywords, word) {
			return words
		}
		source, words, expectsName = source[len(word):], append(words, word), word == "import" || word == "all"
	}
}

// ImportsOf lists what a source imports, for planning a build. What is judged is the imports in the compiled file.
func ImportsOf(source string) []leanname.Name {
	imports := []leanname.Name{leanname.Of("Init")}
	for _, word := range HeaderOf(source) {
		if name, err := leanname.Parse(word); err == nil && word != "all" && !slices.Contains(headerKeywords, word) {
			imports = append(imports, name)
		}
	}
	return imports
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
