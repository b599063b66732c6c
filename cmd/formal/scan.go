package main

import (
	"context"
	"errors"

	"formal/internal/engine"
	"formal/internal/engine/edit"
	"formal/internal/report"
	"formal/internal/report/render"

	"github.com/spf13/pflag"
)

func scanCommand() command {
	return command{
		name:    "scan",
		summary: "Find every sorry and stray axiom, with no inventory",
		examples: `formal scan
formal scan --module Std --replay none
formal scan --allow propext,Quot.sound    # fail on Classical.choice too
formal scan --write-baseline              # tolerate today's holes, and fail on new ones`,
		bind: func(s *session, flags *pflag.FlagSet) action {
			var options engine.ScanOptions
			var writeBaseline, allowNew bool
			flags.StringArrayVar(&options.Modules, "module", nil, "scan `MODULE` and those under it; repeatable (default: the package's libraries and executables)")
			flags.StringSliceVar(&options.Allow, "allow", nil, "the `AXIOMS` to allow, with commas (default: the inventory's, else Lean's standard three)")
			flags.BoolVar(&writeBaseline, "write-baseline", false, "record today's holes and assumptions, or drop those that are fixed")
			flags.BoolVar(&allowNew, "allow-new", false, "let --write-baseline add to an existing baseline")
			reportPath := bindOutput(flags, "report", "also write the JSON report to `FILE`")
			format := bindFormat(flags, render.Formats...)
			engineFlags := bindEngine(flags)
			flags.Lookup("replay").Usage = "the `EXTENT` to which proofs are checked again: none, package, dependencies or all"
			setChoices(flags, "replay", "none", "package", "dependencies", "all")
			engineFlags.bindShard(flags)
			return engineFlags.withEngine(s, func(ctx context.Context, e *engine.Engine, _ []string) error {
				if allowNew && !writeBaseline {
					return errors.New("--allow-new goes with --write-baseline")
				}
				var result *report.ScanReport
				var err error
				if writeBaseline {
					result, err = edit.WriteBaseline(ctx, e, options, allowNew)
				} else {
					result, err = e.Scan(ctx, options)
				}
				if err != nil {
					discardReport(*reportPath)
					return err
				}
				return s.deliverScan(result, *reportPath, s.rendering(*format, e.Root(), e.Top()))
			})
		},
	}
}

func (s *session) deliverScan(result *report.ScanReport, path string, rendering render.Options) error {
	if err := writeReport(path, result); err != nil {
		return err
	}
	return verdict(render.Scan(s.stdout, result, rendering), result.AllFindings())
}
