package ndjson

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"sync"

	"formal/internal/lean/kernel"
	"formal/internal/lean/leanname"
	"formal/internal/lean/term"
)

// A Summary describes the declarations of a file.
type Summary struct {
	// Safe counts those that Check checks. Skipped counts the unsafe and partial ones, which none of those may use.
	Safe, Skipped int
	// Axioms are the safe ones, which Check takes as given.
	Axioms []leanname.Name
}

// Summary counts the declarations, and lists the axioms.
func (f *File) Summary() (s Summary) {
	for _, d := range f.declarations[1:] {
		if d.Safety != term.Safe {
			s.Skipped++
			continue
		}
		s.Safe++
		if d.Kind == term.Axiom {
			s.Axioms = append(s.Axioms, d.Name)
		}
	}
	return s
}

// Check returns nil if the kernel accepts every declaration. If not, it returns the *kernel.Rejection of the first
// that is rejected, or else the *kernel.Undecided of the first that is undecided, or the context's error.
// jobs is how many are checked at once, each within limits; zero means one for each core.
func (f *File) Check(ctx context.Context, jobs int, limits kernel.Limits) error {
	primitives, err := kernel.FindPrimitives(ctx, f.NewReader(), false)
	if err != nil {
		return err
	}
	r := &run{File: f, limits: limits, next: 1, end: term.Const(f.Len()), running: map[term.Const]context.CancelFunc{}}
	var workers sync.WaitGroup
	for range min(cmp.Or(jobs, runtime.GOMAXPROCS(0)), f.Len()) {
		workers.Go(func() {
			checker := kernel.New(f.NewReader(), primitives, limits)
			for id, own := r.take(ctx); id != 0; id, own = r.take(ctx) {
				r.finish(id, r.check(own, checker, id))
			}
		})
	}
	workers.Wait()
	return cmp.Or(context.Cause(ctx), r.rejection, r.undecided)
}

// A run hands out declarations in order, and keeps the first failure of each kind, so that its answer does not depend on timing.
type run struct {
	*File
	limits kernel.Limits

	mutex sync.Mutex
	// end is the first constant that is known to be rejected. Nothing after it matters.
	next, end, firstUndecided term.Const
	running                   map[term.Const]context.CancelFunc
	rejection, undecided      error
}

// take returns the next declaration and the context of its check, or zero.
func (r *run) take(ctx context.Context) (term.Const, context.Context) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	for ; r.next < r.end && ctx.Err() == nil; r.next++ {
		// A family is known to be whole, and the check of its first type covers its other types and its constructors.
		if id, d := r.next, r.declarations[r.next]; id == d.first || d.Kind == term.Recursor {
			ctx, r.running[id] = context.WithCancel(ctx)
			r.next++
			return id, ctx
		}
	}
	return 0, nil
}

func (r *run) finish(id term.Const, err error) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.running[id]()
	delete(r.running, id)
	switch {
	case err == nil || id > r.end:
	case isRejection(err):
		r.end, r.rejection = id, err
		for other, cancel := range r.running {
			if other > id {
				cancel()
			}
		}
	case r.undecided == nil || id < r.firstUndecided:
		r.firstUndecided, r.undecided = id, err
	}
}

func isRejection(err error) bool {
	var rejection *kernel.Rejection
	return errors.As(err, &rejection)
}

func (r *run) check(ctx context.Context, checker *kernel.Checker, id term.Const) error {
	err := checker.Check(ctx, id)
	switch name := r.declarations[id].Name; {
	case errors.Is(err, kernel.ErrNative):
		return &kernel.Undecided{Declaration: name, Reason: err.Error()}
	case isRejection(err) && !r.isRejectedOnTrust(ctx, id):
		return &kernel.Undecided{Declaration: name, Reason: "it needs arithmetic on `Nat` that the file defines in a way that this kernel does not know"}
	}
	return err
}

// isRejectedOnTrust checks again, and takes `Nat.div` and its like to be what their names say, as Lean does.
// Another release may define them otherwise, and unfolding such a definition can get stuck where Lean computes.
func (r *run) isRejectedOnTrust(ctx context.Context, id term.Const) bool {
	trusted, err := kernel.FindPrimitives(ctx, r.NewReader(), true)
	return err == nil && isRejection(kernel.New(r.NewReader(), trusted, r.limits).Check(ctx, id))
}
