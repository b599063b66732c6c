package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"formal/internal/lean/lake"
	"formal/internal/report"
	"formal/internal/report/render"
	"formal/internal/text/textfile"

	"github.com/spf13/pflag"
)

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
