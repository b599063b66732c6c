// Package parallel spreads a loop over goroutines that each have state of their own.
package parallel

import (
	"context"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// Each calls do for each i below count, from at most jobs goroutines, which are numbered from 0.
// A goroutine takes batch consecutive items at a time. Each stops at the first error.
func Each(ctx context.Context, jobs, count, batch int, do func(worker, i int) error) error {
	var next atomic.Int64
	work := func(ctx context.Context, worker int) error {
		for {
			end := int(next.Add(int64(batch)))
			if end-batch >= count {
				return nil
			}
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
			for i := end - batch; i < min(end, count); i++ {
				if err := do(worker, i); err != nil {
					return err
				}
			}
		}
	}
	if jobs <= 1 || count <= batch {
		return work(ctx, 0)
	}
	group, ctx := errgroup.WithContext(ctx)
	for worker := range min(jobs, (count+batch-1)/batch) {
		group.Go(func() error { return work(ctx, worker) })
	}
	return group.Wait()
}
