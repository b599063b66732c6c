package rules

import (
	"cmp"
	"slices"

	"formal/allowlist"
	"formal/internal/lean/decl"
	"formal/internal/lean/leanname"
	"formal/internal/report"
	"formal/inventory"
)

// An Inventory is what a package promises, with its lock and what was found in the files that it cites.
type Inventory struct {
	*inventory.Inventory
	// File is the inventory's name in findings.
	File string
	// Lock is nil if there is none.
	Lock        *inventory.Lock
	Policy      allowlist.Policy
	RowPolicies []allowlist.Policy
	// Sections holds each cited section of a decision record that exists.
	Sections map[string]Section
	// Unresolved says why the code that a target is bound to was not found.
	Unresolved map[inventory.Ref]error

	indexOf map[leanname.Name]int
	// droppedLock is the one that WithoutLock took away.
	droppedLock *inventory.Lock
}

// A Section is a cited part of a decision record.
type Section struct {
	Digest   string
	Location report.Location
}

// NewInventory indexes the rows. The caller fills in the rest.
func NewInventory(parsed *inventory.Inventory) *Inventory {
	inv := &Inventory{Inventory: parsed, Sections: map[string]Section{}, Unresolved: map[inventory.Ref]error{}, indexOf: map[leanname.Name]int{}}
	for i, row := range parsed.Rows {
		inv.indexOf[row.Name] = i
	}
	return inv
}

// NoInventory stands for a package that has none. It admits Lean's standard axioms.
func NoInventory() *Inventory {
	return &Inventory{Inventory: &inventory.Inventory{}, Policy: allowlist.Of(allowlist.Standard...)}
}

// RowNamed finds a row by a name that a user typed.
func (inv *Inventory) RowNamed(text string) (inventory.Row, bool) {
	name, _ := leanname.Parse(text)
	if i, ok := inv.indexOf[name]; ok {
		return inv.Rows[i], true
	}
	return inventory.Row{}, false
}

// NewRow begins the facts of a constant: with its row if it has one, else with a row that promises nothing.
func (inv *Inventory) NewRow(ref decl.Ref) *RowFacts {
	name := ref.Name.UserFacing()
	if i, ok := inv.indexOf[name]; ok && inv.Rows[i].Module == ref.Module {
		return &RowFacts{Row: inv.Rows[i], Policy: inv.RowPolicies[i]}
	}
	return &RowFacts{Row: inventory.Row{Key: name.String(), Name: ref.Name, Module: ref.Module}, Policy: allowlist.Of(inv.Policy.Admitted...)}
}

// NewRows begins the facts of a shard's rows, or of all, in the inventory's order.
// Rows of one module stay together, so that each machine builds less.
func (inv *Inventory) NewRows(shard *report.Shard) []*RowFacts {
	rows := make([]*RowFacts, len(inv.Rows))
	for i, row := range inv.Rows {
		rows[i] = &RowFacts{Row: row, Policy: inv.RowPolicies[i]}
	}
	if shard != nil {
		slices.SortFunc(rows, func(a, b *RowFacts) int {
			return cmp.Or(leanname.Compare(a.Row.Module, b.Row.Module), leanname.Compare(a.Row.Name, b.Row.Name))
		})
		rows = report.PartOf(rows, shard)
		slices.SortFunc(rows, func(a, b *RowFacts) int { return inv.indexOf[a.Row.Name] - inv.indexOf[b.Row.Name] })
	}
	return rows
}

// WithoutLock returns the inventory as it would be before any seal.
func (inv *Inventory) WithoutLock() *Inventory {
	unsealed := *inv
	unsealed.Lock, unsealed.droppedLock = nil, cmp.Or(inv.Lock, inv.droppedLock)
	return &unsealed
}

// HasV1Lock reports whether there is a lock that is yet to be upgraded.
func (inv *Inventory) HasV1Lock() bool { return inv.Lock != nil && inv.Lock.IsV1 }

// SealedRow returns what the lock holds for a row.
func (inv *Inventory) SealedRow(row inventory.Row) (sealed inventory.SealedRow, ok bool) {
	if inv.Lock != nil {
		sealed, ok = inv.Lock.Rows[row.Name.String()]
	}
	return sealed, ok
}

// SectionDigests returns the digest of each section, by citation.
func (inv *Inventory) SectionDigests() map[string]string {
	digests := map[string]string{}
	for citation, section := range inv.Sections {
		digests[citation] = section.Digest
	}
	return digests
}

// At returns a line of the inventory; 0 is the whole file.
func (inv *Inventory) At(line int) report.Location {
	return report.Location{File: inv.File, Line: line}
}

// IsTarget reports whether a row carries the claim.
func (inv *Inventory) IsTarget(name string) bool {
	return inv.Claim != nil && report.ContainsName(inv.Claim.Targets, name)
}

func (inv *Inventory) trusted() []string {
	if inv.Claim == nil {
		return nil
	}
	return inv.Claim.Trusted
}
