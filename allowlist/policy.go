package allowlist

import (
	"fmt"
	"slices"
	"strings"

	"formal/inventory"
)

// A Policy is what a package or a row admits.
type Policy struct {
	// Admitted holds the validly admitted words, sorted, and spelt as Lean spells names.
	Admitted []string
	// Faults are the admissions that do not hold. A row's leave out those of its package.
	Faults []Fault
}

// A Fault is an assumption that is admitted without a valid record.
type Fault struct {
	Assumption string
	// Reason is a whole clause that names the assumption.
	Reason string
	Hint   string
	// Line is the place in the inventory.
	Line int
}

// Of returns the policy that admits these words, with no record.
func Of(words ...string) Policy {
	p := Policy{Admitted: make([]string, 0, len(words))}
	for _, word := range words {
		if word = inventory.CanonicalAssumption(word); word != Hole {
			p.Admitted = append(p.Admitted, word)
		}
	}
	slices.Sort(p.Admitted)
	p.Admitted = slices.Compact(p.Admitted)
	return p
}

// Admits reports whether a proof may rest on a.
func (p Policy) Admits(a Axiom) bool {
	name := a.Name.String()
	switch Classify(a) {
	case ClassHole:
		return false
	case ClassNative:
		name = NativeEvaluation
	case ClassOther:
		// Whoever admits one of the toolchain's axioms does not mean a namesake.
		if slices.Contains(Standard, name) || slices.Contains(compilerAxioms, name) {
			return false
		}
	}
	return slices.Contains(p.Admitted, name)
}

// ForPackage returns Default with the inventory's valid [allowlist] entries.
func ForPackage(inv *inventory.Inventory, r *Records) Policy {
	words := slices.Clone(Default)
	var faults []Fault
	for _, a := range inv.Allowlist {
		if fault := r.checkAdmission(a.Assumption, a.Record, Default); fault != nil {
			fault.Line = a.Line
			faults = append(faults, *fault)
		} else {
			words = append(words, a.Assumption)
		}
	}
	return Policy{Of(words...).Admitted, faults}
}

// ForRow returns the package's list for a row with no `assumptions`. Any other
// row admits just those that it lists, each through that list or its own record.
func ForRow(pkg Policy, row inventory.Row, r *Records) Policy {
	if row.Assumptions == nil {
		return Policy{Admitted: slices.Clone(pkg.Admitted)}
	}
	var words []string
	var faults []Fault
	for _, word := range row.Assumptions {
		if fault := r.checkAdmission(word, row.Record, pkg.Admitted); fault == nil {
			words = append(words, word)
		} else if fault.Line = row.LineOf("assumptions"); !slices.Contains(faults, *fault) {
			faults = append(faults, *fault)
		}
	}
	return Policy{Of(words...).Admitted, faults}
}

// checkAdmission returns nil if word is among given or the cited section names it.
func (r *Records) checkAdmission(word, citation string, given []string) *Fault {
	word = inventory.CanonicalAssumption(word)
	fault := func(hint, format string, args ...any) *Fault {
		return &Fault{Assumption: word, Reason: "`" + word + "` is admitted" + fmt.Sprintf(format, args...), Hint: hint}
	}
	switch {
	case word == Hole:
		return fault("remove it, and finish the proof", ", but no row and no record can admit a `sorry`")
	case slices.Contains(given, word):
		return nil
	case strings.TrimSpace(citation) == "":
		return fault(fmt.Sprintf("cite the decision with record = \"NAME: Heading\", or write one with `formal add --admit %s --reason TEXT`", word),
			" without a record")
	}
	section, err := r.Section(citation)
	if err != nil {
		return fault(`cite a section as "NAME: Heading" (in docs/adr/NAME.md or spec/adr/NAME.md) or as "path.md#heading"`,
			" by a record that cannot be read: %v", err)
	}
	if !section.Names(word) {
		return fault(fmt.Sprintf("say in that section why `%s` is admitted, with its name in backticks", word),
			" by the record %q, which does not name it", citation)
	}
	return nil
}
