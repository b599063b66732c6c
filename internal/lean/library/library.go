// Package library joins compiled modules into one set of declarations.
//
// Lean's import merges declarations of one name, and shows one copy. Here every declaration of every module is
// a constant of its own, and a name means what the imports of the module that uses it declare.
package library

import (
	"fmt"
	"runtime"
	"slices"

	"formal/internal/lean/leanname"
	"formal/internal/lean/olean"
	"formal/internal/lean/term"

	"golang.org/x/sync/errgroup"
)

// A Module is one compiled module in a library.
type Module struct {
	*olean.Module
	Name leanname.Name
	// InToolchain says that it is of Lean's own library, which alone can declare the kernel's primitives.
	InToolchain bool

	// Index is its place in the library. Its declarations are the constants from First on.
	Index int
	First term.Const
	// reached holds itself, and each module that it imports, directly or not. Under the module system its source
	// can name only what inScope declares, and gives its importers only exported.
	reached, inScope, exported moduleSet
}

// A moduleSet has a bit for each module, by index.
type moduleSet []uint64

func only(m *Module) moduleSet {
	set := make(moduleSet, m.Index/64+1)
	set[m.Index/64] = 1 << (m.Index % 64)
	return set
}

func (s moduleSet) has(m *Module) bool {
	return m.Index/64 < len(s) && s[m.Index/64]>>(m.Index%64)&1 != 0
}

func (s moduleSet) add(other moduleSet) {
	for i, bits := range other {
		s[i] |= bits
	}
}

// End is one past the module's last constant.
func (m *Module) End() term.Const { return m.First + term.Const(m.NumConstants()) }

// Sees reports whether m is other, or imports it, directly or not.
func (m *Module) Sees(other *Module) bool {
	return m.reached.has(other)
}

// A Library is safe for concurrent use, except while modules are added.
type Library struct {
	Modules []*Module

	byName map[leanname.Name]*Module
	// names and homes are by constant.
	names []leanname.Name
	homes []uint32
	// latest gives the last constant of each name, and earlier the one of the same name before a constant.
	latest  map[leanname.Name]term.Const
	earlier map[term.Const]term.Const
}

// New returns an empty library.
func New() *Library {
	return &Library{byName: map[leanname.Name]*Module{}, names: make([]leanname.Name, 1), homes: make([]uint32, 1), earlier: map[term.Const]term.Const{}}
}

// Add takes modules, each after its imports. After an error the library must not be used.
func (l *Library) Add(modules []*Module) error {
	names, count := make([][]leanname.Name, len(modules)), 0
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, m := range modules {
		count += m.NumConstants()
		group.Go(func() (err error) {
			names[i], err = m.Names()
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	if len(l.names)+count >= term.MaxConst {
		return fmt.Errorf("the modules hold more than %d declarations", term.MaxConst)
	}
	if l.latest == nil {
		l.latest = make(map[leanname.Name]term.Const, count+count/8)
	}
	l.names, l.homes = slices.Grow(l.names, count), slices.Grow(l.homes, count)
	for i, m := range modules {
		if err := l.add(m, names[i]); err != nil {
			return err
		}
	}
	return nil
}

func (l *Library) add(m *Module, names []leanname.Name) error {
	m.Index, m.First = len(l.Modules), term.Const(len(l.names))
	m.reached, m.inScope, m.exported = only(m), only(m), only(m)
	for _, line := range m.Imports {
		imported := l.byName[line.Module]
		if imported == nil {
			return fmt.Errorf("module %s imports %s, which was not loaded before it", m.Name, line.Module)
		}
		m.reached.add(imported.reached)
		if m.inScope.add(imported.exported); line.All {
			m.inScope.add(imported.inScope)
		}
		if line.Exported {
			m.exported.add(imported.exported)
		}
	}
	l.Modules, l.byName[m.Name] = append(l.Modules, m), m
	for _, name := range names {
		c := term.Const(len(l.names))
		if before := l.latest[name]; before != 0 {
			l.earlier[c] = before
		}
		l.latest[name], l.names, l.homes = c, append(l.names, name), append(l.homes, uint32(m.Index))
	}
	return nil
}

// Truncate keeps only the first count modules. It closes none.
func (l *Library) Truncate(count int) {
	if count == len(l.Modules) {
		return
	}
	first := l.Modules[count].First
	for c := term.Const(len(l.names) - 1); c >= first; c-- {
		if l.latest[l.names[c]] = l.earlier[c]; l.earlier[c] == 0 {
			delete(l.latest, l.names[c])
		}
		delete(l.earlier, c)
	}
	for _, m := range l.Modules[count:] {
		delete(l.byName, m.Name)
	}
	l.Modules, l.names, l.homes = l.Modules[:count], l.names[:first], l.homes[:first]
}

// Len is one more than the last constant.
func (l *Library) Len() int { return len(l.names) }

// Module returns the module of this name, or nil.
func (l *Library) Module(name leanname.Name) *Module { return l.byName[name] }

// Name returns the name under which Lean imports a constant.
func (l *Library) Name(c term.Const) leanname.Name { return l.names[c] }

// Home returns the module that declares a constant.
func (l *Library) Home(c term.Const) *Module { return l.Modules[l.homes[c]] }

// Named returns every constant of a name, in order.
func (l *Library) Named(name leanname.Name) (all []term.Const) {
	for c := l.latest[name]; c != 0; c = l.earlier[c] {
		all = append(all, c)
	}
	slices.Reverse(all)
	return all
}

// Namesakes returns the constants of each name that has several.
func (l *Library) Namesakes() (groups [][]term.Const) {
	for c := range l.earlier {
		if l.latest[l.names[c]] == c {
			groups = append(groups, l.Named(l.names[c]))
		}
	}
	slices.SortFunc(groups, slices.Compare)
	return groups
}

// Resolve returns the last constant of a name that a module sees, or zero. One that a private import
// hides from the module counts only if there is no other, since the module system lets such a name be used again.
func (l *Library) Resolve(from *Module, name leanname.Name) term.Const {
	last := l.seenFrom(from, l.latest[name])
	for c := last; c != 0; c = l.Before(from, c) {
		if from.inScope.has(l.Home(c)) {
			return c
		}
	}
	return last
}

// Before returns the constant of the same name that a module sees before c, or zero.
func (l *Library) Before(from *Module, c term.Const) term.Const {
	return l.seenFrom(from, l.earlier[c])
}

func (l *Library) seenFrom(from *Module, c term.Const) term.Const {
	for c != 0 && !from.Sees(l.Home(c)) {
		c = l.earlier[c]
	}
	return c
}

// Declared returns the module's own constant of exactly this name, or zero.
func (l *Library) Declared(m *Module, name leanname.Name) term.Const {
	if c := l.Resolve(m, name); c >= m.First {
		return c
	}
	return 0
}

// Find returns the module's own constant, public or private, that its author calls name, or zero.
func (l *Library) Find(m *Module, name leanname.Name) term.Const {
	if c := l.Declared(m, name); c != 0 {
		return c
	}
	return l.Declared(m, name.PrivateTo(m.Name))
}
