package main

import (
	"errors"
	"os"
	"path/filepath"

	"formal/internal/model/gate"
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
