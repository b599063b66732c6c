package rules

import (
	"testing"

	"formal/internal/report"
)

func TestToolchainDrift(t *testing.T) {
	for _, c := range []struct {
		pinned, resolved string
		drifts           bool
	}{
		{"leanprover/lean4:v4.33.0", "4.33.0", false},
		{"leanprover/lean4:4.33.0", "4.33.0", false},
		{"v4.34.0-rc1", "4.34.0-rc1", false},
		{"leanprover/lean4-nightly:nightly-2026-08-01", "4.34.0-nightly-2026-08-01", false},
		{"leanprover/lean4:v4.33.0-rc2", "4.33.0", true},
		{"leanprover/lean4:v4.33", "4.33.0", true},
		{"leanprover/lean4:nightly", "4.34.0-nightly-2026-08-01", true},
		{"ours/lean4:v4.33.0", "4.33.0", false},
		{"theirs/lean4:v4.33.0", "4.33.0", true},
		{"stable", "4.33.0", true},
		{"", "4.33.0", true},
	} {
		findings := ToolchainFindings(report.Toolchain{Pinned: c.pinned, Resolved: c.resolved}, "toolchains/ours--lean4---v4.33.0")
		if drifts := len(findings) == 1 && findings[0].Code == report.CodeProofToolchainDrift; drifts != c.drifts {
			t.Errorf("%q against %q: %v", c.pinned, c.resolved, findings)
		}
	}
}
