package main

import (
	"context"
	"math/rand/v2"

	"formal/internal/model/config"
	"formal/internal/model/differential"
	"formal/internal/model/gate"

	"github.com/spf13/pflag"
)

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
				return s.runSteps(ctx, gate.DifferentialSteps(root, suites, differential.Options{Seed: seed(), Isolate: *isolate}), *format)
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
