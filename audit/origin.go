package audit

import (
	"bytes"
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"formal/internal/lean/lake"
	"formal/internal/sys/proc"
)

// origin says what is being audited. Call it after the build, which may create files.
func (e *Engine) origin(ctx context.Context) Origin {
	toolchain := e.project.Toolchain
	origin := Origin{Toolchain: Toolchain{Pinned: lake.Pin(e.Root()), Resolved: toolchain.Version, Commit: toolchain.Commit}}
	if e.options.Confine != nil {
		return origin
	}
	var status bytes.Buffer
	cmd := exec.Command("git", "--no-optional-locks", "-c", "core.fsmonitor=false", "status", "--porcelain=v2", "--branch",
		"--no-ahead-behind", "--untracked-files=normal", "--", ":(top)", ":(top,exclude,glob)**/.lake/**")
	cmd.Dir, cmd.Stdout = e.Root(), &status
	if proc.Run(ctx, cmd) != nil {
		return origin
	}
	changed := false
	for line := range strings.Lines(status.String()) {
		if commit, ok := strings.CutPrefix(strings.TrimSpace(line), "# branch.oid "); ok && commit != "(initial)" {
			origin.Commit = commit
		}
		changed = changed || !strings.HasPrefix(line, "#")
	}
	origin.WorktreeClean = origin.Commit != "" && !changed
	return origin
}

// toolchainDrift holds the Lean that was resolved, and is installed in dir, to the pin.
func toolchainDrift(t Toolchain, dir string) []Finding {
	colon := strings.LastIndex(t.Pinned, ":")
	publisher, release := t.Pinned[:max(0, colon)], strings.TrimPrefix(t.Pinned[colon+1:], "v")
	// A fork reports the version that it was forked from, so only the folder that elan made for it tells.
	published := slices.Contains([]string{"", "leanprover/lean4", "leanprover/lean4-nightly"}, publisher) ||
		filepath.Base(dir) == strings.NewReplacer("/", "--", ":", "---").Replace(t.Pinned)
	f := Finding{
		Code: CodeProofToolchainDrift, Location: Location{File: "lean-toolchain", Line: 1},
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
	return []Finding{f}
}
