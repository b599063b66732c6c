package recheck

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"formal/internal/report"
	"formal/internal/text/textfile"
	"formal/inventory"
)

const mismatchHint = "commit or discard the working tree's edits, remove stale outputs with `lake clean`, or save the report again; " +
	"if it remains, the build does not give the same result twice"

// addMismatches adds to second a finding for each constant on which the phases disagree.
func addMismatches(first, second *report.Report, firstName string) {
	unmatched := map[string]report.Constant{}
	for _, c := range first.Constants {
		unmatched[inventory.CanonicalAssumption(c.Name)] = c
	}
	var findings []report.Finding
	for _, c := range second.Constants {
		if before, listed := unmatched[inventory.CanonicalAssumption(c.Name)]; listed {
			findings = append(findings, mismatches(before, c, firstName)...)
		} else {
			findings = append(findings, mismatch(c, fmt.Sprintf("`%s` has a row in the commit, and none in the %s", c.Name, firstName)))
		}
		delete(unmatched, inventory.CanonicalAssumption(c.Name))
	}
	for _, c := range first.Constants {
		if _, left := unmatched[inventory.CanonicalAssumption(c.Name)]; left {
			findings = append(findings, mismatch(c, fmt.Sprintf("`%s` has a row in the %s, and none in the commit", c.Name, firstName)))
		}
	}
	second.Add(findings...)
}

func mismatches(first, second report.Constant, firstName string) (findings []report.Finding) {
	differ := func(what, before, after string) bool {
		if before == after {
			return false
		}
		f := mismatch(second, fmt.Sprintf("the %s of `%s` in the %s and in the rebuilt commit differ", what, second.Name, firstName))
		width := max(len(firstName), len("commit")) + len(":")
		f.Detail = fmt.Sprintf("%-*s %s\n%-*s %s", width, firstName+":", before, width, "commit:", after)
		findings = append(findings, f)
		return true
	}
	// Each of these changes the next, which would then say nothing new.
	_ = differ("statements", statement(first), statement(second)) ||
		differ("statement digests", first.StatementDigest, second.StatementDigest) ||
		differ("digests of the definitions under the statement", first.MeaningDigest, second.MeaningDigest)
	if first.Present && second.Present {
		differ("assumptions", assumptions(first), assumptions(second))
	}
	return findings
}

func statement(c report.Constant) string {
	if !c.Present {
		return "(not declared)"
	}
	return textfile.OneLine(c.StatementElaborated)
}

func assumptions(c report.Constant) string {
	return "[" + strings.Join(slices.Sorted(slices.Values(c.Assumptions)), ", ") + "]"
}

func mismatch(c report.Constant, message string) report.Finding {
	return report.Finding{Code: report.CodeRecheckReportMismatch, Constant: c.Name, Location: cmp.Or(c.Location, c.Row), Message: message, Hint: mismatchHint}
}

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
