package snapshot

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync"

	"formal/internal/lean/leanname"
	"formal/internal/lean/library"
	"formal/internal/lean/olean"
	"formal/internal/lean/walk"
	"formal/internal/sys/stamp"
)

// compiled holds the modules that a project has mapped. After an edit, those that come before the first
// changed one stay indexed and walked: the toolchain's and the dependencies'.
type compiled struct {
	mutex sync.Mutex
	files map[leanname.Name]*mapped
	graph *walk.Graph
}

type mapped struct {
	*library.Module
	path   string
	origin Origin
	stamps []stamp.Stamp
}

// open maps a module, unless its files are those already mapped. It may be called concurrently.
func (c *compiled) open(m Module) (*library.Module, error) {
	var stamps []stamp.Stamp
	if m.Origin != Toolchain {
		stamps = stamp.All(olean.Parts(m.Olean))
	}
	c.mutex.Lock()
	known := c.files[m.Name]
	c.mutex.Unlock()
	if known != nil && known.path == m.Olean && known.origin == m.Origin && slices.Equal(known.stamps, stamps) {
		return known.Module, nil
	}
	module, err := olean.Open(m.Olean)
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if known != nil {
		known.Close()
		delete(c.files, m.Name)
	}
	if err != nil {
		return nil, err
	}
	if c.files == nil {
		c.files = map[leanname.Name]*mapped{}
	}
	c.files[m.Name] = &mapped{&library.Module{Module: module, Name: m.Name, InToolchain: m.Origin == Toolchain}, m.Olean, m.Origin, stamps}
	return c.files[m.Name].Module, nil
}

// hold makes the library hold exactly these modules, which are open and listed after their imports.
func (p *Project) hold(modules []*library.Module) error {
	c := &p.compiled
	if c.graph == nil {
		c.graph = &walk.Graph{Library: library.New(), Jobs: p.Jobs, WantsDigest: func(m *library.Module) bool {
			return p.Store != nil && c.files[m.Name].origin <= Neighbour
		}}
	}
	// A module is as likely to change as the nearest of its imports.
	missing, nearest := map[*library.Module]bool{}, map[leanname.Name]Origin{}
	for _, m := range modules {
		missing[m], nearest[m.Name] = true, c.files[m.Name].origin
		for _, line := range m.Imports {
			nearest[m.Name] = min(nearest[m.Name], nearest[line.Module])
		}
	}
	lib := c.graph.Library
	for i, m := range lib.Modules {
		if !missing[m] {
			c.graph.Forget(m.First)
			lib.Truncate(i)
			break
		}
		delete(missing, m)
	}
	modules = slices.DeleteFunc(slices.Clone(modules), func(m *library.Module) bool { return !missing[m] })
	slices.SortStableFunc(modules, func(a, b *library.Module) int { return cmp.Compare(nearest[b.Name], nearest[a.Name]) })
	err := lib.Add(modules)
	if err != nil {
		c.graph = nil
	}
	return err
}

// Graph returns the declarations of a snapshot's usable modules. It is valid until the project's next call.
func (p *Project) Graph(s *Snapshot) (*walk.Graph, error) {
	var usable []leanname.Name
	for _, m := range s.Modules {
		if s.Module(m.Name) != nil {
			usable = append(usable, m.Name)
		}
	}
	var modules []*library.Module
	for _, opened := range library.OpenWith(usable, func(name leanname.Name) (*library.Module, error) {
		if m := s.Module(name); m != nil {
			return p.compiled.open(*m)
		}
		return nil, ErrMoved
	}) {
		if opened.Err != nil {
			return nil, Unreadable(opened.Err)
		}
		modules = append(modules, opened.Module)
	}
	if err := p.hold(modules); err != nil {
		return nil, Unreadable(err)
	}
	return p.compiled.graph, nil
}

// Unreadable adds a hint to the error for a damaged compiled file.
func Unreadable(err error) error {
	if _, damaged := errors.AsType[*olean.Error](err); damaged {
		return fmt.Errorf("%w\n  if it is the package's, `lake clean` mends it", err)
	}
	return err
}

// Close unmaps the compiled files, and ends the helpers that were not handed out.
func (p *Project) Close() {
	p.Helpers.Close()
	for _, m := range p.compiled.files {
		m.Close()
	}
	p.compiled.files, p.compiled.graph = nil, nil
}
