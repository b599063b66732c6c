package audit

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"formal/internal/engine/facts"
	"formal/internal/lean/decl"
	"formal/internal/lean/leanname"
)

// Footprints returns the footprint of each declaration that is written in a source file of the package,
// in the file's order. A file that does not build gives a *ModuleBuildFailed, and one of no library an *UnknownName.
func (e *Engine) Footprints(ctx context.Context, file string) ([]Footprint, error) {
	return serve(ctx, e, func() (footprints []Footprint, err error) {
		p, err := e.optionalPromises()
		if err != nil {
			return nil, err
		}
		module, err := e.moduleOf(ctx, file)
		if err != nil {
			return nil, err
		}
		modules := []leanname.Name{module}
		err = e.consult(ctx, need{modules: modules, reads: true}, func(s *facts.Session) error {
			if failure, failed := s.Failures[module]; failed {
				return &ModuleBuildFailed{buildFinding(e, module, failure)}
			}
			declared, err := s.Declarations(ctx, modules)
			if err != nil {
				return err
			}
			g := e.guide(s)
			decls := where(bySource(declared[0]), g.isListed)
			rows := mapped(decls, func(d decl.Decl) *rowFacts { return p.factsFor(d.Ref) })
			if err := gather(ctx, s, rows); err != nil {
				return err
			}
			footprints = mapped(rows, func(r *rowFacts) Footprint { return footprintOf(g, p, r) })
			return nil
		})
		return footprints, err
	})
}

// isListed reports whether a declaration has a footprint of its own in an editor.
func (g *guide) isListed(d decl.Decl) bool {
	return g.isWritten(d) && !d.Projection && d.Kind != "constructor"
}

// A Reference is a constant that a file uses, and where.
type Reference struct {
	Name   string `json:"name"`
	Module string `json:"module"`
	// Ranges hold a start line and column, then an end, as editors count: from 0, in UTF-16 units.
	Ranges [][4]int `json:"ranges"`
}

// References returns the uses, in a source file of the package, of constants that are not the toolchain's.
func (e *Engine) References(ctx context.Context, file string) (module string, references []Reference, err error) {
	references, err = serve(ctx, e, func() (references []Reference, err error) {
		name, err := e.moduleOf(ctx, file)
		if err != nil {
			return nil, err
		}
		module = name.String()
		err = e.consult(ctx, need{modules: []leanname.Name{name}}, func(s *facts.Session) error {
			if failure, failed := s.Failures[name]; failed {
				return &ModuleBuildFailed{buildFinding(e, name, failure)}
			}
			references, err = readReferences(strings.TrimSuffix(s.Module(name).Olean, "olean") + "ilean")
			references = where(references, func(r Reference) bool {
				home, _ := leanname.Parse(r.Module)
				return s.Module(home) != nil && !s.InToolchain(home)
			})
			return err
		})
		return references, err
	})
	return module, references, err
}

func readReferences(ilean string) (references []Reference, err error) {
	data, err := os.ReadFile(ilean)
	if err != nil {
		return nil, err
	}
	var index struct {
		// A usage's four numbers may be followed by a name, which the array leaves out.
		References map[string]struct{ Usages [][4]int }
	}
	if err := json.Unmarshal(data, &index); err != nil {
		return nil, fmt.Errorf("read %s: %w", ilean, err)
	}
	for _, key := range slices.Sorted(maps.Keys(index.References)) {
		var identity struct{ C struct{ M, N string } }
		if json.Unmarshal([]byte(key), &identity) == nil && identity.C.N != "" && len(index.References[key].Usages) > 0 {
			references = append(references, Reference{identity.C.N, identity.C.M, index.References[key].Usages})
		}
	}
	return references, nil
}

func (e *Engine) moduleOf(ctx context.Context, file string) (leanname.Name, error) {
	modules, err := e.sourceModules(ctx)
	if err != nil {
		return leanname.Name{}, err
	}
	wanted, _ := filepath.EvalSymlinks(file)
	if at := slices.IndexFunc(modules, func(m sourceModule) bool { return m.file == file || m.file == wanted }); at >= 0 {
		return modules[at].name, nil
	}
	return leanname.Name{}, &UnknownName{Kind: "module of the package at", Name: e.display(file)}
}

// A Declaration is a constant that is written in the package.
type Declaration struct {
	Step
	Kind string `json:"kind"`
}

// Declarations builds the package's modules, and lists what is written in those that build.
func (e *Engine) Declarations(ctx context.Context) ([]Declaration, error) {
	return serve(ctx, e, func() (all []Declaration, err error) {
		modules, err := e.packageModules(ctx)
		if err != nil {
			return nil, err
		}
		err = e.consult(ctx, need{modules: modules}, func(s *facts.Session) error {
			g := e.guide(s)
			usable, _ := buildFindings(g, modules)
			decls, err := writtenIn(ctx, g, usable)
			all = mapped(decls, func(d decl.Decl) Declaration { return Declaration{g.step(d), d.Kind} })
			return err
		})
		return all, err
	})
}

func writtenIn(ctx context.Context, g *guide, modules []leanname.Name) (written []decl.Decl, err error) {
	declared, err := g.Declarations(ctx, modules)
	for _, decls := range declared {
		written = append(written, where(bySource(decls), g.isWritten)...)
	}
	return written, err
}
