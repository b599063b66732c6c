package main

import (
	"context"
	"errors"

	"formal/internal/lean/lake"
	"formal/internal/model/gate"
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
			approved := flags.String("approved", "", "pass if the changes are exactly those that have this `DIGEST`")
			return func(ctx context.Context, args []string) error {
				if len(args) != 1 {
					return errors.New("`formal diff` takes one revision\n  for example: formal diff origin/main")
				}
				report, err := s.diff(ctx, args[0], *mergeBase)
				if err != nil {
					return err
				}
				report.Approve(*approved)
				options := render.Options{Format: *format, Color: s.color()}
				if root, err := lake.FindRoot(s.root); err == nil && s.root != "" {
					options.Hint = pasteable(root)
				}
				if err := render.Diff(s.stdout, report, options); err != nil || report.Passed() {
					return err
				}
				return errFindings
			}
		},
	}
}

func (s *session) diff(ctx context.Context, rev string, mergeBase bool) (*review.Report, error) {
	top, roots, err := s.promisingPackages()
	if err != nil {
		return nil, err
	}
	if top != "" {
		return review.DiffAll(ctx, top, roots, gate.IsSkipped, rev, mergeBase)
	}
	root, err := lake.FindRoot(s.root)
	if err != nil {
		return nil, err
	}
	return review.Diff(ctx, root, rev, mergeBase)
}
