// Package config reads formal.toml, which says what ties a package's model to
// its code: the models to explore and the deciders to compare.
package config

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"time"

	"formal/internal/lean/leanname"
	"formal/internal/text/textfile"
	"formal/internal/text/tomlform"
)

// FileName is the file's name; it sits beside the inventory.
const FileName = "formal.toml"

// The defaults.
const (
	DefaultBudget    = 300 * time.Second
	DefaultTimeout   = 10 * time.Second
	DefaultCases     = 10_000
	DefaultSteps     = 32
	DefaultMaxStates = 5_000_000
)

const (
	maxFileSize = 1 << 20
	maxSteps    = 10_000
)

// A File is a valid formal.toml. Its lists keep the file's order, and its
// paths are as written: absolute, or relative to the package.
type File struct {
	Explore      []Explore
	Differential []Differential
}

// A Table is a named table of the file.
type Table struct {
	Name string
	Line int
}

func (t Table) name() string { return t.Name }

// An Explore is a Lean model to explore.
type Explore struct {
	Table
	Module, Initial, Enabled, Step leanname.Name
	// Key is zero if a state is its own key.
	Key                        leanname.Name
	Invariants, StepInvariants []leanname.Name
	// MaxDepth is 0 for no limit.
	MaxDepth, MaxStates int
	// Exhaustive says that stopping at a limit is a failure.
	Exhaustive bool
	Budget     time.Duration
}

// A Differential is a set of deciders that must agree.
type Differential struct {
	Table
	Schema, Corpus string
	// Cases is 0 for as many as the budget allows.
	Cases int
	// Steps is the length of the longest sequence; 0 unless the suite is stateful.
	Steps int
	// Ignore holds JSON Pointers into a decision.
	Ignore          []string
	Budget, Timeout time.Duration
	Deciders        []Decider
}

// A Decider is exactly one of a Lake executable, a command and a WASI module.
type Decider struct {
	Table
	Lake, WASI     string
	Command, Build []string
	// BuildEnv holds NAME=value entries.
	BuildEnv []string
}

// Load reads root's formal.toml. If there is none, the error is fs.ErrNotExist.
func Load(root string) (*File, error) {
	data, err := textfile.Read(filepath.Join(root, FileName), maxFileSize)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s in %s: %w\n  write one beside the lakefile, as docs/model-and-code.md describes", FileName, root, fs.ErrNotExist)
	}
	if err != nil {
		return nil, err
	}
	return Parse(data)
}

// Path resolves a path of the file against the package's folder.
func Path(root, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(root, filepath.FromSlash(path))
}

// Select returns the tables with these names, or all if no name is given.
// Kind is their key in the file. It is an error for there to be none.
func Select[T interface{ name() string }](tables []T, kind string, names []string) ([]T, error) {
	if len(tables) == 0 {
		return nil, fmt.Errorf("%s has no [%s.NAME] table\n  add one, as docs/model-and-code.md describes", FileName, kind)
	}
	var known []string
	for _, t := range tables {
		known = append(known, t.name())
	}
	for _, name := range names {
		if !slices.Contains(known, name) {
			return nil, fmt.Errorf("%s has no [%s.%s]\n  %s", FileName, kind, name, tomlform.Choose(name, known))
		}
	}
	return slices.DeleteFunc(slices.Clone(tables), func(t T) bool { return len(names) > 0 && !slices.Contains(names, t.name()) }), nil
}
