package review

import (
	"fmt"
	"slices"
	"strings"

	"formal/internal/sys/lists"
	"formal/inventory"
)

func newReport(base string, entries []Entry) *Report {
	breaking := lists.Filter(entries, isBreaking)
	r := &Report{Schema: Schema, Base: base, Entries: lists.OrEmpty(slices.Concat(breaking, slices.DeleteFunc(entries, isBreaking)))}
	// Lines and commits are left out, so that an approval outlives a rebase.
	breaking = lists.Filter(breaking, func(e Entry) bool { return e.Kind != StatementWithoutProof })
	if len(breaking) > 0 {
		r.Digest = inventory.Digest(lists.SortedSet(lists.Map(breaking, Entry.digest))...)
	}
	return r
}

func (e Entry) digest() string {
	parts := []string{e.Package, string(e.Kind), e.Message, e.Text, e.sealed, inventory.Digest(lists.SortedSet(slices.Clone(e.Rows))...)}
	if e.Change != nil {
		parts = append(parts, e.Change.Expected, e.Change.Actual)
	}
	return inventory.Digest(parts...)
}

// Approve takes the digest of the changes that a reviewer has read, or an empty text.
func (r *Report) Approve(digest string) {
	r.Approved = r.Digest != "" && strings.EqualFold(strings.TrimSpace(digest), r.Digest)
}

// Passed reports whether no promise was removed or changed without approval.
func (r *Report) Passed() bool { return r.Breaking() == 0 || r.Approved }

// sealedAs returns a digest of all that a lock holds under the name of a row, a definition or an axiom.
func sealedAs(lock *inventory.Lock, name string) string {
	row := lock.Rows[inventory.CanonicalAssumption(name)]
	parts := []string{row.Row, row.Meaning, fmt.Sprint(row.Axioms)}
	for _, d := range lock.Versions(name) {
		parts = append(parts, d.Digest)
	}
	return inventory.Digest(parts...)
}
