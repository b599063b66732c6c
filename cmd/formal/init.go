package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"formal/internal/engine"
	"formal/internal/engine/edit"
	"formal/internal/engine/resolve"
	"formal/internal/report"
	"formal/internal/report/render"

	"github.com/spf13/pflag"
)

func initCommand() command {
	return command{
		name:    "init",
		summary: "Write a first inventory and a baseline of today's holes, and set up git's merges",
		examples: `formal init
formal init --workflow OWNER/formal@COMMIT    # also a GitHub workflow`,
		bind: func(s *session, flags *pflag.FlagSet) action {
			workflow := flags.String("workflow", "", "also write a GitHub workflow that uses `ACTION`, such as OWNER/formal@COMMIT")
			return bindEngine(flags).withEngine(s, func(ctx context.Context, e *engine.Engine, _ []string) error {
				result, err := edit.Init(ctx, e, *workflow)
				if err != nil {
					return err
				}
				if _, err := os.Stat(filepath.Join(e.Top(), ".git")); err == nil && len(result.Findings) == 0 {
					if err := resolve.Install(ctx, e.Top()); err != nil {
						_ = s.say(render.Plain("Git's merge driver was not set up: " + err.Error()))
					} else {
						_ = s.say(installedNote)
					}
				}
				return s.printInit(result, s.rendering("text", e.Root(), e.Top()))
			})
		},
	}
}

func (s *session) printInit(result *edit.InitResult, rendering render.Options) error {
	if len(result.Findings) > 0 {
		err := render.Findings(s.stdout, result.Findings, rendering)
		fmt.Fprintln(s.stdout, "Nothing was written. No baseline tolerates these findings, so fix them first.")
		return verdict(err, result.Findings)
	}
	for _, file := range result.Written {
		fmt.Fprintf(s.stdout, "Wrote %s.\n", render.Plain(file))
	}
	for _, file := range result.Kept {
		fmt.Fprintf(s.stdout, "Kept %s, which exists.\n", render.Plain(file))
	}
	if result.Tolerated > 0 {
		fmt.Fprintf(s.stdout, "The baseline tolerates %s; a scan fails on new ones.\n", report.Count(result.Tolerated, "root cause"))
	}
	what := "--pending NAME"
	if result.HasBlueprint {
		what = "--blueprint"
	}
	_, err := fmt.Fprintln(s.stdout, render.Plain(rendering.Hint("Next, promise theorems, proved or not: `formal add "+what+" --negative TEXT`")))
	return err
}

const (
	narrowedScanNote = "A scan allowed `Classical.choice` until now. From here on it allows only what the inventory admits, so classical proofs fail.\n"
	admitChoiceHint  = "To admit it: `formal add --admit Classical.choice --reason TEXT`"
)
