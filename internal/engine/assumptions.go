package engine

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"formal/allowlist"
	"formal/internal/lean/decl"
	"formal/internal/lean/leanname"
	"formal/internal/rules"
	"formal/internal/sys/lists"
)

// quietAxioms names the toolchain's axioms that a policy admits, and so needs no path to.
func quietAxioms(policy allowlist.Policy) []leanname.Name {
	quiet := []leanname.Name{}
	for _, word := range allowlist.Standard {
		if slices.Contains(policy.Admitted, word) {
			quiet = append(quiet, leanname.Of(strings.Split(word, ".")...))
		}
	}
	return quiet
}

// assumptions returns the causes in a fixed order. Where the policy admits native
// evaluation, each such assumption is evaluated again, and what the lemmas that
// rewrite its code rest on is added.
func (s *Session) assumptions(ctx context.Context, causes []decl.Cause, policy allowlist.Policy) ([]rules.Assumption, error) {
	all := make([]rules.Assumption, 0, len(causes))
	add := func(c decl.Cause) {
		all = append(all, rules.Assumption{Cause: c, InToolchain: s.InToolchain(c.Decl.Module)})
	}
	for _, c := range causes {
		add(c)
	}
	rules.SortAssumptions(all)
	admitsNative := slices.Contains(policy.Admitted, allowlist.NativeEvaluation)
	for i := 0; admitsNative && i < len(all); i++ {
		if all[i].Minter == nil && all[i].Kind != decl.CauseEvaluates {
			continue
		}
		lemmas, err := s.reevaluate(ctx, &all[i], policy)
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
				at := slices.IndexFunc(all, func(a rules.Assumption) bool { return a.Kind == c.Kind && a.Decl.Ref == c.Decl.Ref })
				if at < 0 {
					add(c)
				} else {
					all[at].Tainted = slices.Concat(all[at].Tainted, c.Tainted)
				}
			}
		}
	}
	rules.SortAssumptions(all)
	return all, nil
}

// reevaluate evaluates a native assumption again, and returns the lemmas that may rewrite its code.
func (s *Session) reevaluate(ctx context.Context, a *rules.Assumption, policy allowlist.Policy) ([]decl.Constant, error) {
	evaluation, err := s.Evaluate(ctx, a.Decl.Ref)
	if err != nil {
		return nil, err
	}
	if !evaluation.Holds {
		a.Refuted = cmp.Or(evaluation.Reason, "it does not come out true")
	}
	code, err := s.Code(ctx, decl.CodeQuery{Module: a.Decl.Module, Roots: []decl.Ref{a.Decl.Ref}, Native: true})
	if err != nil {
		return nil, err
	}
	a.Replaced, a.Bodies = s.inRepository(code.Replaced), code.Bodies
	return s.lemmas(ctx, code.Rewrites, policy)
}

func (s *Session) inRepository(decls []decl.Decl) []decl.Decl {
	return lists.Filter(decls, func(d decl.Decl) bool { return s.InRepository(d.Module) })
}

func (s *Session) lemmas(ctx context.Context, rewrites []decl.Rewrite, policy allowlist.Policy) ([]decl.Constant, error) {
	return s.Constants(ctx, lists.Map(rewrites, func(r decl.Rewrite) decl.Target { return decl.Target{Ref: r.Lemma.Ref, Quiet: quietAxioms(policy)} }))
}
