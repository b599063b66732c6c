package warrant

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"formal/internal/report"
	"formal/internal/untrusted/export"
	"formal/inventory"
)

// A Verdict is what Verify found.
type Verdict struct {
	// Warrant is nil if it is not intact.
	Warrant     *Warrant
	Differences []string
	// inventoryCompared is false if the reviewer's inventory was not given.
	inventoryCompared bool
}

// Verify reads the warrant in file, and compares it with the working tree of
// repo and, unless that path is empty, with a reviewer's inventory.
func Verify(ctx context.Context, file string, repo *export.Repository, inventory string) (Verdict, error) {
	w, err := Load(file)
	if errors.Is(err, ErrAltered) {
		return Verdict{}, nil
	} else if err != nil {
		return Verdict{}, err
	}
	if file, err = filepath.Abs(file); err == nil {
		file, err = filepath.EvalSymlinks(file)
	}
	v := Verdict{Warrant: w, inventoryCompared: inventory != "" || w.Inventory.Source == FromCommit}
	if err == nil {
		v.Differences, err = w.differences(ctx, repo, file)
	}
	if err != nil || inventory == "" {
		return v, err
	}
	more, err := w.inventoryDifferences(inventory)
	v.Differences = append(v.Differences, more...)
	return v, err
}

// Holds reports whether the warrant is intact, describes the tree, and records a pass.
func (v Verdict) Holds() bool {
	return v.Warrant != nil && len(v.Differences) == 0 && v.Warrant.Result == Passed
}

// String gives the verdict in lines, the outcome last.
func (v Verdict) String() string {
	w, word := v.Warrant, export.ShellWord
	if w == nil {
		return "failed: " + ErrAltered.Error() + "\n"
	}
	lines := []string{
		fmt.Sprintf("recheck: %s, on package %s of commit %s", word(w.Result), word(w.Package), w.Commit),
		fmt.Sprintf("constants: %d", len(w.Constants)),
	}
	for _, c := range w.Constants {
		if c.Verdict != report.OK {
			lines = append(lines, fmt.Sprintf("  %s: %s", word(c.Name), word(string(c.Verdict))))
		} else if c.Unproved {
			lines = append(lines, fmt.Sprintf("  %s: unproved", word(c.Name)))
		}
	}
	for _, t := range w.Trusted {
		lines = append(lines, fmt.Sprintf("trusted: %s %s (%s)", word(t.Kind), word(t.Name), word(t.Commit)))
	}
	if !v.inventoryCompared {
		lines = append(lines, "inventory: the reviewer's, not this tree's; pass --inventory FILE to compare it")
	}
	lines = append(lines, v.Differences...)
	switch {
	case len(v.Differences) > 0:
		lines = append(lines, "failed: the warrant is intact, but does not describe this tree; run `formal recheck` again")
	case !v.Holds():
		lines = append(lines, "failed: the warrant is intact and describes this tree, but records a recheck that failed")
	default:
		lines = append(lines, "ok: the warrant is intact and describes this tree (a digest is no signature: this does not show who wrote it)")
	}
	return strings.Join(lines, "\n") + "\n"
}

// Identify returns the digests of the inventory at path and of the lock beside it.
func Identify(path, source string) (Inventory, error) {
	found := Inventory{Source: source}
	var err error
	if found.SHA256, err = fileDigest(path); err != nil {
		return found, err
	}
	found.LockSHA256, err = fileDigest(filepath.Join(filepath.Dir(path), inventory.LockFileName))
	if errors.Is(err, os.ErrNotExist) {
		err = nil
	}
	return found, err
}

func fileDigest(path string) (string, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("%x", sha256.Sum256(data)), nil
}

// differences says, a line each, how the working tree of repo is not the tree
// that w describes. file is the absolute path of the warrant itself: it, and
// signatures named after it, may have been added since.
func (w *Warrant) differences(ctx context.Context, repo *export.Repository, file string) ([]string, error) {
	if !export.IsHash(w.Commit) {
		return nil, fmt.Errorf("not a warrant: %q is not a commit's hash", w.Commit)
	}
	revision, err := repo.Resolve(ctx, w.Commit)
	if errors.Is(err, export.ErrAbsent) {
		// A commit that was only reworded or squashed has the same tree.
		revision, err = repo.Resolve(ctx, "HEAD")
		if errors.Is(err, export.ErrAbsent) || (err == nil && revision.Tree != w.Tree) {
			return []string{fmt.Sprintf("commit %s is not in this repository, and HEAD has another tree; fetch it to see which files differ", w.Commit)}, nil
		}
	}
	if err != nil {
		return nil, err
	}
	if revision.Tree != w.Tree {
		return []string{fmt.Sprintf("commit %s has tree %s, not %q", w.Commit, revision.Tree, w.Tree)}, nil
	}
	changes, err := repo.Changes(ctx, revision.Commit)
	var lines []string
	for _, change := range changes {
		rest, named := strings.CutPrefix(filepath.Join(repo.Dir, change.Path), file)
		if !named || !slices.Contains(signatureSuffixes, rest) {
			lines = append(lines, change.Kind+": "+export.ShellWord(change.Path))
		}
	}
	return lines, err
}

var signatureSuffixes = []string{"", ".sig", ".asc", ".minisig", ".bundle", ".sigstore.json"}

// inventoryDifferences compares the inventory at path, and its lock, with those that w was checked against.
func (w *Warrant) inventoryDifferences(path string) (lines []string, err error) {
	now, err := Identify(path, w.Inventory.Source)
	if now.SHA256 != w.Inventory.SHA256 {
		lines = append(lines, "changed: "+path)
	}
	if now.LockSHA256 != w.Inventory.LockSHA256 {
		lines = append(lines, "changed: "+filepath.Join(filepath.Dir(path), inventory.LockFileName))
	}
	return lines, err
}
