package inspect

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"formal/internal/lean/decl"
	"formal/internal/lean/leanname"
	"formal/internal/lean/olean"
	"formal/internal/lean/term"
	"formal/internal/sys/lists"
)

// Constants returns what each target rests on, and leaves its Term to Meanings.
func (f *Footprints) Constants(ctx context.Context, targets []decl.Target) ([]decl.Constant, error) {
	ids := lists.Map(targets, func(t decl.Target) term.Const { return f.Lookup(t.Ref) })
	if err := f.find(ctx, lists.Filter(ids, func(id term.Const) bool { return id != 0 })); err != nil {
		return nil, err
	}
	constants := make([]decl.Constant, len(targets))
	for i, id := range ids {
		if id == 0 {
			continue
		}
		described := f.Describe(id)
		constants[i] = decl.Constant{Decl: &described, Unsafe: f.declaration(id).Safety != term.Safe, StoredAxioms: f.storedAxioms(id)}
		constants[i].Causes = lists.Map(f.causesOf(id, constants[i].StoredAxioms), func(c cause) decl.Cause { return f.explain(ctx, c, id, targets[i].Quiet) })
	}
	return constants, f.Err()
}

// Join returns the causes for axioms that someone else says a declaration rests on.
func (f *Footprints) Join(ctx context.Context, target decl.Target, axioms []leanname.Name) ([]decl.Cause, error) {
	id := f.Lookup(target.Ref)
	return lists.Map(f.joined(nil, id, axioms), func(c cause) decl.Cause { return f.explain(ctx, c, id, target.Quiet) }), f.Err()
}

// Scan returns what the declarations of each module rest on. Of those that no proof can use, only the holes count.
func (f *Footprints) Scan(ctx context.Context, modules, quiet []leanname.Name) ([]decl.ModuleScan, error) {
	var all []term.Const
	for _, module := range modules {
		for m, id := f.Module(module), f.Module(module).First; id < m.End(); id++ {
			all = append(all, id)
		}
	}
	if err := f.graph.Read(ctx, all...); err != nil {
		return nil, err
	}
	if err := f.find(ctx, all); err != nil {
		return nil, err
	}
	scans := make([]decl.ModuleScan, len(modules))
	for i, module := range modules {
		count := 0
		for count < len(all) && f.Home(all[count]).Name == module {
			count++
		}
		scans[i], all = f.scanModule(ctx, all[:count], quiet), all[count:]
	}
	return scans, f.Err()
}

func (f *Footprints) scanModule(ctx context.Context, ids []term.Const, quiet []leanname.Name) decl.ModuleScan {
	tainted := map[cause][]term.Const{}
	var scan decl.ModuleScan
	for _, id := range ids {
		causes, isCode := f.causesOf(id, f.storedAxioms(id)), f.graph.Node(id).ProvesNothing
		if isCode {
			causes = lists.Filter(causes, func(c cause) bool { return c.kind() == hasHole })
		}
		if !isCode || len(causes) > 0 {
			scan.Declarations++
		}
		if f.graph.Node(id).Kind == term.Theorem && f.has(id, olean.Ranges) {
			scan.Theorems++
		}
		for _, c := range causes {
			if f.isQuiet(c, quiet) {
				tainted[c] = nil
			} else {
				tainted[c] = append(tainted[c], id)
			}
		}
	}
	for _, c := range slices.Sorted(maps.Keys(tainted)) {
		// The path starts at something that the user wrote, if it can.
		var from term.Const
		if ids := tainted[c]; ids != nil {
			from = ids[max(0, slices.IndexFunc(ids, func(id term.Const) bool { return id != c.id() && f.has(id, olean.Ranges) }))]
		}
		explained := f.explain(ctx, c, from, quiet)
		explained.Tainted = f.describeAll(tainted[c])
		scan.Causes = append(scan.Causes, explained)
	}
	return scan
}

// storedAxioms returns what the module's own table says that a declaration rests on.
func (f *Footprints) storedAxioms(id term.Const) []leanname.Name {
	// The toolchain's tables are as honest as its proofs, and say no more than the walk does.
	if f.Home(id).InToolchain {
		return nil
	}
	names, err := f.entriesOf(f.Home(id), olean.Axioms).Names(f.Name(id))
	f.note(err)
	return names
}

// causesOf returns a footprint, joined with axioms that the walk may not have found.
func (f *Footprints) causesOf(id term.Const, axioms []leanname.Name) []cause {
	return f.joined(slices.Clip(f.sets.members[f.footprint[id]]), id, axioms)
}

func (f *Footprints) joined(causes []cause, id term.Const, axioms []leanname.Name) []cause {
	for _, name := range axioms {
		if slices.ContainsFunc(causes, func(c cause) bool { return c.kind() == isAxiom && f.Name(c.id()) == name }) {
			continue
		}
		axiom := f.Resolve(f.Home(id), name)
		if axiom == 0 {
			causes = append(causes, causeOf(id, isRejected))
			f.reasons[causeOf(id, isRejected)] = fmt.Sprintf("`collectAxioms` says that it rests on `%s`, which its module's imports do not declare", name)
		}
		for ; axiom != 0; axiom = f.Before(f.Home(id), axiom) {
			causes = append(causes, causeOf(axiom, isAxiom))
		}
	}
	return causes
}

// isQuiet reports whether the caller asked to hear no more of this axiom of the toolchain than its name.
func (f *Footprints) isQuiet(c cause, quiet []leanname.Name) bool {
	return c.kind() == isAxiom && f.Home(c.id()).InToolchain && slices.Contains(quiet, f.Name(c.id()))
}

// explain describes a cause, with a shortest path to it from a declaration that rests on it.
func (f *Footprints) explain(ctx context.Context, c cause, from term.Const, quiet []leanname.Name) decl.Cause {
	explained := decl.Cause{Kind: kindNames[c.kind()], Decl: f.Describe(c.id()), Reason: f.reasons[c]}
	if f.isQuiet(c, quiet) {
		return explained
	}
	// Beneath a declaration whose footprint was cached, those of others may be unknown.
	path, err := f.graph.Path(ctx, from, c.id(), func(id term.Const) bool { return !f.isKnown(id) || f.sets.holds(f.footprint[id], c) })
	f.note(err)
	explained.Path = f.describeAll(path)
	if c.kind() == hasHole {
		explained.Sites = f.sitesOf(c.id())
	}
	if c.kind() == isAxiom {
		if minter := f.minterOf(c.id()); minter != 0 {
			explained.Minter = new(f.Describe(minter))
		}
	}
	return explained
}

// minterOf returns the declaration for which native evaluation made an axiom, or zero if the axiom lacks that name and shape.
func (c *Catalog) minterOf(axiom term.Const) term.Const {
	name, ok := decl.MinterName(c.Name(axiom))
	if !ok || c.declaration(axiom).Kind != term.Axiom {
		return 0
	}
	parts, isEquation := c.equation(axiom)
	if !isEquation || c.Name(parts[0]) != leanname.Of("Bool") || c.Name(parts[2]) != leanname.Of("Bool", "true") {
		return 0
	}
	if name.IsZero() {
		return axiom
	}
	m := c.Home(axiom)
	if minter := c.Find(m, name); minter != 0 {
		return minter
	}
	for id := m.First; id < m.End(); id++ {
		if c.Name(id).UserFacing() == name {
			return id
		}
	}
	return 0
}
