package inventory

import (
	"bytes"
	"encoding/gob"
)

// storedInventory is an Inventory with all that gob would lose: the unexported lines, and which lists are empty but not nil.
type storedInventory struct {
	Exported     exportedInventory
	TableLines   map[string]int
	Lines        []fieldLines
	AdmitNothing []int
	NoDependency bool
}

// exportedInventory has none of Inventory's methods, so gob encodes its fields.
type exportedInventory Inventory

// GobEncode lets a cache keep a parsed inventory. The encoding may change with every build.
func (inv *Inventory) GobEncode() ([]byte, error) {
	stored := storedInventory{Exported: exportedInventory(*inv), TableLines: inv.tableLines}
	for i, row := range inv.Rows {
		if row.Assumptions != nil && len(row.Assumptions) == 0 {
			stored.AdmitNothing = append(stored.AdmitNothing, i)
		}
	}
	for _, lines := range inv.allLines() {
		stored.Lines = append(stored.Lines, *lines)
	}
	stored.NoDependency = inv.Model != nil && inv.Model.Dependencies != nil && len(inv.Model.Dependencies) == 0
	var out bytes.Buffer
	err := gob.NewEncoder(&out).Encode(stored)
	return out.Bytes(), err
}

// GobDecode reverses GobEncode.
func (inv *Inventory) GobDecode(data []byte) error {
	var stored storedInventory
	if err := gob.NewDecoder(bytes.NewReader(data)).Decode(&stored); err != nil {
		return err
	}
	*inv = Inventory(stored.Exported)
	inv.tableLines = stored.TableLines
	for i, lines := range inv.allLines() {
		*lines = stored.Lines[i]
	}
	for _, i := range stored.AdmitNothing {
		inv.Rows[i].Assumptions = []string{}
	}
	if stored.NoDependency {
		inv.Model.Dependencies = []string{}
	}
	return nil
}

func (inv *Inventory) allLines() (all []*fieldLines) {
	for i := range inv.Rows {
		all = append(all, &inv.Rows[i].fields)
	}
	if inv.Claim != nil {
		all = append(all, &inv.Claim.fields)
	}
	if inv.Model != nil {
		all = append(all, &inv.Model.fields)
	}
	return all
}
