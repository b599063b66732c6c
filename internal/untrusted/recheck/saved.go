package recheck

import (
	"encoding/json"
	"fmt"

	"formal/internal/report"
	"formal/internal/text/textfile"
)

const maxReportSize = 1 << 30

// loadReport reads the report that stands in for the first phase.
func loadReport(path string) (*report.Report, error) {
	const hint = "\n  write one with `formal check --report FILE`"
	data, err := textfile.Read(path, maxReportSize)
	if err != nil {
		return nil, fmt.Errorf("--against: %w%s", err, hint)
	}
	var result report.Report
	switch err := json.Unmarshal([]byte(textfile.Text(data)), &result); {
	case err != nil:
		return nil, fmt.Errorf("%s is not a report: %w%s", path, err, hint)
	case result.Schema != report.ReportSchema:
		return nil, fmt.Errorf("%s is not a report of a check: its schema is %q, not %q%s", path, result.Schema, report.ReportSchema, hint)
	case result.Shard != nil:
		return nil, fmt.Errorf("%s holds one shard of a report\n  join the shards with `formal merge`", path)
	}
	return &result, nil
}
