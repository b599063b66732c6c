package facts

import (
	"context"
	"fmt"
	"slices"

	"formal/internal/engine/cache"
	"formal/internal/lean/decl"
	"formal/internal/lean/lake"
	"formal/internal/lean/leanname"
	"formal/leanrpc"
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

func refModule(ref decl.Ref) leanname.Name { return ref.Module }

func (s *Session) refKey(ref decl.Ref) (string, string) {
	return s.contentKey(ref.Module), ref.Name.String()
}

func (s *Session) walking(done, total int) { s.project.Progress("checking declarations", done, total) }

// Constants returns what each target states and rests on. Its module must be usable.
func (s *Session) Constants(ctx context.Context, targets []decl.Target) ([]decl.Constant, error) {
	key := func(t decl.Target) (string, string) { return s.replayKeys[t.Module], fmt.Sprint(t.Name, t.Quiet) }
	return recall(&s.constants, targets, key, func(open []decl.Target) ([]decl.Constant, error) {
		inspector, err := s.inspect(ctx, modulesOf(open, func(t decl.Target) leanname.Name { return t.Module }))
		if err != nil {
			return nil, err
		}
		defer s.timed("inspect", len(open))()
		s.walked = true
		constants := make([]decl.Constant, len(open))
		return constants, inspector.Inspect(ctx, open, func(i int, c decl.Constant) { constants[i] = c }, s.walking)
	})
}

// Scans returns what the declarations of each module rest on.
func (s *Session) Scans(ctx context.Context, modules, quiet []leanname.Name) ([]decl.ModuleScan, error) {
	key := func(module leanname.Name) (string, string) { return s.replayKeys[module], fmt.Sprint(quiet) }
	return recall(&s.scans, modules, key, func(open []leanname.Name) ([]decl.ModuleScan, error) {
		// Twins will need them all.
		inspector, err := s.inspect(ctx, modules)
		if err != nil {
			return nil, err
		}
		defer s.timed("scan", len(open))()
		s.walked = true
		scans := make([]decl.ModuleScan, len(open))
		return scans, inspector.Scan(ctx, open, quiet, func(i int, scan decl.ModuleScan) { scans[i] = scan }, s.walking)
	})
}

// Declarations returns the declarations that each module's source holds.
func (s *Session) Declarations(ctx context.Context, modules []leanname.Name) ([][]decl.Decl, error) {
	key := func(module leanname.Name) (string, string) { return s.contentKey(module), "" }
	return recall(&s.declarations, modules, key, func(open []leanname.Name) ([][]decl.Decl, error) {
		inspector, err := s.inspect(ctx, open)
		if err != nil {
			return nil, err
		}
		return inspector.Declarations(ctx, open)
	})
}

type refMethod[V any] func(*leanrpc.Inspector, context.Context, []decl.Ref) ([]V, error)

func askAbout[V any](ctx context.Context, s *Session, refs []decl.Ref, method refMethod[V]) ([]V, error) {
	inspector, err := s.inspect(ctx, modulesOf(refs, refModule))
	if err != nil {
		return nil, err
	}
	return method(inspector, ctx, refs)
}

// Hypotheses returns the predicates that each statement assumes.
func (s *Session) Hypotheses(ctx context.Context, refs []decl.Ref) ([][]decl.Hypothesis, error) {
	return recall(&s.hypotheses, refs, s.refKey, func(open []decl.Ref) ([][]decl.Hypothesis, error) {
		return askAbout(ctx, s, open, (*leanrpc.Inspector).Hypotheses)
	})
}

// Code returns what evaluating each declaration can run.
func (s *Session) Code(ctx context.Context, refs []decl.Ref) ([]decl.Code, error) {
	return recall(&s.code, refs, s.refKey, func(open []decl.Ref) ([]decl.Code, error) {
		return askAbout(ctx, s, open, (*leanrpc.Inspector).Code)
	})
}

// among answers a question about some modules together, keeping only declarations that they import.
func (s *Session) among(ctx context.Context, modules []leanname.Name, question string, ask func(*leanrpc.Inspector) ([][]decl.Decl, error)) ([][]decl.Decl, error) {
	var keys []string
	for _, module := range modules {
		keys = append(keys, s.contentKey(module))
	}
	key := cache.Key(keys...)
	if groups, known := s.groups.get(key, question); known || len(modules) == 0 {
		return groups, nil
	}
	inspector, err := s.inspect(ctx, modules)
	if err != nil {
		return nil, err
	}
	groups, err := ask(inspector)
	if err != nil {
		return nil, err
	}
	imported := map[leanname.Name]bool{}
	for _, module := range s.Closure(modules...) {
		imported[module.Name] = true
	}
	for i := range groups {
		groups[i] = slices.DeleteFunc(groups[i], func(d decl.Decl) bool { return !imported[d.Module] })
		slices.SortFunc(groups[i], func(a, b decl.Decl) int { return leanname.Compare(a.Module, b.Module) })
	}
	s.groups.put(key, question, groups)
	return groups, nil
}

// Twins returns the groups of same-named theorems and axioms that have a member in modules.
func (s *Session) Twins(ctx context.Context, modules []leanname.Name) ([][]decl.Decl, error) {
	return s.among(ctx, modules, "twins", func(i *leanrpc.Inspector) ([][]decl.Decl, error) { return i.Twins(ctx, modules) })
}

// Locate returns the declarations of each user-facing name in modules and their imports.
func (s *Session) Locate(ctx context.Context, modules, names []leanname.Name) ([][]decl.Decl, error) {
	if len(names) == 0 || len(modules) == 0 {
		return make([][]decl.Decl, len(names)), nil
	}
	return s.among(ctx, modules, fmt.Sprint("locate", names), func(i *leanrpc.Inspector) ([][]decl.Decl, error) { return i.Locate(ctx, names) })
}
