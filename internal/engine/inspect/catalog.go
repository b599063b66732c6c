// Package inspect answers questions about compiled modules by reading them as data. It runs none of their code.
package inspect

import (
	"cmp"
	"slices"
	"sync"

	"formal/internal/engine/snapshot"
	"formal/internal/lean/decl"
	"formal/internal/lean/leanname"
	"formal/internal/lean/library"
	"formal/internal/lean/olean"
	"formal/internal/lean/term"
)

// A Catalog describes the declarations of a snapshot. It is safe for concurrent use.
//
// A file that cannot be read gives empty answers from then on, and Err says why. Callers must ask Err
// before they use an answer.
type Catalog struct {
	*library.Library
	// modules is by the library's index.
	modules []*snapshot.Module
	// placesInToolchain says which of Lean's own modules are under audit, so that findings point into them.
	placesInToolchain func(leanname.Name) bool

	mutex         sync.Mutex
	reader        *library.Reader
	entries       map[entriesKey]olean.Entries
	confirmations map[olean.Extension]error
	err           error
}

type entriesKey struct {
	module    int
	extension olean.Extension
}

// NewCatalog takes a library that holds the snapshot's usable modules. audited says which of the toolchain's are under audit.
func NewCatalog(lib *library.Library, snap *snapshot.Snapshot, audited func(leanname.Name) bool) *Catalog {
	c := &Catalog{Library: lib, placesInToolchain: audited, reader: lib.NewReader(false), entries: map[entriesKey]olean.Entries{}, confirmations: map[olean.Extension]error{}}
	for _, m := range lib.Modules {
		c.modules = append(c.modules, snap.Module(m.Name))
	}
	return c
}

// Err returns the first failure to read a file.
func (c *Catalog) Err() error {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.err
}

func (c *Catalog) note(err error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.err == nil {
		c.err = err
	}
}

// withReader lends the catalog's reader, with an empty store.
func (c *Catalog) withReader(use func(*library.Reader) error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.reader.Store().Reset()
	if err := use(c.reader); c.err == nil {
		c.err = err
	}
}

func (c *Catalog) declaration(id term.Const) (d *term.Declaration) {
	c.withReader(func(r *library.Reader) (err error) {
		if d, err = r.Declaration(id); err != nil {
			d = &term.Declaration{}
		}
		return err
	})
	return d
}

// entriesOf notes a failure, unless the entries are only places or docstrings. A verdict that rests on those calls confirm.
func (c *Catalog) entriesOf(m *library.Module, extension olean.Extension) olean.Entries {
	isCosmetic := extension == olean.Ranges || extension == olean.DocStrings
	if !isCosmetic {
		c.confirm(extension)
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	entries, known := c.entries[entriesKey{m.Index, extension}]
	if !known {
		var err error
		// Places that are unreadable in this module alone are damage.
		if entries, err = m.Entries(extension); err != nil && extension != olean.DocStrings && (!isCosmetic || c.confirmed(extension) == nil) {
			c.err = cmp.Or(c.err, err)
		}
		c.entries[entriesKey{m.Index, extension}] = entries
	}
	return entries
}

// confirm notes a failure if the toolchain's release keeps an extension in a way that is not known.
func (c *Catalog) confirm(extension olean.Extension) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.err = cmp.Or(c.err, c.confirmed(extension))
}

// confirmed needs the mutex.
func (c *Catalog) confirmed(extension olean.Extension) error {
	err, known := c.confirmations[extension]
	if !known {
		if prelude := c.Module(leanname.Of("Init", "Prelude")); prelude != nil && prelude.InToolchain {
			err = prelude.Confirm(extension)
		}
		c.confirmations[extension] = err
	}
	return err
}

func (c *Catalog) has(id term.Const, extension olean.Extension) bool {
	return c.entriesOf(c.Home(id), extension).Has(c.Name(id))
}

func (c *Catalog) origin(id term.Const) snapshot.Origin { return c.modules[c.Home(id).Index].Origin }

// Lookup returns the declaration that a reference means, public or private, or zero.
func (c *Catalog) Lookup(ref decl.Ref) term.Const {
	if m := c.Module(ref.Module); m != nil {
		return c.Find(m, ref.Name)
	}
	return 0
}

// Ref reverses Lookup.
func (c *Catalog) Ref(id term.Const) decl.Ref {
	return decl.Ref{Name: c.Name(id), Module: c.Home(id).Name}
}

