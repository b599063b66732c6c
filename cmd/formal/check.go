package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"formal/internal/engine"
	"formal/internal/lean/lake"
	"formal/internal/live/daemon"
	"formal/internal/report"
	"formal/internal/report/render"
	"formal/internal/sys/atomicfile"
	"formal/internal/text/textfile"

	"github.com/spf13/pflag"
)

func checkCommand() command {
	return command{
		name:    "check",
		summary: "Hold the package to the promises in its inventory",
		examples: `formal check
formal check --locked --format github     # in CI
formal check --replay all                 # check Lean's own library too`,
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

const maxReportSize = 1 << 30

func mergeCommand() command {
	return command{
		name:    "merge",
		args:    "REPORT…",
		summary: "Join the reports of the shards of a check or a scan",
		examples: `formal check --shard 1/2 --report one.json    # and 2/2 on another machine
formal merge one.json two.json --report whole.json`,
		bind: func(s *session, flags *pflag.FlagSet) action {
			reportPath := bindOutput(flags, "report", "write the joined JSON report to `FILE`")
			format := bindFormat(flags, render.Formats...)
			return func(_ context.Context, paths []string) error {
				checks, scans, err := readShards(paths)
				if err != nil {
					return err
				}
				// Merging needs no package; one only makes paths relative to its repository.
				root, _ := lake.FindRoot(s.root)
				rendering := s.rendering(*format, root, lake.RepositoryTop(root))
				if len(scans) == 0 {
					result, err := report.Merge(checks)
					return s.deliverCheck(result, err, *reportPath, rendering)
				}
				result, err := report.MergeScans(scans)
				if err != nil {
					return err
				}
				return s.deliverScan(result, *reportPath, rendering)
			}
		},
	}
}

func readShards(paths []string) (checks []*report.Report, scans []*report.ScanReport, err error) {
	for _, path := range paths {
		data, err := textfile.Read(path, maxReportSize)
		if err != nil {
			return nil, nil, err
		}
		data = []byte(textfile.Text(data))
		var head struct{ Schema string }
		switch err = json.Unmarshal(data, &head); {
		case err != nil:
		case head.Schema == report.ReportSchema:
			checks = append(checks, &report.Report{})
			err = json.Unmarshal(data, checks[len(checks)-1])
		case head.Schema == report.ScanSchema:
			scans = append(scans, &report.ScanReport{})
			err = json.Unmarshal(data, scans[len(scans)-1])
		default:
			err = fmt.Errorf("its schema is %q", head.Schema)
		}
		if err != nil {
			return nil, nil, fmt.Errorf("%s is not a report of `formal check` or `formal scan`: %w", path, err)
		}
	}
	if len(checks) > 0 && len(scans) > 0 {
		return nil, nil, errors.New("reports of a check cannot be merged with those of a scan")
	}
	return checks, scans, nil
}
