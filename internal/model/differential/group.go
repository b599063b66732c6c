package differential

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"formal/internal/model/config"
	"formal/internal/model/differential/casegen"
	"formal/internal/model/differential/decider"
	"formal/internal/model/differential/jsontree"
)

// resetLine starts each sequence of a stateful suite; its answer is the initial state.
const resetLine = `"reset"`

type namedDecider struct {
	config.Table
	program decider.Program
}

// A deciderGroup is some deciders, which it starts when it needs them.
type deciderGroup struct {
	deciders []namedDecider
	sessions []*decider.Session
	stateful bool
	ignore   []string
	timeout  time.Duration
}

// A comparison is the result of sending some cases to a group.
type comparison struct {
	// agreed counts the cases before the first that failed.
	agreed int
	// answers holds each decider's answer to each line.
	answers [][]string

	// After a disagreement: the differing fields, each decider's decision, and
	// how many lines of the case it took.
	fields, decisions []string
	steps             int

	// After a fault: it and its decider.
	fault         *decider.Fault
	failedDecider namedDecider
}

func (v *comparison) failed() bool { return v.fault != nil || v.fields != nil }

// sameFailure reports whether two comparisons are the same kind of failure.
func (v *comparison) sameFailure(other *comparison) bool {
	if v.fault == nil || other.fault == nil {
		return v.fields != nil && other.fields != nil
	}
	return v.failedDecider.Name == other.failedDecider.Name && v.fault.Symptom == other.fault.Symptom
}

// unanswered names the deciders that still owed an answer when an exchange was cut off.
type unanswered []string

func (u unanswered) Error() string { return "no answer from `" + strings.Join(u, "` or `") + "`" }

func (r *run) newGroup(deciders ...namedDecider) *deciderGroup {
	return &deciderGroup{deciders: deciders, stateful: r.result.Stateful, ignore: r.suite.Ignore, timeout: r.suite.Timeout}
}

func (g *deciderGroup) close() {
	for _, s := range g.sessions {
		s.Close()
	}
	g.sessions = nil
}

// ask sends the cases to every decider at once.
func (g *deciderGroup) ask(ctx context.Context, cases []casegen.Case) (*comparison, error) {
	return g.exchange(ctx, cases, false)
}

// askLast is ask, after which the deciders must exit cleanly.
func (g *deciderGroup) askLast(ctx context.Context, cases []casegen.Case) (*comparison, error) {
	defer g.close()
	return g.exchange(ctx, cases, true)
}

func (g *deciderGroup) exchange(ctx context.Context, cases []casegen.Case, last bool) (*comparison, error) {
	for _, m := range g.deciders[len(g.sessions):] {
		s, err := decider.Start(ctx, m.program, g.timeout)
		if err != nil {
			return nil, fmt.Errorf("%s:%d: decider `%s` does not start: %w", config.FileName, m.Line, m.Name, err)
		}
		g.sessions = append(g.sessions, s)
	}
	lines, starts := g.inputLines(cases)
	v, faults := &comparison{agreed: len(cases), answers: make([][]string, len(g.deciders))}, make([]*decider.Fault, len(g.deciders))
	var asking sync.WaitGroup
	for i, s := range g.sessions {
		asking.Go(func() {
			if len(lines) > 0 {
				v.answers[i], faults[i] = s.Ask(lines)
			}
			if last && faults[i] == nil {
				faults[i] = s.Finish()
			}
		})
	}
	asking.Wait()
	if ctx.Err() != nil {
		var silent unanswered
		for i, fault := range faults {
			if fault != nil {
				silent = append(silent, g.deciders[i].Name)
			}
		}
		if silent != nil {
			return nil, silent
		}
		return nil, ctx.Err()
	}
	if i := slices.IndexFunc(faults, func(f *decider.Fault) bool { return f != nil }); i >= 0 {
		g.close()
		v.agreed, v.fault, v.failedDecider = 0, faults[i], g.deciders[i]
		return v, nil
	}
	g.compare(v, starts)
	return v, nil
}

// inputLines returns the lines to send, and where each case starts among them.
func (g *deciderGroup) inputLines(cases []casegen.Case) (lines []string, starts []int) {
	for _, c := range cases {
		starts = append(starts, len(lines))
		if g.stateful {
			lines = append(lines, resetLine)
		}
		lines = append(lines, c.Lines...)
	}
	return lines, starts
}

func (g *deciderGroup) compare(v *comparison, starts []int) {
	// Most decisions recur, so a pair of spellings is compared only once.
	alike := map[[2]string]bool{}
	for line, first := range v.answers[0] {
		for _, answers := range v.answers[1:] {
			if pair := [2]string{first, answers[line]}; pair[0] != pair[1] && !alike[pair] {
				alike[pair] = true
				v.fields = append(v.fields, differences(pair, g.ignore)...)
			}
		}
		if v.fields == nil {
			continue
		}
		slices.Sort(v.fields)
		v.fields = slices.Compact(v.fields)
		next, _ := slices.BinarySearch(starts, line+1)
		if v.agreed, v.steps = next-1, line-starts[next-1]; !g.stateful {
			v.steps = 1
		}
		for _, answers := range v.answers {
			v.decisions = append(v.decisions, answers[line])
		}
		return
	}
}

func differences(pair [2]string, ignore []string) []string {
	a, errA := jsontree.Parse(pair[0])
	b, errB := jsontree.Parse(pair[1])
	if errA != nil || errB != nil {
		return []string{""}
	}
	return jsontree.Diff(&a, &b, ignore)
}
