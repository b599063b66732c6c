package main

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"formal/internal/engine/cache"

	"github.com/spf13/pflag"
)

func cacheCommand() command {
	return command{
		name:    "cache",
		args:    "clean",
		choices: []string{"clean"},
		summary: "Remove the cached results",
		examples: `formal cache clean
formal cache clean --all    # the compiled helpers too`,
		bind: func(s *session, flags *pflag.FlagSet) action {
			all := flags.Bool("all", false, "remove the compiled helpers too")
			return func(_ context.Context, args []string) error {
				if !slices.Equal(args, []string{"clean"}) {
					return errors.New("the cache has one command\n  run `formal cache clean`")
				}
				dir, err := cache.Clean(*all)
				if err == nil {
					fmt.Fprintf(s.stdout, "Removed %s.\n", dir)
				}
				return err
			}
		},
	}
}
