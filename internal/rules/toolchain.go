package rules

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"formal/internal/report"
)

// ToolchainFindings holds the Lean that was resolved, and is installed in dir, to the pin.
func ToolchainFindings(t report.Toolchain, dir string) []report.Finding {
	colon := strings.LastIndex(t.Pinned, ":")
	publisher, release := t.Pinned[:max(0, colon)], strings.TrimPrefix(t.Pinned[colon+1:], "v")
	// A fork reports the version that it was forked from, so only the folder that elan made for it tells.
	published := slices.Contains([]string{"", "leanprover/lean4", "leanprover/lean4-nightly"}, publisher) ||
		filepath.Base(dir) == strings.NewReplacer("/", "--", ":", "---").Replace(t.Pinned)
	f := report.Finding{
		Code: report.CodeProofToolchainDrift, Location: report.Location{File: "lean-toolchain", Line: 1},
		Hint: fmt.Sprintf("pin one release: write leanprover/lean4:v%s to lean-toolchain", t.Resolved),
	}
	switch {
	case published && (release == t.Resolved || strings.HasPrefix(release, "nightly-") && strings.HasSuffix(t.Resolved, "-"+release)):
		return nil
	case t.Pinned == "":
		f.Message = fmt.Sprintf("the package pins no toolchain, and Lean %s was resolved", t.Resolved)
	case !strings.ContainsAny(release, "0123456789"):
		f.Message = fmt.Sprintf("the pin `%s` names no fixed release; today it resolved to Lean %s", t.Pinned, t.Resolved)
	default:
		f.Message = fmt.Sprintf("the package pins `%s`, but Lean %s was resolved", t.Pinned, t.Resolved)
		f.Hint = fmt.Sprintf("install the pinned release (`elan toolchain install %s`) and put it on PATH, or move the pin", t.Pinned)
	}
	return []report.Finding{f}
}
