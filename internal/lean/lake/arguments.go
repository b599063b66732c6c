package lake

import (
	"fmt"
	"maps"
	"slices"
	"strings"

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

// LibraryOf returns the library that builds a module, or else one under whose roots or globs it is, or nil. As for Lake, the last counts.
func (c *Config) LibraryOf(module leanname.Name) *Library {
	for _, has := range []func(Library, leanname.Name) bool{Library.builds, Library.surrounds} {
		for i, library := range slices.Backward(c.Libraries) {
			if has(library, module) {
				return &c.Libraries[i]
			}
		}
	}
	return nil
}

func (l Library) surrounds(module leanname.Name) bool {
	return slices.ContainsFunc(slices.Concat(l.roots(), l.Globs), func(glob string) bool {
		stem, err := leanname.Parse(stemOf(glob))
		return err == nil && module.HasPrefix(stem)
	})
}

// builds reports whether a glob matches the module, or a root above it.
func (l Library) builds(module leanname.Name) bool {
	globs := l.Globs
	if globs == nil {
		globs = l.roots()
	}
	matches := func(name leanname.Name) bool {
		return slices.ContainsFunc(globs, func(glob string) bool {
			stem, err := leanname.Parse(stemOf(glob))
			return err == nil && (name == stem && !strings.HasSuffix(glob, ".+") || name != stem && name.HasPrefix(stem) && glob != stemOf(glob))
		})
	}
	return matches(module) || slices.ContainsFunc(l.roots(), func(text string) bool {
		root, err := leanname.Parse(text)
		return err == nil && module.HasPrefix(root) && matches(root)
	})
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
