package main

import (
	"context"
	"errors"

	"formal/audit"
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
			var options audit.ScanOptions
			flags.StringArrayVar(&options.Modules, "module", nil, "scan `MODULE` and those under it; repeatable (default: the package's libraries and executables)")
			flags.StringSliceVar(&options.Allow, "allow", nil, "the `AXIOMS` to allow, with commas (default: the inventory's, else Lean's standard three)")
			flags.BoolVar(&options.WriteBaseline, "write-baseline", false, "record today's holes and assumptions, or drop those that are fixed")
			flags.BoolVar(&options.AllowNew, "allow-new", false, "let --write-baseline add to an existing baseline")
			reportPath := bindOutput(flags, "report", "also write the JSON report to `FILE`")
			format := bindFormat(flags, render.Formats...)
			engineFlags := bindEngine(flags)
			flags.Lookup("replay").Usage = "the `EXTENT` of kernel replay: none, package, dependencies or all"
			engineFlags.bindShard(flags)
			return func(ctx context.Context, _ []string) error {
				if options.AllowNew && !options.WriteBaseline {
					return errors.New("--allow-new goes with --write-baseline")
				}
				engine, err := engineFlags.open(ctx, s)
				if err != nil {
					return err
				}
				defer engine.Close()
				report, err := engine.Scan(ctx, options)
				if err != nil {
					discardReport(*reportPath)
					return err
				}
				return s.deliverScan(report, *reportPath, s.rendering(*format, engine.Root(), engine.Top()))
			}
		},
	}
}

func (s *session) deliverScan(report *audit.ScanReport, path string, rendering render.Options) error {
	if err := writeReport(path, report); err != nil {
		return err
	}
	return verdict(render.Scan(s.stdout, report, rendering), report.AllFindings())
}