// Describe gives a declaration's kind and place.
func (c *Catalog) Describe(id term.Const) decl.Decl {
	d, m := decl.Decl{Ref: c.Ref(id), Kind: c.declaration(id).Kind.String()}, c.Home(id)
	if d.Kind == term.Quotient.String() {
		d.Kind = term.Definition.String()
	}
	if m.InToolchain && !c.placesInToolchain(m.Name) {
		return d
	}
	// What Lean generates has the place of the nearest declaration that someone wrote.
	ranges := c.entriesOf(m, olean.Ranges)
	for name := d.Name; !name.IsZero(); name, _, _ = name.Split() {
		for _, author := range []leanname.Name{name, name.Public(), name.Public().PrivateTo(m.Name)} {
			if ranges.Has(author) {
				places := ranges.Ranges(author)
				if d.Range, d.Selection = places[0], places[1]; author != d.Name {
					d.Author = author
				}
				return d
			}
		}
	}
	return d
}

func (c *Catalog) describeAll(ids []term.Const) (all []decl.Decl) {
	for _, id := range ids {
		all = append(all, c.Describe(id))
	}
	return all
}

func (c *Catalog) isWritten(id term.Const) bool {
	c.confirm(olean.Ranges)
	return snapshot.IsWritten(c.Name(id), func(extension olean.Extension) olean.Entries { return c.entriesOf(c.Home(id), extension) })
}

// compiledTwin names the code that the compiler runs for a recursive or partial definition.
func compiledTwin(name leanname.Name) leanname.Name { return name.Append("_unsafe_rec") }

// describeInFull adds the ways in which a declaration is not simply the total function that the logic sees.
func (c *Catalog) describeInFull(id term.Const) decl.Decl {
	d, header, m := c.Describe(id), c.declaration(id), c.Home(id)
	isPartial := header.Kind == term.Opaque && c.Declared(m, compiledTwin(d.Name)) != 0
	for _, trait := range []struct {
		name  string
		holds bool
	}{
		{"partial", isPartial},
		{"unsafe", header.Safety != term.Safe},
		{"opaque", header.Kind == term.Opaque && !isPartial},
		{"extern", c.has(id, olean.Externs)},
		// Lean gives the twins that it generates no place in the source.
		{"implemented_by", c.has(id, olean.ImplementedBy) || c.has(id, olean.Initializers) || c.entriesOf(m, olean.Ranges).Has(compiledTwin(d.Name))},
		{"noncomputable", c.has(id, olean.Noncomputable)},
	} {
		if trait.holds {
			d.Traits = append(d.Traits, trait.name)
		}
	}
	d.Projection = c.has(id, olean.Projections)
	return d
}

// Declarations returns the declarations that have a place of their own in a module's source.
func (c *Catalog) Declarations(module leanname.Name) (all []decl.Decl) {
	c.confirm(olean.Ranges)
	m := c.Module(module)
	for id := m.First; id < m.End(); id++ {
		if c.has(id, olean.Ranges) {
			d := c.describeInFull(id)
			d.Doc = c.entriesOf(m, olean.DocStrings).Text(d.Name)
			all = append(all, d)
		}
	}
	return all
}

// Locate returns every declaration, public or private, that its author calls name.
func (c *Catalog) Locate(name leanname.Name) []decl.Decl {
	found := c.Named(name)
	for _, m := range c.Modules {
		if private := c.Declared(m, name.PrivateTo(m.Name)); private != 0 && c.Declared(m, name) == 0 {
			found = append(found, private)
		}
	}
	return c.describeAll(found)
}

// Twins returns the groups of written theorems and axioms of one name that have a member in modules.
func (c *Catalog) Twins(modules []leanname.Name) (groups [][]decl.Decl) {
	wanted := map[*library.Module]bool{}
	for _, module := range modules {
		wanted[c.Module(module)] = true
	}
	for _, copies := range c.Namesakes() {
		if slices.ContainsFunc(copies, func(id term.Const) bool { return wanted[c.Home(id)] }) {
			copies = slices.DeleteFunc(copies, func(id term.Const) bool { return !c.has(id, olean.Ranges) || !isStatement(c.declaration(id)) })
			if len(copies) > 1 {
				groups = append(groups, c.describeAll(copies))
			}
		}
	}
	return groups
}

func isStatement(d *term.Declaration) bool { return d.Kind == term.Theorem || d.Kind == term.Axiom }

// equation reports whether a declaration's type is an equation. For the type and each side, it gives the constant that that is, or zero.
func (c *Catalog) equation(id term.Const) (parts [3]term.Const, ok bool) {
	c.withReader(func(r *library.Reader) error {
		terms, err := r.Decode(id, 0, 1)
		if err != nil {
			return err
		}
		nodes := r.Store().Nodes
		n := nodes[terms[0]]
		for i := 2; i >= 0 && n.Kind == term.App; i, n = i-1, nodes[n.A] {
			if nodes[n.B].Kind == term.Constant {
				parts[i] = term.Const(nodes[n.B].A)
			}
			ok = i == 0 && nodes[n.A].Kind == term.Constant && c.Name(term.Const(nodes[n.A].A)) == leanname.Of("Eq")
		}
		return nil
	})
	return parts, ok
}
