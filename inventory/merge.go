package inventory

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"formal/internal/text/textfile"
)

// Sides holds one thing as two branches have it, and as it was where they parted.
type Sides[T any] struct{ Base, Ours, Theirs T }

func mapSides[T, U any](s Sides[T], f func(T) U) Sides[U] {
	return Sides[U]{f(s.Base), f(s.Ours), f(s.Theirs)}
}

// pick returns the side that changed. If both did, and differ, it returns ours and false.
func pick[T comparable](s Sides[T]) (T, bool) {
	if s.Ours == s.Base {
		return s.Theirs, true
	}
	return s.Ours, s.Theirs == s.Base || s.Theirs == s.Ours
}

// A section is a table's header, the comments just above it, and all up to the next section.
type section struct {
	// text has LF line ends, and gap is the blank lines after it.
	text, gap string
	// row is set if the table is one.
	row *Row
}

// sections is an inventory cut at its headers. What comes before the first has the empty key.
type sections struct {
	order []string
	byKey map[string]section
}

func cutSections(data []byte) (sections, error) {
	e, err := newEditor([]byte(textfile.Text(data)))
	if err != nil {
		return sections{}, err
	}
	keys, rows := map[int]string{}, map[string]*Row{}
	var visit func(parent *node, prefix string)
	visit = func(parent *node, prefix string) {
		for _, n := range parent.Children {
			// The tables of one header start together, and the innermost names it.
			if e.hasHeader(namedTable{node: n}) {
				keys[e.commentStart(n.Start)] = prefix + n.Key
			}
			visit(n, prefix+n.Key+".")
		}
	}
	visit(e.root, "")
	for i, row := range e.want.Rows {
		rows["constant."+row.Key] = &e.want.Rows[i]
	}
	cut, key, start := sections{byKey: map[string]section{}}, "", 0
	for _, end := range append(slices.Sorted(maps.Keys(keys)), len(e.data)) {
		if _, taken := cut.byKey[key]; taken {
			return cut, fmt.Errorf("two headers spell [%s]", key)
		}
		whole := string(e.data[start:end])
		s := section{text: strings.TrimRight(whole, "\n"), row: rows[key]}
		if s.gap = whole[len(s.text):]; end == len(e.data) {
			s.gap = "\n\n"
		}
		cut.order, cut.byKey[key] = append(cut.order, key), s
		key, start = keys[end], end
	}
	return cut, nil
}

// Merge joins two branches' inventories table by table, each with its comments. mergeLines
// is asked about a table that both changed, and fails if their changes overlap.
func Merge(files Sides[[]byte], mergeLines func(Sides[string]) (string, error)) ([]byte, error) {
	var err error
	cut := mapSides(files, func(data []byte) sections {
		s, fault := cutSections(data)
		err = cmp.Or(err, fault)
		return s
	})
	if err != nil {
		return nil, err
	}
	var out strings.Builder
	var conflicts []string
	for _, key := range mergedOrder(cut.Ours, cut.Theirs) {
		texts := mapSides(cut, func(s sections) string { return s.byKey[key].text })
		text, agreed := pick(texts)
		if !agreed {
			// A table that one side lacks has no lines to join.
			text, err = mergeLines(mapSides(texts, func(text string) string { return text + "\n" }))
			if err != nil || texts.Base == "" || texts.Ours == "" || texts.Theirs == "" {
				conflicts = append(conflicts, cmp.Or(key, "the top of the file"))
			}
		}
		if text = strings.TrimRight(text, "\n"); text != "" {
			out.WriteString(text + cmp.Or(cut.Ours.byKey[key].gap, cut.Theirs.byKey[key].gap))
		}
	}
	if len(conflicts) > 0 {
		return nil, fmt.Errorf("both branches changed %s", strings.Join(conflicts, ", "))
	}
	merged := []byte(strings.TrimRight(out.String(), "\n") + "\n")
	_, err = ParseDraft(FileName, merged)
	return merged, err
}

// mergedOrder keeps our order. What only they have follows the section that it follows there, in order among our new rows.
func mergedOrder(ours, theirs sections) (order []string) {
	following, last := map[string][]string{}, ""
	for _, key := range theirs.order {
		if _, shared := ours.byKey[key]; shared {
			last = key
		} else {
			following[last] = append(following[last], key)
		}
	}
	var waiting []string
	for _, key := range ours.order {
		_, shared := theirs.byKey[key]
		for len(waiting) > 0 && (shared || theirs.byKey[waiting[0]].isBefore(ours.byKey[key])) {
			order, waiting = append(order, waiting[0]), waiting[1:]
		}
		order, waiting = append(order, key), append(waiting, following[key]...)
	}
	return append(order, waiting...)
}

func (s section) isBefore(other section) bool {
	return s.row != nil && other.row != nil && compareRows(*s.row, *other.row) < 0
}
