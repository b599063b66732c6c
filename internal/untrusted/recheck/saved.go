package recheck

import (
	"encoding/json"
	"fmt"

	"formal/audit"
	"formal/internal/text/textfile"
)

const maxReportSize = 1 << 30

// loadReport reads the report that stands in for the first phase.
func loadReport(path string) (*audit.Report, error) {
	const hint = "\n  write one with `formal check --report FILE`"
	data, err := textfile.Read(path, maxReportSize)
	if err != nil {
		return nil, fmt.Errorf("--against: %w%s", err, hint)
	}
	var report audit.Report
	switch err := json.Unmarshal([]byte(textfile.Text(data)), &report); {
	case err != nil:
		return nil, fmt.Errorf("%s is not a report: %w%s", path, err, hint)
	case report.Schema != audit.ReportSchema:
		return nil, fmt.Errorf("%s is not a report of a check: its schema is %q, not %q%s", path, report.Schema, audit.ReportSchema, hint)
	case report.Shard != nil:
		return nil, fmt.Errorf("%s holds one shard of a report\n  join the shards with `formal merge`", path)
	}
	return &report, nil
}
