package library

import (
	"errors"
	"runtime"
	"sync"

	"formal/internal/lean/leanname"
	"formal/internal/lean/olean"
)

// A Locator says where the compiled file of a module is, and whether it is the toolchain's. It is called concurrently.
type Locator func(module leanname.Name) (path string, inToolchain bool)

// An Opened module could be read if Err is nil. If not, its Module field has only the name.
type Opened struct {
	*Module
	Err error
}

// Open opens roots and all that they import, and lists them, each after its imports. The caller closes them.
func Open(roots []leanname.Name, locate Locator) []Opened {
	return OpenWith(roots, func(name leanname.Name) (m *Module, err error) {
		m = &Module{Name: name}
		var path string
		path, m.InToolchain = locate(name)
		m.Module, err = olean.Open(path)
		return m, err
	})
}

// OpenWith is Open for a caller that opens each module itself. open is called concurrently, once for each name.
func OpenWith(roots []leanname.Name, open func(leanname.Name) (*Module, error)) []Opened {
	o := &opening{open: open, opened: map[leanname.Name]*Opened{}, slots: make(chan struct{}, runtime.GOMAXPROCS(0))}
	for _, root := range roots {
		o.start(root)
	}
	o.running.Wait()

	var order []Opened
	listed := map[leanname.Name]bool{}
	var visit func(leanname.Name)
	visit = func(name leanname.Name) {
		m := o.opened[name]
		if done, seen := listed[name]; seen {
			if !done {
				m.Err = errors.New("it imports itself")
			}
			return
		}
		listed[name] = false
		if m.Err == nil {
			for _, line := range m.Imports {
				visit(line.Module)
			}
		}
		listed[name], order = true, append(order, *m)
	}
	for _, root := range roots {
		visit(root)
	}
	return order
}

type opening struct {
	open    func(leanname.Name) (*Module, error)
	slots   chan struct{}
	running sync.WaitGroup
	mutex   sync.Mutex
	opened  map[leanname.Name]*Opened
}

func (o *opening) start(name leanname.Name) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	if o.opened[name] != nil {
		return
	}
	m := &Opened{Module: &Module{Name: name}}
	o.opened[name] = m
	o.running.Go(func() {
		o.slots <- struct{}{}
		defer func() { <-o.slots }()
		if module, err := o.open(name); err != nil {
			m.Err = err
		} else {
			m.Module = module
			for _, line := range m.Imports {
				o.start(line.Module)
			}
		}
	})
}

// Load is Open and then New and Add, for a caller that needs every module. Close unmaps them.
func Load(roots []leanname.Name, locate Locator) (*Library, error) {
	var modules []*Module
	var err error
	for _, m := range Open(roots, locate) {
		if m.Module.Module != nil {
			modules = append(modules, m.Module)
		}
		if err == nil {
			err = m.Err
		}
	}
	l := New()
	if err == nil {
		err = l.Add(modules)
	}
	if err != nil {
		l.Modules = modules
		l.Close()
		return nil, err
	}
	return l, nil
}

// Close unmaps the files of all the library's modules.
func (l *Library) Close() {
	for _, m := range l.Modules {
		m.Close()
	}
}
