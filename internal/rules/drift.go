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

// A drift compares one row with the lock. The row's own digests decide whether something changed,
// and the lock's list of definitions says what.
type drift struct {
	src  *SourceMap
	lock *inventory.Lock
	row  *RowFacts
}

// sealedRowFindings holds a statement, its definitions and its admitted axioms to the lock.
func sealedRowFindings(src *SourceMap, inv *Inventory, r *RowFacts) (findings []report.Finding) {
	sealed, ok := inv.SealedRow(r.Row)
	if !ok || r.Row.Statement == "" {
		return nil
	}
	x, now := drift{src, inv.Lock, r}, r.Seal(inv.Lock.IsV1)
	changed := sealed.Meaning != now.Meaning
	// Names in the term no longer decide, but they still tell another statement from another definition.
	restated := sealed.Term != now.Term
	if !x.lock.IsV1 {
		restated = changed && (restated || x.newlyUsed() != "")
	}
	// Where the row's text does not match either, that finding says more.
	if restated && (r.matches() || r.ReadErr != nil) {
		findings = append(findings, x.statementFinding(sealed))
	}
	if beneath := slices.Concat(r.Beneath, r.Evaluated); changed || x.lock.IsV1 {
		findings = append(findings, x.definitionFindings(beneath, changed && !restated, []decl.Decl{*r.Decl})...)
	}
	for _, beneath := range r.Admitted {
		axiom := beneath[0]
		var lead []decl.Decl
		if at := slices.IndexFunc(r.Assumptions, func(a Assumption) bool { return a.Decl.Ref == axiom.Ref }); at >= 0 {
			lead = r.Assumptions[at].Path[:max(0, len(r.Assumptions[at].Path)-1)]
		}
		if changed := !x.isSealed(axiom.Definition, sealed); changed || x.lock.IsV1 {
			findings = append(findings, x.definitionFindings(beneath, changed, lead)...)
		}
	}
	if changed {
		findings = slices.Concat(findings, x.enteredFindings(sealed, findings), x.leftFindings(sealed))
	}
	seen := map[string]bool{}
	return lists.Filter(findings, func(f report.Finding) bool { repeated := seen[f.Message]; seen[f.Message] = true; return !repeated })
}

// enteredFindings shows the definitions that the row newly reaches, and that no finding shows because the lock has them for other rows.
func (x drift) enteredFindings(sealed inventory.SealedRow, shown []report.Finding) []report.Finding {
	known := map[string]bool{}
	for _, d := range x.lock.Reach(sealed.Uses) {
		known[d.Name], known[d.Digest] = true, true
	}
	for _, f := range shown {
		known[f.Cause] = true
	}
	entered := lists.Filter(x.row.Beneath, func(d *Reached) bool {
		return !x.lock.IsV1 && !known[NameOf(d.Decl)] && !known[d.Deep] && d.Author.IsZero() && x.src.InRepository(d.Module) && x.listsContent(d)
	})
	return lists.Map(entered[:min(len(entered), maxDefinitionsNamed)], func(d *Reached) report.Finding {
		return report.Finding{Code: report.CodeDefinitionDrift, Cause: NameOf(d.Decl), Entered: true, Location: x.src.Location(d.Decl), Detail: x.src.Source(d.Decl),
			Message: fmt.Sprintf("`%s` now depends on `%s`, as it did not at the seal", x.row.Row.Key, NameOf(d.Decl)), Hint: acceptHint(x.row.Row.Key)}
	})
}

// leftFindings shows the definitions that the row reached at the seal, and now reaches under no name.
func (x drift) leftFindings(sealed inventory.SealedRow) []report.Finding {
	reached := map[string]bool{}
	for _, d := range x.row.Definitions() {
		reached[NameOf(d.Decl)], reached[d.Deep] = true, true
	}
	left := lists.Filter(x.lock.Reach(sealed.Uses), func(d inventory.SealedDefinition) bool {
		return d.Text != "" && !reached[d.Name] && !reached[d.Digest]
	})
	return lists.Map(left[:min(len(left), maxDefinitionsNamed)], func(d inventory.SealedDefinition) report.Finding {
		return report.Finding{Code: report.CodeDefinitionDrift, Cause: d.Name, Left: true, Location: report.Location{File: inventory.LockFileName}, Detail: d.Text,
			Message: fmt.Sprintf("`%s` no longer depends on `%s`, as it did at the seal", x.row.Row.Key, d.Name), Hint: acceptHint(x.row.Row.Key)}
	})
}

