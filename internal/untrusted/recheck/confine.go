package recheck

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"formal/internal/lean/lake"
	"formal/internal/sys/lists"
	"formal/internal/untrusted/sandbox"
)

// readPolicy is what every process of a phase gets, and all that the helper gets.
func (w *workspace) readPolicy() sandbox.Policy {
	read := append([]string{w.top}, lists.Map(w.reused, func(outputs prebuiltOutputs) string { return outputs.dir })...)
	return sandbox.Policy{
		Read: append(read, w.toolchain.Folders()...),
		Env: []string{
			"PATH=" + filepath.Join(w.toolchain.Dir, "bin") + ":/usr/bin:/bin",
			"TMPDIR=" + w.tempFolder(),
			"LANG=C.UTF-8",
			// Lake neither downloads outputs nor looks for them in a shared cache.
			"LAKE_NO_CACHE=true", "LAKE_CACHE_DIR=", "LAKE_RESTORE_ARTIFACTS=true",
		},
	}
}

func (w *workspace) tempFolder() string { return filepath.Join(w.root, lakeFolder, "tmp") }

func (w *workspace) buildPolicy(more ...string) sandbox.Policy {
	policy := w.readPolicy()
	policy.Write = slices.Concat(w.writable, more)
	return policy
}

// configure asks Lake what only the lakefiles know. It is the first to run the package's code.
func (w *workspace) configure(ctx context.Context) error {
	if err := w.scrub(ctx, w.readPolicy()); err != nil {
		return err
	}
	if err := os.MkdirAll(w.tempFolder(), 0o755); err != nil {
		return err
	}
	if err := w.supplyManifest(ctx); err != nil {
		return err
	}
	layout, err := w.lake(w.buildPolicy()).Layout(ctx)
	if err != nil {
		return err
	}
	if err := w.box.WaitForWriters(ctx); err != nil {
		return err
	}
	for _, dir := range layout.SourceDirs {
		if !lake.Within(w.top, dir) {
			return fmt.Errorf("the source folder %q is outside the repository", dir)
		}
	}
	return w.addBuildFolders(layout.LibDirs)
}

func (w *workspace) lake(policy sandbox.Policy) *lake.Workspace {
	confine := func(cmd *exec.Cmd) (*exec.Cmd, error) { return w.box.Command(cmd, policy) }
	return &lake.Workspace{Root: w.root, Toolchain: w.toolchain, Confine: confine}
}

// supplyManifest lets Lake write a manifest that is absent, which it can do for path dependencies.
func (w *workspace) supplyManifest(ctx context.Context) error {
	path := filepath.Join(w.root, lake.ManifestFile)
	if _, err := os.Stat(path); !errors.Is(err, os.ErrNotExist) {
		return err
	}
	if err := (lake.Manifest{}).Write(path); err != nil {
		return err
	}
	if err := w.lake(w.buildPolicy(path)).Update(ctx); err != nil {
		return fmt.Errorf("there is no %s, and none can be made in the sandbox: %w\n  if the package has dependencies, commit its manifest", lake.ManifestFile, err)
	}
	if err := w.box.WaitForWriters(ctx); err != nil {
		return err
	}
	return w.addDependencies(ctx)
}

// addBuildFolders makes room for packages that build outside .lake. The lakefile
// chooses them, so only a new folder in the workspace is granted.
func (w *workspace) addBuildFolders(libraries []string) error {
	for _, library := range libraries {
		folder := filepath.Clean(strings.TrimSuffix(library, "/lib/lean"))
		if slices.ContainsFunc(w.writable, func(dir string) bool { return lake.Within(dir, folder) }) {
			continue
		}
		if _, err := os.Lstat(folder); !errors.Is(err, os.ErrNotExist) || !w.wouldBeInside(folder) {
			return fmt.Errorf("the build folder %q is outside the repository, or holds committed files\n  build in a folder of its own, such as the default .lake/build", w.toUserPaths(folder))
		}
		if err := os.MkdirAll(folder, 0o755); err != nil {
			return err
		}
		w.writable = append(w.writable, folder)
	}
	return nil
}

func (w *workspace) wouldBeInside(path string) bool {
	for lake.Within(w.top, path) {
		if _, err := os.Lstat(path); err == nil {
			_, err := w.inside(path)
			return err == nil
		}
		path = filepath.Dir(path)
	}
	return false
}
