package recheck

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"formal/internal/lean/lake"
	"formal/internal/sys/lists"
)

// prebuiltOutputs are those of a dependency that is not rebuilt.
type prebuiltOutputs struct {
	name, commit string
	// dir is where the user keeps them, and link where Lake finds them.
	dir, link string
	// sources is the dependency's folder in the workspace.
	sources string
}

func (p prebuiltOutputs) unusable(how string) error {
	return fmt.Errorf("--prebuilt: %s holds %s outputs of commit %s of %q\n"+
		"  download them (for Mathlib and what it requires, `lake exe cache get`), or run `lake build` in its checkout at that commit; or leave out --prebuilt", p.dir, how, p.commit, p.name)
}

// reuse gives the package in dir the outputs of original, the user's checkout. current says that that is at the right commit.
func (w *workspace) reuse(p prebuiltOutputs, dir, original string, current bool) error {
	outputs, built := outputsOf(original)
	folder := filepath.Join(dir, lakeFolder)
	if p.dir, p.link = outputs, filepath.Join(folder, "build"); !built || !current {
		return p.unusable("no")
	}
	manifest, err := lake.ReadManifest(dir)
	if err != nil {
		return fmt.Errorf("dependency %q: %w", p.name, err)
	}
	if slices.Contains(w.Prebuilt, p.name) {
		w.requiredByPrebuilt = append(w.requiredByPrebuilt, lists.Map(manifest.Packages, lake.ManifestEntry.PlainName)...)
	}
	w.reused, w.writable = append(w.reused, p), append(w.writable, folder)
	w.note("TrustedPrebuilt", "`%s` at %s was not rebuilt: its outputs are trusted to match its source", p.name, p.commit)
	return errors.Join(os.Mkdir(folder, 0o755), os.Symlink(outputs, p.link), copyOutputsAmongSources(original, dir))
}

// copyOutputsAmongSources copies what custom targets have built outside the build folder: each uncommitted FILE.trace, with its FILE.
func copyOutputsAmongSources(original, dir string) error {
	to, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer to.Close()
	return fs.WalkDir(os.DirFS(original), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && slices.Contains([]string{".git", lakeFolder, "node_modules"}, entry.Name()) {
			return fs.SkipDir
		}
		output, isTrace := strings.CutSuffix(path, ".trace")
		if err != nil || !isTrace {
			return err
		}
		for _, file := range []string{path, output} {
			info, err := os.Lstat(filepath.Join(original, file))
			if _, absent := to.Lstat(file); absent == nil || err != nil || !info.Mode().IsRegular() {
				return nil //nolint:nilerr // a trace need not have a file of its name
			}
			content, err := os.ReadFile(filepath.Join(original, file))
			if err := cmp.Or(err, to.MkdirAll(filepath.Dir(file), 0o755), to.WriteFile(file, content, info.Mode().Perm())); err != nil {
				return err
			}
		}
		return nil
	})
}
