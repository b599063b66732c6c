package engine

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"formal/internal/lean/lake"
	"formal/internal/lean/leanname"
	"formal/internal/report"
	"formal/internal/sys/lists"
	"formal/internal/sys/stamp"
	"formal/internal/text/suggest"
)

// A long-lived engine keeps this many bytes of source, to search without reading.
const maxKeptText = 64 << 20

// A sourceModule is a module of the package's libraries, or the root of one of its executables.
type sourceModule struct {
	name      leanname.Name
	file      string
	isProgram bool
}

// Modules lists the package's modules from its sources, without building them.
type Modules struct {
	files   *Files
	builder *Builder
	// cached is used only by a long-lived engine. It is stamped with every place where a new source could appear.
	cached stamp.Cached[*moduleList]
}

type moduleList struct {
	config  *lake.Config
	modules []sourceModule
	// texts holds sources that were searched, of keptBytes in all.
	texts     map[string][]byte
	keptBytes int
}

func (m *Modules) list(ctx context.Context) (*moduleList, error) {
	var config *lake.Config
	project, err := m.builder.open(ctx)
	if err == nil {
		config, err = project.Config(ctx)
	}
	if last := m.cached.Value; last != nil && last.config != config {
		m.cached = stamp.Cached[*moduleList]{}
	}
	if err != nil {
		return nil, err
	}
	root := project.Root
	read := func() *moduleList {
		list := &moduleList{config: config, texts: map[string][]byte{}}
		for _, library := range config.Libraries {
			for _, name := range config.Modules(root, library) {
				list.modules = append(list.modules, sourceModule{name, name.File(config.SourceDir(root, library), ".lean"), false})
			}
		}
		list.modules = append(list.modules, existingPrograms(config.Programs(root))...)
		return list
	}
	if !m.files.options.LongLived {
		return read(), nil
	}
	return m.cached.Get(func() (*moduleList, []string, error) {
		list, places := read(), slices.Concat(slices.Collect(maps.Values(config.Programs(root)))...)
		for _, library := range config.Libraries {
			places = append(places, config.SourcePaths(root, library)...)
		}
		return list, places, nil
	})
}

// existingPrograms returns the roots of executables whose sources exist.
func existingPrograms(programs map[leanname.Name][]string) (roots []sourceModule) {
	for name, files := range programs {
		for _, source := range lists.Filter(stamp.All(files), stamp.Stamp.Exists) {
			roots = append(roots, sourceModule{name, source.Path, true})
		}
	}
	return roots
}

func namesOf(modules []sourceModule) []leanname.Name {
	return lake.SortedSet(lists.Map(modules, func(m sourceModule) leanname.Name { return m.name }))
}

// all lists the modules of the package's libraries, and the roots of its executables.
func (m *Modules) all(ctx context.Context) ([]leanname.Name, error) {
	list, err := m.list(ctx)
	if err != nil {
		return nil, err
	}
	return namesOf(list.modules), nil
}

// toScan lists the modules under the prefixes, or else all. Two files may not be the source of one module: Lake would build only one.
func (m *Modules) toScan(ctx context.Context, prefixes []string) ([]leanname.Name, error) {
	if len(prefixes) > 0 {
		return m.Under(ctx, prefixes)
	}
	list, err := m.list(ctx)
	if err != nil {
		return nil, err
	} else if len(list.modules) == 0 {
		return nil, errors.New("nothing to scan: the package's libraries and executables have no module\n  declare a `lean_lib`, or name modules with --module")
	}
	files := map[leanname.Name]string{}
	for _, module := range list.modules {
		if other, taken := files[module.name]; taken && other != module.file {
			return nil, fmt.Errorf("both %s and %s are module %s, so one would go unaudited\n  rename one, or choose modules with --module",
				m.files.Display(other), m.files.Display(module.file), module.name)
		}
		files[module.name] = module.file
	}
	return namesOf(list.modules), nil
}

// Under lists the importable modules that are, or lie under, one of the prefixes.
func (m *Modules) Under(ctx context.Context, prefixes []string) (modules []leanname.Name, err error) {
	project, err := m.builder.open(ctx)
	if err != nil {
		return nil, err
	}
	layout, err := project.Layout(ctx)
	if err != nil {
		return nil, err
	}
	programs, err := project.Programs(ctx)
	if err != nil {
		return nil, err
	}
	for _, text := range prefixes {
		prefix, err := leanname.Parse(text)
		if err != nil {
			return nil, err
		}
		found := lake.ModulesUnder(project.Toolchain.LibDir(), prefix, ".olean")
		for _, dir := range layout.SourceDirs {
			found = append(found, lake.ModulesUnder(dir, prefix, ".lean")...)
		}
		found = append(found, lists.Filter(namesOf(existingPrograms(programs)), func(root leanname.Name) bool { return root.HasPrefix(prefix) })...)
		if len(found) == 0 {
			known, _ := m.all(ctx)
			return nil, &report.UnknownName{Kind: "module", Name: text, Near: suggest.Near(text, lists.Map(known, leanname.Name.String))}
		}
		modules = append(modules, found...)
	}
	return lake.SortedSet(modules), nil
}

// ofFile returns the module whose source is file.
func (m *Modules) ofFile(ctx context.Context, file string) (leanname.Name, error) {
	list, err := m.list(ctx)
	if err != nil {
		return leanname.Name{}, err
	}
	wanted, _ := filepath.EvalSymlinks(file)
	if at := slices.IndexFunc(list.modules, func(m sourceModule) bool { return m.file == file || m.file == wanted }); at >= 0 {
		return list.modules[at].name, nil
	}
	return leanname.Name{}, &report.UnknownName{Kind: "module of the package at", Name: m.files.Display(file)}
}

// text returns a module's source, to search.
func (m *Modules) text(list *moduleList, module sourceModule) []byte {
	text := list.texts[module.file]
	if text == nil {
		text = m.files.readSource(module.file)
		if list.keptBytes+len(text) <= maxKeptText {
			list.texts[module.file], list.keptBytes = text, list.keptBytes+len(text)
		}
	}
	return text
}
