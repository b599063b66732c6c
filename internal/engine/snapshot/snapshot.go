// Package snapshot builds modules and fixes which compiled files stand for
// today's source, with a digest of each module's content and all that it imports.
package snapshot

import (
	"cmp"
	"slices"
	"time"

	"formal/internal/lean/lake"
	"formal/internal/lean/leanname"
	"formal/internal/lean/olean"
	"formal/internal/sys/stamp"
	"formal/leanrpc"
)

// An Origin says whose a module is. It follows from where its file is, never from its name.
type Origin int

// The origins, from the nearest to the farthest.
const (
	Package Origin = iota
	// Repository is a path dependency in the package's repository, and Neighbour one outside it.
	Repository
	Neighbour
	Dependency
	Toolchain
)

// A Module is one compiled module.
type Module struct {
	Name          leanname.Name
	Origin        Origin
	Source, Olean string
	IsModule      bool
	// SeesInit is false only under a `prelude`. ExportsInit says the same for a `module` that imports this one.
	SeesInit, ExportsInit bool
	// InCheckout says that the source lies in a git dependency's checkout, as that of a path dependency of theirs does.
	InCheckout bool
	// Supplied names a module of the user's, this or an import, that takes the place of one of the toolchain's, or that a git dependency imports.
	Supplied string
	// Untrusted marks a module of a solution that is being judged.
	Untrusted bool
	// Imports are places in Snapshot.Modules, before the module's own.
	Imports []int
	// Key covers the content and origin of the module and of all that it imports.
	Key string
	// Outline is empty for the toolchain's modules; see OutlineKey.
	Outline string
}

// IsEdited reports whether the module is one that users edit: not the toolchain's, nor a git dependency's.
func (m *Module) IsEdited() bool { return m.Origin <= Neighbour }

// isUsers is IsEdited, but for a path dependency that a git dependency brings along.
func (m *Module) isUsers() bool { return m.IsEdited() && !m.InCheckout }

// OutlineKey is like Key, but an edit of a proof in the user's modules mostly leaves it alone. It covers what a text reads as.
func (m *Module) OutlineKey() string { return cmp.Or(m.Outline, m.Key) }

// results lists the module's compiled files. Those of the user's include the trace, since Holes reads it.
func (m *Module) results() []string {
	if m.IsEdited() {
		return append(outputsOf(m.Olean), lake.TraceFile(m.Olean))
	}
	return outputsOf(m.Olean)
}

// Files lists the module's source and compiled files.
func (m *Module) Files() []string { return append(m.results(), m.Source) }

// A Snapshot is immutable.
type Snapshot struct {
	Modules []Module
	// Failures holds the modules asked for that cannot be used.
	Failures map[leanname.Name]lake.Failure
	// While Inputs and Outputs hold, Lake would have nothing to do.
	Inputs, Outputs []stamp.Stamp
	// AlsoRead lists the inputs that Lean may read otherwise than as a module's source.
	AlsoRead []string
	// Expires is set where the stamps may not show every change; it may have passed already.
	Expires time.Time

	places map[leanname.Name]int
}

// Of returns a snapshot that only says where modules are.
func Of(modules []Module) *Snapshot {
	s := &Snapshot{Modules: modules}
	s.index()
	return s
}

func (s *Snapshot) index() {
	s.places = make(map[leanname.Name]int, len(s.Modules))
	for i, module := range s.Modules {
		s.places[module.Name] = i
	}
}

func (s *Snapshot) addImport(module *Module, line olean.Import) {
	at, isLoaded := s.places[line.Module]
	if module.Imports = append(module.Imports, at); isLoaded {
		imported := &s.Modules[at]
		module.SeesInit = module.SeesInit || imported.ExportsInit || imported.SeesInit && (line.All || !module.IsModule)
		if module.Supplied = cmp.Or(module.Supplied, imported.Supplied); !module.isUsers() && imported.isUsers() {
			module.Supplied = imported.Name.String()
		}
		module.ExportsInit = module.ExportsInit || imported.ExportsInit && line.Exported
	}
}

// Module returns a usable module, or nil.
func (s *Snapshot) Module(name leanname.Name) *Module {
	if _, failed := s.Failures[name]; !failed {
		if i, ok := s.places[name]; ok {
			return &s.Modules[i]
		}
	}
	return nil
}

// Current reports whether the snapshot still stands for the files on disk.
func (s *Snapshot) Current() bool {
	return (s.Expires.IsZero() || time.Now().Before(s.Expires)) && stamp.Hold(s.Inputs) && stamp.Hold(s.Outputs)
}

// Imports reports whether module is other, or imports it, directly or not.
func (s *Snapshot) Imports(module, other leanname.Name) bool {
	return slices.ContainsFunc(s.Closure(module), func(m *Module) bool { return m.Name == other })
}

// Closure returns the roots and all that they import, each after its imports.
func (s *Snapshot) Closure(roots ...leanname.Name) []*Module {
	needed, count := make([]bool, len(s.Modules)), 0
	for _, root := range roots {
		if i, ok := s.places[root]; ok {
			needed[i] = true
		}
	}
	for i := len(needed) - 1; i >= 0; i-- {
		if needed[i] {
			count++
			for _, imported := range s.Modules[i].Imports {
				needed[imported] = true
			}
		}
	}
	closure := make([]*Module, 0, count)
	for i := range s.Modules {
		if needed[i] {
			closure = append(closure, &s.Modules[i])
		}
	}
	return closure
}

// Imported lists what a helper needs to know of the roots and their imports: those outside the toolchain.
func (s *Snapshot) Imported(roots []leanname.Name) []leanrpc.Imported {
	modules := []leanrpc.Imported{}
	for _, m := range s.Closure(roots...) {
		if m.Origin != Toolchain {
			modules = append(modules, leanrpc.Imported{Name: m.Name, Path: m.Olean, IsModule: m.IsModule, Own: m.isUsers()})
		}
	}
	return modules
}
