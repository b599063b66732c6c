package rules

import (
	"cmp"
	"fmt"

	"formal/internal/report"
	"formal/internal/sys/lists"
	"formal/inventory"
)

func acceptHint(name string) string {
	return fmt.Sprintf("if that is meant, review it and run `formal seal --accept %s`", report.ShellWord(name))
}

// LockFindings holds the inventory and its records to the lock.
func LockFindings(inv *Inventory, locked bool) (findings []report.Finding) {
	broken := func(at report.Location, name, hint, format string, args ...any) {
		findings = append(findings, report.Finding{Code: report.CodeInventorySealBroken, Location: at, Cause: name, Message: fmt.Sprintf(format, args...), Hint: hint})
	}
	if inv.Lock == nil {
		if locked {
			broken(inv.At(0), "", "run `formal seal`, and commit "+inventory.LockFileName, "a lock is required, but there is no %s", inventory.LockFileName)
		}
		return findings
	}
	compare := func(what string, now, sealed map[string]string, at func(string) report.Location) {
		for _, name := range lists.KeysOf(now, sealed) {
			how := "edited"
			switch {
			case now[name] == sealed[name]:
				continue
			case now[name] == "":
				how = "removed"
			case sealed[name] == "":
				how = "added"
			}
			broken(at(name), name, acceptHint(name), "%s `%s` was %s since the seal", what, name, how)
		}
	}
	rows, lines, sealed := map[string]string{}, map[string]int{}, map[string]string{}
	for _, row := range inv.Rows {
		rows[row.Name.String()], lines[row.Name.String()] = row.Digest(), row.Line
	}
	for name, row := range inv.Lock.Rows {
		sealed[name] = row.Row
	}
	for _, row := range inv.Rows {
		if name := row.Name.String(); rows[name] != sealed[name] && row.IsSealedBy(sealed[name]) {
			rows[name] = sealed[name]
		}
	}
	for _, name := range inv.Lock.Unsealed {
		switch {
		case sealed[name] != "":
		case rows[name] == "":
			sealed[name] = "a row"
		case !locked:
			delete(rows, name)
		}
	}
	compare("the row of", rows, sealed, func(name string) report.Location { return inv.At(lines[name]) })
	compare("the table", inv.TableDigests(), inv.Lock.Tables, func(key string) report.Location { return inv.At(inv.TableLine(key)) })
	compare("the cited record section", inv.SectionDigests(), inv.Lock.Records, func(citation string) report.Location {
		return cmp.Or(inv.Sections[citation].Location, inv.At(0))
	})
	return findings
}

func unsealedNotes(inv *Inventory) []report.Note {
	if inv.Lock == nil || len(inv.Lock.Unsealed) == 0 {
		return nil
	}
	message := fmt.Sprintf("%s never sealed; run `formal seal`", report.Counted(len(inv.Lock.Unsealed), "row was", "rows were"))
	return []report.Note{{Kind: "RowNotSealed", Message: message, Location: inv.At(0)}}
}

// upgradeFindings holds a row to the digests of version 1 that the lock keeps, by which `formal diff` compares it
// with a lock of that version. Reordered universes outdate them, so only a check that requires the lock asks.
func upgradeFindings(inv *Inventory, r *RowFacts, locked bool) []report.Finding {
	sealed, _ := inv.SealedRow(r.Row)
	if !locked || !r.OutdatesV1(inv) || holdsInV1(sealed, r.RenamedV1) {
		return nil
	}
	return []report.Finding{{Code: report.CodeInventorySealBroken, Cause: r.Row.Name.String(), Location: inv.At(r.Row.Line),
		Message: fmt.Sprintf("`%s` means what it meant, but its digests from version 1 of the lock are out of date", r.Row.Key),
		Hint:    "run `formal seal`, which drops them; there is nothing to accept"}}
}

// OutdatesV1 reports whether a row means what was sealed, but has other digests of version 1 than the lock keeps.
func (r *RowFacts) OutdatesV1(inv *Inventory) bool {
	sealed, _ := inv.SealedRow(r.Row)
	return sealed.V1 != nil && r.Decl != nil && sealed.Meaning == r.MeaningDigest && !holdsInV1(sealed, r.Seal(true))
}

func holdsInV1(sealed, now inventory.SealedRow) bool {
	for key, digest := range now.Axioms {
		if sealed.Axioms[key] != "" && sealed.V1.Axioms[key] != digest {
			return false
		}
	}
	return now.Term != "" && sealed.V1.Term == now.Term && sealed.V1.Meaning == now.Meaning
}
