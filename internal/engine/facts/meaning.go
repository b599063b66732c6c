package facts

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"formal/internal/engine/inspect"
	"formal/internal/engine/snapshot"
	"formal/internal/lean/decl"
	"formal/internal/lean/leanname"
	"formal/internal/rules"
	"formal/internal/sys/lists"
	"formal/inventory"
)

// A Definition is something outside the toolchain that gives statements their meaning.
// Its digests are stored in locks, so how they are made is part of the lock's format.
type Definition = rules.Definition

// A Meaning holds the definitions beneath some terms: all of the repository's,
// and those of dependencies that they use directly.
type Meaning map[decl.Ref]*Definition

// InRepository reports whether a module's definitions are sealed one by one.
func (s *Session) InRepository(module leanname.Name) bool {
	m := s.Module(module)
	return m != nil && m.Origin <= snapshot.Repository
}

// InToolchain reports whether a module is of Lean's own library.
func (s *Session) InToolchain(module leanname.Name) bool {
	m := s.Module(module)
	return m != nil && m.Origin == snapshot.Toolchain
}

// Outside drops the toolchain's constants, which count by name, and those that nothing declares.
func (s *Session) Outside(refs []decl.Ref) (outside []decl.Ref) {
	for _, ref := range refs {
		if s.Module(ref.Module) != nil && !s.InToolchain(ref.Module) {
			outside = append(outside, ref)
		}
	}
	return outside
}

// TermDigest covers a type's shape and the names in it, but for those that Lean makes up for instances.
func (s *Session) TermDigest(t decl.Type) string {
	parts := []string{t.Shape}
	for _, use := range s.Outside(t.Uses) {
		if _, last, _ := use.Name.Split(); !strings.HasPrefix(last, "inst") {
			parts = append(parts, use.Name.UserFacing().String())
		}
	}
	return inventory.Digest(parts...)
}

// V1TermDigest covers a term and the names of its constants, wherever they are declared.
func (s *Session) V1TermDigest(term decl.Term) string {
	parts := []string{term.Form.Text}
	for i, name := range term.Form.Constants {
		origin := "package"
		if i < len(term.Uses) && s.InToolchain(term.Uses[i].Module) {
			origin = "toolchain"
		}
		parts = append(parts, origin, name.UserFacing().String())
	}
	return inventory.Digest(parts...)
}

// Meaning returns the definitions beneath roots, which must be Outside.
func (s *Session) Meaning(ctx context.Context, roots []decl.Ref) (Meaning, error) {
	meaning, fresh := Meaning{}, []*Definition{}
	for frontier := slices.Clone(roots); len(frontier) > 0; {
		var open, next []decl.Ref
		for _, ref := range frontier {
			if _, seen := meaning[ref]; seen {
				continue
			}
			d, known := s.definitions.get(s.refKey(ref))
			if meaning[ref] = d; !known {
				open = append(open, ref)
			} else if s.InRepository(ref.Module) || len(d.Family) > 1 {
				next = append(append(next, d.Uses...), d.Family...)
			}
		}
		if len(open) > 0 {
			answers, err := describe(ctx, s, open, (*inspect.Former).Definition)
			if err != nil {
				return nil, err
			}
			for i, a := range answers {
				d := &Definition{Decl: a.Decl, Mentions: a.Form.Constants, Uses: s.Outside(a.Uses), Family: a.Family, IsAbsurd: a.IsAbsurd}
				d.Own, d.V1.Own = a.Shape, s.V1TermDigest(a.Term)
				if slices.Contains(d.Mentions, leanname.Of("sorryAx")) {
					d.Hole = d.Ref
				}
				meaning[open[i]], fresh = d, append(fresh, d)
				next = append(append(next, d.Uses...), d.Family...)
			}
		}
		frontier = next
	}
	for _, d := range fresh {
		meaning.deepen(d, current, map[*Definition]bool{})
		meaning.deepen(d, v1, map[*Definition]bool{})
		moduleKey, question := s.refKey(d.Ref)
		s.definitions.put(moduleKey, question, d)
	}
	return meaning, nil
}

// A version picks one pair of a definition's digests.
type version func(*Definition) *decl.Digests

func current(d *Definition) *decl.Digests { return &d.Digests }
func v1(d *Definition) *decl.Digests      { return &d.V1 }

// deepen computes Deep. The types of one family refer to each other, so they count together.
func (m Meaning) deepen(d *Definition, of version, visiting map[*Definition]bool) string {
	// Only what the kernel refuses is otherwise circular.
	if of(d).Deep != "" || visiting[d] {
		return of(d).Deep
	}
	visiting[d] = true
	members := d.Family
	if len(members) == 0 {
		members = []decl.Ref{d.Ref}
	}
	parts := []string{of(d).Own}
	for _, member := range members {
		parts = append(parts, of(m[member]).Own)
		for _, use := range m[member].Uses {
			// Unsafe code may be circular. It counts by name here, and CodeDigest covers each piece.
			if !slices.Contains(members, use) && !slices.Contains(m[use].Traits, "unsafe") {
				parts = append(parts, m.deepen(m[use], of, visiting))
				d.Hole = cmp.Or(d.Hole, m[member].Hole, m[use].Hole)
			}
		}
	}
	of(d).Deep = inventory.Digest(parts...)
	return of(d).Deep
}

// DeepDigest covers a term's digest and all that is beneath the definitions that it uses.
func (m Meaning) DeepDigest(termDigest string, uses []decl.Ref) string {
	return m.digest(current, termDigest, uses)
}

// V1DeepDigest is DeepDigest for version 1 of the lock.
func (m Meaning) V1DeepDigest(termDigest string, uses []decl.Ref) string {
	return m.digest(v1, termDigest, uses)
}

func (m Meaning) digest(of version, termDigest string, uses []decl.Ref) string {
	parts := []string{termDigest}
	for _, use := range uses {
		parts = append(parts, of(m[use]).Deep)
	}
	return inventory.Digest(parts...)
}

// CodeDigest adds to a digest the bodies that native evaluation runs, in whatever order it meets them.
func (m Meaning) CodeDigest(digest string, bodies []decl.Body) string {
	if len(bodies) == 0 {
		return digest
	}
	parts := lists.Map(bodies, func(b decl.Body) string {
		return inventory.Digest(cmp.Or(b.For, b.Name).UserFacing().String(), m[b.Ref].Deep)
	})
	return inventory.Digest(append(lists.SortedSet(parts), digest)...)
}

// A Reached definition knows the one through which it was first reached; that of a root is nil.
type Reached struct {
	*Definition
	From *Reached
}

// Reach lists the definitions beneath roots, the nearest first, without going beneath a dependency's.
func (s *Session) Reach(meaning Meaning, roots []decl.Ref) []*Reached {
	var order []*Reached
	seen := map[decl.Ref]bool{}
	visit := func(refs []decl.Ref, from *Reached) {
		for _, ref := range refs {
			if !seen[ref] {
				seen[ref], order = true, append(order, &Reached{meaning[ref], from})
			}
		}
	}
	visit(roots, nil)
	for i := 0; i < len(order); i++ {
		if at := order[i]; s.InRepository(at.Module) {
			visit(at.Uses, at)
			visit(at.Family, at)
		}
	}
	return order
}
