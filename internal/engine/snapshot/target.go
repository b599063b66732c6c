package snapshot

import (
	"context"
	"runtime"

	"formal/internal/engine/cache"
	"formal/internal/lean/lake"
	"formal/internal/lean/leanname"
	"formal/internal/sys/version"
	"formal/leanrpc"

	"go.uber.org/zap"
)

// BuildTarget builds a Lake target, and compiles again any of its modules whose outputs an audit would not believe.
// It returns with lake.Lock held, for the caller's own calls of Lake, which link what was compiled.
func BuildTarget(ctx context.Context, root, target string, log *zap.Logger) (native *lake.Native, unlock func(), err error) {
	toolchain, err := FindToolchain(ctx, root, cache.OpenToolchains(version.Release))
	if err != nil {
		return nil, nil, err
	}
	workspace := lake.Workspace{Root: root, Toolchain: toolchain}
	if err := buildModulesOf(ctx, workspace, target, log); err != nil {
		return nil, nil, err
	}
	if unlock, err = lake.Lock(ctx, root); err != nil {
		return nil, nil, err
	}
	if native, err = lake.OpenNative(ctx, &workspace); err != nil {
		unlock()
		return nil, nil, err
	}
	return native, unlock, nil
}

func buildModulesOf(ctx context.Context, workspace lake.Workspace, target string, log *zap.Logger) error {
	p := &Project{
		Workspace: workspace, Top: workspace.Root, Store: cache.Open(version.Build()), Helpers: &leanrpc.Supervisor{},
		Jobs: runtime.GOMAXPROCS(0), Progress: func(string, int, int) {}, Log: log,
	}
	defer p.Close()
	modules, err := locked(ctx, p.Root, func() ([]leanname.Name, error) { return p.ModulesOf(ctx, target) })
	if err == nil && len(modules) > 0 && p.Known(modules) == nil {
		_, err = p.Take(ctx, modules, false)
	}
	return err
}
