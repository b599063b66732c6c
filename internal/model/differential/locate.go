package differential

import (
	"context"
	"sort"

	"formal/internal/model/differential/casegen"
	"formal/internal/model/differential/decider"
)

// A failingCase is a case with the failure that it causes.
type failingCase struct {
	casegen.Case
	// number is the case's in the run; it is -1 if the failure needs no case.
	number     int
	comparison *comparison
	// alone says that the case fails in fresh deciders, with none before it.
	alone, minimal bool
	// untried says that time ran out before alone was known.
	untried bool
	// original holds the lines before any shrinking.
	original []string
	// otherFailure is a failure of another kind that came up while shrinking.
	otherFailure *failingCase
}

// findFailingCase finds the case behind a comparison on the cases from up to to, and shrinks it.
// If time runs out it returns its best guess: the failure itself is certain.
func (r *run) findFailingCase(ctx context.Context, from, to int, v *comparison) *failingCase {
	r.Progress("narrowing down a counterexample", 0, 0)
	number := from + v.agreed
	if v.fault != nil {
		number, v = r.locate(ctx, from, to, v)
	}
	s := r.retryAlone(ctx, number, v)
	if !s.alone && v.fault == nil {
		// A stray line makes a decider seem to disagree on some later case.
		for _, m := range r.deciders {
			if stray := r.runAlone(ctx, m, 0, to); stray != nil {
				number, stray = r.locate(ctx, from, to, stray)
				s = r.retryAlone(ctx, number, stray)
				break
			}
		}
	}
	// Each try at shrinking a hang would cost a timeout.
	if s.alone && (s.comparison.fault == nil || s.comparison.fault.Symptom != decider.Hung) {
		r.shrink(ctx, s)
	}
	return s
}

// retryAlone sees whether a case fails alone.
func (r *run) retryAlone(ctx context.Context, number int, v *comparison) *failingCase {
	s := &failingCase{number: number, comparison: v}
	if number < 0 {
		return s
	}
	// The case was drawn before, so drawing it cannot fail.
	cases, _ := r.cases(number, number+1)
	s.Case, s.original = cases[0], cases[0].Lines
	if again, err := r.groupFor(v).askLast(ctx, cases); err == nil && again.sameFailure(v) {
		s.alone, s.comparison = true, again
	}
	s.untried = !s.alone && ctx.Err() != nil
	return s
}

// groupFor returns fresh deciders: the one that failed, or all if they disagreed.
func (r *run) groupFor(v *comparison) *deciderGroup {
	if v.fault != nil {
		return r.newGroup(v.failedDecider)
	}
	return r.newGroup(r.deciders...)
}

// locate returns the number of the first case after which a fault shows, and that fault.
func (r *run) locate(ctx context.Context, from, to int, v *comparison) (int, *comparison) {
	guess := r.caseOfLine(from, to, v.fault.Answered)
	// The batch usually suffices; a decider that keeps state may need the whole run.
	for _, start := range []int{from, 0} {
		if v.fault.Symptom == decider.Hung {
			if number, found := r.findHang(ctx, v.failedDecider, start, to); found != nil {
				return number, found
			}
			continue
		}
		found := r.runAlone(ctx, v.failedDecider, start, to)
		if found == nil {
			continue
		}
		length := sort.Search(to-start, func(length int) bool {
			shorter := r.runAlone(ctx, v.failedDecider, start, start+length)
			if shorter != nil {
				found = shorter
			}
			return shorter != nil
		})
		if length == 0 {
			return -1, found
		}
		if ctx.Err() == nil {
			return start + length - 1, found
		}
	}
	return guess, v
}

// caseOfLine returns the number of the case that holds a line of a batch.
func (r *run) caseOfLine(from, to, line int) int {
	cases, _ := r.cases(from, to)
	_, starts := r.newGroup().inputLines(cases)
	return from + sort.SearchInts(starts, line+1) - 1
}

// runAlone sends the cases from up to to to a fresh decider, ends its input, and returns its fault or nil.
func (r *run) runAlone(ctx context.Context, m namedDecider, from, to int) *comparison {
	g := r.newGroup(m)
	defer g.close()
	for {
		end := min(from+r.largestBatch(), to)
		cases, _ := r.cases(from, end)
		v, err := g.exchange(ctx, cases, end == to)
		switch {
		case err == nil && v.failed():
			return v
		case err != nil || end == to:
			return nil
		}
		from = end
	}
}

// findHang sends one case at a time to a fresh decider, so that a hang costs one timeout.
func (r *run) findHang(ctx context.Context, m namedDecider, from, to int) (int, *comparison) {
	g := r.newGroup(m)
	defer g.close()
	for number := from; number < to && ctx.Err() == nil; number++ {
		cases, _ := r.cases(number, number+1)
		if v, err := g.ask(ctx, cases); err == nil && v.failed() {
			return number, v
		}
	}
	return 0, nil
}
