package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"formal/internal/dev/gittest"
	"formal/internal/report"
)

func TestOutputsDoNotReplaceTheUsersFiles(t *testing.T) {
	files := map[string]string{
		"inventory.toml": "x", "formal-baseline.toml": "x", "lakefile.toml": "x", "lake-manifest.json": "{}",
		"docs/adr/A.md": "x", "P/A.lean": "x", "P/Empty.lean": "", "src/bound.go": "x", "cases.schema.json": "{}",
	}
	repo := gittest.New(t)
	repo.Write(files)
	t.Chdir(repo.Dir)
	// A lock that is not there yet would be taken for a damaged one.
	files["inventory.lock"] = ""
	for _, flag := range []string{"check --report", "scan --report", "merge --report", "recheck --report", "recheck --warrant"} {
		for file, text := range files {
			var out strings.Builder
			status := run(t.Context(), append(strings.Fields(flag), file), &out, &out)
			if now, _ := os.ReadFile(file); status != exitCouldNotAudit || !strings.Contains(out.String(), "choose another") || string(now) != text {
				t.Errorf("%s %s: exit %d, and the file holds %q:\n%s", flag, file, status, now, &out)
			}
		}
	}
}

func TestWhatAnOutputMayReplace(t *testing.T) {
	dir := t.TempDir()
	result, empty := filepath.Join(dir, "report"), filepath.Join(dir, "empty")
	if err := writeReport(result, &report.Report{Schema: report.ReportSchema}); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(empty, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	damaged := filepath.Join(dir, "report.json")
	if err := os.WriteFile(damaged, []byte("{"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, path := range []string{"", result, empty, damaged, filepath.Join(dir, "new"), os.DevNull, "/dev/stdout", "../../internal/untrusted/warrant/testdata/v1.json"} {
		if err := mayReplace(path); err != nil {
			t.Errorf("%s: %v", path, err)
		}
	}
}
