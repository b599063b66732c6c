package audit

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"formal/allowlist"
	"formal/internal/engine/facts"
	"formal/internal/lean/decl"
	"formal/internal/lean/leanname"
)

// A ground is something that a constant rests on.
type ground struct {
	decl.Cause
	// inToolchain says that Lean's own library declares it.
	inToolchain bool
	// refuted says why an admitted native assumption did not come out true.
	refuted string
	// replaced is the package's code that runs in place of a definition when it is evaluated.
	replaced []decl.Decl
}

func (g ground) axiom() allowlist.Axiom {
	return allowlist.Axiom{Name: g.Decl.Name.UserFacing(), Toolchain: g.inToolchain, Minted: g.Minter != nil && g.refuted == ""}
}

func (g ground) isAxiom() bool { return g.Kind == decl.CauseAxiom }

// quietAxioms names those of the toolchain to which a policy needs no path.
func quietAxioms(policy allowlist.Policy) []leanname.Name {
	quiet := []leanname.Name{}
	for _, word := range allowlist.Standard {
		if slices.Contains(policy.Admitted, word) {
			quiet = append(quiet, leanname.Of(strings.Split(word, ".")...))
		}
	}
	return quiet
}

// grounds returns the causes in a fixed order. Where the policy admits native
// evaluation, each such assumption is evaluated again, and what the lemmas that
// rewrite its code rest on is added.
func grounds(ctx context.Context, s *facts.Session, causes []decl.Cause, policy allowlist.Policy) ([]ground, error) {
	all := make([]ground, 0, len(causes))
	add := func(c decl.Cause) { all = append(all, ground{Cause: c, inToolchain: s.InToolchain(c.Decl.Module)}) }
	for _, c := range causes {
		add(c)
	}
	sortGrounds(all)
	admitsNative := slices.Contains(policy.Admitted, allowlist.NativeEvaluation)
	for i := 0; admitsNative && i < len(all); i++ {
		if all[i].Minter == nil && all[i].Kind != decl.CauseEvaluates {
			continue
		}
		lemmas, err := vet(ctx, s, &all[i], policy)
		if err != nil {
			return nil, err
		}
		for _, lemma := range lemmas {
			for _, c := range lemma.Causes {
				c.Tainted = all[i].Tainted
				if c.Path != nil {
					c.Path = slices.Concat(all[i].Path, c.Path)
				}
				// In a scan the same cause is kept again, for the declarations that it taints this way.
				at := slices.IndexFunc(all, func(g ground) bool { return g.Kind == c.Kind && g.Decl.Ref == c.Decl.Ref })
				if at < 0 {
					add(c)
				} else {
					all[at].Tainted = slices.Concat(all[at].Tainted, c.Tainted)
				}
			}
		}
	}
	sortGrounds(all)
	return all, nil
}

func sortGrounds(all []ground) {
	slices.SortFunc(all, func(a, b ground) int {
		return cmp.Or(strings.Compare(a.Kind, b.Kind), leanname.Compare(a.Decl.Name, b.Decl.Name), leanname.Compare(a.Decl.Module, b.Decl.Module))
	})
}

// vet evaluates a native assumption again, and returns the lemmas that may rewrite its code.
func vet(ctx context.Context, s *facts.Session, g *ground, policy allowlist.Policy) ([]decl.Constant, error) {
	evaluation, err := s.Evaluate(ctx, g.Decl.Ref)
	if err != nil {
		return nil, err
	}
	if !evaluation.Holds {
		g.refuted = cmp.Or(evaluation.Reason, "it does not come out true")
	}
	code, err := s.Code(ctx, []decl.Ref{g.Decl.Ref})
	if err != nil {
		return nil, err
	}
	g.replaced = slices.DeleteFunc(slices.Clone(code[0].Replaced), func(d decl.Decl) bool { return !s.InRepository(d.Module) })
	var targets []decl.Target
	for _, lemma := range code[0].Lemmas {
		targets = append(targets, decl.Target{Ref: lemma.Ref, Quiet: quietAxioms(policy)})
	}
	return s.Constants(ctx, targets)
}

// assumptionsOf names the axioms among the grounds, sorted.
func assumptionsOf(all []ground) []string {
	names := []string{}
	for _, g := range all {
		if g.isAxiom() {
			names = append(names, nameOf(g.Decl))
		}
	}
	return sortedSet(names)
}

// sortedSet sorts in place and drops repeats. It never returns nil, which JSON would show as null.
func sortedSet(names []string) []string {
	slices.Sort(names)
	return orEmpty(slices.Compact(names))
}

func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}
