package snapshot

import (
	"context"
	"io"
	"os"
	"slices"
	"sync"

	"formal/internal/lean/lake"
	"formal/internal/lean/leanname"
	"formal/internal/lean/library"
)

// Imports stand at the top of a source, after at most a licence.
const headerSize = 8 << 10

// buildAndPrefetch runs Lake, and meanwhile opens the toolchain's modules that the sources seem to import.
// A wrong guess costs only time.
func (t *taking) buildAndPrefetch(ctx context.Context) error {
	var prefetching sync.WaitGroup
	defer prefetching.Wait()
	if t.compiled.graph == nil {
		prefetching.Go(func() {
			var modules []*library.Module
			for _, opened := range library.OpenWith(newFinder(t.finder.Layout).guessForeignImports(t.requested, func(string) bool { return true }), func(name leanname.Name) (*library.Module, error) {
				return t.compiled.open(t.inToolchain(name))
			}) {
				if opened.Err == nil {
					modules = append(modules, opened.Module)
				}
			}
			_ = t.hold(modules)
		})
	}
	return t.runLake(ctx)
}

func (t *taking) inToolchain(name leanname.Name) Module {
	return Module{Name: name, Origin: Toolchain, Olean: name.File(t.Toolchain.LibDir(), ".olean")}
}

// guessForeignImports follows the import lines of the modules' sources to the modules that have none, or one that it is told not to follow.
func (f *finder) guessForeignImports(modules []leanname.Name, follows func(source string) bool) (foreign []leanname.Name) {
	open, seen := append(slices.Clone(modules), leanname.Of("Init")), map[leanname.Name]bool{}
	header := make([]byte, headerSize)
	for i := 0; i < len(open); i++ {
		module := open[i]
		if seen[module] {
			continue
		}
		seen[module] = true
		sources := f.sources(module)
		if len(sources) == 0 || !follows(sources[0]) {
			foreign = append(foreign, module)
		} else if file, err := os.Open(sources[0]); err == nil {
			size, _ := io.ReadFull(file, header)
			_ = file.Close()
			open = append(open, lake.ImportsOf(string(header[:size]))...)
		}
	}
	return foreign
}
