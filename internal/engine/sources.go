package engine

import (
	"path/filepath"
	"slices"
	"strings"

	"formal/internal/engine/facts"
	"formal/internal/lean/lake"
	"formal/internal/lean/leanname"
	"formal/internal/report"
	"formal/internal/rules"
	"formal/internal/text/textfile"
	"formal/inventory"
)

// Display returns a path as a report.Location holds it.
func (f *Files) Display(path string) string {
	if relative, err := filepath.Rel(f.options.Root, path); err == nil && lake.Within(f.options.Top, path) {
		path = relative
	}
	return filepath.ToSlash(path)
}

func (f *Files) absolute(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(f.options.Root, path)
}

// readSource returns a module's source, or nothing. The lakefile chooses the path,
// so for a confined package it must not lead out of the repository.
func (f *Files) readSource(path string) []byte {
	dirs := []string{f.options.Top}
	if f.options.Confine == nil {
		dirs = append(dirs, filepath.Dir(path))
	}
	data, _ := textfile.ReadWithin(path, inventory.MaxFileSize, dirs...)
	return data
}

// sourceMap describes a snapshot's modules, without their text.
func (f *Files) sourceMap(s *facts.Session) rules.SourceMap {
	src := rules.SourceMap{Modules: make(map[leanname.Name]rules.Module, len(s.Modules)), Failures: map[leanname.Name]rules.BuildFailure{}}
	for _, m := range s.Modules {
		if s.Module(m.Name) == nil {
			continue
		}
		module := rules.Module{InRepository: s.InRepository(m.Name), InToolchain: s.InToolchain(m.Name)}
		if m.Source != "" {
			module.File = f.Display(m.Source)
		}
		src.Modules[m.Name] = module
	}
	for name, failure := range s.Failures {
		described := rules.BuildFailure{Reason: failure.Reason, Log: failure.Log}
		if failure.File != "" {
			described.Location = report.Location{File: f.Display(f.absolute(failure.File)), Line: failure.Line, Column: failure.Column}
		}
		src.Failures[name] = described
	}
	return src
}

// loadText adds a module's text to src.
func (f *Files) loadText(src *rules.SourceMap, module leanname.Name) {
	if file := src.Modules[module].File; file != "" && src.Lines[module] == nil {
		src.Lines[module] = strings.Split(textfile.Text(f.readSource(f.absolute(file))), "\n")
	}
}

// LoadDefinitions adds to src the text of the repository's definitions under the rows, so that they can be quoted.
func (f *Files) LoadDefinitions(src *rules.SourceMap, rows ...*rules.RowFacts) {
	for _, r := range rows {
		for _, d := range slices.Concat(r.Beneath, slices.Concat(r.Admitted...)) {
			if src.InRepository(d.Module) {
				f.loadText(src, d.Module)
			}
		}
	}
}
