package audit

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"formal/internal/engine/facts"
	"formal/internal/lean/decl"
	"formal/inventory"
)

// A row names at most this many changed definitions; the rest follow from them or come next time.
const mostDefinitionsNamed = 10

func acceptHint(name string) string {
	return fmt.Sprintf("if that is meant, review it and run `formal seal --accept %s`", shellWord(name))
}

// sealFindings holds the inventory and its records to the lock.
func sealFindings(e *Engine, p *promises, locked bool) (findings []Finding) {
	broken := func(at Location, name, hint, format string, args ...any) {
		findings = append(findings, Finding{Code: CodeInventorySealBroken, Location: at, Cause: name, Message: fmt.Sprintf(format, args...), Hint: hint})
	}
	if p.lock == nil {
		if locked {
			broken(p.at(0), "", "run `formal seal`, and commit "+inventory.LockFileName, "a lock is required, but there is no %s", inventory.LockFileName)
		}
		return findings
	}
	compare := func(what string, now, sealed map[string]string, at func(string) Location) {
		for _, name := range sortedSet(slices.AppendSeq(slices.Collect(maps.Keys(now)), maps.Keys(sealed))) {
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
	for _, row := range p.Rows {
		rows[row.Name.String()], lines[row.Name.String()] = row.Digest(), row.Line
	}
	for name, row := range p.lock.Rows {
		sealed[name] = row.Row
	}
	for _, name := range p.lock.Unsealed {
		switch {
		case sealed[name] != "":
		case rows[name] == "":
			sealed[name] = "a row"
		case !locked:
			delete(rows, name)
		}
	}
	compare("the row of", rows, sealed, func(name string) Location { return p.at(lines[name]) })
	compare("the table", p.TableDigests(), p.lock.Tables, func(key string) Location { return p.at(p.TableLine(key)) })
	compare("the cited record section", p.sections, p.lock.Records, func(citation string) Location {
		if section, err := p.records.Section(citation); err == nil {
			return Location{File: e.display(section.File), Line: section.Line}
		}
		return p.at(0)
	})
	return findings
}

func unsealedNotes(p *promises) []Note {
	if p.lock == nil || len(p.lock.Unsealed) == 0 {
		return nil
	}
	message := fmt.Sprintf("%s never sealed; run `formal seal`", counted(len(p.lock.Unsealed), "row was", "rows were"))
	return []Note{{Kind: "RowNotSealed", Message: message, Location: p.at(0)}}
}

func counted(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", n, many)
}

// sealedRowFindings holds a statement, its definitions and its admitted axioms to the lock.
func sealedRowFindings(g *guide, p *promises, r *rowFacts) (findings []Finding) {
	if p.lock == nil || r.row.Statement == "" {
		return nil
	}
	sealed, ok := p.lock.Rows[r.row.Name.String()]
	if !ok {
		return nil
	}
	// Where the row's text does not match either, that finding says more.
	if sealed.Term != r.termDigest && (r.matches() || r.statement.Err != nil) {
		f := Finding{
			Code: CodeTheoremStatementDrift, Message: fmt.Sprintf("`%s` does not state what it stated at the seal", r.row.Key),
			Change: NewChange(sealed.Statement, r.statement.Printed), Hint: acceptHint(r.row.Key),
		}
		if oneLine(sealed.Statement) == oneLine(r.statement.Printed) {
			f.Detail = "the two print alike, but a notation, an instance or a name in them now means something else"
			f.Detail += newcomers(p.lock, g.Reach(r.meaning, g.Outside(r.Uses)))
		}
		findings = append(findings, f)
	}
	changed := sealed.Term == r.termDigest && sealed.Meaning != r.meaningDigest
	findings = append(findings, definitionFindings(g, p, r, r.beneath, changed, []decl.Decl{*r.Decl})...)
	for _, ref := range r.admitted {
		var lead []decl.Decl
		if at := slices.IndexFunc(r.grounds, func(on ground) bool { return on.Decl.Ref == ref }); at >= 0 {
			lead = r.grounds[at].Path[:max(0, len(r.grounds[at].Path)-1)]
		}
		changed := !isSealed(r.meaning[ref], sealed, p.lock)
		findings = append(findings, definitionFindings(g, p, r, g.Reach(r.meaning, []decl.Ref{ref}), changed, lead)...)
	}
	seen := map[string]bool{}
	return where(findings, func(f Finding) bool { repeated := seen[f.Message]; seen[f.Message] = true; return !repeated })
}

// isSealed reports whether the lock holds an admitted axiom as it is now. One that
// the row's module did not import at the seal may be held for another row.
func isSealed(axiom *facts.Definition, row inventory.SealedRow, lock *inventory.Lock) bool {
	holds := func(row inventory.SealedRow) bool {
		return row.Axioms[axiomKey(axiom.Decl, axiom.Deep, row.Axioms)] != ""
	}
	return holds(row) || row.Axioms[nameOf(axiom.Decl)] == "" && slices.ContainsFunc(slices.Collect(maps.Values(lock.Rows)), holds)
}

// axiomKey is the axiom's key among a row's sealed ones. Same-named axioms that differ are numbered.
func axiomKey(axiom decl.Decl, deep string, sealed map[string]string) string {
	key := nameOf(axiom)
	for n := 2; sealed[key] != "" && sealed[key] != deep; n++ {
		key = fmt.Sprintf("%s #%d", nameOf(axiom), n)
	}
	return key
}

// newcomers names what a statement now uses directly and the lock has never seen.
func newcomers(lock *inventory.Lock, beneath []*facts.Reached) string {
	unseen := where(beneath, func(d *facts.Reached) bool { return d.From == nil && len(versionsOf(lock, nameOf(d.Decl))) == 0 })
	if len(unseen) == 0 {
		return ""
	}
	return "; it now uses " + quoted(mapped(unseen, func(d *facts.Reached) string { return nameOf(d.Decl) }))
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

// sealedForm is a definition as the lock lists it, without its text.
func sealedForm(g *guide, d *facts.Definition) inventory.SealedDefinition {
	sealed := inventory.SealedDefinition{Name: nameOf(d.Decl), Kind: "definition", Digest: d.Digest}
	if !g.InRepository(d.Module) {
		sealed.Kind, sealed.Digest = "dependency", d.Deep
	} else if d.Kind == "axiom" {
		sealed.Kind = "axiom"
	}
	return sealed
}

// definitionFindings names the definitions that changed. The row's own digest
// decides that something did; the lock's list of definitions says which.
func definitionFindings(g *guide, p *promises, r *rowFacts, beneath []*facts.Reached, changed bool, lead []decl.Decl) []Finding {
	others := func(d *facts.Reached) (versions []inventory.SealedDefinition, listed bool) {
		all, digest := versionsOf(p.lock, nameOf(d.Decl)), sealedForm(g, d.Definition).Digest
		versions = where(all, func(v inventory.SealedDefinition) bool { return v.Digest != digest })
		return versions, len(versions) < len(all)
	}
	culprits := where(beneath, func(d *facts.Reached) bool { versions, listed := others(d); return len(versions) > 0 && !listed })
	if changed && len(culprits) == 0 {
		// Another row has accepted the change, so the lock lists both versions.
		culprits = where(beneath, func(d *facts.Reached) bool { versions, _ := others(d); return len(versions) > 0 })
	}
	if changed && len(culprits) == 0 {
		culprits = beneath[:min(1, len(beneath))]
	}
	if written := where(culprits, func(d *facts.Reached) bool { return d.Author.IsZero() }); len(written) > 0 {
		culprits = written
	}
	findings := mapped(culprits[:min(len(culprits), mostDefinitionsNamed)], func(d *facts.Reached) Finding {
		var path []decl.Decl
		for at := d; at != nil; at = at.From {
			path = append(path, at.Decl)
		}
		slices.Reverse(path)
		versions, _ := others(d)
		return definitionFinding(g, r, d, versions, slices.Concat(lead, path))
	})
	if changed && len(findings) == 0 {
		findings = append(findings, Finding{Code: CodeDefinitionDrift, Hint: acceptHint(r.row.Key),
			Message: fmt.Sprintf("what `%s` means differs from its digest in the lock", r.row.Key)})
	}
	return findings
}

func definitionFinding(g *guide, r *rowFacts, d *facts.Reached, sealed []inventory.SealedDefinition, path []decl.Decl) Finding {
	name := nameOf(d.Decl)
	f := Finding{Code: CodeDefinitionDrift, Cause: name, Location: g.location(d.Decl), Path: g.path(path), Hint: acceptHint(r.row.Key)}
	f.Message = fmt.Sprintf("`%s` depends on %s `%s`, which changed since the seal", r.row.Key, cmp.Or(map[string]string{"axiom": "the admitted axiom"}[d.Kind], "the definition of"), name)
	switch now := g.source(d.Decl); {
	case len(sealed) == 0:
		f.Detail = "the lock has no earlier version of it"
	case !g.InRepository(d.Module):
		f.Detail = "it belongs to a dependency; it, or a definition beneath it, is not what was sealed"
	case oneLine(sealed[0].Text) == oneLine(now):
		f.Detail = "its source reads as before, but a notation, an instance or a name in it now means something else"
	default:
		f.Change = NewChange(sealed[0].Text, now)
	}
	return f
}
