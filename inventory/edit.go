package inventory

import (
	"bytes"
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"formal/internal/sys/lists"
	"formal/internal/text/textfile"
	"formal/internal/text/tomldoc"
	"formal/internal/text/tomlform"
)

// An Edit sets one text field of a row, adding the field if the row lacks it.
type Edit struct {
	// Key is the row's name, in any spelling.
	Key, Field, Value string
}

// An editor splices text into an inventory, so that all else stays byte for byte.
type editor struct {
	data []byte
	root *node
	// want is what the edited file must parse to.
	want    *Inventory
	splices []splice
}

// A splice puts text, with LF line ends, in the place of data[start:end].
type splice struct {
	start, end int
	text       string
}

// An entry is a key with its value in TOML, on one line or free to take several.
type entry struct{ key, oneLine, value string }

func newEditor(data []byte) (*editor, error) {
	inv, root, err := parseTree(FileName, data)
	return &editor{data: data, root: root, want: inv}, err
}

// AddRows returns the inventory data, which may be empty, with each row in order among those of its module.
// A row needs its Name or its Key.
func AddRows(data []byte, rows []Row) ([]byte, error) {
	e, err := newEditor(data)
	if err != nil {
		return nil, err
	}
	existing, headers := slices.Clone(e.want.Rows), e.rowTables()
	for _, row := range rows {
		row.Key = cmp.Or(row.Key, row.Name.String())
		if row.Name, err = ParseName(row.Key); err != nil {
			return nil, err
		}
		e.want.Rows = append(e.want.Rows, row)
	}
	places := newPlaces(existing)
	var atEnd []newTable
	for _, row := range slices.SortedStableFunc(slices.Values(e.want.Rows[len(existing):]), compareRows) {
		table := newTable{row.Key, row.entries()}
		if next := places.successor(row); next < len(existing) && e.hasHeader(headers[next]) {
			at := e.commentStart(headers[next].Start)
			e.splices = append(e.splices, splice{at, at, table.text("constant") + "\n"})
		} else {
			atEnd = append(atEnd, table)
		}
	}
	e.data, e.splices = e.spliced(), nil
	return e.addTables("constant", atEnd)
}

// AddAdmission returns the inventory data with an [allowlist] entry at its end.
func AddAdmission(data []byte, a Admission) ([]byte, error) {
	e, err := newEditor(data)
	if err != nil {
		return nil, err
	}
	e.want.Allowlist = append(e.want.Allowlist, a)
	return e.addTables("allowlist", []newTable{{a.Assumption, []entry{textEntry("record", a.Record)}}})
}

func textEntry(key, text string) entry {
	text = textfile.LF(text)
	return entry{key, tomldoc.Quote(text), tomldoc.QuoteLines(text)}
}

func (r Row) entries() []entry {
	entries := []entry{textEntry("module", r.Module.String()), textEntry("statement", r.Statement)}
	list := func(key string, items []string) {
		if items != nil {
			entries = append(entries, entry{key, tomldoc.QuoteList(items), tomldoc.QuoteList(items)})
		}
	}
	if r.Pending {
		entries = append(entries, textEntry("proof", ProofPending))
	}
	list("open", nameStrings(r.Open))
	list("assumptions", r.Assumptions)
	// An empty `negative` is written too, to show what is left to fill in.
	entries = append(entries, textEntry("negative", r.Negative))
	for _, optional := range [][2]string{{"binding", r.Binding}, {"record", r.Record}, {"offered_as", r.OfferedAs}} {
		if optional[1] != "" {
			entries = append(entries, textEntry(optional[0], optional[1]))
		}
	}
	list("covers", r.Covers)
	return entries
}

type newTable struct {
	key     string
	entries []entry
}

func (t newTable) lines(inline bool) []string {
	return lists.Map(t.entries, func(en entry) string { return en.key + " = " + en.text(inline) })
}

func (t newTable) text(parentKey string) string {
	return fmt.Sprintf("[%s.%s]\n%s\n", parentKey, tomldoc.Quote(t.key), strings.Join(t.lines(false), "\n"))
}

// rowTables returns the table of each row.
func (e *editor) rowTables() []namedTable {
	if parent := e.root.Child("constant"); parent != nil {
		return (&reader{&tomlform.Reader{}}).namedTables(parent)
	}
	return nil
}

