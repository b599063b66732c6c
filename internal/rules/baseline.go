package rules

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"formal/allowlist"
	"formal/internal/lean/decl"
	"formal/internal/report"
	"formal/internal/sys/lists"
	"formal/inventory"
)

// A debt is one declaration resting on one assumption. What Lean generates
// counts under the declaration that it was generated for, since its number may change.
type debt struct{ module, declaration, assumption string }

// ownMark follows the assumption where the declaration is itself the cause, and fromMark precedes a dependency's declaration that is.
const (
	ownMark  = ".own"
	fromMark = " from "
)

// A CauseFacts is what a baseline holds a hole or an axiom to.
type CauseFacts struct {
	inventory.BaselineCause
	// InDependency says that the scan reports it only through those that rest on it.
	InDependency bool
}

// CauseNameOf returns the name under which a baseline lists a cause.
func CauseNameOf(d decl.Decl) inventory.CauseName {
	return inventory.CauseName{Module: d.Module.String(), Declaration: authorOf(d)}
}

// A BaselineDiff compares a scan with a baseline.
type BaselineDiff struct {
	scan   *report.ScanReport
	causes map[inventory.CauseName]CauseFacts
	// whole says that the scan can tell that a module is gone.
	exists, isV1, whole bool
	known               map[debt]bool
	knownCauses         map[inventory.CauseName]inventory.BaselineCause
}

// CompareBaseline takes a baseline, or nil. whole says that the scan chose no modules by name.
func CompareBaseline(scan *report.ScanReport, causes map[inventory.CauseName]CauseFacts, baseline *inventory.Baseline, whole bool) *BaselineDiff {
	b := &BaselineDiff{scan: scan, causes: causes, exists: baseline != nil, whole: whole && scan.Shard == nil && !scan.HasBuildFailure(),
		known: map[debt]bool{}, knownCauses: map[inventory.CauseName]inventory.BaselineCause{}}
	baseline = cmp.Or(baseline, &inventory.Baseline{})
	b.isV1 = baseline.IsV1
	maps.Copy(b.knownCauses, baseline.Causes)
	for _, entry := range baseline.Entries {
		for _, assumption := range entry.Assumptions {
			b.known[debt{entry.Module, entry.Declaration, assumption}] = true
		}
	}
	return b
}

func causeName(c report.Cause) inventory.CauseName {
	return inventory.CauseName{Module: c.Module, Declaration: c.Cause}
}

// debtOf returns false for what no baseline tolerates: a refusal by the kernel.
func (b *BaselineDiff) debtOf(c report.Cause, t report.Tainted) (debt, bool) {
	d := debt{t.Module, cmp.Or(t.Author, t.Name), c.Assumption}
	switch c.Code {
	case report.CodeNativeEvaluationAssumption:
		d.assumption = allowlist.NativeEvaluation
	case report.CodeKernelRejectedDeclaration:
		return d, false
	}
	switch {
	// A declaration that only inherited a hole must not gain one of its own unseen.
	case c.Code != report.CodeAssumptionOutsideAllowlist && c.Module == t.Module && c.Cause == d.declaration:
		d.assumption += ownMark
	case c.Code == report.CodeProofHoleAssumption && b.causes[causeName(c)].InDependency && !b.isV1:
		d.assumption += fromMark + c.Cause
	}
	return d, true
}

func (b *BaselineDiff) found() map[debt]bool {
	found := map[debt]bool{}
	for _, c := range b.scan.Causes {
		for _, t := range c.Tainted {
			if d, tolerable := b.debtOf(c, t); tolerable {
				found[d] = true
			}
		}
	}
	return found
}

// excess says how a cause goes beyond what the baseline tolerates of it. A cause that is not listed needs no reason.
func (b *BaselineDiff) excess(c report.Cause) (reason string, exceeds bool) {
	now, isHeld := b.causes[causeName(c)]
	was, isListed := b.knownCauses[causeName(c)]
	switch {
	case !isHeld || b.isV1:
		return "", false
	case !isListed:
		return "", true
	case now.Statement != was.Statement:
		return "the baseline lists it, but its statement, or a definition under that, has changed since", true
	case now.Sorries > was.Sorries:
		return fmt.Sprintf("it has %d `sorry`s, and the baseline tolerates %d", now.Sorries, was.Sorries), true
	}
	return "", false
}

