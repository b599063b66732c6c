package warrant

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"formal/internal/report"
	"formal/internal/untrusted/export"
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
