package main

import (
	"context"
	"errors"
	"math/rand/v2"

	"formal/internal/engine"
	"formal/internal/lean/lake"
	"formal/internal/model/config"
	"formal/internal/model/differential"
	"formal/internal/model/gate"
	"formal/internal/report"
	"formal/internal/report/outcome"
	"formal/internal/report/render"

	"github.com/spf13/pflag"
)

func gateCommand() command {
	return command{
		name:    "gate",
		summary: "Run check, scan, explore and differential on every package of the repository",
		examples: `formal gate --locked        # in CI, and before a push
formal gate --plan          # what would run
formal gate --root formal   # one package`,
		bind: func(s *session, flags *pflag.FlagSet) action {
			planOnly := flags.Bool("plan", false, "print what would run, and run nothing")
			seed := bindSeed(flags)
			format := bindFormat(flags, render.Formats...)
			engineFlags := bindEngine(flags)
			flags.BoolVar(&engineFlags.options.Locked, "locked", false, "fail unless every row is sealed")
			return func(ctx context.Context, _ []string) error {
				top, roots, err := s.gatedPackages()
				if err != nil {
					return err
				}
				plan, err := gate.Plan(top, roots, gate.Auditors{Check: s.checker(engineFlags), Scan: s.scanner(engineFlags)}, differential.Options{Seed: seed()})
				switch {
				case err != nil:
					return err
				case !*planOnly:
					return s.runSteps(ctx, top, plan, *format)
				case *format == "json":
					return render.WriteJSON(s.stdout, map[string]any{"schema": gate.PlanSchema, "steps": plan})
				}
				return render.Table(s.stdout, gate.PlanRows(plan))
			}
		},
	}
}

// gatedPackages returns the package of --root, or else those of the repository.
func (s *session) gatedPackages() (top string, roots []string, err error) {
	if s.root != "" {
		top, err = lake.FindRoot(s.root)
		return top, []string{top}, err
	}
	if top, err = realPath("."); err != nil {
		return "", nil, err
	}
	// Outside a repository, a package's own folder is the top.
	if root, ok := lake.Enclosing(top); ok && lake.RepositoryTop(root) == root {
		top = root
	}
	top = lake.RepositoryTop(top)
	roots, err = gate.Packages(top)
	return top, roots, err
}

// checker checks a package as `formal check` does, but prints nothing.
func (s *session) checker(flags *engineFlags) func(context.Context, string) (*report.Report, error) {
	return func(ctx context.Context, root string) (*report.Report, error) {
		e, err := flags.open(s, root)
		if err != nil {
			return nil, err
		}
		defer e.Close()
		result, err := e.Check(ctx)
		if result == nil {
			discardReport(defaultReportPath(root))
			return nil, err
		}
		return result, errors.Join(err, writeReport(defaultReportPath(root), result))
	}
}

func (s *session) scanner(flags *engineFlags) func(context.Context, string) (*report.ScanReport, error) {
	return func(ctx context.Context, root string) (*report.ScanReport, error) {
		e, err := flags.open(s, root)
		if err != nil {
			return nil, err
		}
		defer e.Close()
		return e.Scan(ctx, engine.ScanOptions{})
	}
}

func (s *session) loadConfig() (root string, file *config.File, err error) {
	if root, err = lake.FindRoot(s.root); err == nil {
		file, err = config.Load(root)
	}
	return root, file, err
}

// runSteps runs a plan and prints its results.
func (s *session) runSteps(ctx context.Context, top string, plan []gate.Step, format string) error {
	result, err := gate.Run(ctx, outcome.Workspace{Progress: s.progress, Log: s.logger()}, plan)
	if err != nil {
		return err
	}
	findings, unfinished := result.Findings(pasteable), result.Err(withPasteableHints)
	steps := render.Steps{Result: result, Findings: findings, Rows: result.Rows(), Passed: result.Passed, Summary: result.Summary(), Unfinished: unfinished != nil}
	rendering := s.rendering(format, top, lake.RepositoryTop(top))
	rendering.Hint = nil // each finding has its own package
	return verdict(errors.Join(render.Gate(s.stdout, steps, rendering), unfinished), findings)
}

func exploreCommand() command {
	return command{
		name:    "explore",
		args:    "[MODEL…]",
		summary: "Evaluate a model's invariants on every state within a bound",
		examples: `formal explore                     # every model in formal.toml
formal explore log --format json   # one model, with its counts`,
		bind: func(s *session, flags *pflag.FlagSet) action {
			format := bindFormat(flags, "text", "json")
			return func(ctx context.Context, names []string) error {
				root, file, err := s.loadConfig()
				if err != nil {
					return err
				}
				models, err := config.Select(file.Explore, "explore", names)
				if err != nil {
					return err
				}
				return s.runSteps(ctx, root, gate.ExploreSteps(root, models), *format)
			}
		},
	}
}

func differentialCommand() command {
	return command{
		name:    "differential",
		args:    "[SUITE…]",
		summary: "Compare the Lean model's decisions with the code's on generated cases",
		examples: `formal differential                     # every suite in formal.toml, with a new seed
formal differential policy --seed 42    # repeat a run
formal differential --cases 0           # go on until the budget is spent`,
		bind: func(s *session, flags *pflag.FlagSet) action {
			seed := bindSeed(flags)
			cases := flags.Uint32("cases", 0, "draw `N` cases, or with 0 as many as the budget allows (default: as configured)")
			isolate := flags.Bool("isolate", false, "start the deciders afresh for every case")
			format := bindFormat(flags, "text", "json")
			return func(ctx context.Context, names []string) error {
				root, file, err := s.loadConfig()
				if err != nil {
					return err
				}
				suites, err := config.Select(file.Differential, "differential", names)
				if err != nil {
					return err
				}
				for i := 0; flags.Changed("cases") && i < len(suites); i++ {
					suites[i].Cases = int(*cases)
				}
				return s.runSteps(ctx, root, gate.DifferentialSteps(root, suites, differential.Options{Seed: seed(), Isolate: *isolate}), *format)
			}
		},
	}
}

// bindSeed returns the given seed, or a new one that is short enough to type.
func bindSeed(flags *pflag.FlagSet) func() uint64 {
	seed := flags.Uint64("seed", 0, "draw the cases from seed `N` (default: a new one)")
	return func() uint64 {
		if flags.Changed("seed") {
			return *seed
		}
		return uint64(rand.Uint32())
	}
}
