package differential

import (
	"iter"
	"slices"
	"strings"
	"unicode/utf8"

	"formal/internal/model/differential/jsontree"
)

// maxRearranged bounds the sequences on which pairs of steps are tried, a quadratic effort.
const maxRearranged = 16

type yieldLines = func([]string) bool

// candidates yields simpler variants of a case, the most promising first.
func candidates(lines, substitutes []string) iter.Seq[[]string] {
	return func(yield yieldLines) {
		for from, to := range cuts(len(lines)) {
			// A stateful case may do without steps: the initial states can differ.
			if (to-from < len(lines) || substitutes != nil) && !yield(without(lines, from, to)) {
				return
			}
		}
		_ = simplerValues(lines, yield) && fewerBytes(lines, yield) && rearranged(lines, substitutes, yield)
	}
}

// cuts yields ranges to remove from n things: all, then halves, quarters, and at last each one.
func cuts(n int) iter.Seq2[int, int] {
	return func(yield func(from, to int) bool) {
		for size := n; size > 0; size /= 2 {
			for to := n; to >= size; to -= size {
				if !yield(to-size, to) {
					return
				}
			}
		}
	}
}

func without[T any](items []T, from, to int) []T { return slices.Concat(items[:from], items[to:]) }

func with(lines []string, i int, line string) []string {
	lines = slices.Clone(lines)
	lines[i] = line
	return lines
}

// simplerValues removes fields and items, and simplifies scalars.
func simplerValues(lines []string, yield yieldLines) bool {
	// trees holds each line that is JSON.
	trees := make([]*jsontree.Value, len(lines))
	var values []*jsontree.Value
	for i, line := range lines {
		if tree, err := jsontree.ParseLeniently(line); err == nil {
			trees[i], values = &tree, slices.AppendSeq(values, tree.All())
		}
	}
	offer := func() bool {
		changed := slices.Clone(lines)
		for i, tree := range trees {
			if tree != nil {
				changed[i] = tree.String()
			}
		}
		return yield(changed)
	}
	alike := map[string][]*jsontree.Value{}
	for _, v := range values {
		alike[v.Raw] = append(alike[v.Raw], v)
		items := v.Items
		for from, to := range cuts(len(items)) {
			if v.Items = without(items, from, to); !offer() {
				return false
			}
		}
		v.Items = items
	}
	for _, v := range values {
		// Equal scalars also change together, since their being equal is often the point.
		if group := alike[v.Raw]; group[0] == v && !simplify(group, offer) {
			return false
		}
	}
	return !slices.ContainsFunc(values, func(v *jsontree.Value) bool { return !simplify([]*jsontree.Value{v}, offer) })
}

func simplify(group []*jsontree.Value, offer func() bool) bool {
	set := func(raw string) {
		for _, v := range group {
			v.Raw = raw
		}
	}
	raw := group[0].Raw
	defer set(raw)
	for simpler := range simplerScalars(raw) {
		if set(simpler); !offer() {
			return false
		}
	}
	return true
}

func simplerScalars(raw string) iter.Seq[string] {
	return func(yield func(string) bool) {
		switch (&jsontree.Value{Raw: raw}).Kind() {
		case jsontree.String:
			characters := spellings(raw[1 : len(raw)-1])
			for from, to := range cuts(len(characters)) {
				if !yield(`"` + strings.Join(without(characters, from, to), "") + `"`) {
					return
				}
			}
		case jsontree.Number:
			for _, number := range smallerNumbers(raw) {
				if !yield(number) {
					return
				}
			}
		}
	}
}

// spellings splits a string's content into characters, escapes and invalid bytes.
func spellings(content string) (characters []string) {
	for content != "" {
		_, size := utf8.DecodeRuneInString(content)
		if strings.HasPrefix(content, `\u`) {
			size = len(`\u0000`)
		} else if content[0] == '\\' {
			size = len(`\n`)
		}
		characters, content = append(characters, content[:size]), content[size:]
	}
	return characters
}

// smallerNumbers returns some small numbers, then the number with one digit
// lowered, then with fewer digits but all nines; each is shorter or sorts lower.
func smallerNumbers(raw string) []string {
	numbers := []string{"0", "1", "2"}
	for i := range raw {
		for digit := byte('0'); raw[i] <= '9' && digit < raw[i]; digit++ {
			numbers = append(numbers, raw[:i]+string(digit)+raw[i+1:])
		}
	}
	numbers = append(numbers, strings.Repeat("9", len(raw)-1))
	return slices.DeleteFunc(numbers, func(number string) bool {
		_, err := jsontree.Parse(number)
		return err != nil || len(number) == len(raw) && number >= raw
	})
}

func fewerBytes(lines []string, yield yieldLines) bool {
	for i, line := range lines {
		for from, to := range cuts(len(line)) {
			if !yield(with(lines, i, line[:from]+line[to:])) {
				return false
			}
		}
	}
	return true
}

// rearranged drops one step, and drops or replaces another. Two steps often
// undo each other, or do what one other step would.
func rearranged(lines, substitutes []string, yield yieldLines) bool {
	if substitutes == nil || len(lines) > maxRearranged {
		return true
	}
	for dropped := range lines {
		rest := without(lines, dropped, dropped+1)
		for i := range rest {
			if !yield(without(rest, i, i+1)) || slices.ContainsFunc(substitutes, func(step string) bool { return !yield(with(rest, i, step)) }) {
				return false
			}
		}
	}
	return true
}
