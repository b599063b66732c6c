package recheck

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"formal/internal/lean/lake"
	"formal/internal/report"
	"formal/internal/sys/atomicfile"
	"formal/internal/untrusted/export"
	"formal/internal/untrusted/warrant"
)

// A workspace is the folder of one phase.
type workspace struct {
	*run
	// top holds the repository's files, and root the package's.
	top, root string
	// checkouts is where Lake keeps git dependencies, from the top.
	checkouts string
	// working says that it copies the working tree and its outputs.
	working      bool
	toolchain    *lake.Toolchain
	dependencies []warrant.Dependency
	reused       []prebuiltOutputs
	// requiredByPrebuilt names the dependencies of those in Prebuilt.
	requiredByPrebuilt []string
	writable           []string
	notes              []report.Note
}

func (r *run) newWorkspace(name string, working bool) *workspace {
	top := filepath.Join(r.box.Dir(), name)
	return &workspace{run: r, top: top, root: filepath.Join(top, r.folder), working: working}
}

// packages holds the source of git dependencies, which in .lake would be writable.
func (w *workspace) packages() string { return filepath.Join(w.top, ".lake-packages") }

func (r *run) exportCommit(ctx context.Context, commit string) (*workspace, error) {
	w := r.newWorkspace("commit", false)
	omitted, err := r.repo.Commit(ctx, commit, w.top)
	if err != nil {
		return nil, err
	}
	for _, link := range omitted {
		w.note("LinkOmitted", "the symbolic link `%s` leads to nothing in the commit, and was left out", link)
	}
	if !lake.IsPackage(w.root) {
		return nil, fmt.Errorf("commit %s holds no lakefile in %s\n  commit the package first", commit[:12], r.Root)
	}
	return w, w.prepareBuild(ctx)
}

func (r *run) copyWorktree(ctx context.Context) (*workspace, error) {
	w := r.newWorkspace("worktree", true)
	if err := r.repo.Worktree(ctx, w.top); err != nil {
		return nil, err
	}
	return w, w.prepareBuild(ctx)
}

// prepareBuild adds all that a build needs beside the repository's files. It runs none of the package's code.
func (w *workspace) prepareBuild(ctx context.Context) (err error) {
	if w.root, err = w.inside(w.root); err != nil {
		return err
	}
	// As for elan, a pin above the repository counts; one above the scratch folder must not.
	if err := atomicfile.Write(filepath.Join(w.box.Dir(), lake.PinFile), []byte(lake.Pin(filepath.Dir(w.repo.Dir)))); err != nil {
		return err
	}
	if w.toolchain, err = w.installedToolchain(ctx, w.root); err != nil {
		return err
	}
	if err := w.addPackage(ctx, w.root, w.Root); err != nil {
		return err
	}
	return w.addDependencies(ctx)
}

// addPackage gives the package in dir a folder to build in. In the first phase
// it starts with the outputs of original, the user's own copy of the package.
func (w *workspace) addPackage(ctx context.Context, dir, original string) error {
	folder := filepath.Join(dir, lakeFolder)
	if slices.Contains(w.writable, folder) {
		return nil
	}
	w.writable = append(w.writable, folder)
	if outputs, ok := outputsOf(original); ok && w.working {
		return export.Folder(ctx, outputs, filepath.Join(folder, "build"))
	}
	return os.MkdirAll(folder, 0o755)
}

const lakeFolder = ".lake"

// outputsOf returns a package's build folder, unless a link, which a commit could have planted, leads to it.
func outputsOf(dir string) (string, bool) {
	outputs := filepath.Join(dir, lakeFolder, "build")
	resolved, err := filepath.EvalSymlinks(outputs)
	return outputs, err == nil && resolved == outputs
}

// inside resolves the links on a path, which must exist within the workspace.
func (w *workspace) inside(path string) (string, error) {
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil || !lake.Within(w.top, resolved) {
		return "", fmt.Errorf("%q is not a folder of the commit", w.toUserPaths(path))
	}
	return resolved, nil
}

func (w *workspace) note(kind, format string, args ...any) {
	w.notes = append(w.notes, report.Note{Kind: kind, Message: fmt.Sprintf(format, args...)})
}
