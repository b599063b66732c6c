package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"

	"formal/internal/engine"
	"formal/internal/live/daemon"
	"formal/internal/report"
	"formal/internal/report/render"
	"formal/internal/sys/atomicfile"

	"github.com/spf13/pflag"
)

func checkCommand() command {
	return command{
		name:    "check",
		summary: "Hold the package to the promises in its inventory",
		examples: `formal check
formal check --locked --format github     # in CI
formal check --replay all                 # replay Lean's own library too`,
		bind: func(s *session, flags *pflag.FlagSet) action {
			reportPath := bindOutput(flags, "report", "write the JSON report to `FILE` (default .lake/formal-report.json)")
			format := bindFormat(flags, render.Formats...)
			engineFlags := bindEngine(flags)
			flags.BoolVar(&engineFlags.options.Locked, "locked", false, "fail unless every row is sealed")
			engineFlags.bindShard(flags)
			return engineFlags.withEngine(s, func(ctx context.Context, e *engine.Engine, _ []string) error {
				path := cmp.Or(*reportPath, defaultReportPath(e.Root()))
				result, err := daemon.Ask(ctx, e, func(a daemon.Auditor) (*report.Report, error) { return a.Check(ctx) })
				return s.deliverCheck(result, err, path, s.rendering(*format, e.Root(), e.Top()))
			})
		},
	}
}

func defaultReportPath(root string) string { return filepath.Join(root, ".lake", "formal-report.json") }

// deliverCheck writes and prints what a check returned.
func (s *session) deliverCheck(result *report.Report, checkErr error, path string, rendering render.Options) error {
	if result == nil {
		discardReport(path)
		return checkErr
	}
	if err := writeReport(path, result); err != nil {
		return err
	}
	return verdict(cmp.Or(render.Check(s.stdout, result, rendering), checkErr), result.AllFindings())
}

func writeReport(path string, report any) error {
	if path == "" {
		return nil
	}
	data, err := render.JSON(report)
	if err == nil {
		err = atomicfile.Write(path, data)
	}
	if err != nil {
		discardReport(path)
		return fmt.Errorf("write the report: %w", err)
	}
	return nil
}

// discardReport removes an earlier run's report, which a script could take for this run's.
func discardReport(path string) {
	if isReport(path) {
		_ = os.Remove(path)
	}
}

func isReport(path string) bool {
	var key, schema string
	if file, err := os.Open(path); err == nil {
		defer file.Close()
		_, _ = fmt.Fscanf(file, "{\n %q: %q", &key, &schema)
	}
	return schema == report.ReportSchema || schema == report.ScanSchema
}
