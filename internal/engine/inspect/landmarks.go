package inspect

import (
	"context"
	"slices"

	"formal/internal/lean/decl"
	"formal/internal/lean/leanname"
	"formal/internal/lean/olean"
	"formal/internal/lean/term"
	"formal/internal/sys/lists"
	"formal/internal/text/suggest"
)

// maxSuggested is the number of missing names for which near ones are sought; each search reads every name.
const maxSuggested = 100

// isLandmark marks a member of a set of causes that is no cause, but a landmark that was reached.
const isLandmark = isUndecided + 1

// Landmarks describes the declarations of some names in the modules for which inScope is true.
func (f *Footprints) Landmarks(ctx context.Context, names, quiet []leanname.Name, inScope func(leanname.Name) bool, inRepository func(leanname.Name) bool) ([]decl.Named, error) {
	found := lists.Map(names, func(name leanname.Name) []term.Const {
		ids := f.Named(name)
		if ids == nil {
			ids = lists.Map(f.Locate(name), func(d decl.Decl) term.Const { return f.Lookup(d.Ref) })
		}
		return lists.Filter(ids, func(id term.Const) bool { return inScope(f.Home(id).Name) })
	})
	all := slices.Compact(slices.Sorted(slices.Values(slices.Concat(found...))))
	w := &landmarkWalk{Footprints: f, inRepository: inRepository, chosen: map[term.Const]bool{}, beneath: map[term.Const]setID{}}
	if err := w.run(ctx, all); err != nil {
		return nil, err
	}
	named, missing := make([]decl.Named, len(names)), 0
	var written []string
	for i, ids := range found {
		named[i].Landmarks = lists.Map(ids, func(id term.Const) decl.Landmark { return w.landmark(ctx, id, quiet) })
		if len(ids) == 0 && missing < maxSuggested {
			if missing++; missing == 1 {
				written = f.writtenNames(func(module leanname.Name) bool { return inScope(module) && inRepository(module) })
			}
			named[i].Near = suggest.Near(names[i].String(), written)
		}
	}
	return named, f.Err()
}

func (c *Catalog) writtenNames(wanted func(leanname.Name) bool) (names []string) {
	for _, m := range c.Modules {
		for id := m.First; id < m.End() && wanted(m.Name); id++ {
			if c.has(id, olean.Ranges) {
				names = append(names, c.Name(id).UserFacing().String())
			}
		}
	}
	return names
}

// A landmarkWalk finds footprints that end at the chosen declarations.
type landmarkWalk struct {
	*Footprints
	inRepository func(leanname.Name) bool
	chosen       map[term.Const]bool
	// beneath is what a declaration gives to those that use it.
	beneath map[term.Const]setID
}

func (w *landmarkWalk) isOutside(id term.Const) bool { return !w.inRepository(w.Home(id).Name) }

func (w *landmarkWalk) run(ctx context.Context, chosen []term.Const) error {
	if err := w.graph.Read(ctx, chosen...); err != nil {
		return err
	}
	var roots []term.Const
	for _, id := range chosen {
		w.chosen[id], w.beneath[id] = true, w.sets.of([]cause{causeOf(id, isLandmark)})
		if !w.isOutside(id) {
			roots = append(roots, w.graph.Node(id).Edges...)
		}
	}
	// A cached footprint does not bring those beneath it, so each that is needed is asked for.
	needed := slices.Clone(chosen)
	stop := func(id term.Const) bool { return w.chosen[id] || w.isOutside(id) }
	if err := w.graph.Expand(ctx, roots, func(id term.Const) bool { needed = append(needed, id); return stop(id) }); err != nil {
		return err
	}
	if err := w.find(ctx, needed); err != nil {
		return err
	}
	for _, members := range w.graph.Components(roots, stop) {
		set := noCause
		for _, id := range members {
			set = w.sets.union(set, w.reachedBy(id))
		}
		for _, id := range members {
			w.beneath[id] = set
		}
	}
	return nil
}

func (w *landmarkWalk) reachedBy(id term.Const) setID {
	isOutside := w.isOutside(id)
	set := w.sets.of(lists.Filter(w.sets.members[w.footprint[id]], func(c cause) bool { return isOutside || c.id() == id }))
	if isOutside {
		return set
	}
	for _, used := range w.graph.Node(id).Edges {
		if w.beneath[used] == 0 && w.isOutside(used) {
			w.beneath[used] = w.reachedBy(used)
		}
		set = w.sets.union(set, max(w.beneath[used], noCause))
	}
	return set
}

func (w *landmarkWalk) landmark(ctx context.Context, id term.Const, quiet []leanname.Name) decl.Landmark {
	l := decl.Landmark{Decl: w.Describe(id), Unsafe: w.graph.Node(id).ProvesNothing}
	// What only the whole footprint shows counts as its own: the word of its module's table.
	causes := lists.Filter(w.causesOf(id, w.storedAxioms(id)), func(c cause) bool { return !w.sets.holds(w.footprint[id], c) })
	reached := w.reachedBy(id)
	for _, c := range w.sets.members[reached] {
		if c.kind() != isLandmark {
			causes = append(causes, c)
		} else if c.id() != id {
			l.Uses = append(l.Uses, w.Ref(c.id()))
		}
	}
	l.Causes = lists.Map(causes, func(c cause) decl.Cause { return w.explain(ctx, c, id, quiet) })
	return l
}