func (e *editor) addTables(parentKey string, tables []newTable) ([]byte, error) {
	if len(tables) == 0 {
		return e.verify(e.data)
	}
	// TOML lets no header extend a table that is written in braces.
	parent := e.root.Child(parentKey)
	braced := parent != nil && parent.Braced
	texts := make([]string, len(tables))
	for i, t := range tables {
		if texts[i] = t.text(parentKey); braced {
			texts[i] = fmt.Sprintf("%s = { %s }", tomldoc.Quote(t.key), strings.Join(t.lines(true), ", "))
		}
	}
	if !braced {
		return e.verify(textfile.Append(e.data, strings.Join(texts, "\n")))
	}
	if len(parent.Children) > 0 {
		texts = slices.Insert(texts, 0, "")
	}
	e.splices = []splice{{parent.LastEnd, parent.LastEnd, strings.Join(texts, ", ")}}
	return e.verify(e.spliced())
}

func (en entry) text(inline bool) string {
	if inline {
		return en.oneLine
	}
	return en.value
}

// SetFields returns the inventory data with the edits made. Of two edits to one field, the later wins.
func SetFields(data []byte, edits []Edit) ([]byte, error) {
	e, err := newEditor(data)
	if err != nil {
		return nil, err
	}
	r := &reader{&tomlform.Reader{File: FileName}}
	tables := e.rowTables()
	index := make(map[Name]int, len(tables))
	for i, row := range e.want.Rows {
		index[row.Name] = i
	}
	type target struct {
		row   int
		field string
	}
	planned := map[target]int{}
	for _, edit := range edits {
		i, ok := index[r.Name(0, edit.Key)]
		if !ok {
			r.Fail(0, "add it with `formal add`", "there is no row %q", edit.Key)
			return nil, r.Err
		}
		// Reading the value as the parser would also checks it.
		r.Read([]*node{{Key: edit.Field, Value: edit.Value, Line: tables[i].Line}}, "in a row", r.rowFields(&e.want.Rows[i]))
		if r.Err != nil {
			return nil, r.Err
		}
		s := e.setField(tables[i], textEntry(edit.Field, edit.Value))
		if at, again := planned[target{i, edit.Field}]; again {
			e.splices[at] = s
		} else {
			planned[target{i, edit.Field}] = len(e.splices)
			e.splices = append(e.splices, s)
		}
	}
	return e.verify(e.spliced())
}

func (e *editor) setField(t namedTable, en entry) splice {
	if old := t.Child(en.key); old != nil && !old.IsTable() {
		return splice{old.ValueStart, old.End, en.text(old.Inline)}
	}
	// A new field follows the last one, and copies its indent and the dotted path to it.
	last := t.fields[len(t.fields)-1]
	text := string(e.data[last.Start:last.KeyStart]) + en.key + " = " + en.text(last.Inline)
	if last.Inline {
		return splice{last.End, last.End, ", " + text}
	}
	indent := e.data[len(bytes.TrimRight(e.data[:last.Start], " \t")):last.Start]
	lineEnd := len(e.data)
	if i := bytes.IndexAny(e.data[last.End:], "\r\n"); i >= 0 {
		lineEnd = last.End + i
	}
	return splice{lineEnd, lineEnd, "\n" + string(indent) + text}
}

func (e *editor) spliced() []byte {
	slices.SortStableFunc(e.splices, func(a, b splice) int { return a.start - b.start })
	lineEnd := textfile.EndLinesLike(e.data, "\n")
	var out []byte
	at := 0
	for _, s := range e.splices {
		out = append(append(out, e.data[at:max(at, s.start)]...), strings.ReplaceAll(s.text, "\n", lineEnd)...)
		at = s.end
	}
	return append(out, e.data[at:]...)
}

// verify returns edited if it says what was wanted, and nothing else.
func (e *editor) verify(edited []byte) ([]byte, error) {
	got, err := ParseDraft(FileName, edited)
	if err != nil {
		return nil, fmt.Errorf("the edit was not made, since it would leave this fault: %w", err)
	}
	sameRow := func(a, b Row) bool { return a.Key == b.Key && reflect.DeepEqual(a.Content(), b.Content()) }
	byKey := func(rows []Row) []Row {
		return slices.SortedFunc(slices.Values(rows), func(a, b Row) int { return strings.Compare(a.Key, b.Key) })
	}
	if !slices.EqualFunc(byKey(got.Rows), byKey(e.want.Rows), sameRow) || !reflect.DeepEqual(got.Tables(), e.want.Tables()) {
		return nil, &Error{File: FileName, Message: "the edit was not made, since it would change something else too", Hint: "make it by hand"}
	}
	return edited, nil
}
