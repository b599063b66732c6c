package parallel

import (
	"context"
	"errors"
	"slices"
	"testing"
)

func TestEachItemIsDoneOnce(t *testing.T) {
	for _, c := range [][3]int{{0, 5, 1}, {3, 0, 4}, {3, 100, 7}, {8, 9, 4}} {
		jobs, count, batch := c[0], c[1], c[2]
		// Under the race detector, two goroutines with one number would collide on their list.
		done := make([][]int, max(jobs, 1))
		err := Each(t.Context(), jobs, count, batch, func(worker, i int) error { done[worker] = append(done[worker], i); return nil })
		all := slices.Sorted(slices.Values(slices.Concat(done...)))
		if err != nil || len(all) != count || len(slices.Compact(all)) != count || count > 0 && all[count-1] != count-1 {
			t.Errorf("%v did %v: %v", c, all, err)
		}
	}
}

func TestAnErrorOrACancellationIsReturned(t *testing.T) {
	failure := errors.New("failed")
	if err := Each(t.Context(), 2, 100, 1, func(_, i int) error { return map[int]error{50: failure}[i] }); !errors.Is(err, failure) {
		t.Error(err)
	}
	ctx, cancel := context.WithCancelCause(t.Context())
	cancel(failure)
	if err := Each(ctx, 2, 100, 1, func(_, _ int) error { return nil }); !errors.Is(err, failure) {
		t.Error(err)
	}
}
