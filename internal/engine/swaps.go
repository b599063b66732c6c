package engine

import (
	"bytes"
	"context"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"formal/internal/lean/decl"
	"formal/internal/lean/leanname"
	"formal/internal/rules"
	"formal/internal/sys/lists"
)

var (
	// localCSimp takes what follows the attribute: the lemma's name is on that line, or on an indented one after it.
	localCSimp   = regexp.MustCompile(`\blocal\s+csimp\b[^\]]*\]\s*(.*(?:\n[ \t].*)*)`)
	definesMacro = regexp.MustCompile(`\b(?:macro|macro_rules|elab|elab_rules|\w+_elab)\b`)
)

// laterCode is where the package compiles code that may call a target's functions. A `csimp` lemma there
// changes what that code runs, though the target's module does not import it.
type laterCode struct {
	modules []leanname.Name
	// local holds the words after each `local csimp`, which leaves no trace in the compiled files.
	local []string
}

// laterCode lists the executables and the modules that mention `csimp`, if one of the rows is a target.
func (m *Modules) laterCode(ctx context.Context, inv *rules.Inventory, rows []*rules.RowFacts) (later laterCode, err error) {
	if !slices.ContainsFunc(rows, func(r *rules.RowFacts) bool { return inv.IsTarget(r.Row.Key) }) {
		return later, nil
	}
	list, err := m.list(ctx)
	if err != nil {
		return later, err
	}
	byMacro := false
	found := lists.Filter(list.modules, func(module sourceModule) bool {
		text := m.text(list, module)
		if !bytes.Contains(text, []byte("csimp")) {
			return module.isProgram
		}
		byMacro = byMacro || definesMacro.Match(text)
		for _, match := range localCSimp.FindAllSubmatch(text, -1) {
			names, _, _ := strings.Cut(string(match[1]), ":")
			later.local = append(later.local, strings.FieldsFunc(names, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(".«»", r) })...)
		}
		return true
	})
	if byMacro {
		found = list.modules
	}
	return laterCode{namesOf(found), lists.SortedSet(later.local)}, nil
}

// swaps returns the lemmas by which the compiler may run other code for the definitions under a row's statement.
func (s *Session) swaps(ctx context.Context, r *rules.RowFacts) (swaps []rules.Swap, err error) {
	roots := slices.Concat(r.Uses, lists.Map(r.Beneath, func(d *rules.Reached) decl.Ref { return d.Ref }))
	// A module that does not build has no code to run.
	for _, scope := range slices.Concat([]leanname.Name{r.Row.Module}, s.Sources.Usable(s.later.modules)) {
		imported := map[leanname.Name]bool{}
		for _, m := range s.Closure(scope) {
			imported[m.Name] = true
		}
		code, err := s.Code(ctx, decl.CodeQuery{Module: scope, Roots: lists.Filter(roots, func(root decl.Ref) bool { return imported[root.Module] }), Local: s.later.local})
		if err != nil {
			return nil, err
		}
		for _, rewrite := range code.Rewrites {
			if slices.ContainsFunc(swaps, func(known rules.Swap) bool { return known.Lemma.Ref == rewrite.Lemma.Ref }) {
				continue
			}
			swap, err := s.swapBy(ctx, rewrite, scope, r)
			if err != nil {
				return nil, err
			}
			swaps = append(swaps, swap)
		}
	}
	return swaps, nil
}

func (s *Session) swapBy(ctx context.Context, rewrite decl.Rewrite, scope leanname.Name, r *rules.RowFacts) (swap rules.Swap, err error) {
	lemmas, err := s.lemmas(ctx, []decl.Rewrite{rewrite}, r.Policy)
	if err != nil {
		return swap, err
	}
	instead, err := s.Code(ctx, decl.CodeQuery{Module: scope, Roots: []decl.Ref{rewrite.To.Ref}})
	if err != nil {
		return swap, err
	}
	swap = rules.Swap{Rewrite: rewrite, Replaced: s.inRepository(instead.Replaced)}
	swap.Assumptions, err = s.assumptions(ctx, lemmas[0].Causes, r.Policy)
	return swap, err
}
