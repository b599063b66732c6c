package audit

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"

	"formal/internal/engine/facts"
	"formal/internal/lean/decl"
	"formal/internal/lean/lake"
	"formal/internal/lean/leanname"
	"formal/internal/sys/stamp"
	"formal/internal/text/suggest"
)

func namesOf(modules []sourceModule) []leanname.Name {
	return lake.SortedSet(mapped(modules, func(m sourceModule) leanname.Name { return m.name }))
}

// libraryModules lists every module of the package's libraries.
func (e *Engine) libraryModules(ctx context.Context) ([]leanname.Name, error) {
	modules, err := e.sourceModules(ctx)
	return namesOf(where(modules, func(m sourceModule) bool { return !m.isProgram })), err
}

// packageModules lists the roots of its executables too.
func (e *Engine) packageModules(ctx context.Context) ([]leanname.Name, error) {
	modules, err := e.sourceModules(ctx)
	return namesOf(modules), err
}

// distinctModules is packageModules, unless two files are the source of one module: Lake would build only one.
func (e *Engine) distinctModules(ctx context.Context) ([]leanname.Name, error) {
	modules, err := e.sourceModules(ctx)
	files := map[leanname.Name]string{}
	for _, m := range modules {
		if other, taken := files[m.name]; taken && other != m.file {
			return nil, fmt.Errorf("both %s and %s are module %s, so one would go unaudited\n  rename one, or choose modules with --module",
				e.display(other), e.display(m.file), m.name)
		}
		files[m.name] = m.file
	}
	return namesOf(modules), err
}

// modulesUnder lists the importable modules that are, or lie under, one of the prefixes.
func (e *Engine) modulesUnder(ctx context.Context, prefixes []string) (modules []leanname.Name, err error) {
	if err := e.openProject(ctx); err != nil {
		return nil, err
	}
	layout, err := e.project.Layout(ctx)
	if err != nil {
		return nil, err
	}
	programs, err := e.project.Programs(ctx)
	if err != nil {
		return nil, err
	}
	for _, text := range prefixes {
		prefix, err := leanname.Parse(text)
		if err != nil {
			return nil, err
		}
		found := lake.ModulesUnder(e.project.Toolchain.LibDir(), prefix, ".olean")
		for _, dir := range layout.SourceDirs {
			found = append(found, lake.ModulesUnder(dir, prefix, ".lean")...)
		}
		for root, files := range programs {
			if root.HasPrefix(prefix) && slices.ContainsFunc(stamp.All(files), stamp.Stamp.Exists) {
				found = append(found, root)
			}
		}
		if len(found) == 0 {
			known, _ := e.packageModules(ctx)
			return nil, &UnknownName{Kind: "module", Name: text, Near: suggest.Near(text, mapped(known, leanname.Name.String))}
		}
		modules = append(modules, found...)
	}
	return lake.SortedSet(modules), nil
}

// An UnknownName is the error for a constant or a module that does not exist.
type UnknownName struct {
	// Kind is "constant", "module" or "assumption".
	Kind, Name string
	Near       []string
	// Unbuilt holds the modules that might have had it, but do not build.
	Unbuilt []string
}

func (u *UnknownName) Error() string {
	text := fmt.Sprintf("there is no %s `%s`", u.Kind, u.Name)
	if len(u.Near) > 0 {
		text += "\n  did you mean `" + strings.Join(u.Near, "` or `") + "`?"
	}
	if len(u.Unbuilt) > 0 {
		text += "\n  not searched, since they do not build: " + strings.Join(u.Unbuilt, ", ")
	}
	return text
}

// locateByText looks for constants in the modules whose text has the last word of a name, so that few are built.
func (e *Engine) locateByText(ctx context.Context, names []leanname.Name) ([][]decl.Decl, error) {
	modules, err := e.sourceModules(ctx)
	if err != nil {
		return nil, err
	}
	modules = where(modules, func(m sourceModule) bool {
		text := e.library.text(m.file, e.readSource)
		return slices.ContainsFunc(names, func(name leanname.Name) bool {
			parts := name.Components()
			return bytes.Contains(text, []byte(parts[len(parts)-1]))
		})
	})
	return e.locateIn(ctx, namesOf(modules), names)
}

func (e *Engine) locateIn(ctx context.Context, modules, names []leanname.Name) (found [][]decl.Decl, err error) {
	if len(modules) == 0 {
		return make([][]decl.Decl, len(names)), nil
	}
	err = e.consult(ctx, need{modules: modules}, func(s *facts.Session) error {
		usable, _ := buildFindings(e.guide(s), modules)
		found, err = s.Locate(ctx, usable, names)
		return err
	})
	return found, err
}

// locate finds the one declaration that each name means, in the package or in anything that it imports.
func (e *Engine) locate(ctx context.Context, names []leanname.Name) ([]decl.Decl, error) {
	found, err := e.locateByText(ctx, names)
	if err != nil {
		return nil, err
	}
	all, err := e.packageModules(ctx)
	if err == nil && slices.ContainsFunc(found, func(decls []decl.Decl) bool { return len(decls) == 0 }) {
		found, err = e.locateIn(ctx, all, names)
	}
	if err != nil {
		return nil, err
	}
	decls := make([]decl.Decl, len(names))
	for i, copies := range found {
		// Lean generates some lemmas in every module that needs them; any copy of those will do.
		if written := where(copies, func(d decl.Decl) bool { return d.Author.IsZero() && e.session.InRepository(d.Module) }); len(written) > 1 {
			return nil, fmt.Errorf("`%s` is declared in several modules: %s\n  choose one with --module", names[i],
				strings.Join(mapped(written, func(d decl.Decl) string { return d.Module.String() }), ", "))
		} else if len(written) == 1 {
			copies = written
		}
		if len(copies) == 0 {
			return nil, e.unknownConstant(ctx, names[i], all)
		}
		decls[i] = copies[0]
	}
	return decls, nil
}

func (e *Engine) unknownConstant(ctx context.Context, name leanname.Name, modules []leanname.Name) error {
	unknown := &UnknownName{Kind: "constant", Name: name.String()}
	err := e.consult(ctx, need{modules: modules}, func(s *facts.Session) error {
		usable, failures := buildFindings(e.guide(s), modules)
		declared, err := s.Declarations(ctx, usable)
		unknown.Near = suggest.Near(unknown.Name, mapped(slices.Concat(declared...), nameOf))
		unknown.Unbuilt = mapped(failures, func(f Finding) string { return f.Cause })
		return err
	})
	if err != nil {
		return err
	}
	return unknown
}
