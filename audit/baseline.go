package audit

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"

	"formal/allowlist"
	"formal/internal/sys/atomicfile"
	"formal/inventory"
)

func (e *Engine) baselinePath() string { return filepath.Join(e.Root(), inventory.BaselineFileName) }

func (e *Engine) loadBaseline() (*inventory.Baseline, error) {
	baseline, err := inventory.LoadBaseline(e.baselinePath())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return baseline, err
}

// A debt is one declaration resting on one assumption. What Lean generates
// counts under the declaration that it was generated for, since its number may change.
type debt struct{ module, declaration, assumption string }

// debtOf returns false for what no baseline tolerates: a refusal by the kernel.
func debtOf(c Cause, t Tainted) (debt, bool) {
	d := debt{t.Module, t.Author, c.Assumption}
	if d.declaration == "" {
		d.declaration = t.Name
	}
	switch c.Code {
	case CodeNativeEvaluationAssumption:
		d.assumption = allowlist.NativeEvaluation
	case CodeKernelRejectedDeclaration:
		return d, false
	}
	// A declaration that only inherited a hole must not gain one of its own unseen.
	if c.Code != CodeAssumptionOutsideAllowlist && c.Module == t.Module && c.Cause == d.declaration {
		d.assumption += ownMark
	}
	return d, true
}

// ownMark follows the assumption where the declaration is itself the cause.
const ownMark = ".own"

// applyBaseline marks what the baseline tolerates, having first rewritten it if asked.
func (e *Engine) applyBaseline(report *ScanReport, baseline *inventory.Baseline, options ScanOptions) error {
	known, found := map[debt]bool{}, map[debt]bool{}
	if baseline != nil {
		for _, entry := range baseline.Entries {
			for _, assumption := range entry.Assumptions {
				known[debt{entry.Module, entry.Declaration, assumption}] = true
			}
		}
	}
	for _, c := range report.Causes {
		for _, t := range c.Tainted {
			if d, tolerable := debtOf(c, t); tolerable {
				found[d] = true
			}
		}
	}
	// Only a scan of the whole package can tell that a module is gone.
	whole := len(options.Modules) == 0 && report.Shard == nil && len(report.Findings) == 0
	fixed := where(slices.Collect(maps.Keys(known)), func(d debt) bool { return !found[d] && (whole || slices.Contains(report.Modules, d.module)) })
	if options.WriteBaseline {
		grows := slices.ContainsFunc(slices.Collect(maps.Keys(found)), func(d debt) bool { return !known[d] })
		if baseline == nil || options.AllowNew || !grows {
			for _, d := range fixed {
				delete(known, d)
			}
			maps.Copy(known, found)
			fixed, baseline = nil, baselineOf(known)
			if err := atomicfile.Write(e.baselinePath(), baseline.Bytes()); err != nil {
				return err
			}
		} else {
			report.Notes = append(report.Notes, Note{"BaselineNotWritten",
				"the baseline was not written, since it would grow; fix what is new, or pass --allow-new", Location{File: inventory.BaselineFileName}})
		}
	}
	if len(fixed) > 0 {
		report.Notes = append(report.Notes, Note{"BaselineEntryFixed",
			fmt.Sprintf("%s fixed; shrink the baseline with `formal scan --write-baseline`", counted(len(fixed), "entry of the baseline is", "entries of the baseline are")),
			Location{File: inventory.BaselineFileName}})
	}
	report.Baseline = baseline != nil
	for _, c := range report.Causes {
		for i, t := range c.Tainted {
			d, tolerable := debtOf(c, t)
			c.Tainted[i].Known = tolerable && known[d]
		}
	}
	concludeScan(report)
	return nil
}

func baselineOf(debts map[debt]bool) *inventory.Baseline {
	byDeclaration := map[debt][]string{}
	for d := range debts {
		key := debt{module: d.module, declaration: d.declaration}
		byDeclaration[key] = append(byDeclaration[key], d.assumption)
	}
	baseline := &inventory.Baseline{}
	for d, assumptions := range byDeclaration {
		baseline.Entries = append(baseline.Entries, inventory.BaselineEntry{Module: d.module, Declaration: d.declaration, Assumptions: sortedSet(assumptions)})
	}
	return baseline
}
