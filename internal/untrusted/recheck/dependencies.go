package recheck

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"formal/internal/lean/lake"
	"formal/internal/sys/lists"
	"formal/internal/untrusted/export"
	"formal/internal/untrusted/warrant"
)

// addDependencies places each dependency of the manifest, and tells Lake to
// take the git ones as plain folders, so that it has no use for git.
func (w *workspace) addDependencies(ctx context.Context) error {
	m, err := lake.ReadManifest(w.root)
	if err != nil {
		return err
	}
	fromGit := slices.DeleteFunc(slices.Clone(m.Packages), func(d lake.ManifestEntry) bool { return d.Type != "git" })
	if err := w.addGitDependencies(ctx, m.PackagesDir, fromGit); err != nil {
		return err
	}
	for _, d := range m.Packages {
		if d.Type == "git" {
			continue
		}
		dir, err := w.inside(filepath.Join(w.root, d.Dir))
		if err != nil || filepath.IsAbs(d.Dir) {
			return fmt.Errorf("the path dependency %q is at %q, which is not in the commit\n  commit it to this repository, make it a submodule, or require it from git", d.Name, d.Dir)
		}
		if err := w.addPackage(ctx, dir, w.toUserPaths(dir)); err != nil {
			return err
		}
	}
	return nil
}

func (w *workspace) addGitDependencies(ctx context.Context, packagesDir string, all []lake.ManifestEntry) error {
	if err := w.checkPrebuiltNames(all); err != nil || len(all) == 0 {
		return err
	}
	w.checkouts = filepath.Join(w.folder, packagesDir)
	if err := w.linkPackages(); err != nil || filepath.IsAbs(packagesDir) {
		return fmt.Errorf("%s keeps dependencies in %q, which is outside the repository or holds committed files", lake.ManifestFile, packagesDir)
	}
	var overrides lake.Manifest
	var failures []error
	// Those that were named come first, since their manifests name the rest.
	for _, named := range []bool{true, false} {
		for _, d := range all {
			if slices.Contains(w.Prebuilt, d.PlainName()) == named {
				failures = append(failures, w.addGitDependency(ctx, d))
			}
		}
	}
	for _, d := range all {
		overrides.Packages = append(overrides.Packages, lake.ManifestEntry{
			Name: d.Name, Scope: d.Scope, Inherited: d.Inherited, ConfigFile: d.ConfigFile,
			Type: "path", Dir: filepath.Join(packagesDir, d.PlainName(), d.SubDir),
		})
		w.dependencies = append(w.dependencies, warrant.Dependency{Name: d.PlainName(), Commit: d.Rev})
	}
	if err := errors.Join(failures...); err != nil {
		return err
	}
	return overrides.Write(filepath.Join(w.root, lake.OverridesFile))
}

func (w *workspace) checkPrebuiltNames(all []lake.ManifestEntry) error {
	names := lists.Map(all, lake.ManifestEntry.PlainName)
	for _, name := range w.Prebuilt {
		if !slices.Contains(names, name) {
			return fmt.Errorf("--prebuilt: the manifest has no git dependency %q\n  it has %q", name, names)
		}
	}
	return nil
}

// linkPackages makes Lake's folder of dependencies a link to the workspace's.
func (w *workspace) linkPackages() error {
	top, err := os.OpenRoot(w.top)
	if err != nil {
		return err
	}
	defer top.Close()
	if err := top.MkdirAll(filepath.Dir(w.checkouts), 0o755); err != nil {
		return err
	}
	return errors.Join(os.Mkdir(w.packages(), 0o755), top.Symlink(w.packages(), w.checkouts))
}

func (w *workspace) addGitDependency(ctx context.Context, d lake.ManifestEntry) error {
	name := d.PlainName()
	if !filepath.IsLocal(name) || strings.Contains(name, "/") || name == "." || !export.IsHash(d.Rev) || !filepath.IsLocal(filepath.Join(".", d.SubDir)) {
		return fmt.Errorf("%s gives dependency %q a name, revision or subfolder that Lake does not write\n  write it again with `lake update`", lake.ManifestFile, d.Name)
	}
	checkout, err := w.checkoutOf(ctx, filepath.Join(w.checkouts, name), d)
	if err != nil {
		return err
	}
	head, err := checkout.Resolve(ctx, "HEAD")
	current := err == nil && head.Commit == d.Rev
	// What a prebuilt dependency requires is reused too, where it has been built.
	_, built := outputsOf(filepath.Join(checkout.Dir, d.SubDir))
	prebuilt := slices.Contains(w.Prebuilt, name) || slices.Contains(w.requiredByPrebuilt, name) && built && current
	top := filepath.Join(w.packages(), name)
	if w.working && current && !prebuilt {
		err = checkout.Worktree(ctx, top)
	} else {
		_, err = checkout.Commit(ctx, d.Rev, top)
	}
	if err != nil {
		return fmt.Errorf("dependency %q: %w", name, err)
	}
	dir, err := w.inside(filepath.Join(top, d.SubDir))
	if err != nil {
		return err
	}
	original := filepath.Join(checkout.Dir, d.SubDir)
	if !prebuilt {
		return w.addPackage(ctx, dir, original)
	}
	return w.reuse(prebuiltOutputs{name: name, commit: d.Rev, sources: top}, dir, original, current)
}

// checkoutOf returns the user's checkout at path, if it has d's revision.
func (w *workspace) checkoutOf(ctx context.Context, path string, d lake.ManifestEntry) (*export.Repository, error) {
	source := d.URL
	if parsed, err := url.Parse(source); err == nil && parsed.User != nil {
		source = parsed.Redacted()
	}
	dir := export.ShellWord(filepath.Join(w.repo.Dir, path))
	// Not `lake update`, which would run the package's code outside the sandbox.
	fetch := fmt.Sprintf("git clone -- %s %s && git -C %[2]s checkout --detach %s", export.ShellWord(source), dir, d.Rev)
	checkout, err := w.repo.Nested(ctx, path)
	if err == nil {
		fetch = fmt.Sprintf("git -C %s fetch -- %s %s", dir, export.ShellWord(source), d.Rev)
		_, err = checkout.Resolve(ctx, d.Rev)
	}
	if errors.Is(err, export.ErrAbsent) {
		err = fmt.Errorf("dependency %q is not on this machine at commit %s, and a recheck fetches nothing\n  run `%s`", d.PlainName(), d.Rev, fetch)
	}
	return checkout, err
}
