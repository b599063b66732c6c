package main

import (
	"context"
	"errors"

	"formal/internal/engine"
	"formal/internal/live/daemon"
	"formal/internal/report"
	"formal/internal/report/render"

	"github.com/spf13/pflag"
)

func whyCommand() command {
	return command{
		name:    "why",
		args:    "NAME [ASSUMPTION]",
		summary: "Show what a constant states, what it rests on, and by which path",
		examples: `formal why Policy.sound
formal why Policy.sound Classical.choice
formal why Policy.sound --format mermaid`,
		bind: func(s *session, flags *pflag.FlagSet) action {
			module := flags.String("module", "", "the `MODULE` that declares NAME, where several do")
			format := bindFormat(flags, render.WhyFormats...)
			engineFlags := bindEngine(flags)
			return engineFlags.withEngine(s, func(ctx context.Context, e *engine.Engine, args []string) error {
				if len(args) < 1 || len(args) > 2 {
					return errors.New("`formal why` takes a constant, and perhaps one assumption\n  see `formal why --help`")
				}
				explanation, err := daemon.Ask(ctx, e, func(a daemon.Auditor) (*report.Explanation, error) { return a.Why(ctx, args[0], *module) })
				if err == nil && len(args) == 2 {
					err = explanation.Only(args[1])
				}
				if err != nil {
					return err
				}
				// An explanation is an answer, not a verdict, so a hole in it exits 0.
				return render.Why(s.stdout, explanation, s.rendering(*format, e.Root(), e.Top()))
			})
		},
	}
}
