package snapshot

import (
	"context"
	"io"
	"os"
	"regexp"
	"slices"

	"formal/internal/lean/leanname"
	"formal/leanrpc"

	"golang.org/x/sync/errgroup"
)

// Imports stand at the top of a source, after at most a licence.
const headerSize = 8 << 10

var importLine = regexp.MustCompile(`(?m)^(?:public )?(?:meta )?import (?:all )?(\S+)`)

// buildAndStart runs Lake, and starts the inspector: beside Lake, unless it is confined.
func (t *taking) buildAndStart(ctx context.Context) error {
	group, together := errgroup.WithContext(ctx)
	if t.Confine == nil {
		group.Go(func() error { return t.loadAhead(together) })
	}
	group.Go(func() error { return t.runLake(together) })
	err := group.Wait()
	if err != nil || t.inspector != nil && t.inspector.Alive() {
		return err
	}
	if t.inspector != nil {
		t.inspector.Close()
	}
	t.inspector, err = t.Helpers.Inspector(ctx)
	return err
}

// loadAhead has an inspector read the toolchain's modules that the sources seem to import. A wrong guess costs only time.
func (t *taking) loadAhead(ctx context.Context) (err error) {
	roots := newFinder(t.finder.Layout).guessForeignImports(t.requested)
	if t.inspector, err = t.Helpers.Inspector(ctx); err != nil {
		return err
	}
	library := t.Toolchain.LibDir()
	loaded, _ := t.inspector.Load(ctx, library, nil, roots)
	var modules []leanrpc.Selected
	for _, l := range loaded {
		if l.Error == "" {
			modules = append(modules, leanrpc.Selected{Name: l.Name, Path: l.Name.File(library, ".olean"), Toolchain: true})
		}
	}
	_ = t.inspector.Index(ctx, modules, t.reads)
	return nil
}

// guessForeignImports follows the import lines of the modules' sources to the modules that have none.
func (f *finder) guessForeignImports(modules []leanname.Name) (foreign []leanname.Name) {
	open, seen := append(slices.Clone(modules), leanname.Of("Init")), map[leanname.Name]bool{}
	header := make([]byte, headerSize)
	for i := 0; i < len(open); i++ {
		module := open[i]
		if seen[module] {
			continue
		}
		seen[module] = true
		sources := f.sources(module)
		if len(sources) == 0 {
			foreign = append(foreign, module)
		} else if file, err := os.Open(sources[0]); err == nil {
			size, _ := io.ReadFull(file, header)
			_ = file.Close()
			for _, match := range importLine.FindAllSubmatch(header[:size], -1) {
				if name, err := leanname.Parse(string(match[1])); err == nil {
					open = append(open, name)
				}
			}
		}
	}
	return foreign
}