// Accounts reports whether some changes are all of one row's: each is accepted, and none was left unnamed.
func Accounts(changes []report.Finding, accepted func(report.Finding) bool) bool {
	changes = lists.Filter(changes, func(f report.Finding) bool { return !f.Left && !f.Entered })
	edits := lists.Filter(changes, func(f report.Finding) bool { return !f.Unedited })
	return len(changes) > 0 && len(edits) < maxDefinitionsNamed && !slices.ContainsFunc(changes, func(f report.Finding) bool { return !accepted(f) })
}

// upgradeOfLean says how the toolchain differs from the lock's, or is empty.
func (x drift) upgradeOfLean() string {
	if was := x.lock.Toolchain; was != "" && was != x.src.Toolchain {
		return fmt.Sprintf("only Lean's encoding moved, from %s to %s", was, x.src.Toolchain)
	}
	return ""
}

// excuseFor says what moved under a definition of the repository whose source is unchanged, or is empty.
func (x drift) excuseFor(d *Reached) string {
	if reason, was := x.upgradeOfLean(), x.lock.Dependencies; reason != "" || was == "" || was == x.src.Dependencies {
		return reason
	}
	// No dependency can make it use something else of the repository.
	for _, use := range d.Uses {
		usedIt := func(v inventory.SealedDefinition) bool {
			return slices.Contains(v.Uses, use.Name.UserFacing().String())
		}
		if x.src.InRepository(use.Module) && !slices.ContainsFunc(x.lock.Versions(NameOf(d.Decl)), usedIt) {
			return ""
		}
	}
	return "an import moved, and with it a notation or an instance may have"
}

// isUnedited reports whether a changed definition belongs to a dependency, or has the source that it had.
func (x drift) isUnedited(d *Reached) bool {
	sealed, _ := x.otherVersions(d)
	return len(sealed) > 0 && (!x.src.InRepository(d.Module) || textfile.OneLine(sealed[0].Text) == textfile.OneLine(x.src.Source(d.Decl)))
}

func (x drift) statementFinding(sealed inventory.SealedRow) report.Finding {
	r := x.row
	f := report.Finding{
		Code: report.CodeTheoremStatementDrift, Message: fmt.Sprintf("`%s` does not state what it stated at the seal", r.Row.Key),
		Change: report.NewChange(sealed.Statement, r.Statement.Printed), Hint: acceptHint(r.Row.Key),
	}
	if textfile.OneLine(sealed.Statement) == textfile.OneLine(r.Statement.Printed) {
		f.Detail = "the two print alike, but a notation, an instance or a name in them now means something else" + x.newlyUsed()
		if reason := x.upgradeOfLean(); reason != "" && x.newlyUsed() == "" {
			f.Detail, f.Unedited = "the two print alike; "+reason, true
		}
	}
	if !x.lock.IsV1 && sealed.Plain+r.Statement.Plain != "" {
		was, now := cmp.Or(sealed.Plain, sealed.Statement), cmp.Or(r.Statement.Plain, r.Statement.Printed)
		f.Detail = strings.TrimSpace(f.Detail + "\nwithout the package's notation it stated: " + was + "\nand now states: " + now)
		f.Unedited = f.Unedited && textfile.OneLine(was) == textfile.OneLine(now)
	}
	return f
}

// isSealed reports whether the lock holds an admitted axiom as it is now. One that
// the row's module did not import at the seal may be held for another row.
func (x drift) isSealed(axiom *Definition, row inventory.SealedRow) bool {
	holds := func(row inventory.SealedRow) bool {
		return row.Axioms[axiomKey(axiom.Decl, axiom.digests(x.lock.IsV1).Deep, row.Axioms)] != ""
	}
	return holds(row) || row.Axioms[NameOf(axiom.Decl)] == "" && slices.ContainsFunc(slices.Collect(maps.Values(x.lock.Rows)), holds)
}

// newlyUsed names what a statement now uses directly and the lock has never seen.
func (x drift) newlyUsed() string {
	unseen := lists.Filter(x.row.Beneath, func(d *Reached) bool {
		return d.From == nil && d.Ref != x.row.Defines && len(x.lock.Versions(NameOf(d.Decl))) == 0 && !x.listsContent(d)
	})
	if len(unseen) == 0 {
		return ""
	}
	return "; it now uses " + report.Quoted(lists.Map(unseen, func(d *Reached) string { return NameOf(d.Decl) }))
}

// listsContent reports whether the lock has a definition under any name.
func (x drift) listsContent(d *Reached) bool {
	return slices.ContainsFunc(x.lock.Definitions, func(v inventory.SealedDefinition) bool { return v.Digest == d.Deep })
}

