package inventory

import (
	"fmt"
	"maps"
	"slices"

	"formal/internal/sys/lists"
)

// MergeLocks joins two branches' locks entry by entry. It makes no digest, so the result accepts only what
// one of them accepted. An entry that both changed stays ours, and is among those contested.
func MergeLocks(locks Sides[*Lock]) (merged *Lock, contested []string) {
	if locks.Ours.IsV1 != locks.Theirs.IsV1 {
		// Digests of two versions do not mix.
		if merged = locks.Ours; merged.IsV1 {
			merged = locks.Theirs
		}
		return merged, []string{"version"}
	}
	if locks.Base.IsV1 != locks.Ours.IsV1 {
		locks.Base = &Lock{}
	}
	m := &lockMerge{Sides: locks, merged: &Lock{IsV1: locks.Ours.IsV1, Rows: map[string]SealedRow{}}}
	m.merged.Pins, _ = pick(mapSides(locks, func(l *Lock) Pins { return l.Pins }))
	m.merged.Tables = m.digests(mapSides(locks, func(l *Lock) map[string]string { return l.Tables }))
	m.merged.Records = m.digests(mapSides(locks, func(l *Lock) map[string]string { return l.Records }))
	for _, name := range lists.SortedSet(slices.Concat(locks.Ours.Unsealed, locks.Theirs.Unsealed)) {
		if stays, _ := pick(mapSides(locks, func(l *Lock) bool { return slices.Contains(l.Unsealed, name) })); stays {
			m.merged.Unsealed = append(m.merged.Unsealed, name)
		}
	}
	for _, name := range lists.KeysOf(locks.Ours.Rows, locks.Theirs.Rows) {
		m.row(name)
	}
	m.definitions()
	return m.merged, m.contested
}

type lockMerge struct {
	Sides[*Lock]
	merged    *Lock
	contested []string
	// reached are the definitions under the rows that only one side has as they now are.
	reached []SealedDefinition
}

func (m *lockMerge) digests(sides Sides[map[string]string]) map[string]string {
	merged := map[string]string{}
	for _, key := range lists.KeysOf(sides.Ours, sides.Theirs) {
		digest, agreed := pick(mapSides(sides, func(digests map[string]string) string { return digests[key] }))
		if !agreed {
			m.contested = append(m.contested, key)
		}
		if digest != "" {
			merged[key] = digest
		}
	}
	return merged
}

// row joins the seal of a row's text and that of its meaning apart, since one branch may change each.
func (m *lockMerge) row(name string) {
	seals := mapSides(m.Sides, func(l *Lock) SealedRow { return l.Rows[name] })
	meanings := mapSides(seals, func(s SealedRow) string { return fmt.Sprint(s.Term, s.Meaning, s.Axioms) })
	meaning, meaningAgreed := pick(meanings)
	digest, digestAgreed := pick(mapSides(seals, func(s SealedRow) string { return s.Row }))
	side := m.Ours
	if meaning != meanings.Ours {
		side = m.Theirs
	}
	seal := side.Rows[name]
	seal.Row = digest
	seal.Source, _ = pick(mapSides(seals, func(s SealedRow) string { return s.Source }))
	if seals.Ours.V1 == nil || seals.Theirs.V1 == nil {
		seal.V1 = nil
	}
	if !meaningAgreed || !digestAgreed {
		m.contested, side, seal = append(m.contested, name), m.Ours, seals.Ours
	}
	if seal.Row == "" {
		return
	}
	m.merged.Rows[name] = seal
	if meanings.Ours != meanings.Theirs {
		m.reached = append(m.reached, side.Reach(slices.AppendSeq(slices.Clone(seal.Uses), maps.Keys(seal.Axioms)))...)
	}
}

// definitions drops those that one side dropped, unless a row was sealed with them: a check shows its drift against their text.
func (m *lockMerge) definitions() {
	all := slices.Concat(m.Ours.Definitions, m.Theirs.Definitions)
	kept := lists.Filter(all, func(d SealedDefinition) bool {
		stays, _ := pick(mapSides(m.Sides, func(l *Lock) bool {
			return slices.ContainsFunc(l.Versions(d.Name), func(v SealedDefinition) bool { return v.Digest == d.Digest })
		}))
		return stays
	})
	m.merged.Definitions = sortedDefinitions(append(kept, m.reached...))
}
