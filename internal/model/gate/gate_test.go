package gate

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"formal/internal/dev/leantest"
	"formal/internal/model/differential"
	"formal/internal/report"
	"formal/internal/report/outcome"
	"formal/internal/sys/lists"
)

func TestEveryPackageIsCheckedWhateverBecomesOfTheOthers(t *testing.T) {
	top := t.TempDir()
	for _, dir := range []string{"broken", "fails", "passes", "testdata/p", ".hidden"} {
		leantest.Write(t, filepath.Join(top, dir), map[string]string{"lakefile.toml": leantest.Lakefile, "inventory.toml": ""})
	}
	roots, err := Packages(top)
	if err != nil {
		t.Fatal(err)
	}
	plan, err := Plan(top, roots, Auditors{Check: func(_ context.Context, root string) (*report.Report, error) {
		switch filepath.Base(root) {
		case "broken":
			return nil, errors.New("no toolchain")
		case "fails":
			return &report.Report{Findings: []report.Finding{{Code: report.CodeProofToolchainDrift, Location: report.Location{File: "lean-toolchain"}}}}, nil
		}
		return &report.Report{}, nil
	}}, differential.Options{})
	if err != nil {
		t.Fatal(err)
	}
	result, err := Run(t.Context(), outcome.Workspace{}, plan)
	if err != nil {
		t.Fatal(err)
	}
	statuses := lists.Map(result.Steps, func(s StepResult) Status { return s.Status })
	if result.Passed || !slices.Equal(statuses, []Status{Unfinished, Failed, Passed}) || result.Findings(func(string) func(string) string { return strings.Clone })[0].Location.File != "fails/lean-toolchain" ||
		fmt.Sprint(result.Err(func(err error, _ string) error { return err })) != "broken: check: no toolchain" {
		t.Errorf("got %+v", result)
	}
}

func TestAnEmptyPlanIsNoPass(t *testing.T) {
	if result, err := Run(t.Context(), outcome.Workspace{}, nil); err != nil || result.Passed {
		t.Errorf("got %+v, %v", result, err)
	}
}
