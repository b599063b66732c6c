package main

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"formal/internal/lean/lake"
	"formal/internal/model/gate"
	"formal/internal/report"
	"formal/internal/sys/lists"
	"formal/inventory"
)

// promisingPackages returns the packages with an inventory that `gate` finds, if the command runs at a
// repository's top and has no --root. Anywhere else top is empty, and the command is for one package.
func (s *session) promisingPackages() (top string, roots []string, err error) {
	if _, err := os.Stat(".git"); err != nil || s.root != "" {
		return "", nil, nil //nolint:nilerr // this is no repository's top
	}
	if top, roots, err = s.gatedPackages(); errors.Is(err, gate.ErrNoPackage) {
		err = nil
	}
	return top, lists.Filter(roots, func(root string) bool {
		_, err := os.Lstat(filepath.Join(root, inventory.FileName))
		return err == nil
	}), err
}

// pasteable returns a function that adds --root to a hint's commands, unless from
// the working folder they would reach the package at root, and no other.
func pasteable(root string) func(hint string) string {
	needsRoot := sync.OnceValue(func() bool {
		found, err := lake.FindRoot("")
		_, roots, _ := (&session{}).promisingPackages()
		return err != nil || found != root || slices.ContainsFunc(roots, func(other string) bool { return other != root })
	})
	typed := sync.OnceValue(func() string { return fromHere(root) })
	return func(hint string) string {
		if root == "" || !strings.Contains(hint, "`formal ") || !needsRoot() {
			return hint
		}
		return report.HintIn(typed(), hint)
	}
}

// A hintedError is an error with other words.
type hintedError struct {
	error
	text string
}

func (e hintedError) Error() string { return e.text }
func (e hintedError) Unwrap() error { return e.error }

// withPasteableHints applies pasteable to the hints of an error, which follow its first line.
func withPasteableHints(err error, root string) error {
	if err == nil {
		return nil
	}
	first, hints, hasHints := strings.Cut(err.Error(), "\n")
	if !hasHints || strings.HasSuffix(hints, "--help`") {
		return err
	}
	return hintedError{err, first + "\n" + pasteable(root)(hints)}
}

// realPath returns a folder's absolute path, links followed.
func realPath(dir string) (string, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(dir)
}

// fromHere returns an absolute path as the user would type it in the working folder.
func fromHere(path string) string {
	if here, err := realPath("."); err == nil {
		if relative, err := filepath.Rel(here, path); err == nil {
			return filepath.ToSlash(relative)
		}
	}
	return path
}
