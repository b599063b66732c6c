package engine

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"formal/internal/lean/decl"
	"formal/internal/lean/lake"
	"formal/internal/lean/leanname"
	"formal/internal/report"
	"formal/internal/rules"
	"formal/internal/sys/lists"
)

// Footprints returns the footprint of each declaration that is written in a source file of the package, in the
// file's order. A file that does not build gives a *report.ModuleBuildFailed, and one of no library a *report.UnknownName.
func (e *Engine) Footprints(ctx context.Context, file string) ([]report.Footprint, error) {
	return Do(ctx, e, func(pkg *Package) (footprints []report.Footprint, err error) {
		inv, err := pkg.Files.optionalInventory()
		if err != nil {
			return nil, err
		}
		err = pkg.withFile(ctx, file, true, func(s *Session, module leanname.Name) error {
			written, err := s.Written(ctx, []leanname.Name{module})
			if err != nil {
				return err
			}
			rows := lists.Map(lists.Filter(written, s.Sources.IsListed), func(d decl.Decl) *rules.RowFacts { return inv.NewRow(d.Ref) })
			if err := s.Gather(ctx, inv, rows); err != nil {
				return err
			}
			footprints = lists.Map(rows, func(r *rules.RowFacts) report.Footprint { return rules.FootprintOf(s.Sources, inv, r) })
			return nil
		})
		return footprints, err
	})
}

// withFile builds the module of a source file, and runs ask on it.
func (pkg *Package) withFile(ctx context.Context, file string, reads bool, ask func(*Session, leanname.Name) error) error {
	module, err := pkg.Modules.ofFile(ctx, file)
	if err != nil {
		return err
	}
	return pkg.Builder.WithSession(ctx, Need{Modules: []leanname.Name{module}, Reads: reads}, func(s *Session) error {
		if err := s.requireBuilt(module); err != nil {
			return err
		}
		return ask(s, module)
	})
}

// References returns the uses, in a source file of the package, of constants that are not the toolchain's.
func (e *Engine) References(ctx context.Context, file string) (module string, references []report.Reference, err error) {
	references, err = Do(ctx, e, func(pkg *Package) (references []report.Reference, err error) {
		err = pkg.withFile(ctx, file, false, func(s *Session, name leanname.Name) error {
			module = name.String()
			all, err := readReferences(strings.TrimSuffix(s.Module(name).Olean, "olean") + "ilean")
			references = lists.Filter(all, func(r report.Reference) bool {
				home, _ := leanname.Parse(r.Module)
				return s.Module(home) != nil && !s.InToolchain(home)
			})
			return err
		})
		return references, err
	})
	return module, references, err
}

func readReferences(ilean string) (references []report.Reference, err error) {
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
			references = append(references, report.Reference{Name: identity.C.N, Module: identity.C.M, Ranges: index.References[key].Usages})
		}
	}
	return references, nil
}

// Declarations builds the package's modules, and lists what is written in those that build.
func (e *Engine) Declarations(ctx context.Context) ([]report.Declaration, error) {
	return Do(ctx, e, func(pkg *Package) (all []report.Declaration, err error) {
		modules, err := pkg.Modules.all(ctx)
		if err != nil {
			return nil, err
		}
		err = pkg.Builder.WithSession(ctx, Need{Modules: modules}, func(s *Session) error {
			written, err := s.Written(ctx, modules)
			all = lists.Map(written, func(d decl.Decl) report.Declaration { return report.Declaration{Step: s.Sources.Step(d), Kind: d.Kind} })
			return err
		})
		return all, err
	})
}

// A Buffer is what Lean made of a module's unsaved text. The text's own code could influence these facts.
type Buffer struct {
	Module leanname.Name
	Text   string
	// Sources holds the file of the module, and of each import that is not the toolchain's.
	Sources map[leanname.Name]string
	// Constants are those that the text declares.
	Constants []decl.Constant
}

// Provisional judges what the declarations written in a buffer rest on, and nothing else:
// no statement is matched and no proof replayed. It builds nothing and stores nothing.
func (e *Engine) Provisional(ctx context.Context, b *Buffer) ([]report.Footprint, error) {
	return Do(ctx, e, func(pkg *Package) ([]report.Footprint, error) {
		inv, err := pkg.Files.optionalInventory()
		if err != nil {
			return nil, err
		}
		src := &rules.SourceMap{Modules: map[leanname.Name]rules.Module{}, Lines: map[leanname.Name][]string{b.Module: strings.Split(b.Text, "\n")}}
		for name, source := range b.Sources {
			own := lake.Within(e.Top(), source) && !strings.Contains(filepath.ToSlash(source), "/.lake/")
			src.Modules[name] = rules.Module{File: pkg.Files.Display(source), InRepository: own}
		}
		constants := lists.Filter(b.Constants, func(c decl.Constant) bool { return src.IsListed(*c.Decl) })
		slices.SortFunc(constants, func(a, b decl.Constant) int { return slices.Compare(a.Decl.Selection[:], b.Decl.Selection[:]) })
		return lists.Map(constants, func(c decl.Constant) report.Footprint { return rules.Provisional(src, inv, c) }), nil
	})
}
