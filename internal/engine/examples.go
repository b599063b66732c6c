package engine

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"formal/allowlist"
	"formal/internal/engine/cache"
	"formal/internal/lean/decl"
	"formal/internal/lean/leanname"
	"formal/internal/rules"
)

// exampleHoles returns a module's `example`s that have a `sorry`. Each is named by its text, so that a baseline tolerates no other.
func (s *Session) exampleHoles(ctx context.Context, module leanname.Name, found []decl.Cause) (holes []rules.Assumption, err error) {
	warned := s.Module(module).Holes()
	if len(warned) == 0 {
		return nil, nil
	}
	declared, err := s.Declarations(ctx, []leanname.Name{module})
	if err != nil {
		return nil, err
	}
	// A command may also declare something that has no place. The walk has then found its hole.
	hasUnplacedHole := slices.ContainsFunc(found, func(c decl.Cause) bool {
		return c.Kind == decl.CauseHole && c.Decl.Module == module && c.Decl.Range == decl.Range{}
	})
	copies := map[string]int{}
	for _, hole := range warned {
		at := []int{hole.Line, hole.Column}
		holds := func(d decl.Decl) bool {
			return slices.Compare(d.Range[:2], at) <= 0 && slices.Compare(at, d.Range[2:]) < 0
		}
		if !strings.HasPrefix(hole.Text, "example") && (hasUnplacedHole || strings.HasPrefix(hole.Text, "#eval")) || slices.ContainsFunc(declared[0], holds) {
			continue
		}
		copies[hole.Text]++
		name, place := "example_"+cache.Key(hole.Text, fmt.Sprint(copies[hole.Text]))[:8], decl.Range{hole.Line, hole.Column, hole.Line, hole.Column + len("example")}
		d := decl.Decl{Ref: decl.Ref{Name: leanname.Of(name), Module: module}, Kind: "definition", Range: place, Selection: place}
		holes = append(holes, rules.Assumption{Cause: decl.Cause{Kind: decl.CauseHole, Decl: d, Path: []decl.Decl{d}, Tainted: []decl.Decl{d}}})
	}
	if len(holes) > 0 {
		axiom := decl.Decl{Ref: decl.Ref{Name: leanname.Of(allowlist.Hole), Module: leanname.Of("Init", "Prelude")}, Kind: "axiom"}
		holes = append(holes, rules.Assumption{Cause: decl.Cause{Kind: decl.CauseAxiom, Decl: axiom}, InToolchain: true})
	}
	return holes, nil
}
