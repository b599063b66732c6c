package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"formal/internal/engine/facts"
	"formal/internal/engine/replay"
	"formal/internal/engine/snapshot"
	"formal/internal/lean/decl"
	"formal/internal/lean/lake"
	"formal/internal/lean/leanname"
	"formal/internal/report"
	"formal/internal/rules"
	"formal/internal/sys/lists"
	"formal/internal/sys/stamp"
)

// A Base is what a solution is built on: the challenge, and the libraries that it may import. Lake has built them.
type Base struct {
	*snapshot.Snapshot
	Toolchain *lake.Toolchain
	Layout    *lake.Layout
	Config    *lake.Config
}

// Base builds a problem's challenge, and further modules, which must not be the package's own.
func (e *Engine) Base(ctx context.Context, problem decl.Problem, libraries []leanname.Name) (*Base, error) {
	return Do(ctx, e, func(pkg *Package) (base *Base, err error) {
		err = pkg.Builder.WithSession(ctx, Need{Modules: slices.Concat(problem.Challenge, libraries)}, func(s *Session) error {
			project := pkg.Builder.project
			base = &Base{Snapshot: s.Snapshot, Toolchain: project.Toolchain}
			if base.Layout, err = project.Layout(ctx); err == nil {
				base.Config, err = project.Config(ctx)
			}
			return cmp.Or(append(lists.Map(problem.Challenge, s.requireBuilt), err)...)
		})
		return base, err
	})
}

// IsOwn reports whether the package itself has a source for a module, so that Lake must not build it for a solution.
func (b *Base) IsOwn(root string, module leanname.Name) bool {
	files := slices.Concat(b.Config.Programs(root)[module], lists.Map(b.Config.Libraries, func(l lake.Library) string {
		return module.File(b.Config.SourceDir(root, l), ".lean")
	}))
	return slices.ContainsFunc(stamp.All(files), stamp.Stamp.Exists)
}

// A Built module is one of a solution's. File is how findings name its source.
type Built struct {
	Name        leanname.Name
	File, Olean string
}

// ReadChallenge returns an error unless the challenge declares all that the problem names.
func (e *Engine) ReadChallenge(ctx context.Context, problem decl.Problem) error {
	return e.withSolution(ctx, problem, nil, nil, func(s *Session) error {
		compiled, err := s.Compiled(ctx)
		if err == nil {
			_, err = compiled.Compare(problem)
		}
		return err
	})
}

// Judge holds a solution to its challenge. libraries are as for Base, and built lists the solution's modules, each after its imports.
func (e *Engine) Judge(ctx context.Context, problem decl.Problem, libraries []leanname.Name, built []Built) (result *report.Judgement, err error) {
	err = e.withSolution(ctx, problem, libraries, built, func(s *Session) error {
		f := &rules.JudgeFacts{Problem: problem, Sources: s.Sources, Kernels: e.pkg.Options.KernelNames()}
		if len(e.pkg.Options.Kernels) == 0 {
			f.Kernels = append(f.Kernels, report.LeanKernel)
		}
		f.Toolchain, _ = e.pkg.Builder.Toolchain()
		if err := s.gatherAnswers(ctx, f); err != nil {
			return err
		}
		result = rules.Judge(f)
		return nil
	})
	return result, err
}

// withSolution gives ask a session of its own, of which only what holds for the trusted modules is kept.
func (e *Engine) withSolution(ctx context.Context, problem decl.Problem, libraries []leanname.Name, built []Built, ask func(*Session) error) error {
	_, err := Do(ctx, e, func(pkg *Package) (any, error) {
		return nil, pkg.Builder.WithSession(ctx, Need{Modules: slices.Concat(problem.Challenge, libraries)}, func(base *Session) error {
			project := pkg.Builder.project
			snap, err := project.WithUntrusted(base.Snapshot, lists.Map(built, func(b Built) snapshot.Module { return snapshot.Module{Name: b.Name, Olean: b.Olean} }))
			if err != nil {
				return err
			}
			kernels := pkg.Options.replay(nil)
			planOf := kernels.Plan
			kernels.Plan = func(m *snapshot.Module) replay.Plan {
				plan := planOf(m)
				plan.Lean = plan.Lean || m.Untrusted && len(pkg.Options.Kernels) == 0
				return plan
			}
			session := facts.NewSession(project, snap, kernels)
			defer session.Close()
			sources := pkg.Files.sourceMap(session)
			for _, b := range built {
				sources.Modules[b.Name] = rules.Module{File: b.File, InRepository: true}
			}
			if err := ask(&Session{Session: session, Sources: &sources, files: pkg.Files}); err != nil {
				return err
			}
			return session.CommitFootprints()
		})
	})
	return err
}

func (s *Session) gatherAnswers(ctx context.Context, f *rules.JudgeFacts) error {
	compiled, err := s.Compiled(ctx)
	if err != nil {
		return err
	}
	comparison, err := compiled.Compare(f.Problem)
	if err != nil {
		return err
	}
	var targets []decl.Target
	var given []*rules.AnswerFacts
	for _, name := range slices.Concat(f.Problem.Holes, f.Problem.Theorems) {
		answer, err := comparison.Answer(ctx, name)
		if err != nil {
			return fmt.Errorf("compare `%s`: %w", name, err)
		}
		a := &rules.AnswerFacts{Answer: answer}
		if f.Answers = append(f.Answers, a); answer.Decl != nil {
			given, targets = append(given, a), append(targets, decl.Target{Ref: answer.Decl.Ref, Quiet: f.Problem.Axioms})
		}
	}
	constants, err := s.Constants(ctx, targets)
	if err != nil {
		return err
	}
	f.Permitted = map[decl.Ref]bool{}
	for i, a := range given {
		a.Unsafe = constants[i].Unsafe
		for _, c := range constants[i].Causes {
			a.Assumptions = append(a.Assumptions, rules.Assumption{Cause: c, InToolchain: s.InToolchain(c.Decl.Module)})
			if _, known := f.Permitted[c.Decl.Ref]; !known && c.Kind == decl.CauseAxiom {
				if f.Permitted[c.Decl.Ref], err = comparison.IsPermitted(ctx, c.Decl.Ref); err != nil {
					return err
				}
			}
		}
		rules.SortAssumptions(a.Assumptions)
	}
	return nil
}
