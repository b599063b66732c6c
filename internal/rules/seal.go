package rules

import (
	"fmt"
	"slices"

	"formal/internal/lean/decl"
	"formal/internal/sys/lists"
	"formal/inventory"
)

// Seal returns the digests that a lock would hold for the row's meaning.
func (r *RowFacts) Seal(isV1 bool) inventory.SealedRow {
	seal := inventory.SealedRow{Term: r.TermDigest, Meaning: r.MeaningDigest, Axioms: map[string]string{}}
	if isV1 {
		seal.Term, seal.Meaning = r.V1TermDigest, r.V1MeaningDigest
	}
	for _, beneath := range r.Admitted {
		deep := beneath[0].digests(isV1).Deep
		seal.Axioms[axiomKey(beneath[0].Decl, deep, seal.Axioms)] = deep
	}
	return seal
}

func (d *Definition) digests(isV1 bool) decl.Digests {
	if isV1 {
		return d.V1
	}
	return d.Digests
}

// axiomKey is the axiom's key among a row's sealed ones. Same-named axioms that differ are numbered.
func axiomKey(axiom decl.Decl, deep string, sealed map[string]string) string {
	key := NameOf(axiom)
	for n := 2; sealed[key] != "" && sealed[key] != deep; n++ {
		key = fmt.Sprintf("%s #%d", NameOf(axiom), n)
	}
	return key
}

// SealedForm is a definition as a lock lists it. It has its text if src does.
func SealedForm(src *SourceMap, d *Definition, isV1 bool) inventory.SealedDefinition {
	sealed := inventory.SealedDefinition{Name: NameOf(d.Decl), Kind: "dependency", Digest: d.digests(isV1).Deep}
	if !src.InRepository(d.Module) {
		return sealed
	}
	if sealed.Kind, sealed.Text = "definition", src.Source(d.Decl); d.Kind == "axiom" {
		sealed.Kind = "axiom"
	}
	if isV1 {
		sealed.Digest = d.V1.Own
	} else {
		sealed.Shape = d.Own
		sealed.Uses = lists.SortedSet(lists.Map(slices.Concat(d.Uses, d.Family), func(use decl.Ref) string { return use.Name.UserFacing().String() }))
	}
	return sealed
}
