package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"formal/internal/sys/lists"
	"formal/internal/text/textfile"

	"github.com/sergi/go-diff/diffmatchpatch"
)

// A Finding is one thing that is wrong, at the place to fix it.
type Finding struct {
	Code Code `json:"code"`
	// Message is one line.
	Message string `json:"message"`
	// Constant is the row, spelt as in the inventory; empty for a package-wide finding.
	Constant string `json:"constant,omitempty"`
	// Location is the root cause.
	Location Location `json:"location,omitzero"`
	// Assumption is the axiom at fault, if one is.
	Assumption string `json:"assumption,omitempty"`
	// Cause is the declaration at fault: the one with the hole, the minter, the changed definition.
	Cause string `json:"cause,omitempty"`
	// Path leads from the constant to the cause, and on to the axiom.
	Path []Step `json:"path,omitempty"`
	// Sites are the `sorry`s of the cause.
	Sites []Site `json:"sites,omitempty"`
	// Change holds both sides of a drift.
	Change *Change `json:"change,omitempty"`
	// Unedited marks a drift whose source in the repository is unchanged: only Lean's encoding or an import moved.
	Unedited bool `json:"unedited,omitempty"`
	// Left marks a definition that the row no longer reaches. Detail is its text.
	Left bool `json:"left,omitempty"`
	// Entered marks a sealed definition that the row did not reach at the seal. Detail is its text.
	Entered bool `json:"entered,omitempty"`
	// Offer is statement text that reads back as the constant's type.
	Offer string `json:"offer,omitempty"`
	// Detail is further text, such as a build error; it may span lines.
	Detail string `json:"detail,omitempty"`
	// Hint is the next step.
	Hint string `json:"hint,omitempty"`
}

// A Location is a place in a file, counted as Lean does: lines from 1, columns
// from 0 in code points. File has forward slashes, and is relative to the
// package unless it lies outside the repository. Line 0 means the whole file.
type Location struct {
	File      string `json:"file"`
	Line      int    `json:"line,omitempty"`
	Column    int    `json:"column"`
	EndLine   int    `json:"end_line,omitempty"`
	EndColumn int    `json:"end_column,omitempty"`
}

func (l Location) String() string {
	if l.Line == 0 {
		return l.File
	}
	return fmt.Sprintf("%s:%d:%d", l.File, l.Line, l.Column)
}

// A Step is one declaration on a path. Those of the toolchain have no location.
type Step struct {
	Name     string   `json:"name"`
	Module   string   `json:"module,omitempty"`
	Location Location `json:"location,omitzero"`
}

// Chain writes a path as "top → mid → sorryAx".
func Chain(path []Step) string {
	return strings.Join(lists.Map(path, func(step Step) string { return step.Name }), " → ")
}

func (f Finding) Error() string {
	text := fmt.Sprintf("error(%s): %s", f.Code, f.Message)
	if f.Location.File == "" {
		return text
	}
	return f.Location.String() + ": " + text
}

// InOrder sorts the findings of a whole package, and drops repeats, so that it does not matter who found them.
func InOrder(findings []Finding) []Finding {
	slices.SortStableFunc(findings, compareFindings)
	return lists.OrEmpty(slices.CompactFunc(findings, func(a, b Finding) bool { return compareFindings(a, b) == 0 }))
}

func compareFindings(a, b Finding) int {
	return cmp.Or(a.Code.Rank()-b.Code.Rank(), compareLocations(a.Location, b.Location), strings.Compare(a.Message, b.Message))
}

func compareLocations(a, b Location) int {
	return cmp.Or(strings.Compare(a.File, b.File), a.Line-b.Line, a.Column-b.Column)
}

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

// splitWords cuts a text into names and single characters. It runs for each row of a drift, where a regexp took a quarter of the time.
func splitWords(text string) (words []string) {
	endsName := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsNumber(r) && !strings.ContainsRune("_.'!?", r)
	}
	for text = textfile.OneLine(text); text != ""; {
		end := strings.IndexFunc(text, endsName)
		if end < 0 {
			end = len(text)
		} else if end == 0 {
			_, end = utf8.DecodeRuneInString(text)
		}
		words, text = append(words, text[:end]), text[end:]
	}
	return words
}

// WordDiff lists the words that were kept, removed and added.
func WordDiff(before, after string) []Span { return diffOf(before, after, splitWords) }

// LineDiff is WordDiff for lines, each with its line end.
func LineDiff(before, after string) []Span {
	return diffOf(before, after, func(text string) []string { return slices.Collect(strings.Lines(text + "\n")) })
}

func diffOf(before, after string, split func(string) []string) []Span {
	// go-diff compares runes, so each distinct word stands in as one, above the surrogates.
	const firstRune = 0xE000
	var words []string
	runes := map[string]rune{}
	encode := func(text string) (encoded []rune) {
		for _, word := range split(text) {
			r, known := runes[word]
			if !known {
				r = rune(firstRune + len(words))
				runes[word], words = r, append(words, word)
			}
			encoded = append(encoded, r)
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