// otherVersions returns what else the lock has under a definition's name, and whether it has the definition too.
func (x drift) otherVersions(d *Reached) (others []inventory.SealedDefinition, listed bool) {
	all, digest := x.lock.Versions(NameOf(d.Decl)), SealedForm(x.src, d.Definition, x.lock.IsV1).Digest
	others = lists.Filter(all, func(v inventory.SealedDefinition) bool { return v.Digest != digest })
	return others, len(others) < len(all)
}

// culprits returns the definitions to show. With changed, the change is known to be among them.
func (x drift) culprits(beneath []*Reached, changed bool) []*Reached {
	found := lists.Filter(beneath, func(d *Reached) bool {
		others, listed := x.otherVersions(d)
		return !listed && (len(others) > 0 || !x.lock.IsV1 && !x.listsContent(d))
	})
	if changed && len(found) == 0 {
		// Another row has accepted the change, so the lock lists both versions.
		found = lists.Filter(beneath, func(d *Reached) bool { others, _ := x.otherVersions(d); return len(others) > 0 })
	}
	if !x.lock.IsV1 {
		found = x.withoutConsequences(found)
	}
	if changed && len(found) == 0 {
		found = beneath[:min(1, len(beneath))]
	}
	if written := lists.Filter(found, func(d *Reached) bool { return d.Author.IsZero() }); len(written) > 0 {
		found = written
	}
	// Real edits come first, so that the limit never hides one behind the others.
	isExcused := func(d *Reached) bool {
		return (!x.src.InRepository(d.Module) || x.excuseFor(d) != "") && x.isUnedited(d)
	}
	found = slices.Concat(slices.DeleteFunc(slices.Clone(found), isExcused), lists.Filter(found, isExcused))
	return found[:min(len(found), maxDefinitionsNamed)]
}

// withoutConsequences drops the definitions that are as they were, but for the change in another one.
func (x drift) withoutConsequences(changed []*Reached) []*Reached {
	isChanged := map[decl.Ref]bool{}
	for _, d := range changed {
		isChanged[d.Ref] = true
	}
	return lists.Filter(changed, func(d *Reached) bool {
		others, _ := x.otherVersions(d)
		return !slices.ContainsFunc(others, SealedForm(x.src, d.Definition, false).ReadsAs) ||
			!slices.ContainsFunc(d.Uses, func(use decl.Ref) bool { return isChanged[use] })
	})
}

// definitionFindings names the definitions that changed, each with its path after lead.
func (x drift) definitionFindings(beneath []*Reached, changed bool, lead []decl.Decl) []report.Finding {
	findings := lists.Map(x.culprits(beneath, changed), func(d *Reached) report.Finding {
		var path []decl.Decl
		for at := d; at != nil; at = at.From {
			path = append(path, at.Decl)
		}
		slices.Reverse(path)
		return x.definitionFinding(d, slices.CompactFunc(slices.Concat(lead, path), func(a, b decl.Decl) bool { return a.Ref == b.Ref }))
	})
	if key := x.row.Row.Key; changed && len(findings) == 0 {
		findings = append(findings, report.Finding{Code: report.CodeDefinitionDrift, Hint: acceptHint(key),
			Message: fmt.Sprintf("what `%s` means differs from its digest in the lock", key)})
	}
	return findings
}

func (x drift) definitionFinding(d *Reached, path []decl.Decl) report.Finding {
	src, key, name := x.src, x.row.Row.Key, NameOf(d.Decl)
	f := report.Finding{Code: report.CodeDefinitionDrift, Cause: name, Location: src.Location(d.Decl), Path: src.path(path), Hint: acceptHint(key)}
	f.Message = fmt.Sprintf("`%s` depends on %s `%s`, which changed since the seal", key, cmp.Or(map[string]string{"axiom": "the admitted axiom"}[d.Kind], "the definition of"), name)
	sealed, _ := x.otherVersions(d)
	switch now := src.Source(d.Decl); {
	case len(sealed) == 0:
		if f.Detail = "the lock has no earlier version of it"; now != "" {
			f.Detail += "; it reads:\n" + now
		}
	case !src.InRepository(d.Module):
		f.Detail, f.Unedited = "only an import moved: it belongs to a dependency, and it or a definition beneath it is not what was sealed", true
	case x.excuseFor(d) != "" && x.isUnedited(d):
		f.Detail, f.Unedited = "its source reads as before; "+x.excuseFor(d), true
	case x.isUnedited(d):
		f.Detail = "its source reads as before, but a notation, an instance or a name in it now means something else"
	default:
		f.Change = report.NewChange(sealed[0].Text, now)
	}
	return f
}
