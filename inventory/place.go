package inventory

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"formal/internal/lean/leanname"
	"formal/internal/text/textfile"
)

// New rows go where their module and name sort, so that two branches seldom add theirs at one place.
func compareRows(a, b Row) int {
	return cmp.Or(leanname.Compare(a.Module, b.Module), strings.Compare(a.Name.String(), b.Name.String()))
}

// places finds where a row belongs among others, which need not be in order.
type places struct {
	rows     []Row
	byModule map[Name][]int
}

func newPlaces(rows []Row) places {
	p := places{rows, map[Name][]int{}}
	for i, row := range rows {
		p.byModule[row.Module] = append(p.byModule[row.Module], i)
	}
	return p
}

// successor returns the number of the row that is to follow a new one, or the number of rows.
func (p places) successor(row Row) int {
	own := p.byModule[row.Module]
	if at := slices.IndexFunc(own, func(i int) bool { return compareRows(row, p.rows[i]) < 0 }); at >= 0 {
		return own[at]
	} else if len(own) > 0 {
		return own[len(own)-1] + 1
	}
	next := len(p.rows)
	for module, rows := range p.byModule {
		if leanname.Compare(row.Module, module) < 0 {
			next = min(next, rows[0])
		}
	}
	return next
}

// hasHeader reports whether a row is written under a header of its own.
func (e *editor) hasHeader(t namedTable) bool {
	return bytes.HasSuffix(bytes.TrimRight(e.data[:t.Start], " \t"), []byte("["))
}

func (e *editor) lineStart(at int) int {
	start := bytes.LastIndexByte(e.data[:at], '\n') + 1
	if start == 0 && bytes.HasPrefix(e.data, []byte(textfile.BOM)) {
		return len(textfile.BOM)
	}
	return start
}

// commentStart returns the start of the comments just above an offset's line. A directive such as #:schema is the file's.
func (e *editor) commentStart(at int) int {
	for at = e.lineStart(at); at > e.lineStart(0); {
		above := e.lineStart(at - 1)
		line := bytes.TrimSpace(e.data[above:at])
		// Such a line could also end a string, which then has quotes in it.
		if !bytes.HasPrefix(line, []byte("#")) || bytes.HasPrefix(line, []byte("#:")) || bytes.Contains(line, []byte(`"""`)) || bytes.Contains(line, []byte("'''")) {
			break
		}
		at = above
	}
	return at
}
