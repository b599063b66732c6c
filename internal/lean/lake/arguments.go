package lake

import (
	"fmt"
	"maps"
	"slices"

	"formal/internal/lean/leanname"
)

// LeanSettings are what a package or a library passes to Lean.
type LeanSettings struct {
	// LeanOptions has a table for each dotted prefix.
	LeanOptions  map[string]any `toml:"leanOptions"`
	MoreLeanArgs []string       `toml:"moreLeanArgs"`
	WeakLeanArgs []string       `toml:"weakLeanArgs"`
}

// WeakArguments returns the weakLeanArgs of a module, which Lake leaves out of its hash.
func (c *Config) WeakArguments(module leanname.Name) []string {
	if at := slices.IndexFunc(c.Executables, func(e Executable) bool { return e.module() == module }); at >= 0 {
		return slices.Concat(c.WeakLeanArgs, c.Executables[at].WeakLeanArgs)
	}
	if library := c.LibraryOf(module); library != nil {
		return slices.Concat(c.WeakLeanArgs, library.WeakLeanArgs)
	}
	return c.WeakLeanArgs
}

// LibraryOf returns the library under one of whose roots or globs a module is, or nil. As for Lake, the last counts.
func (c *Config) LibraryOf(module leanname.Name) *Library {
	for i, library := range slices.Backward(c.Libraries) {
		for _, glob := range slices.Concat(library.roots(), library.Globs) {
			if stem, err := leanname.Parse(stemOf(glob)); err == nil && module.HasPrefix(stem) {
				return &c.Libraries[i]
			}
		}
	}
	return nil
}

// LeanArguments returns what Lake would pass to Lean for a module of a library, which may be nil.
func (c *Config) LeanArguments(library *Library) []string {
	arguments := c.arguments()
	if library != nil {
		arguments = append(arguments, library.arguments()...)
	}
	return arguments
}

func (s LeanSettings) arguments() []string {
	return slices.Concat(optionArguments("-D", s.LeanOptions), s.WeakLeanArgs, s.MoreLeanArgs)
}

func optionArguments(prefix string, options map[string]any) (arguments []string) {
	for _, name := range slices.Sorted(maps.Keys(options)) {
		if table, isTable := options[name].(map[string]any); isTable {
			arguments = append(arguments, optionArguments(prefix+name+".", table)...)
		} else {
			arguments = append(arguments, fmt.Sprint(prefix, name, "=", options[name]))
		}
	}
	return arguments
}
