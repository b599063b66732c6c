package snapshot

import (
	"context"
	"os"
	"path/filepath"

	"formal/internal/engine/cache"
	"formal/internal/lean/lake"
	"formal/internal/lean/leanname"
	"formal/internal/sys/stamp"
	"formal/leanrpc"

	"go.uber.org/zap"
)

// A Project takes snapshots of one package. It is not safe for concurrent use.
type Project struct {
	lake.Workspace
	// Top is the top of the package's repository.
	Top     string
	Store   *cache.Store
	Helpers *leanrpc.Supervisor
	// Jobs is the number of threads that read and check compiled files.
	Jobs int
	// AfterBuild, if set, is called between a build and the reading of its outputs.
	AfterBuild func(context.Context) error
	Progress   func(stage string, done, total int)
	Log        *zap.Logger

	layout   stamp.Cached[*lake.Layout]
	config   stamp.Cached[*lake.Config]
	compiled compiled
}

// getStored is cached.Get, with the store as a second place to look and to keep the value.
func getStored[T any](cached *stamp.Cached[T], store *cache.Store, key string, load func() (T, []string, error)) (T, error) {
	if cached.Fresh() {
		return cached.Value, nil
	}
	if *cached = (stamp.Cached[T]{}); store.Get(key, cached) && cached.Fresh() {
		return cached.Value, nil
	}
	value, err := cached.Get(load)
	if cached.Settled {
		store.Put(key, cached)
	}
	return value, err
}

func (p *Project) key(parts ...string) string {
	return cache.Key(append(parts, p.Root, p.Top, p.Toolchain.Dir, p.Toolchain.Commit)...)
}

func locked[T any](ctx context.Context, root string, work func() (T, error)) (result T, err error) {
	unlock, err := lake.Lock(ctx, root)
	if err != nil {
		return result, err
	}
	defer unlock()
	return work()
}

// Layout returns where the workspace keeps its files.
func (p *Project) Layout(ctx context.Context) (*lake.Layout, error) {
	return getStored(&p.layout, p.Store, p.key("layout", os.Getenv(lake.CacheVariable)), func() (*lake.Layout, []string, error) {
		var layout *lake.Layout
		files, err := p.configured(ctx, func(w *lake.Workspace) (_ *lake.Layout, err error) {
			layout, err = w.Layout(ctx)
			return layout, err
		})
		return layout, files, err
	})
}

// Config returns what the package declares.
func (p *Project) Config(ctx context.Context) (*lake.Config, error) {
	return getStored(&p.config, p.Store, p.key("config"), func() (*lake.Config, []string, error) {
		var config *lake.Config
		files, err := p.configured(ctx, func(w *lake.Workspace) (_ *lake.Layout, err error) {
			config, err = w.Config(ctx)
			return &lake.Layout{}, err
		})
		return config, files, err
	})
}

// quickConfig is Config for a caller that needs only what one of the words would declare.
func (p *Project) quickConfig(ctx context.Context, words ...string) (*lake.Config, error) {
	if config, known := p.Packages(&lake.Layout{})[0].QuickConfig(words...); known {
		return config, nil
	}
	return p.Config(ctx)
}

// Programs returns where the sources of the package's executables belong, by root module.
func (p *Project) Programs(ctx context.Context) (map[leanname.Name][]string, error) {
	config, err := p.quickConfig(ctx, "lean_exe")
	if err != nil {
		return nil, err
	}
	return config.Programs(p.Root), nil
}

// FindToolchain is lake.FindToolchain, without running Lean where the store knows it.
func FindToolchain(ctx context.Context, root string, store *cache.Store) (*lake.Toolchain, error) {
	dir, elanName, err := lake.ToolchainDir(ctx, root)
	if err != nil {
		return nil, err
	}
	toolchain, err := getStored(new(stamp.Cached[*lake.Toolchain]), store, cache.Key("toolchain", dir), func() (*lake.Toolchain, []string, error) {
		toolchain, err := lake.OpenToolchain(ctx, dir)
		return toolchain, []string{filepath.Join(dir, "bin", "lean"), filepath.Join(dir, "lib", "lean", "Init.olean")}, err
	})
	if err == nil {
		toolchain.ElanName = elanName
	}
	return toolchain, err
}

// origin says whose a source file is: that of the package with the deepest folder around it.
func (p *Project) origin(layout *lake.Layout, source string) Origin {
	origin, depth := Package, 0
	if lake.Within(p.Root, source) {
		depth = len(p.Root)
	}
	for _, d := range layout.Dependencies {
		if len(d.Dir) <= depth || !lake.Within(d.Dir, source) {
			continue
		}
		switch depth = len(d.Dir); {
		case !d.ByPath:
			origin = Dependency
		case lake.Within(p.Top, d.Dir):
			origin = Repository
		default:
			origin = Neighbour
		}
	}
	return origin
}
