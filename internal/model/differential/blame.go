package differential

import (
	"context"
	"sort"

	"formal/internal/model/differential/casegen"
	"formal/internal/model/differential/decider"
)

// A suspect is a case with the failure that it is blamed for.
type suspect struct {
	casegen.Case
	// number is the case's in the run; it is -1 if the failure needs no case.
	number  int
	verdict *verdict
	// alone says that the case fails in fresh deciders, with none before it.
	alone, minimal bool
	// untried says that time ran out before alone was known.
	untried bool
	// original holds the lines before any shrinking.
	original []string
	// met is a failure of another kind that came up while shrinking.
	met *suspect
}

// blame finds the case behind a verdict on the cases from up to to, and shrinks it.
// If time runs out it settles for the best guess: the failure is real in any event.
func (r *run) blame(ctx context.Context, from, to int, v *verdict) *suspect {
	r.Progress("narrowing down a counterexample", 0, 0)
	number := from + v.agreed
	if v.fault != nil {
		number, v = r.locate(ctx, from, to, v)
	}
	s := r.accuse(ctx, number, v)
	if !s.alone && v.fault == nil {
		// A stray line makes a decider seem to disagree on some later case.
		for _, m := range r.deciders {
			if stray := r.trial(ctx, m, 0, to); stray != nil {
				number, stray = r.locate(ctx, from, to, stray)
				s = r.accuse(ctx, number, stray)
				break
			}
		}
	}
	// Each try at shrinking a hang would cost a timeout.
	if s.alone && (s.verdict.fault == nil || s.verdict.fault.Symptom != decider.Hung) {
		r.shrink(ctx, s)
	}
	return s
}

// accuse sees whether a case fails alone.
func (r *run) accuse(ctx context.Context, number int, v *verdict) *suspect {
	s := &suspect{number: number, verdict: v}
	if number < 0 {
		return s
	}
	// The case was drawn before, so drawing it cannot fail.
	cases, _ := r.cases(number, number+1)
	s.Case, s.original = cases[0], cases[0].Lines
	if again, err := r.panelFor(v).askLast(ctx, cases); err == nil && again.like(v) {
		s.alone, s.verdict = true, again
	}
	s.untried = !s.alone && ctx.Err() != nil
	return s
}

// panelFor returns fresh deciders: the one that failed, or all if they disagreed.
func (r *run) panelFor(v *verdict) *panel {
	if v.fault != nil {
		return r.newPanel(v.culprit)
	}
	return r.newPanel(r.deciders...)
}

// locate returns the number of the first case after which a fault shows, and that fault.
func (r *run) locate(ctx context.Context, from, to int, v *verdict) (int, *verdict) {
	guess := r.caseOfLine(from, to, v.fault.Answered)
	// The batch usually suffices; a decider that keeps state may need the whole run.
	for _, start := range []int{from, 0} {
		if v.fault.Symptom == decider.Hung {
			if number, found := r.lockstep(ctx, v.culprit, start, to); found != nil {
				return number, found
			}
			continue
		}
		found := r.trial(ctx, v.culprit, start, to)
		if found == nil {
			continue
		}
		length := sort.Search(to-start, func(length int) bool {
			shorter := r.trial(ctx, v.culprit, start, start+length)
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
	_, starts := r.newPanel().script(cases)
	return from + sort.SearchInts(starts, line+1) - 1
}

// trial sends the cases from up to to to a fresh decider, ends its input, and returns its fault or nil.
func (r *run) trial(ctx context.Context, m member, from, to int) *verdict {
	p := r.newPanel(m)
	defer p.close()
	for {
		end := min(from+r.largestBatch(), to)
		cases, _ := r.cases(from, end)
		v, err := p.exchange(ctx, cases, end == to)
		switch {
		case err == nil && v.failed():
			return v
		case err != nil || end == to:
			return nil
		}
		from = end
	}
}

// lockstep sends one case at a time to a fresh decider, so that a hang costs one timeout.
func (r *run) lockstep(ctx context.Context, m member, from, to int) (int, *verdict) {
	p := r.newPanel(m)
	defer p.close()
	for number := from; number < to && ctx.Err() == nil; number++ {
		cases, _ := r.cases(number, number+1)
		if v, err := p.ask(ctx, cases); err == nil && v.failed() {
			return number, v
		}
	}
	return 0, nil
}
