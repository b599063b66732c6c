package engine

import (
	"bytes"
	"context"
	"fmt"
	"os/exec"
	"strings"
	"sync"

	"formal/internal/lean/lake"
	"formal/internal/report"
	"formal/internal/sys/lists"
	"formal/internal/sys/proc"
	"formal/inventory"
)

// lockPins says what the lock records of the session's Lean and dependencies.
func (b *Builder) lockPins() inventory.Pins {
	manifest, _ := lake.ReadManifest(b.options.Root) // the build has reported a damaged one
	var commits []string
	for _, entry := range manifest.Packages {
		if entry.Rev != "" {
			commits = append(commits, fmt.Sprintf("%s %.12s", entry.PlainName(), entry.Rev))
		}
	}
	return inventory.Pins{Toolchain: b.project.Toolchain.Version, Dependencies: strings.Join(lists.SortedSet(commits), ", ")}
}

// Toolchain describes the Lean of the current session, and says where it is installed.
func (b *Builder) Toolchain() (_ report.Toolchain, dir string) {
	t := b.project.Toolchain
	return report.Toolchain{Pinned: lake.Pin(b.options.Root), Resolved: t.Version, Commit: t.Commit}, t.Dir
}

// withOrigin is WithSession that asks git, meanwhile, what is being audited. That waits for the build, which may create files.
func (b *Builder) withOrigin(ctx context.Context, need Need, origin *report.Origin, ask func(*Session) error) error {
	return b.WithSession(ctx, need, func(s *Session) error {
		origin.Toolchain, _ = b.Toolchain()
		var git sync.WaitGroup
		defer git.Wait()
		if b.options.Confine == nil {
			git.Go(func() { origin.Commit, origin.WorktreeClean = gitStatus(ctx, b.options.Root) })
		}
		return ask(s)
	})
}

func gitStatus(ctx context.Context, dir string) (commit string, clean bool) {
	var status bytes.Buffer
	cmd := exec.Command("git", "--no-optional-locks", "-c", "core.fsmonitor=false", "status", "--porcelain=v2", "--branch",
		"--no-ahead-behind", "--untracked-files=normal", "--", ":(top)", ":(top,exclude,glob)**/.lake/**")
	cmd.Dir, cmd.Stdout = dir, &status
	if proc.Run(ctx, cmd) != nil {
		return "", false
	}
	changed := false
	for line := range strings.Lines(status.String()) {
		if oid, ok := strings.CutPrefix(strings.TrimSpace(line), "# branch.oid "); ok && oid != "(initial)" {
			commit = oid
		}
		changed = changed || !strings.HasPrefix(line, "#")
	}
	return commit, commit != "" && !changed
}
