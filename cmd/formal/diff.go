package main

import (
	"context"
	"errors"

	"formal/internal/lean/lake"
	"formal/internal/report/render"
	"formal/internal/report/review"

	"github.com/spf13/pflag"
)

func diffCommand() command {
	return command{
		name:    "diff",
		args:    "REV",
		summary: "Show what changed in the promises since a git revision, with no build",
		examples: `
formal diff HEAD
formal diff --merge-base origin/main --format markdown > comment.md`,
		bind: func(s *session, flags *pflag.FlagSet) action {
			format := bindFormat(flags, render.DiffFormats...)
			mergeBase := flags.Bool("merge-base", false, "compare with the commit where this branch left REV")
			return func(ctx context.Context, args []string) error {
				if len(args) != 1 {
					return errors.New("`formal diff` takes one revision\n  for example: formal diff origin/main")
				}
				root, err := lake.FindRoot(s.root)
				if err != nil {
					return err
				}
				report, err := review.Diff(ctx, root, args[0], *mergeBase)
				if err != nil {
					return err
				}
				if err := render.Diff(s.stdout, report, render.Options{Format: *format, Color: s.color()}); err != nil || report.Breaking() == 0 {
					return err
				}
				return errFindings
			}
		},
	}
}
