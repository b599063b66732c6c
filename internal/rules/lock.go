package rules

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"formal/internal/lean/decl"
	"formal/internal/report"
	"formal/internal/sys/lists"
	"formal/internal/text/textfile"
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

// A row names at most this many changed definitions; the rest follow from them or come next time.
const maxDefinitionsNamed = 10

// DriftSinceSeal returns only what differs from the lock, for rows whose constants are present.
func DriftSinceSeal(src *SourceMap, inv *Inventory, rows []*RowFacts) (findings []report.Finding) {
	for _, r := range rows {
		for _, f := range sealedRowFindings(src, inv, r) {
			f.Constant = r.Row.Key
			if f.Location.File == "" {
				f.Location = src.Location(*r.Decl)
			}
			findings = append(findings, f)
		}
	}
	return findings
}

// sealedRowFindings holds a statement, its definitions and its admitted axioms to the lock.
func sealedRowFindings(src *SourceMap, inv *Inventory, r *RowFacts) (findings []report.Finding) {
	sealed, ok := inv.SealedRow(r.Row)
	if !ok || r.Row.Statement == "" {
		return nil
	}
	// Where the row's text does not match either, that finding says more.
	if sealed.Term != r.TermDigest && (r.matches() || r.ReadErr != nil) {
		f := report.Finding{
			Code: report.CodeTheoremStatementDrift, Message: fmt.Sprintf("`%s` does not state what it stated at the seal", r.Row.Key),
			Change: report.NewChange(sealed.Statement, r.Statement.Printed), Hint: acceptHint(r.Row.Key),
		}
		if textfile.OneLine(sealed.Statement) == textfile.OneLine(r.Statement.Printed) {
			f.Detail = "the two print alike, but a notation, an instance or a name in them now means something else"
			f.Detail += newlyUsed(inv.Lock, r.Beneath)
		}
		findings = append(findings, f)
	}
	changed := sealed.Term == r.TermDigest && sealed.Meaning != r.MeaningDigest
	findings = append(findings, definitionFindings(src, inv, r, r.Beneath, changed, []decl.Decl{*r.Decl})...)
	for _, beneath := range r.Admitted {
		axiom := beneath[0]
		var lead []decl.Decl
		if at := slices.IndexFunc(r.Assumptions, func(a Assumption) bool { return a.Decl.Ref == axiom.Ref }); at >= 0 {
			lead = r.Assumptions[at].Path[:max(0, len(r.Assumptions[at].Path)-1)]
		}
		changed := !isSealed(axiom.Definition, sealed, inv.Lock)
		findings = append(findings, definitionFindings(src, inv, r, beneath, changed, lead)...)
	}
	seen := map[string]bool{}
	return lists.Filter(findings, func(f report.Finding) bool { repeated := seen[f.Message]; seen[f.Message] = true; return !repeated })
}

// isSealed reports whether the lock holds an admitted axiom as it is now. One that
// the row's module did not import at the seal may be held for another row.
func isSealed(axiom *Definition, row inventory.SealedRow, lock *inventory.Lock) bool {
	holds := func(row inventory.SealedRow) bool {
		return row.Axioms[AxiomKey(axiom.Decl, axiom.Deep, row.Axioms)] != ""
	}
	return holds(row) || row.Axioms[NameOf(axiom.Decl)] == "" && slices.ContainsFunc(slices.Collect(maps.Values(lock.Rows)), holds)
}

// AxiomKey is the axiom's key among a row's sealed ones. Same-named axioms that differ are numbered.
func AxiomKey(axiom decl.Decl, deep string, sealed map[string]string) string {
	key := NameOf(axiom)
	for n := 2; sealed[key] != "" && sealed[key] != deep; n++ {
		key = fmt.Sprintf("%s #%d", NameOf(axiom), n)
	}
	return key
}

// newlyUsed names what a statement now uses directly and the lock has never seen.
func newlyUsed(lock *inventory.Lock, beneath []*Reached) string {
	unseen := lists.Filter(beneath, func(d *Reached) bool { return d.From == nil && len(versionsOf(lock, NameOf(d.Decl))) == 0 })
	if len(unseen) == 0 {
		return ""
	}
	return "; it now uses " + report.Quoted(lists.Map(unseen, func(d *Reached) string { return NameOf(d.Decl) }))
}

