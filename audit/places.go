package audit

import (
	"path/filepath"
	"strings"

	"formal/internal/engine/facts"
	"formal/internal/lean/decl"
	"formal/internal/lean/lake"
	"formal/internal/lean/leanname"
	"formal/internal/text/textfile"
	"formal/inventory"
)

// display returns a path as a Location holds it.
func (e *Engine) display(path string) string {
	if relative, err := filepath.Rel(e.Root(), path); err == nil && lake.Within(e.Top(), path) {
		path = relative
	}
	return filepath.ToSlash(path)
}

// readSource returns a module's source, or nothing. Its path is the lakefile's
// word, which for a confined package must not lead out of the repository.
func (e *Engine) readSource(path string) []byte {
	dirs := []string{e.Top()}
	if e.options.Confine == nil {
		dirs = append(dirs, filepath.Dir(path))
	}
	data, _ := textfile.ReadWithin(path, inventory.MaxFileSize, dirs...)
	return data
}

// A guide says where the declarations of one snapshot are written.
type guide struct {
	*facts.Session
	engine *Engine
	files  map[leanname.Name]string
	lines  map[leanname.Name][]string
}

func (e *Engine) guide(s *facts.Session) *guide {
	return &guide{Session: s, engine: e, files: map[leanname.Name]string{}, lines: map[leanname.Name][]string{}}
}

func (g *guide) file(module leanname.Name) string {
	file, known := g.files[module]
	if m := g.Module(module); !known && m != nil && m.Source != "" {
		file = g.engine.display(m.Source)
		g.files[module] = file
	}
	return file
}

func (g *guide) location(d decl.Decl) Location {
	file, r := g.file(d.Module), d.Selection
	if file == "" {
		return Location{}
	}
	return Location{File: file, Line: r[0], Column: r[1], EndLine: r[2], EndColumn: r[3]}
}

func (g *guide) step(d decl.Decl) Step {
	return Step{Name: nameOf(d), Module: d.Module.String(), Location: g.location(d)}
}

func (g *guide) path(decls []decl.Decl) []Step {
	steps := make([]Step, len(decls))
	for i, d := range decls {
		steps[i] = g.step(d)
	}
	return steps
}

func nameOf(d decl.Decl) string { return d.Name.UserFacing().String() }

// authorOf names the declaration that a reader will find in the source.
func authorOf(d decl.Decl) string {
	if d.Author.IsZero() {
		return nameOf(d)
	}
	return d.Author.UserFacing().String()
}

// text returns a range of a module's source. It is for showing, and decides no verdict.
func (g *guide) text(module leanname.Name, r decl.Range) string {
	lines, known := g.lines[module]
	if m := g.Module(module); !known && m != nil {
		lines = strings.Split(textfile.Text(g.engine.readSource(m.Source)), "\n")
		g.lines[module] = lines
	}
	if r[0] < 1 || r[2] < r[0] || r[2] > len(lines) {
		return ""
	}
	part := append([]string(nil), lines[r[0]-1:r[2]]...)
	last := []rune(part[len(part)-1])
	part[len(part)-1] = string(last[:min(r[3], len(last))])
	first := []rune(part[0])
	part[0] = string(first[min(r[1], len(first)):])
	return strings.Join(part, "\n")
}

// source returns a declaration as it is written, or "" for a generated one.
func (g *guide) source(d decl.Decl) string {
	if !d.Author.IsZero() {
		return ""
	}
	return g.text(d.Module, d.Range)
}

// isWritten reports whether the declaration's name stands in the source, where Lean says that it does.
// Lean also gives places to what attributes and deriving handlers generate.
func (g *guide) isWritten(d decl.Decl) bool {
	text := g.text(d.Module, d.Selection)
	written, err := leanname.Parse(strings.TrimPrefix(text, "_root_."))
	return text == "instance" || err == nil && d.Author.IsZero() && d.Range != d.Selection && strings.HasSuffix("."+nameOf(d), "."+written.String())
}

func (e *Engine) failureLocation(f lake.Failure) Location {
	if f.File == "" {
		return Location{}
	}
	if !filepath.IsAbs(f.File) {
		f.File = filepath.Join(e.Root(), f.File)
	}
	return Location{File: e.display(f.File), Line: f.Line, Column: f.Column}
}
