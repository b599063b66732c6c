package recheck

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"

	"formal/internal/lean/lake"
	"formal/internal/untrusted/export"
)

// installedToolchain finds the Lean for the package in root without running
// elan, which would download what a pin names, or run a folder that it points to.
func (r *run) installedToolchain(ctx context.Context, root string) (*lake.Toolchain, error) {
	pin := lake.Pin(root)
	if named, _ := regexp.MatchString(`^(([\w-]+/[\w.-]+:)?\w[\w.+-]*)?$`, pin); !named {
		return nil, fmt.Errorf("lean-toolchain holds %.80q, which names no release; a recheck follows no path\n  pin a release, such as leanprover/lean4:v4.33.0", pin)
	}
	candidates := []string{filepath.Join(lake.ElanDir(pin), "bin", "lean")}
	if lean, err := exec.LookPath("lean"); err == nil {
		candidates = append(candidates, lean)
	}
	for _, lean := range candidates {
		lean, err := filepath.EvalSymlinks(lean)
		if err != nil {
			continue
		}
		dir := filepath.Dir(filepath.Dir(lean))
		if _, err := os.Stat(filepath.Join(dir, "lib", "lean", "Init.olean")); err != nil {
			continue // elan's proxy, or another wrapper
		}
		if err := r.refuseCommitted(ctx, dir); err != nil {
			return nil, err
		}
		return lake.OpenToolchain(ctx, dir)
	}
	return nil, fmt.Errorf("the toolchain %q is not installed, and a recheck fetches nothing\n  run `elan toolchain install %s`, or put that Lean's bin folder on PATH", pin, export.ShellWord(pin))
}

// refuseCommitted fails for a toolchain that came with the repository or one of its dependencies.
func (r *run) refuseCommitted(ctx context.Context, dir string) error {
	path, err := filepath.Rel(r.repo.Dir, dir)
	if err != nil || !filepath.IsLocal(path) {
		return err
	}
	own, err := r.repo.Untracked(ctx, path)
	if err != nil || (own && lake.RepositoryTop(dir) == r.repo.Dir) {
		return err
	}
	return fmt.Errorf("the toolchain in %s is a part of the repository under audit\n  install Lean outside it, and take this one off PATH", dir)
}
