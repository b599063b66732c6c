package facts

import (
	"context"
	"fmt"
	"slices"

	"formal/internal/engine/cache"
	"formal/internal/engine/inspect"
	"formal/internal/lean/decl"
	"formal/internal/lean/lake"
	"formal/internal/lean/leanname"
	"formal/internal/lean/term"
	"formal/internal/sys/lists"
)

func modulesOf[T any](items []T, module func(T) leanname.Name) []leanname.Name {
	seen := map[leanname.Name]bool{}
	var names []leanname.Name
	for _, item := range items {
		if name := module(item); !seen[name] {
			seen[name], names = true, append(names, name)
		}
	}
	return lake.SortedSet(names)
}

func (s *Session) refKey(ref decl.Ref) (string, string) {
	return s.contentKey(ref.Module), ref.Name.String()
}

// Constants returns what each target states and rests on. Its module must be usable.
func (s *Session) Constants(ctx context.Context, targets []decl.Target) ([]decl.Constant, error) {
	key := func(t decl.Target) (string, string) { return s.replayKeys[t.Module], fmt.Sprint(t.Name, t.Quiet) }
	return recall(&s.constants, targets, key, func(open []decl.Target) ([]decl.Constant, error) {
		footprints, err := s.walk(ctx)
		if err != nil {
			return nil, err
		}
		defer s.timed("inspect", len(open))()
		constants, err := footprints.Constants(ctx, open)
		if err != nil {
			return nil, err
		}
		types, err := describe(ctx, s, lists.Map(open, func(t decl.Target) decl.Ref { return t.Ref }), (*inspect.Former).Type)
		for i := range types {
			constants[i].Type = types[i]
		}
		return constants, err
	})
}

// Types returns what each declaration states.
func (s *Session) Types(ctx context.Context, refs []decl.Ref) ([]decl.Type, error) {
	return recall(&s.types, refs, s.refKey, func(open []decl.Ref) ([]decl.Type, error) {
		return describe(ctx, s, open, (*inspect.Former).Type)
	})
}

// describe asks one question about each of the declarations. For one that does not exist, the answer is zero.
func describe[V any](ctx context.Context, s *Session, refs []decl.Ref, ask func(*inspect.Former, term.Const) V) ([]V, error) {
	compiled, err := s.Compiled(ctx)
	if err != nil {
		return nil, err
	}
	ids, answers := lists.Map(refs, compiled.Lookup), make([]V, len(refs))
	return answers, compiled.Each(ctx, ids, func(f *inspect.Former, i int) {
		if ids[i] != 0 {
			answers[i] = ask(f, ids[i])
		}
	})
}

// Scans returns what the declarations of each module rest on.
func (s *Session) Scans(ctx context.Context, modules, quiet []leanname.Name) ([]decl.ModuleScan, error) {
	key := func(module leanname.Name) (string, string) { return s.replayKeys[module], fmt.Sprint(quiet) }
	return recall(&s.scans, modules, key, func(open []leanname.Name) ([]decl.ModuleScan, error) {
		footprints, err := s.walk(ctx)
		if err != nil {
			return nil, err
		}
		defer s.timed("scan", len(open))()
		return footprints.Scan(ctx, open, quiet)
	})
}

// Declarations returns the declarations that each module's source holds.
func (s *Session) Declarations(ctx context.Context, modules []leanname.Name) ([][]decl.Decl, error) {
	key := func(module leanname.Name) (string, string) { return s.contentKey(module), "" }
	return recall(&s.declarations, modules, key, func(open []leanname.Name) ([][]decl.Decl, error) {
		compiled, err := s.Compiled(ctx)
		if err != nil {
			return nil, err
		}
		return lists.Map(open, compiled.Declarations), compiled.Err()
	})
}

