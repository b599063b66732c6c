// Package lake finds a Lean package and its toolchain, and drives Lake: it
// builds modules and says which compiled files are up to date.
package lake

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// Lakefiles are the names of a package's configuration, in Lake's order of preference.
var Lakefiles = []string{"lakefile.lean", "lakefile.toml"}

// FindRoot returns the absolute folder of the package to audit: dir if it is
// given, else the nearest folder upward that holds a lakefile, else formal/ at
// the top of the repository.
func FindRoot(dir string) (string, error) {
	start, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	if dir != "" {
		if !IsPackage(start) {
			return "", fmt.Errorf("%s holds no lakefile.toml or lakefile.lean\n  pass the package's folder to --root, or create one with `lake init`", dir)
		}
		return filepath.EvalSymlinks(start)
	}
	if root, ok := Enclosing(start); ok {
		return filepath.EvalSymlinks(root)
	}
	if root := filepath.Join(RepositoryTop(start), "formal"); IsPackage(root) {
		return filepath.EvalSymlinks(root)
	}
	return "", errors.New("no Lean package here: found no lakefile in this folder, above it, or in the repository's formal/\n  pass --root DIR, or create a package with `lake init`")
}

// IsPackage reports whether dir holds a lakefile.
func IsPackage(dir string) bool {
	return exists(filepath.Join(dir, Lakefiles[0])) || exists(filepath.Join(dir, Lakefiles[1]))
}

// Enclosing returns the nearest package folder at or above the absolute path dir.
func Enclosing(dir string) (string, bool) { return findUpward(dir, IsPackage) }

// RepositoryTop returns the top of the git repository around the absolute path
// dir, or dir itself outside a repository.
func RepositoryTop(dir string) string {
	if top, ok := findUpward(dir, func(d string) bool { return exists(filepath.Join(d, ".git")) }); ok {
		return top
	}
	return dir
}

func findUpward(dir string, wanted func(string) bool) (string, bool) {
	for !wanted(dir) {
		parent := filepath.Dir(dir)
		if parent == dir {
			return "", false
		}
		dir = parent
	}
	return dir, true
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
