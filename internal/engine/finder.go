package engine

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"formal/internal/lean/decl"
	"formal/internal/lean/lake"
	"formal/internal/lean/leanname"
	"formal/internal/report"
	"formal/internal/rules"
	"formal/internal/sys/lists"
	"formal/internal/text/suggest"
)

// A Finder finds declarations by name, building as few modules as it can.
type Finder struct {
	modules *Modules
	builder *Builder
}

// In returns the declarations of each name in the modules that build, and in their imports.
func (f Finder) In(ctx context.Context, modules, names []leanname.Name) (found [][]decl.Decl, err error) {
	if len(modules) == 0 {
		return make([][]decl.Decl, len(names)), nil
	}
	err = f.builder.WithSession(ctx, Need{Modules: modules}, func(s *Session) error {
		found, err = s.Locate(ctx, s.Sources.Usable(modules), names)
		return err
	})
	return found, err
}

// search looks in ever less likely modules, until each name has a wanted declaration.
// At last it looks in the whole package and in more, and then also returns all those modules.
func (f Finder) search(ctx context.Context, names, more []leanname.Name, wanted func(decl.Decl) bool) (found [][]decl.Decl, searched []leanname.Name, err error) {
	guessed, err := f.modules.guess(ctx, names)
	if err != nil {
		return nil, nil, err
	}
	found = make([][]decl.Decl, len(names))
	isMissing := func(decls []decl.Decl) bool { return !slices.ContainsFunc(decls, wanted) }
	for stage := range len(guesses{}.stages()) {
		before := len(searched)
		for i, g := range guessed {
			if isMissing(found[i]) {
				searched = append(searched, g.stages()[stage]...)
			}
		}
		if searched = lake.SortedSet(searched); len(searched) > before {
			found, err = f.In(ctx, searched, names)
		}
		if err != nil || !slices.ContainsFunc(found, isMissing) {
			return found, nil, err
		}
	}
	if searched, err = f.modules.all(ctx); err != nil {
		return nil, nil, err
	}
	searched = lake.SortedSet(append(searched, more...))
	found, err = f.In(ctx, searched, names)
	return found, searched, err
}

func anyDecl(decl.Decl) bool { return true }

func isAxiom(d decl.Decl) bool { return d.Kind == "axiom" }

// Constants finds the one declaration that each name means, in the package or in anything that it imports.
func (f Finder) Constants(ctx context.Context, names ...leanname.Name) ([]decl.Decl, error) {
	found, searched, err := f.search(ctx, names, nil, anyDecl)
	if err != nil {
		return nil, err
	}
	decls := make([]decl.Decl, len(names))
	for i, copies := range found {
		// Lean generates some lemmas in every module that needs them; any copy of those will do.
		if written := lists.Filter(copies, func(d decl.Decl) bool { return d.Author.IsZero() && f.builder.sources.InRepository(d.Module) }); len(written) > 1 {
			return nil, fmt.Errorf("`%s` is declared in several modules: %s\n  choose one with --module", names[i],
				strings.Join(lists.Map(written, func(d decl.Decl) string { return d.Module.String() }), ", "))
		} else if len(written) == 1 {
			copies = written
		}
		if len(copies) == 0 {
			return nil, f.Unknown(ctx, names[i], searched)
		}
		decls[i] = copies[0]
	}
	return decls, nil
}

// RequireAxiom fails unless the package or the further modules reach an axiom of this name. It may suggest one of known.
func (f Finder) RequireAxiom(ctx context.Context, name leanname.Name, more []leanname.Name, known []string) error {
	found, searched, err := f.search(ctx, []leanname.Name{name}, more, isAxiom)
	if err != nil || slices.ContainsFunc(found[0], isAxiom) {
		return err
	}
	err = f.unknown(ctx, "axiom", name, searched, isAxiom, known)
	if len(found[0]) > 0 {
		err = fmt.Errorf("%w\n  the %s of that name needs no admission; `formal why %s` lists the axioms under it", err, found[0][0].Kind, report.ShellWord(name.String()))
	}
	return err
}

// Unknown returns the error for a constant that the modules lack, with near names.
func (f Finder) Unknown(ctx context.Context, name leanname.Name, modules []leanname.Name) error {
	return f.unknown(ctx, "constant", name, modules, anyDecl, nil)
}

func (f Finder) unknown(ctx context.Context, kind string, name leanname.Name, modules []leanname.Name, wanted func(decl.Decl) bool, known []string) error {
	unknown := &report.UnknownName{Kind: kind, Name: name.String()}
	err := f.builder.WithSession(ctx, Need{Modules: modules}, func(s *Session) error {
		declared, err := s.Declarations(ctx, s.Sources.Usable(modules))
		names := lists.Map(lists.Filter(slices.Concat(declared...), wanted), rules.NameOf)
		unknown.Near = suggest.Near(unknown.Name, lists.SortedSet(append(names, known...)))
		unknown.Unbuilt = lists.Map(rules.BuildFindings(s.Sources, modules...), func(f report.Finding) string { return f.Cause })
		return err
	})
	if err != nil {
		return err
	}
	return unknown
}
