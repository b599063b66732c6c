// Package inventory reads, validates and edits the files in which a package
// keeps its promises: the inventory, its lock and the scan baseline.
package inventory

import (
	"errors"
	"sort"

	"formal/internal/lean/leanname"
	"formal/internal/text/tomlform"
)

// The files, which sit beside the lakefile.
const (
	FileName         = "inventory.toml"
	LockFileName     = "inventory.lock"
	BaselineFileName = "formal-baseline.toml"
)

// Input past these limits is refused.
const (
	// MaxFileSize bounds the inventory, the lock, the baseline and a bound source file.
	MaxFileSize      = 128 << 20
	MaxRows          = 250_000
	MaxStatementSize = 1 << 20
)

// NativeEvaluation is the one assumption that is a word for a class, and not a Lean name.
const NativeEvaluation = "native-evaluation"

// ProofPending is the one value of a row's `proof`.
const ProofPending = "pending"

// Mediation is the one kind that has a rule built in.
const Mediation = "mediation"

// ErrNoRows says that an inventory is valid but promises nothing.
var ErrNoRows = errors.New("the inventory has no rows")

// An Error is a fault in a file, with the likely fix.
type Error = tomlform.Error

// A Name is a Lean name. Equal names are equal under ==, and String spells one as Lean does.
type Name = leanname.Name

// ParseName reads a name as Lean prints it.
func ParseName(text string) (Name, error) { return leanname.Parse(text) }

// An Inventory is a valid inventory.toml. Its lists keep the file's order.
type Inventory struct {
	Rows      []Row
	Allowlist []Admission
	Claim     *Claim
	Criteria  []Criterion
	Kinds     map[string]Kind
	Model     *Model

	tableLines map[string]int
}

// A Row promises one theorem.
type Row struct {
	// Key is the name as the inventory spells it.
	Key          string
	Name, Module Name
	Statement    string
	// Assumptions is nil if the row has no such key, and empty for `[]`.
	Assumptions []string
	Negative    string
	Binding     string
	Record      string
	OfferedAs   string
	Open        []Name
	Covers      []string
	// Pending says that the proof may still have a hole.
	Pending bool
	Line    int

	fields fieldLines
}

// An Admission is an [allowlist."X"] table.
type Admission struct {
	Assumption, Record string
	Line               int
}

// A Claim is the [claim] table.
type Claim struct {
	Targets, Verified, Trusted, RestsOn []string
	// RequireTest says that each target's binding must name a test.
	RequireTest bool
	Line        int

	fields fieldLines
}

// A Criterion is a requirement that rows can cover.
type Criterion struct {
	ID, Says string
	Waiver   *Waiver
	Line     int
}

// A Waiver excuses a criterion. Kind is "judgment" or "retired".
type Waiver struct{ Kind, Reason string }

// A Kind is the rule for the rows that are offered as it.
type Kind struct {
	MustMention, MustNotMention []Name
	// Reachability names the project's reachability predicates.
	Reachability []Name
	// Forbidden says that no row may be offered as it.
	Forbidden bool
	Line      int
}

// A Model is the [model] table.
type Model struct {
	Total bool
	// Dependencies is nil if any dependency is allowed.
	Dependencies []string
	Line         int

	fields fieldLines
}

type fieldLine struct {
	Key         string
	First, Last int
}

type fieldLines []fieldLine

func linesOf(entries []*node) fieldLines {
	lines := make(fieldLines, len(entries))
	for i, n := range entries {
		lines[i] = fieldLine{n.Key, n.Line, n.EndLine}
	}
	return lines
}

func (lines fieldLines) lineOf(key string, otherwise int) int {
	for _, f := range lines {
		if f.Key == key {
			return f.First
		}
	}
	return otherwise
}

// LineOf returns the line of a key, or the row's own if it has no such key.
func (r Row) LineOf(key string) int { return r.fields.lineOf(key, r.Line) }

// LineOf returns the line of a key, or the table's own if it has no such key.
func (c Claim) LineOf(key string) int { return c.fields.lineOf(key, c.Line) }

// LineOf returns the line of a key, or the table's own if it has no such key.
func (m Model) LineOf(key string) int { return m.fields.lineOf(key, m.Line) }

// EndLine returns the last line of the row's last value.
func (r Row) EndLine() int {
	end := r.Line
	for _, f := range r.fields {
		end = max(end, f.Last)
	}
	return end
}

// At returns the row that spans a line, or nil, and the key whose value is on
// it. The key is empty on a header, a comment or a line with several keys.
func (inv *Inventory) At(line int) (row *Row, key string) {
	// Rows written with dotted keys may interleave, so the nearest is not always the one.
	for i := sort.Search(len(inv.Rows), func(i int) bool { return inv.Rows[i].Line > line }) - 1; i >= 0; i-- {
		candidate := &inv.Rows[i]
		var keys []string
		for _, f := range candidate.fields {
			if f.First <= line && line <= f.Last {
				keys = append(keys, f.Key)
			}
		}
		switch {
		case len(keys) == 1:
			return candidate, keys[0]
		case len(keys) > 1 || candidate.Line == line:
			return candidate, ""
		case row == nil && line <= candidate.EndLine():
			row = candidate
		}
	}
	return row, ""
}

// CanonicalAssumption spells an assumption as Lean does, so that equal names are equal strings.
func CanonicalAssumption(word string) string {
	name, err := ParseName(word)
	if err != nil || word == NativeEvaluation {
		return word
	}
	return name.String()
}
