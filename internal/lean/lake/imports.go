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

// SkipComments also skips white space. Block comments nest.
func SkipComments(text string) string {
	for depth := 0; ; {
		text = strings.TrimLeft(text, " \t\r\n")
		switch {
		case strings.HasPrefix(text, "/-"):
			text, depth = text[2:], depth+1
		case depth > 0 && strings.HasPrefix(text, "-/"):
			text, depth = text[2:], depth-1
		case depth > 0 && text != "":
			text = text[1:]
		case strings.HasPrefix(text, "--"):
			_, text, _ = strings.Cut(text, "\n")
		default:
			return text
		}
	}
}
