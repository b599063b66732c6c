package report

import (
	"regexp"
	"strings"

	"formal/internal/text/textfile"

	"github.com/sergi/go-diff/diffmatchpatch"
)

// A Change is a text as it was promised and as it is.
type Change struct {
	Expected string `json:"expected"`
	Actual   string `json:"actual"`
	// Diff compares the two by words. Where they print alike, it compares more
	// explicit forms of them.
	Diff []Span `json:"diff"`
}

// A Span is a run of words that was kept, removed or added.
type Span struct {
	Op   Op     `json:"op"`
	Text string `json:"text"`
}

// An Op says what became of a Span.
type Op string

// The three fates of a word.
const (
	Kept    Op = "="
	Removed Op = "-"
	Added   Op = "+"
)

// NewChange compares two texts by words.
func NewChange(expected, actual string) *Change {
	return &Change{Expected: expected, Actual: actual, Diff: WordDiff(expected, actual)}
}

var wordPattern = regexp.MustCompile(`(?s) |[\pL\pN_.'!?]+|.`)

// WordDiff lists the words that were kept, removed and added.
func WordDiff(before, after string) []Span {
	// go-diff compares runes, so each distinct word stands in as one, above the surrogates.
	const firstRune = 0xE000
	var words []string
	runes := map[string]rune{}
	encode := func(text string) (encoded []rune) {
		for _, word := range wordPattern.FindAllString(textfile.OneLine(text), -1) {
			if _, known := runes[word]; !known {
				runes[word] = rune(firstRune + len(words))
				words = append(words, word)
			}
			encoded = append(encoded, runes[word])
		}
		return encoded
	}
	ops := map[diffmatchpatch.Operation]Op{
		diffmatchpatch.DiffEqual: Kept, diffmatchpatch.DiffDelete: Removed, diffmatchpatch.DiffInsert: Added,
	}
	spans := []Span{}
	for _, diff := range diffmatchpatch.New().DiffMainRunes(encode(before), encode(after), false) {
		var text strings.Builder
		for _, r := range diff.Text {
			text.WriteString(words[r-firstRune])
		}
		spans = append(spans, Span{Op: ops[diff.Type], Text: text.String()})
	}
	return spans
}
