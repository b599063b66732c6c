// Package edit serves the requests that write the inventory, the lock or the baseline.
package edit

import (
	"context"

	"formal/internal/engine"
	"formal/internal/lean/lake"
	"formal/internal/report"
	"formal/internal/sys/atomicfile"
)

// exclusive serves a request that writes, one at a time among all processes.
func exclusive[T any](ctx context.Context, e *engine.Engine, request func(*engine.Package) (T, error)) (T, error) {
	return engine.Do(ctx, e, func(pkg *engine.Package) (result T, err error) {
		unlock, err := lake.LockEdits(ctx, e.Root())
		if err != nil {
			return result, err
		}
		defer unlock()
		return request(pkg)
	})
}

// WriteBaseline scans, and records what it finds. An existing baseline grows only with allowNew.
func WriteBaseline(ctx context.Context, e *engine.Engine, options engine.ScanOptions, allowNew bool) (*report.ScanReport, error) {
	return exclusive(ctx, e, func(pkg *engine.Package) (*report.ScanReport, error) {
		compared, err := pkg.Scan(ctx, options, true)
		if err != nil {
			return nil, err
		}
		if baseline := compared.Update(allowNew); baseline != nil {
			err = atomicfile.Write(pkg.Files.BaselinePath(), baseline.Bytes())
		}
		return compared.Apply(), err
	})
}
