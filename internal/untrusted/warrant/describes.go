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

	"formal/internal/untrusted/export"
	"formal/inventory"
)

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