func versionsOf(lock *inventory.Lock, name string) []inventory.SealedDefinition {
	all := lock.Definitions
	start, _ := slices.BinarySearchFunc(all, name, func(d inventory.SealedDefinition, name string) int { return strings.Compare(d.Name, name) })
	end := start
	for end < len(all) && all[end].Name == name {
		end++
	}
	return all[start:end]
}

// SealedForm is a definition as the lock lists it, without its text.
func SealedForm(src *SourceMap, d *Definition) inventory.SealedDefinition {
	sealed := inventory.SealedDefinition{Name: NameOf(d.Decl), Kind: "definition", Digest: d.Digest}
	if !src.InRepository(d.Module) {
		sealed.Kind, sealed.Digest = "dependency", d.Deep
	} else if d.Kind == "axiom" {
		sealed.Kind = "axiom"
	}
	return sealed
}

// definitionFindings names the definitions that changed. The row's own digest
// decides that something did; the lock's list of definitions says which.
func definitionFindings(src *SourceMap, inv *Inventory, r *RowFacts, beneath []*Reached, changed bool, lead []decl.Decl) []report.Finding {
	others := func(d *Reached) (versions []inventory.SealedDefinition, listed bool) {
		all, digest := versionsOf(inv.Lock, NameOf(d.Decl)), SealedForm(src, d.Definition).Digest
		versions = lists.Filter(all, func(v inventory.SealedDefinition) bool { return v.Digest != digest })
		return versions, len(versions) < len(all)
	}
	culprits := lists.Filter(beneath, func(d *Reached) bool { versions, listed := others(d); return len(versions) > 0 && !listed })
	if changed && len(culprits) == 0 {
		// Another row has accepted the change, so the lock lists both versions.
		culprits = lists.Filter(beneath, func(d *Reached) bool { versions, _ := others(d); return len(versions) > 0 })
	}
	if changed && len(culprits) == 0 {
		culprits = beneath[:min(1, len(beneath))]
	}
	if written := lists.Filter(culprits, func(d *Reached) bool { return d.Author.IsZero() }); len(written) > 0 {
		culprits = written
	}
	findings := lists.Map(culprits[:min(len(culprits), maxDefinitionsNamed)], func(d *Reached) report.Finding {
		var path []decl.Decl
		for at := d; at != nil; at = at.From {
			path = append(path, at.Decl)
		}
		slices.Reverse(path)
		versions, _ := others(d)
		return definitionFinding(src, r, d, versions, slices.Concat(lead, path))
	})
	if changed && len(findings) == 0 {
		findings = append(findings, report.Finding{Code: report.CodeDefinitionDrift, Hint: acceptHint(r.Row.Key),
			Message: fmt.Sprintf("what `%s` means differs from its digest in the lock", r.Row.Key)})
	}
	return findings
}

func definitionFinding(src *SourceMap, r *RowFacts, d *Reached, sealed []inventory.SealedDefinition, path []decl.Decl) report.Finding {
	name := NameOf(d.Decl)
	f := report.Finding{Code: report.CodeDefinitionDrift, Cause: name, Location: src.Location(d.Decl), Path: src.path(path), Hint: acceptHint(r.Row.Key)}
	f.Message = fmt.Sprintf("`%s` depends on %s `%s`, which changed since the seal", r.Row.Key, cmp.Or(map[string]string{"axiom": "the admitted axiom"}[d.Kind], "the definition of"), name)
	switch now := src.Source(d.Decl); {
	case len(sealed) == 0:
		f.Detail = "the lock has no earlier version of it"
	case !src.InRepository(d.Module):
		f.Detail = "it belongs to a dependency; it, or a definition beneath it, is not what was sealed"
	case textfile.OneLine(sealed[0].Text) == textfile.OneLine(now):
		f.Detail = "its source reads as before, but a notation, an instance or a name in it now means something else"
	default:
		f.Change = report.NewChange(sealed[0].Text, now)
	}
	return f
}
