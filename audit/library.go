package audit

import (
	"context"
	"path/filepath"
	"time"

	"formal/internal/lean/lake"
	"formal/internal/lean/leanname"
	"formal/internal/sys/stamp"
)

// A long-lived engine keeps this many bytes of source, to search without reading.
const keptText = 64 << 20

// A sourceModule is a module of the package's libraries, or the root of one of its executables.
type sourceModule struct {
	name      leanname.Name
	file      string
	isProgram bool
}

// A library is a listing of the package's modules.
type library struct {
	config  *lake.Config
	modules []sourceModule
	// stamps are of the sources, and of every place where a new one could appear.
	stamps  []stamp.Stamp
	settled bool
	texts   map[string][]byte
	kept    int
}

func (e *Engine) sourceModules(ctx context.Context) ([]sourceModule, error) {
	last := e.library
	e.library = nil
	if err := e.openProject(ctx); err != nil {
		return nil, err
	}
	config, err := e.project.Config(ctx)
	if err != nil {
		return nil, err
	}
	if last != nil && last.config == config && last.settled && stamp.Hold(last.stamps) {
		e.library = last
		return last.modules, nil
	}
	l, began := &library{config: config, texts: map[string][]byte{}}, time.Now()
	for _, declared := range config.Libraries {
		dir := filepath.Join(e.Root(), config.SrcDir, declared.SrcDir)
		for _, name := range config.Modules(e.Root(), declared) {
			l.modules = append(l.modules, sourceModule{name, name.File(dir, ".lean"), false})
		}
		if e.options.LongLived {
			l.stamps = append(l.stamps, stamp.All(config.Places(e.Root(), declared))...)
		}
	}
	for name, files := range config.Programs(e.Root()) {
		for _, source := range stamp.All(files) {
			if l.stamps = append(l.stamps, source); source.Exists() {
				l.modules = append(l.modules, sourceModule{name, source.Path, true})
			}
		}
	}
	if e.options.LongLived {
		l.settled, e.library = stamp.SettledBy(l.stamps, began), l
	}
	return l.modules, nil
}

// text returns a source's content. The library may be nil.
func (l *library) text(file string, read func(string) []byte) []byte {
	if l != nil && l.texts[file] != nil {
		return l.texts[file]
	}
	text := read(file)
	if l != nil && l.kept+len(text) <= keptText {
		l.texts[file], l.kept = text, l.kept+len(text)
	}
	return text
}

// Survey lists the package's modules without building them, so that Inputs covers every source, and new ones too.
func (e *Engine) Survey(ctx context.Context) error {
	_, err := serve(ctx, e, func() ([]sourceModule, error) { return e.sourceModules(ctx) })
	return err
}
