package inventory

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"formal/internal/text/textfile"
	"formal/internal/text/tomldoc"
)

// Bytes returns the lock's file. Equal locks give equal bytes.
//
// Git merges two changes that an unchanged line keeps apart. So rows are in the order of their files, each followed
// by the definitions that it brought, and every entry ends in a line that seldom changes.
func (l *Lock) Bytes() []byte {
	var out bytes.Buffer
	fmt.Fprintf(&out, "# Written by `formal seal`. Commit it and review its changes; do not edit it.\nversion = %d\n", versionNumber(l.IsV1))
	writeTexts(&out, "toolchain", l.Toolchain, "dependencies", l.Dependencies)
	if len(l.Unsealed) > 0 {
		out.WriteString("unsealed = [\n")
		for _, name := range slices.Sorted(slices.Values(l.Unsealed)) {
			fmt.Fprintf(&out, "  %s,\n", tomldoc.Quote(name))
		}
		out.WriteString("]\n")
	}
	l.writeDigests(&out, "tables", l.Tables)
	l.writeDigests(&out, "records", l.Records)
	names, definitions := slices.Sorted(maps.Keys(l.Rows)), map[string][]SealedDefinition{}
	if !l.IsV1 {
		slices.SortStableFunc(names, func(a, b string) int { return strings.Compare(l.Rows[a].Source, l.Rows[b].Source) })
	}
	for _, d := range slices.SortedStableFunc(slices.Values(l.Definitions), compareDefinitions) {
		if _, isRow := l.Rows[d.Row]; !isRow || l.IsV1 {
			d.Row = ""
		}
		definitions[d.Row] = append(definitions[d.Row], d)
	}
	for _, name := range names {
		l.writeRow(&out, "constant."+tomldoc.Quote(name), l.Rows[name])
		l.writeDefinitions(&out, definitions[name])
	}
	l.writeDefinitions(&out, definitions[""])
	return out.Bytes()
}

func versionNumber(isV1 bool) int {
	if isV1 {
		return 1
	}
	return formatVersion
}

func (l *Lock) writeRow(out *bytes.Buffer, table string, row SealedRow) {
	fmt.Fprintf(out, "\n[%s]\n", table)
	if l.IsV1 {
		writeTexts(out, "statement", row.Statement, "source", row.Source, "row", row.Row, "term", row.Term, "meaning", row.Meaning)
		l.writeDigests(out, table+".axioms", row.Axioms)
		return
	}
	writeTexts(out, "statement", row.Statement, "plain", row.Plain, "row", row.Row, "term", row.Term, "meaning", row.Meaning)
	writeUses(out, row.Uses)
	writeDotted(out, "axioms", row.Axioms)
	v1 := cmp.Or(row.V1, &SealedRow{})
	writeTexts(out, "v1.term", v1.Term, "v1.meaning", v1.Meaning)
	writeDotted(out, "v1.axioms", v1.Axioms)
	writeTexts(out, "source", row.Source)
}

func (l *Lock) writeDefinitions(out *bytes.Buffer, definitions []SealedDefinition) {
	for _, d := range definitions {
		fmt.Fprintf(out, "\n[[definition.%s]]\n", tomldoc.Quote(d.Name))
		if l.IsV1 {
			writeTexts(out, "kind", d.Kind, "digest", d.Digest, "text", d.Text)
		} else {
			writeTexts(out, "text", d.Text)
			writeUses(out, d.Uses)
			writeTexts(out, "shape", d.Shape, "digest", d.Digest, "kind", d.Kind)
		}
	}
}

func (l *Lock) writeDigests(out *bytes.Buffer, table string, digests map[string]string) {
	if len(digests) > 0 {
		fmt.Fprintf(out, "\n[%s]\n", table)
	}
	for i, key := range slices.Sorted(maps.Keys(digests)) {
		if i > 0 && !l.IsV1 {
			out.WriteString("\n")
		}
		writeTexts(out, tomldoc.Quote(key), digests[key])
	}
}

func writeUses(out *bytes.Buffer, names []string) {
	if len(names) > 0 {
		fmt.Fprintf(out, "uses = %s\n", tomldoc.QuoteList(names))
	}
}

func writeDotted(out *bytes.Buffer, table string, digests map[string]string) {
	for _, key := range slices.Sorted(maps.Keys(digests)) {
		writeTexts(out, table+"."+tomldoc.Quote(key), digests[key])
	}
}

// writeTexts takes keys and values in turn, and leaves out the empty values.
func writeTexts(out *bytes.Buffer, pairs ...string) {
	for pair := range slices.Chunk(pairs, 2) {
		if pair[1] != "" {
			fmt.Fprintf(out, "%s = %s\n", pair[0], tomldoc.QuoteLines(textfile.LF(pair[1])))
		}
	}
}
