package inventory

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	"formal/internal/text/textfile"
	"formal/internal/text/tomldoc"
)

// formatVersion is the version of the lock and of the baseline.
const formatVersion = 1

// A Lock is what was sealed. Every digest is a SHA-256 in lower-case hexadecimal.
type Lock struct {
	// Rows is keyed by Row.Name.String().
	Rows map[string]SealedRow
	// Tables is as Inventory.TableDigests.
	Tables map[string]string
	// Records maps a citation to the digest of its section.
	Records map[string]string
	// Definitions is sorted by name, then digest; modules that clash give one name several.
	Definitions []SealedDefinition
	// Unsealed names the rows that the inventory already had when `formal add` began the lock.
	Unsealed []string
}

// A SealedRow holds the digests of a row, of its statement's term, and of all that gives the term its meaning.
type SealedRow struct {
	Row, Term, Meaning string
	// Statement is as printed at the seal.
	Statement string
	// Source is the module's file, relative to the package. It decides no verdict.
	Source string
	// Axioms holds, for each axiom that the row admits from outside the toolchain, a digest of its type and all beneath it.
	Axioms map[string]string
}

// MeansAs reports whether two seals are of one term, over the same definitions and axioms.
func (s SealedRow) MeansAs(other SealedRow) bool {
	return s.Meaning == other.Meaning && maps.Equal(s.Axioms, other.Axioms)
}

// A SealedDefinition is a constant that a statement or an admitted axiom reaches.
type SealedDefinition struct {
	Name string
	// Kind is "definition", "axiom" or "dependency".
	Kind   string
	Digest string
	// Text is the source, for diffs. It may be empty.
	Text string
}

// LoadLock reads the lock at path. If there is none, the error is fs.ErrNotExist.
func LoadLock(path string) (*Lock, error) { return load(path, ParseLock) }

// ParseLock reads a lock; name is the file's, for messages.
func ParseLock(name string, data []byte) (*Lock, error) {
	lock := &Lock{Rows: map[string]SealedRow{}, Tables: map[string]string{}, Records: map[string]string{}}
	if err := parseGenerated(name, data, "formal seal", lock.fields); err != nil {
		return nil, err
	}
	slices.SortFunc(lock.Definitions, compareDefinitions)
	return lock, nil
}

// parseGenerated reads a versioned file that command writes.
func parseGenerated(name string, data []byte, command string, fieldsOf func(*reader) fields) error {
	r, root, err := open(name, data)
	if err == nil {
		switch version := root.Child("version"); {
		case version == nil:
			r.Fail(1, "", "the file has no `version`")
		case version.Value != int64(formatVersion):
			r.Fail(version.Line, "a later release may have written it: upgrade formal", "version %#v is not supported; this release reads version %d", version.Value, formatVersion)
			return r.Err
		}
		r.Read(slices.DeleteFunc(root.Children, func(n *node) bool { return n.Key == "version" }), "at the top of the file", fieldsOf(r))
		err = r.Err
	}
	if fault, ok := err.(*Error); ok { //nolint:errorlint // the reader's faults are never wrapped
		fault.Hint = fmt.Sprintf("`%s` writes this file: restore it from version control (after a merge, either side), then run that again", command)
	}
	return err
}

func (l *Lock) fields(r *reader) fields {
	return fields{
		"unsealed": &l.Unsealed, "tables": r.digests(&l.Tables), "records": r.digests(&l.Records),
		"constant": func(n *node) {
			for _, t := range r.Table(n) {
				l.Rows[t.Key] = r.sealedRow(t)
			}
		},
		"definition": func(n *node) {
			for _, versions := range r.Table(n) {
				l.Definitions = append(l.Definitions, r.sealedDefinitions(versions)...)
			}
		},
	}
}

func (r *reader) sealedRow(n *node) (s SealedRow) {
	r.Read(r.Table(n), "in a sealed row", fields{
		"row": r.digest(&s.Row), "term": r.digest(&s.Term), "meaning": r.digest(&s.Meaning), "axioms": r.digests(&s.Axioms),
		"statement": (*optional)(&s.Statement), "source": (*optional)(&s.Source),
	})
	r.Require(n, "a sealed row", "row", "term", "meaning")
	return s
}

func (r *reader) sealedDefinitions(versions *node) (all []SealedDefinition) {
	if !versions.IsList() {
		r.Fail(versions.Line, "", "%q must have a header in double brackets", versions.Key)
	}
	for _, t := range versions.Children {
		d := SealedDefinition{Name: versions.Key}
		r.Read(t.Children, "in a sealed definition", fields{
			"kind": r.OneOf(&d.Kind, "definition", "axiom", "dependency"), "digest": r.digest(&d.Digest), "text": (*optional)(&d.Text),
		})
		r.Require(t, "a sealed definition", "kind", "digest")
		all = append(all, d)
	}
	return all
}

func (r *reader) digest(into *string) func(*node) {
	return func(n *node) {
		*into = r.Text(n)
		if len(*into) != 2*sha256.Size || strings.Trim(*into, "0123456789abcdef") != "" {
			r.Fail(n.Line, "", "%q is not a SHA-256 digest of 64 hexadecimal digits", n.Key)
		}
	}
}

func (r *reader) digests(into *map[string]string) func(*node) {
	return func(n *node) {
		*into = map[string]string{}
		for _, entry := range r.Table(n) {
			var digest string
			r.digest(&digest)(entry)
			(*into)[entry.Key] = digest
		}
	}
}

func compareDefinitions(a, b SealedDefinition) int {
	return cmp.Or(strings.Compare(a.Name, b.Name), strings.Compare(a.Digest, b.Digest))
}

// Bytes returns the lock's file. Equal locks give equal bytes.
func (l *Lock) Bytes() []byte {
	var out bytes.Buffer
	fmt.Fprintf(&out, "# Written by `formal seal`. Commit it and review its changes; do not edit it.\nversion = %d\n", formatVersion)
	if len(l.Unsealed) > 0 {
		out.WriteString("unsealed = [\n")
		for _, name := range slices.Sorted(slices.Values(l.Unsealed)) {
			fmt.Fprintf(&out, "  %s,\n", tomldoc.Quote(name))
		}
		out.WriteString("]\n")
	}
	writeDigests(&out, "tables", l.Tables)
	writeDigests(&out, "records", l.Records)
	for _, name := range slices.Sorted(maps.Keys(l.Rows)) {
		row := l.Rows[name]
		fmt.Fprintf(&out, "\n[constant.%s]\n", tomldoc.Quote(name))
		writeTexts(&out, "statement", row.Statement, "source", row.Source, "row", row.Row, "term", row.Term, "meaning", row.Meaning)
		writeDigests(&out, "constant."+tomldoc.Quote(name)+".axioms", row.Axioms)
	}
	for _, d := range slices.SortedStableFunc(slices.Values(l.Definitions), compareDefinitions) {
		fmt.Fprintf(&out, "\n[[definition.%s]]\n", tomldoc.Quote(d.Name))
		writeTexts(&out, "kind", d.Kind, "digest", d.Digest, "text", d.Text)
	}
	return out.Bytes()
}

func writeDigests(out *bytes.Buffer, table string, digests map[string]string) {
	if len(digests) > 0 {
		fmt.Fprintf(out, "\n[%s]\n", table)
	}
	for _, key := range slices.Sorted(maps.Keys(digests)) {
		writeTexts(out, tomldoc.Quote(key), digests[key])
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
