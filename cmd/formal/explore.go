package main

import (
	"context"

	"formal/internal/model/config"
	"formal/internal/model/gate"

	"github.com/spf13/pflag"
)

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
				return s.runSteps(ctx, gate.ExploreSteps(root, models), *format)
			}
		},
	}
}
