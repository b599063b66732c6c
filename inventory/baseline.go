package inventory

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"formal/internal/text/tomldoc"
)

// A Baseline lists the holes and assumptions that a scan tolerates.
type Baseline struct {
	// IsV1 marks a baseline of version 1, which has no Causes and does not say where a hole is inherited from.
	IsV1 bool
	// Entries is sorted by module, then declaration, once read from a file.
	Entries []BaselineEntry
	Causes  map[CauseName]BaselineCause
}

// A CauseName is a declaration that has a hole of its own, or is an axiom.
type CauseName struct{ Module, Declaration string }

// A BaselineCause says how much of a cause is tolerated.
type BaselineCause struct {
	// Statement is a digest of its type and the definitions under that.
	Statement string
	Sorries   int
}

// A BaselineEntry says what one declaration is known to rest on.
type BaselineEntry struct {
	Module, Declaration string
	Assumptions         []string
}

// LoadBaseline reads the baseline at path. If there is none, the error is fs.ErrNotExist.
func LoadBaseline(path string) (*Baseline, error) { return load(path, ParseBaseline) }

// ParseBaseline reads a baseline; name is the file's, for messages.
func ParseBaseline(name string, data []byte) (*Baseline, error) {
	b := &Baseline{Causes: map[CauseName]BaselineCause{}}
	if err := parseGenerated(name, data, "formal scan --write-baseline", &b.IsV1, b.fields); err != nil {
		return nil, err
	}
	b.Entries = b.sorted()
	return b, nil
}

func (b *Baseline) fields(r *reader) fields {
	return fields{"module": func(n *node) {
		for _, module := range r.Table(n) {
			for _, declaration := range r.Table(module) {
				b.Entries = append(b.Entries, BaselineEntry{module.Key, declaration.Key, r.Texts(declaration)})
			}
		}
	}, "cause": func(n *node) {
		for _, module := range r.Table(n) {
			for _, declaration := range r.Table(module) {
				var c BaselineCause
				r.Read(r.Table(declaration), "in a cause", fields{"statement": r.digest(&c.Statement), "sorries": &c.Sorries})
				r.Require(declaration, "a cause", "statement")
				b.Causes[CauseName{module.Key, declaration.Key}] = c
			}
		}
	}}
}

// sorted returns the entries in order, with those of one declaration merged.
func (b *Baseline) sorted() (entries []BaselineEntry) {
	compare := func(x, y BaselineEntry) int {
		return cmp.Or(strings.Compare(x.Module, y.Module), strings.Compare(x.Declaration, y.Declaration))
	}
	for _, e := range slices.SortedFunc(slices.Values(b.Entries), compare) {
		if last := len(entries) - 1; last >= 0 && compare(entries[last], e) == 0 {
			e.Assumptions, entries = slices.Concat(entries[last].Assumptions, e.Assumptions), entries[:last]
		}
		e.Assumptions = slices.Compact(slices.Sorted(slices.Values(e.Assumptions)))
		entries = append(entries, e)
	}
	return entries
}

// Bytes returns the baseline's file, one declaration a line.
func (b *Baseline) Bytes() []byte {
	var out bytes.Buffer
	fmt.Fprintf(&out, "# Written by `formal scan --write-baseline`: what each declaration is known to rest on.\nversion = %d\n", versionNumber(b.IsV1))
	entries := b.sorted()
	for i, e := range entries {
		if i == 0 || e.Module != entries[i-1].Module {
			fmt.Fprintf(&out, "\n[module.%s]\n", tomldoc.Quote(e.Module))
		}
		fmt.Fprintf(&out, "%s = %s\n", tomldoc.Quote(e.Declaration), tomldoc.QuoteList(e.Assumptions))
	}
	names := slices.SortedFunc(maps.Keys(b.Causes), func(x, y CauseName) int {
		return cmp.Or(strings.Compare(x.Module, y.Module), strings.Compare(x.Declaration, y.Declaration))
	})
	for i, name := range names {
		if i == 0 || name.Module != names[i-1].Module {
			fmt.Fprintf(&out, "\n[cause.%s]\n", tomldoc.Quote(name.Module))
		}
		fmt.Fprintf(&out, "%s = { sorries = %d, statement = %q }\n", tomldoc.Quote(name.Declaration), b.Causes[name].Sorries, b.Causes[name].Statement)
	}
	return out.Bytes()
}
