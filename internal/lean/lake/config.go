package lake

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"formal/internal/lean/leanname"
	"formal/internal/sys/lists"

	"github.com/BurntSushi/toml"
)

// A Config is what the root package declares.
type Config struct {
	LeanSettings
	SrcDir         string       `toml:"srcDir"`
	DefaultTargets []string     `toml:"defaultTargets"`
	Libraries      []Library    `toml:"lean_lib"`
	Executables    []Executable `toml:"lean_exe"`
	Requires       []struct {
		Name string `toml:"name"`
	} `toml:"require"`
}

// A Library is a lean_lib.
type Library struct {
	LeanSettings
	Name   string   `toml:"name"`
	SrcDir string   `toml:"srcDir"`
	Roots  []string `toml:"roots"`
	// Globs is one string or a list of them.
	Globs globs `toml:"globs"`
}

// An Executable is a lean_exe.
type Executable struct {
	LeanSettings
	Name   string `toml:"name"`
	SrcDir string `toml:"srcDir"`
	Root   string `toml:"root"`
}

func (e Executable) module() leanname.Name {
	text := cmp.Or(e.Root, e.Name)
	name, err := leanname.Parse(text)
	if err != nil {
		return leanname.Of(text)
	}
	return name
}

// Programs returns where the source of each executable's root module belongs. Lake's search path leaves those out.
func (c *Config) Programs(root string) map[leanname.Name][]string {
	sources := map[leanname.Name][]string{}
	for _, executable := range c.Executables {
		name := executable.module()
		sources[name] = append(sources[name], name.File(join(root, c.SrcDir, executable.SrcDir), ".lean"))
	}
	return sources
}

type globs []string

// UnmarshalTOML implements toml.Unmarshaler.
func (g *globs) UnmarshalTOML(value any) error {
	list, isList := value.([]any)
	if !isList {
		list = []any{value}
	}
	for _, glob := range list {
		*g = append(*g, fmt.Sprint(glob))
	}
	return nil
}

// Config asks Lake for the package's configuration, in either form of lakefile. The caller holds the Lock.
func (w *Workspace) Config(ctx context.Context) (*Config, error) {
	path := filepath.Join(w.Root, ".lake", "formal-config.toml")
	_ = os.Remove(path)
	defer os.Remove(path)
	if _, err := w.run(ctx, "translate-config", "toml", path); err != nil {
		return nil, fmt.Errorf("the package's configuration does not load: %w", err)
	}
	config := &Config{}
	if _, err := toml.DecodeFile(path, config); err != nil {
		return nil, fmt.Errorf("read the configuration that Lake wrote: %w", err)
	}
	return config, nil
}

// QuickConfig reads a lakefile without the cost of asking Lake. One in Lean counts as empty, unless it has one of the words.
func (d Dependency) QuickConfig(words ...string) (config *Config, ok bool) {
	config, file := &Config{}, d.Lakefile()
	text, err := os.ReadFile(file)
	if filepath.Ext(file) == ".lean" {
		return config, !slices.ContainsFunc(words, func(word string) bool { return bytes.Contains(text, []byte(word)) })
	}
	return config, err == nil && toml.Unmarshal(text, config) == nil
}

// SourceDir returns the folder of a library's sources.
func (c *Config) SourceDir(root string, library Library) string {
	return join(root, c.SrcDir, library.SrcDir)
}

// Modules lists the modules of a library of the package at root, whether or not anything imports them.
func (c *Config) Modules(root string, library Library) []leanname.Name {
	dir := c.SourceDir(root, library)
	var modules []leanname.Name
	for _, glob := range slices.Concat(library.roots(), library.Globs) {
		if name, err := leanname.Parse(stemOf(glob)); err == nil {
			modules = append(modules, lists.Filter(ModulesUnder(dir, name, ".lean"), library.builds)...)
		}
	}
	return SortedSet(modules)
}

func (l Library) roots() []string {
	if l.Roots == nil {
		return []string{l.Name}
	}
	return l.Roots
}

func stemOf(glob string) string { return strings.TrimSuffix(strings.TrimSuffix(glob, ".*"), ".+") }

// SourcePaths lists the sources that Modules looks at, and every file and folder, existing or not, where another could appear.
func (c *Config) SourcePaths(root string, library Library) []string {
	dir := c.SourceDir(root, library)
	var paths []string
	for _, glob := range slices.Concat(library.roots(), library.Globs) {
		if name, err := leanname.Parse(stemOf(glob)); err == nil {
			walkModules(dir, name, ".lean", func(module leanname.Name) { paths = append(paths, module.File(dir, ".lean")) },
				func(folder string) { paths = append(paths, folder) })
			paths = append(paths, name.File(dir, ".lean"))
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// ModulesUnder lists the module name and those under it that have a file with the extension in dir.
func ModulesUnder(dir string, name leanname.Name, extension string) (modules []leanname.Name) {
	walkModules(dir, name, extension, func(module leanname.Name) { modules = append(modules, module) }, func(string) {})
	return SortedSet(modules)
}

func walkModules(dir string, name leanname.Name, extension string, found func(leanname.Name), listed func(folder string)) {
	if exists(name.File(dir, extension)) {
		found(name)
	}
	folder := name.File(dir, "")
	listed(folder)
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		stem, isFile := strings.CutSuffix(entry.Name(), extension)
		switch {
		case strings.HasPrefix(entry.Name(), "."):
		case isFile && !entry.IsDir():
			found(name.Append(stem))
		case entry.IsDir() || entry.Type()&fs.ModeSymlink != 0 && !linksToAncestor(folder, entry.Name()):
			walkModules(dir, name.Append(entry.Name()), extension, found, listed)
		}
	}
}

// linksToAncestor reports whether a link in folder points at the folder or above it.
func linksToAncestor(folder, link string) bool {
	real, err1 := filepath.EvalSymlinks(folder)
	target, err2 := filepath.EvalSymlinks(filepath.Join(folder, link))
	return cmp.Or(err1, err2) != nil || Within(target, real)
}

// SortedSet sorts names in place and drops repeats.
func SortedSet(names []leanname.Name) []leanname.Name {
	slices.SortFunc(names, leanname.Compare)
	return slices.Compact(names)
}
