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
