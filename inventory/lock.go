package inventory

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"sort"
	"strings"
)

// formatVersion is the version of the lock and of the baseline.
const formatVersion = 2

// A Lock is what was sealed. Every digest is a SHA-256 in lower-case hexadecimal.
type Lock struct {
	// IsV1 marks a lock of version 1, whose digests cover the name of every definition.
	IsV1 bool
	// Pins are those with which every row last held. They decide no verdict.
	Pins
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

// Pins say what a package was built with.
type Pins struct {
	// Toolchain is the version of Lean, and Dependencies lists each git dependency with its commit.
	Toolchain, Dependencies string
}

// A SealedRow holds the digests of a row, of its statement's term, and of all that gives the term its meaning.
type SealedRow struct {
	Row, Term, Meaning string
	// Statement is as printed at the seal, and Plain the same without the package's notation, if that took part.
	Statement, Plain string
	// Source is the module's file, relative to the package. It decides no verdict.
	Source string
	// Axioms holds, for each axiom that the row admits from outside the toolchain, a digest of its type and all beneath it.
	Axioms map[string]string
	// Uses names the definitions that it reaches directly. It decides no verdict.
	Uses []string
	// V1 holds Term, Meaning and Axioms as version 1 has them. It stays from the upgrade
	// until they change, so that the row can be compared with a lock from before.
	V1 *SealedRow
}

// MeansAs reports whether two seals are of one term, over the same definitions and axioms.
func (s SealedRow) MeansAs(other SealedRow) bool {
	return s.Meaning == other.Meaning && maps.Equal(s.Axioms, other.Axioms)
}

// A SealedDefinition is a constant that a statement or an admitted axiom reaches.
type SealedDefinition struct {
	Name string
	// Kind is "definition", "axiom" or "dependency".
	Kind string
	// Digest covers its content and all beneath it, and Shape the terms of one in the repository.
	// In version 1 there is no Shape, and the Digest of such a definition covers only its terms.
	Digest, Shape string
	// Text is the source, for diffs. It may be empty.
	Text string
	// Uses is as in SealedRow.
	Uses []string
	// Row is the row after which the file lists it, so that what one branch adds stays in one place.
	Row string
}

// ReadsAs reports whether two definitions of the repository can differ only in what is beneath them.
func (d SealedDefinition) ReadsAs(other SealedDefinition) bool {
	return d.Shape != "" && d.Shape == other.Shape && d.Text == other.Text
}

// Versions returns the definitions of one name.
func (l *Lock) Versions(name string) []SealedDefinition {
	start, _ := slices.BinarySearchFunc(l.Definitions, name, func(d SealedDefinition, name string) int { return strings.Compare(d.Name, name) })
	end := start
	for end < len(l.Definitions) && l.Definitions[end].Name == name {
		end++
	}
	return l.Definitions[start:end]
}

// Reach returns the definitions of these names, and those beneath them, the nearest first.
func (l *Lock) Reach(names []string) (reached []SealedDefinition) {
	seen := map[string]bool{}
	for open := slices.Clone(names); len(open) > 0; open = open[1:] {
		if seen[open[0]] {
			continue
		}
		seen[open[0]] = true
		for _, d := range l.Versions(open[0]) {
			reached, open = append(reached, d), append(open, d.Uses...)
		}
	}
	return reached
}

// LoadLock reads the lock at path. If there is none, the error is fs.ErrNotExist.
func LoadLock(path string) (*Lock, error) { return load(path, ParseLock) }

// ParseLock reads a lock; name is the file's, for messages.
func ParseLock(name string, data []byte) (*Lock, error) {
	lock := &Lock{Rows: map[string]SealedRow{}, Tables: map[string]string{}, Records: map[string]string{}}
	if err := parseGenerated(name, data, "formal seal --accept", &lock.IsV1, lock.fields); err != nil {
		return nil, withResolveHint(err, data)
	}
	// Two branches may each have added one definition.
	lock.Definitions = sortedDefinitions(lock.Definitions)
	return lock, nil
}

// sortedDefinitions sorts a list in place, and keeps the first of each version.
func sortedDefinitions(all []SealedDefinition) []SealedDefinition {
	slices.SortStableFunc(all, compareDefinitions)
	return slices.CompactFunc(all, func(a, b SealedDefinition) bool { return compareDefinitions(a, b) == 0 })
}

// parseGenerated reads a versioned file that command writes.
func parseGenerated(name string, data []byte, command string, isV1 *bool, fieldsOf func(*reader) fields) error {
	r, root, err := open(name, data)
	if err == nil {
		switch version := root.Child("version"); {
		case version == nil:
			r.Fail(1, "", "the file has no `version`")
		case version.Value == int64(1):
			*isV1 = true
		case version.Value != int64(formatVersion):
			r.Fail(version.Line, "a later release may have written it: upgrade formal", "version %#v is not supported; this release reads versions 1 and %d", version.Value, formatVersion)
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
	var rows []*node
	return fields{
		"toolchain": &l.Toolchain, "dependencies": &l.Dependencies, "unsealed": &l.Unsealed, "tables": r.digests(&l.Tables), "records": r.digests(&l.Records),
		"constant": func(n *node) {
			rows = r.Table(n)
			for _, t := range rows {
				l.Rows[t.Key] = r.sealedRow(t)
			}
		},
		"definition": func(n *node) {
			for _, versions := range r.Table(n) {
				l.Definitions = append(l.Definitions, r.sealedDefinitions(versions, rows)...)
			}
		},
	}
}

func (r *reader) sealedRow(n *node) (s SealedRow) {
	r.Read(r.Table(n), "in a sealed row", fields{
		"row": r.digest(&s.Row), "term": r.digest(&s.Term), "meaning": r.digest(&s.Meaning), "axioms": r.digests(&s.Axioms),
		"statement": (*optional)(&s.Statement), "plain": (*optional)(&s.Plain), "source": (*optional)(&s.Source), "uses": &s.Uses,
		"v1": func(n *node) {
			s.V1 = &SealedRow{}
			r.Read(r.Table(n), "in a row's digests of version 1", fields{"term": r.digest(&s.V1.Term), "meaning": r.digest(&s.V1.Meaning), "axioms": r.digests(&s.V1.Axioms)})
			r.Require(n, "the table of version 1", "term", "meaning")
		},
	})
	r.Require(n, "a sealed row", "row", "term", "meaning")
	return s
}

func (r *reader) sealedDefinitions(versions *node, rows []*node) (all []SealedDefinition) {
	if !versions.IsList() {
		r.Fail(versions.Line, "", "%q must have a header in double brackets", versions.Key)
	}
	for _, t := range versions.Children {
		d := SealedDefinition{Name: versions.Key}
		if after := sort.Search(len(rows), func(i int) bool { return rows[i].Line > t.Line }); after > 0 {
			d.Row = rows[after-1].Key
		}
		r.Read(t.Children, "in a sealed definition", fields{
			"kind": r.OneOf(&d.Kind, "definition", "axiom", "dependency"), "digest": r.digest(&d.Digest), "shape": r.digest(&d.Shape),
			"text": (*optional)(&d.Text), "uses": &d.Uses,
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