func (b *BaselineDiff) wasScanned(module string) bool {
	return b.whole || slices.Contains(b.scan.Modules, module)
}

// Update takes in what the scan found, and returns the new baseline. Without
// allowNew an existing one may not grow: Update then notes that, and returns nil.
func (b *BaselineDiff) Update(allowNew bool) *inventory.Baseline {
	grows := slices.ContainsFunc(slices.Collect(maps.Keys(b.found())), func(d debt) bool { return !b.known[d] }) ||
		slices.ContainsFunc(b.scan.Causes, func(c report.Cause) bool { _, exceeds := b.excess(c); return exceeds })
	if b.exists && !allowNew && grows {
		b.note("BaselineNotWritten", "the baseline was not written, since it would grow; fix what is new, or pass --allow-new")
		return nil
	}
	// A first baseline without that module's holes could only be completed with --allow-new.
	if !b.exists && b.scan.HasBuildFailure() {
		b.note("BaselineNotWritten", "the baseline was not written, since a module does not build")
		return nil
	}
	// An upgrade needs the causes of every module.
	b.exists, b.isV1 = true, b.isV1 && !b.whole
	maps.DeleteFunc(b.known, func(d debt, _ bool) bool { return b.wasScanned(d.module) })
	maps.DeleteFunc(b.knownCauses, func(name inventory.CauseName, _ inventory.BaselineCause) bool { return b.wasScanned(name.Module) })
	maps.Copy(b.known, b.found())
	for _, c := range b.scan.Causes {
		if now, isHeld := b.causes[causeName(c)]; isHeld && !b.isV1 {
			b.knownCauses[causeName(c)] = now.BaselineCause
		}
	}
	baseline := baselineOf(b.known)
	baseline.IsV1, baseline.Causes = b.isV1, b.knownCauses
	return baseline
}

// countFixed counts the entries that the scan no longer needs, or needs for fewer holes.
func (b *BaselineDiff) countFixed() (count int) {
	found := b.found()
	for d := range b.known {
		if !found[d] && b.wasScanned(d.module) {
			count++
		}
	}
	for name, now := range b.causes {
		if now.Sorries < b.knownCauses[name].Sorries && b.wasScanned(name.Module) {
			count++
		}
	}
	return count
}

// Apply marks what the baseline tolerates in the scan's report, and returns that.
func (b *BaselineDiff) Apply() *report.ScanReport {
	if fixed := b.countFixed(); fixed > 0 {
		b.note("BaselineEntryFixed", report.Counted(fixed, "entry of the baseline is", "entries of the baseline are")+
			" fixed; shrink the baseline with `formal scan --write-baseline`")
	}
	b.scan.Baseline = b.exists
	for at, c := range b.scan.Causes {
		reason, exceeds := b.excess(c)
		b.scan.Causes[at].Detail = cmp.Or(reason, c.Detail)
		for i, t := range c.Tainted {
			d, tolerable := b.debtOf(c, t)
			c.Tainted[i].Known = tolerable && b.known[d] && !exceeds
		}
	}
	b.scan.Conclude()
	return b.scan
}

func (b *BaselineDiff) note(kind, message string) {
	b.scan.Notes = append(b.scan.Notes, report.Note{Kind: kind, Message: message, Location: report.Location{File: inventory.BaselineFileName}})
}

func baselineOf(debts map[debt]bool) *inventory.Baseline {
	byDeclaration := map[debt][]string{}
	for d := range debts {
		key := debt{module: d.module, declaration: d.declaration}
		byDeclaration[key] = append(byDeclaration[key], d.assumption)
	}
	baseline := &inventory.Baseline{}
	for d, assumptions := range byDeclaration {
		baseline.Entries = append(baseline.Entries, inventory.BaselineEntry{Module: d.module, Declaration: d.declaration, Assumptions: lists.SortedSet(assumptions)})
	}
	return baseline
}
