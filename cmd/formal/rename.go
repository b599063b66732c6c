package main

import (
	"context"
	"errors"
	"fmt"

	"formal/internal/engine"
	"formal/internal/engine/edit"
	"formal/internal/report"
	"formal/internal/report/render"

	"github.com/spf13/pflag"
)

func renameCommand() command {
	return command{
		name:     "rename",
		args:     "OLD NEW",
		summary:  "Follow a theorem that was renamed, keeping its row and its seal",
		examples: "formal rename Policy.sound Policy.composed_sound",
		bind: func(s *session, flags *pflag.FlagSet) action {
			return bindEngine(flags).withEngine(s, func(ctx context.Context, e *engine.Engine, names []string) error {
				if len(names) != 2 {
					return errors.New("`formal rename` takes the row's name and the theorem's new one\n  see `formal rename --help`")
				}
				if err := edit.Rename(ctx, e, names[0], names[1]); err != nil {
					return err
				}
				return s.say(render.Plain(pasteable(e.Root())("Renamed the row. `formal check` holds the theorem to the same seal.")))
			})
		},
	}
}

func removeCommand() command {
	return command{
		name:     "remove",
		args:     "NAME…",
		summary:  "Withdraw promises: remove their rows and their seals",
		examples: "formal remove Policy.sound",
		bind: func(s *session, _ *pflag.FlagSet) action {
			return (&engineFlags{}).withEngine(s, func(ctx context.Context, e *engine.Engine, names []string) error {
				if len(names) == 0 {
					return errors.New("nothing to remove\n  name a row")
				}
				if err := edit.Remove(ctx, e, names); err != nil {
					return err
				}
				return s.say(render.Plain(pasteable(e.Root())("Removed. `formal diff HEAD` shows what was withdrawn.")))
			})
		},
	}
}

func (s *session) follow(ctx context.Context, e *engine.Engine) error {
	moved, err := edit.Follow(ctx, e)
	if err != nil {
		return err
	}
	return s.say(report.Counted(len(moved), "row followed its theorem", "rows followed their theorems") + " to another module. No drift was accepted.")
}

func (s *session) say(text string) error {
	s.endProgress()
	_, err := fmt.Fprintln(s.stdout, text)
	return err
}
