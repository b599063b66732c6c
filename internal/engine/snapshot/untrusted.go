package snapshot

import (
	"crypto/rand"
	"fmt"
	"slices"
)

// WithUntrusted returns a snapshot that also has modules which were built apart from the workspace, each after its imports.
// Only their names and compiled files need be set. Nothing that is learnt of them may be stored.
func (p *Project) WithUntrusted(base *Snapshot, modules []Module) (*Snapshot, error) {
	s := &Snapshot{Modules: slices.Clone(base.Modules), Failures: base.Failures, Outputs: base.Outputs}
	s.index()
	for _, m := range modules {
		m.Origin, m.Untrusted, m.Key = Package, true, rand.Text()
		if _, taken := s.places[m.Name]; taken {
			return nil, fmt.Errorf("module %s is a part of the solution, and also of what the challenge imports", m.Name)
		}
		opened, err := p.compiled.open(m)
		if err != nil {
			return nil, err
		}
		m.IsModule = opened.IsModule
		for _, line := range opened.Imports {
			if s.Module(line.Module) == nil {
				return nil, fmt.Errorf("the compiled file of %s imports %s, which its source does not", m.Name, line.Module)
			}
			s.addImport(&m, line)
		}
		s.places[m.Name], s.Modules = len(s.Modules), append(s.Modules, m)
	}
	return s, nil
}
