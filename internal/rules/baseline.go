package rules

import (
	"cmp"
	"maps"
	"slices"

	"formal/allowlist"
	"formal/internal/report"
	"formal/internal/sys/lists"
	"formal/inventory"
)

// A debt is one declaration resting on one assumption. What Lean generates
// counts under the declaration that it was generated for, since its number may change.
type debt struct{ module, declaration, assumption string }

// debtOf returns false for what no baseline tolerates: a refusal by the kernel.
func debtOf(c report.Cause, t report.Tainted) (debt, bool) {
	d := debt{t.Module, t.Author, c.Assumption}
	if d.declaration == "" {
		d.declaration = t.Name
	}
	switch c.Code {
	case report.CodeNativeEvaluationAssumption:
		d.assumption = allowlist.NativeEvaluation
	case report.CodeKernelRejectedDeclaration:
		return d, false
	}
	// A declaration that only inherited a hole must not gain one of its own unseen.
	if c.Code != report.CodeAssumptionOutsideAllowlist && c.Module == t.Module && c.Cause == d.declaration {
		d.assumption += ownMark
	}
	return d, true
}

// ownMark follows the assumption where the declaration is itself the cause.
const ownMark = ".own"

// A BaselineDiff compares a scan with a baseline.
type BaselineDiff struct {
	scan         *report.ScanReport
	exists       bool
	known, found map[debt]bool
	fixed        []debt
}

// CompareBaseline takes a baseline, or nil. whole says that the scan chose no modules by name.
func CompareBaseline(scan *report.ScanReport, baseline *inventory.Baseline, whole bool) *BaselineDiff {
	b := &BaselineDiff{scan: scan, exists: baseline != nil, known: map[debt]bool{}, found: map[debt]bool{}}
	for _, entry := range cmp.Or(baseline, &inventory.Baseline{}).Entries {
		for _, assumption := range entry.Assumptions {
			b.known[debt{entry.Module, entry.Declaration, assumption}] = true
		}
	}
	for _, c := range scan.Causes {
		for _, t := range c.Tainted {
			if d, tolerable := debtOf(c, t); tolerable {
				b.found[d] = true
			}
		}
	}
	// Only a scan of the whole package can tell that a module is gone.
	whole = whole && scan.Shard == nil && len(scan.Findings) == 0
	b.fixed = lists.Filter(slices.Collect(maps.Keys(b.known)), func(d debt) bool { return !b.found[d] && (whole || slices.Contains(scan.Modules, d.module)) })
	return b
}

// Update takes in what the scan found, and returns the new baseline. Without
// allowNew an existing one may not grow: Update then notes that, and returns nil.
func (b *BaselineDiff) Update(allowNew bool) *inventory.Baseline {
	if b.exists && !allowNew && slices.ContainsFunc(slices.Collect(maps.Keys(b.found)), func(d debt) bool { return !b.known[d] }) {
		b.note("BaselineNotWritten", "the baseline was not written, since it would grow; fix what is new, or pass --allow-new")
		return nil
	}
	for _, d := range b.fixed {
		delete(b.known, d)
	}
	maps.Copy(b.known, b.found)
	b.exists, b.fixed = true, nil
	return baselineOf(b.known)
}

// Apply marks what the baseline tolerates in the scan's report, and returns that.
func (b *BaselineDiff) Apply() *report.ScanReport {
	if len(b.fixed) > 0 {
		b.note("BaselineEntryFixed", report.Counted(len(b.fixed), "entry of the baseline is", "entries of the baseline are")+
			" fixed; shrink the baseline with `formal scan --write-baseline`")
	}
	b.scan.Baseline = b.exists
	for _, c := range b.scan.Causes {
		for i, t := range c.Tainted {
			d, tolerable := debtOf(c, t)
			c.Tainted[i].Known = tolerable && b.known[d]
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
