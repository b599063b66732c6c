package inventory

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"formal/internal/text/textfile"
)

// Digest returns the SHA-256 of parts, each after its length and a colon, in hexadecimal.
// Locks store it, so it can never change.
func Digest(parts ...string) string {
	hash := sha256.New()
	for _, part := range parts {
		fmt.Fprintf(hash, "%d:%s", len(part), part)
	}
	return hex.EncodeToString(hash.Sum(nil))
}

// A Field is one key of a table, in the form that is the same whatever the file's layout.
type Field struct {
	Key string
	// Values holds a string's one value, or a list's items.
	Values []string
}

// A Table is the content of a row or of another table. Keys that say nothing
// are left out, so that a release which adds a key breaks no seal.
type Table []Field

func (t Table) text(key, text string) Table {
	if text == "" {
		return t
	}
	return append(t, Field{key, []string{text}})
}

func (t Table) flag(key string, isSet bool) Table {
	if !isSet {
		return t
	}
	return t.text(key, "true")
}

func (t Table) prose(key, text string) Table { return t.text(key, textfile.OneLine(text)) }

func (t Table) set(key string, items []string, canonical func(string) string) Table {
	if len(items) == 0 {
		return t
	}
	return t.limit(key, items, canonical)
}

// limit is like set, but keeps an empty list, which means that nothing is allowed.
func (t Table) limit(key string, items []string, canonical func(string) string) Table {
	if items == nil {
		return t
	}
	values := make([]string, len(items))
	for i, item := range items {
		values[i] = canonical(item)
	}
	slices.Sort(values)
	return append(t, Field{key, slices.Compact(values)})
}

// Digest returns the table's SHA-256, in hexadecimal.
func (t Table) Digest() string {
	data := make([]byte, 0, 512)
	for _, f := range t {
		data = append(append(data, f.Key...), '=')
		for _, value := range f.Values {
			data = append(append(strconv.AppendInt(data, int64(len(value)), 10), ':'), value...)
		}
		data = append(data, '\n')
	}
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

func nameStrings(names []Name) (texts []string) {
	for _, name := range names {
		texts = append(texts, name.String())
	}
	return texts
}

func identity(text string) string { return text }

// Content returns what the row says.
func (r Row) Content() Table {
	return make(Table, 0, 8).text("name", r.Name.String()).text("module", r.Module.String()).
		text("statement", normalizeSpace(r.Statement)).limit("assumptions", r.Assumptions, CanonicalAssumption).
		prose("negative", r.Negative).prose("binding", r.Binding).prose("record", r.Record).prose("offered_as", r.OfferedAs).
		// Order matters here: one namespace may be found inside an earlier one.
		text("open", strings.Join(nameStrings(r.Open), " ")).set("covers", r.Covers, identity).text("proof", r.proof())
}

func (r Row) proof() string {
	if r.Pending {
		return ProofPending
	}
	return ""
}

// IsSealedBy reports whether a lock's digest is of this row. One that was pending at the seal may have stopped being so.
func (r Row) IsSealedBy(digest string) bool {
	if r.Digest() == digest {
		return true
	}
	r.Pending = true
	return r.Digest() == digest
}

// Digest returns the SHA-256 of the row's content, whatever its layout.
func (r Row) Digest() string { return r.Content().Digest() }

// Tables returns the content of each table that is not a row, under the keys
// `allowlist."X"`, `claim`, `criterion.ID`, `kind.NAME` and `model`.
func (inv *Inventory) Tables() map[string]Table {
	tables := map[string]Table{}
	for _, a := range inv.Allowlist {
		tables[a.TableKey()] = Table{}.prose("record", a.Record)
	}
	if c := inv.Claim; c != nil {
		tables["claim"] = Table{}.set("targets", c.Targets, identity).set("verified", c.Verified, identity).
			set("trusted", c.Trusted, identity).set("rests_on", c.RestsOn, identity).flag("require_test", c.RequireTest)
	}
	for _, c := range inv.Criteria {
		t := Table{}.prose("says", c.Says)
		if c.Waiver != nil {
			t = t.text("waiver.kind", c.Waiver.Kind).prose("waiver.reason", c.Waiver.Reason)
		}
		tables["criterion."+c.ID] = t
	}
	for name, k := range inv.Kinds {
		tables["kind."+name] = Table{}.set("must_mention", nameStrings(k.MustMention), identity).
			set("must_not_mention", nameStrings(k.MustNotMention), identity).set("reachability", nameStrings(k.Reachability), identity).flag("forbidden", k.Forbidden)
	}
	if m := inv.Model; m != nil {
		tables["model"] = Table{}.text("total", strconv.FormatBool(m.Total)).limit("dependencies", m.Dependencies, identity)
	}
	return tables
}

// TableDigests returns the digest of each of Tables.
func (inv *Inventory) TableDigests() map[string]string {
	digests := map[string]string{}
	for key, table := range inv.Tables() {
		digests[key] = table.Digest()
	}
	return digests
}

// TableLine returns the line of one of Tables, or 0 if there is no such table.
func (inv *Inventory) TableLine(key string) int { return inv.tableLines[key] }

// Revision returns a digest of all the content, whatever its layout and order.
func (inv *Inventory) Revision() string {
	rows := make([]string, len(inv.Rows))
	for i, row := range inv.Rows {
		rows[i] = row.Digest()
	}
	all := Table{}.set("constant", rows, identity)
	digests := inv.TableDigests()
	for _, key := range slices.Sorted(maps.Keys(digests)) {
		all = append(all, Field{"table", []string{key, digests[key]}})
	}
	return all.Digest()
}

// normalizeSpace makes each run of white space in a Lean term one space, except where
// it has meaning: in literals, in «names», and at the end of a line comment.
func normalizeSpace(term string) string {
	const blank = " \t\r\n"
	rest := strings.Trim(textfile.LF(term), blank)
	out := make([]byte, 0, len(rest))
	for rest != "" {
		if after := strings.TrimLeft(rest, blank); len(after) < len(rest) {
			out, rest = append(out, ' '), after
		}
		n := verbatimLength(rest)
		out, rest = append(out, rest[:n]...), rest[n:]
	}
	return string(out)
}

// verbatimLength returns how much of the start of text must be kept as it is.
func verbatimLength(text string) int {
	through := func(closer string) int {
		if i := strings.Index(text, closer); i >= 0 {
			return i + len(closer)
		}
		return len(text)
	}
	switch text[0] {
	case '"':
		for i := 1; i < len(text); i++ {
			switch text[i] {
			case '\\':
				i++
			case '"':
				return i + 1
			}
		}
		return len(text)
	case '\'':
		if strings.HasPrefix(text, `'\"'`) {
			return len(`'\"'`)
		}
		if len(text) >= len("' '") && text[2] == '\'' {
			return len("' '")
		}
	case '-':
		if strings.HasPrefix(text, "--") {
			return through("\n")
		}
	case "«"[0]:
		if strings.HasPrefix(text, "«") {
			return through("»")
		}
	case 'r', '!', '/':
		// Raw strings, interpolations and block comments have quoting rules of their own: keep all the rest.
		for _, opener := range []string{`r"`, `r#`, `!"`, "/-"} {
			if strings.HasPrefix(text, opener) {
				return len(text)
			}
		}
	}
	return 1
}
