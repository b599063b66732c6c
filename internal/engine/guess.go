package engine

import (
	"bytes"
	"context"
	"regexp"
	"slices"
	"strings"

	"formal/internal/lean/leanname"
	"formal/internal/lean/olean"
	"formal/internal/sys/lists"
	"formal/internal/sys/stamp"
)

// guesses are the modules that may declare a name, the likeliest first. They are found with no build, so none is sure.
type guesses struct {
	// compiled declared it when they were last compiled.
	compiled []leanname.Name
	// declaring declare the end of the name, and mention the rest.
	declaring []leanname.Name
	// built and mentioning have its last word somewhere; only the first have compiled files.
	built, mentioning []leanname.Name
}

// stages groups the guesses. Those that seem to declare the name go together, so that a second declaration is found too.
func (g guesses) stages() [3][]leanname.Name {
	return [3][]leanname.Name{slices.Concat(g.compiled, g.declaring), g.built, g.mentioning}
}

// guess returns the guesses for each name.
func (m *Modules) guess(ctx context.Context, names []leanname.Name) ([]guesses, error) {
	list, err := m.list(ctx)
	if err != nil {
		return nil, err
	}
	layout, err := m.builder.project.Layout(ctx)
	if err != nil {
		return nil, err
	}
	all := make([]guesses, len(names))
	for _, module := range list.modules {
		text := m.text(list, module)
		var compiled []leanname.Name
		var declared []string
		isRead, isBuilt := false, false
		for i, name := range names {
			g, parts := &all[i], name.Components()
			if !bytes.Contains(text, []byte(parts[len(parts)-1])) {
				continue
			}
			if !isRead {
				compiled, isBuilt = compiledNames(layout.LibDirs, module.name)
				declared, isRead = lists.Map(declarationHead.FindAllSubmatch(text, -1), func(match [][]byte) string { return string(match[1]) }), true
			}
			isSuffix := func(written string) bool { return strings.HasSuffix("."+name.String(), "."+written) }
			switch {
			case slices.Contains(compiled, name):
				g.compiled = append(g.compiled, module.name)
			case slices.ContainsFunc(declared, isSuffix) && !slices.ContainsFunc(parts, func(part string) bool { return !bytes.Contains(text, []byte(part)) }):
				g.declaring = append(g.declaring, module.name)
			case isBuilt:
				g.built = append(g.built, module.name)
			default:
				g.mentioning = append(g.mentioning, module.name)
			}
		}
	}
	return all, nil
}

var declarationHead = regexp.MustCompile(`\b(?:theorem|lemma|def|abbrev|axiom|opaque|instance|structure|class|inductive)\s+(?:_root_\.)?([^\s:({\[⦃]*[^\s:({\[⦃.])`)

// compiledNames returns what a module declared when it was last compiled, if it has been.
func compiledNames(libDirs []string, module leanname.Name) (names []leanname.Name, built bool) {
	for _, dir := range libDirs {
		if path := module.File(dir, ".olean"); stamp.Of(path).Exists() {
			if compiled, err := olean.Open(path); err == nil {
				all, _ := compiled.Names()
				compiled.Close()
				names, built = append(names, lists.Map(all, leanname.Name.UserFacing)...), true
			}
		}
	}
	return names, built
}
