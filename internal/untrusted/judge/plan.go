package judge

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"formal/internal/lean/lake"
	"formal/internal/lean/leanname"
)

// A plan says what is built for one candidate.
type plan struct {
	// modules are the solution's own, each after its imports. They are built in the sandbox.
	modules []source
	// libraries are the modules of dependencies and of the toolchain that those import. Lake builds them, as it does the challenge.
	libraries []leanname.Name
}

type source struct {
	name leanname.Name
	// file is how findings name it.
	file, text string
	// options are Lean's, as the lakefile gives them.
	options []string
}

// A solution may have this many modules, and import this many others directly.
const mostModules = 2000

// A buildError is the candidate's fault.
type buildError struct{ message, log string }

func (e *buildError) Error() string { return e.message }

// plan follows the imports of the solution through the package's sources. It runs nothing.
func (j *Judge) plan(c Candidate) (*plan, error) {
	p, done := &plan{}, map[leanname.Name]bool{}
	var visit func(leanname.Name) error
	visit = func(name leanname.Name) error {
		isGiven := c.Source != nil && name == j.StandsFor
		switch finished, seen := done[name]; {
		case seen && !finished:
			return &buildError{message: fmt.Sprintf("module %s imports itself", name)}
		case seen:
			return nil
		case len(done) > mostModules:
			return &buildError{message: fmt.Sprintf("it needs more than %d modules", mostModules)}
		case slices.ContainsFunc(name.Components(), func(part string) bool { return !filepath.IsLocal(part) || strings.ContainsAny(part, `/\`) }):
			return &buildError{message: fmt.Sprintf("%s cannot be the name of a module", name)}
		case !isGiven && (j.inChallenge[name] || !j.base.IsOwn(j.root, name)):
			done[name], p.libraries = true, append(p.libraries, name)
			return nil
		}
		done[name] = false
		s, err := j.sourceOf(name, c)
		for _, imported := range lake.ImportsOf(s.text) {
			if err == nil {
				err = visit(imported)
			}
		}
		done[name], p.modules = true, append(p.modules, s)
		return err
	}
	for _, root := range j.Config.Solution {
		if err := visit(root); err != nil {
			return nil, err
		}
	}
	return p, nil
}

func (j *Judge) sourceOf(name leanname.Name, c Candidate) (s source, err error) {
	config := j.base.Config
	library := config.LibraryOf(name)
	s = source{name: name, options: config.LeanArguments(library)}
	if c.Source != nil && name == j.StandsFor {
		s.file, s.text = c.ID, *c.Source
		return s, nil
	}
	if library == nil {
		return s, &buildError{message: fmt.Sprintf("it imports %s, which is in no library of the package", name)}
	}
	path := name.File(config.SourceDir(j.root, *library), ".lean")
	if resolved, _ := filepath.EvalSymlinks(path); j.hidden[resolved] {
		return s, &buildError{message: fmt.Sprintf("it imports %s, which is another candidate", name)}
	}
	s.file, _ = filepath.Rel(j.root, path)
	if s.text, err = readSource(path); err != nil {
		return s, &buildError{message: err.Error()}
	}
	return s, nil
}