// Hypotheses returns the predicates that each statement assumes.
func (s *Session) Hypotheses(ctx context.Context, refs []decl.Ref) ([][]decl.Hypothesis, error) {
	return recall(&s.hypotheses, refs, s.refKey, func(open []decl.Ref) ([][]decl.Hypothesis, error) {
		return describe(ctx, s, open, (*inspect.Former).Hypotheses)
	})
}

// Auxiliaries returns the generated definitions that are sealed as parts of some declarations.
func (s *Session) Auxiliaries(ctx context.Context, refs []decl.Ref) ([]decl.Decl, error) {
	found, err := recall(&s.auxiliaries, refs, s.refKey, func(open []decl.Ref) ([][]decl.Decl, error) {
		return describe(ctx, s, open, (*inspect.Former).Auxiliaries)
	})
	return slices.Concat(found...), err
}

// Code returns what can run when a module evaluates some declarations.
func (s *Session) Code(ctx context.Context, query decl.CodeQuery) (decl.Code, error) {
	key := func(q decl.CodeQuery) (string, string) { return s.contentKey(q.Module), cache.Key(fmt.Sprint(q)) }
	code, err := recall(&s.code, []decl.CodeQuery{query}, key, func(open []decl.CodeQuery) ([]decl.Code, error) {
		footprints, err := s.walk(ctx)
		if err != nil {
			return nil, err
		}
		return footprints.Code(ctx, open)
	})
	if err != nil {
		return decl.Code{}, err
	}
	return code[0], nil
}

// among answers a question about some modules together, keeping only declarations that they import.
func (s *Session) among(ctx context.Context, modules []leanname.Name, question string, ask func(*inspect.Catalog) [][]decl.Decl) ([][]decl.Decl, error) {
	key := cache.Key(lists.Map(modules, s.contentKey)...)
	if groups, known := s.groups.get(key, question); known || len(modules) == 0 {
		return groups, nil
	}
	compiled, err := s.Compiled(ctx)
	if err != nil {
		return nil, err
	}
	groups := ask(compiled.Catalog)
	if err := compiled.Err(); err != nil {
		return nil, err
	}
	imported := map[leanname.Name]bool{}
	for _, module := range s.Closure(modules...) {
		imported[module.Name] = true
	}
	for i := range groups {
		groups[i] = slices.DeleteFunc(groups[i], func(d decl.Decl) bool { return !imported[d.Module] })
		slices.SortStableFunc(groups[i], func(a, b decl.Decl) int { return leanname.Compare(a.Module, b.Module) })
	}
	s.groups.put(key, question, groups)
	return groups, nil
}

// Twins returns the groups of same-named theorems and axioms that have a member in modules.
func (s *Session) Twins(ctx context.Context, modules []leanname.Name) ([][]decl.Decl, error) {
	return s.among(ctx, modules, "twins", func(c *inspect.Catalog) [][]decl.Decl { return c.Twins(modules) })
}

// Macros returns the repository's macros and elaborators in the modules of some declarations, and in their imports.
func (s *Session) Macros(ctx context.Context, decls []decl.Decl) ([]decl.Decl, error) {
	modules := modulesOf(decls, func(d decl.Decl) leanname.Name { return d.Module })
	groups, err := s.among(ctx, modules, "macros", func(c *inspect.Catalog) (groups [][]decl.Decl) {
		for _, module := range s.Closure(modules...) {
			if s.InRepository(module.Name) {
				groups = append(groups, c.Macros(module.Name))
			}
		}
		return groups
	})
	return slices.Concat(groups...), err
}

// Locate returns the declarations of each user-facing name in modules and their imports.
func (s *Session) Locate(ctx context.Context, modules, names []leanname.Name) ([][]decl.Decl, error) {
	if len(names) == 0 || len(modules) == 0 {
		return make([][]decl.Decl, len(names)), nil
	}
	return s.among(ctx, modules, fmt.Sprint("locate", names), func(c *inspect.Catalog) [][]decl.Decl { return lists.Map(names, c.Locate) })
}
