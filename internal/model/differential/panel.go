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

type member struct {
	config.Table
	program decider.Program
}

// A panel is some deciders, which it starts when it needs them.
type panel struct {
	members  []member
	sessions []*decider.Session
	stateful bool
	ignore   []string
	timeout  time.Duration
}

// A verdict is what a panel made of some cases.
type verdict struct {
	// agreed counts the cases before the first that failed.
	agreed int
	// answers holds each member's answer to each line.
	answers [][]string

	// After a disagreement: the differing fields, each member's decision, and
	// how many lines of the case it took.
	fields, decisions []string
	steps             int

	// After a fault: it and its member.
	fault   *decider.Fault
	culprit member
}

func (v *verdict) failed() bool { return v.fault != nil || v.fields != nil }

// like reports whether two verdicts are the same kind of failure.
func (v *verdict) like(other *verdict) bool {
	if v.fault == nil || other.fault == nil {
		return v.fields != nil && other.fields != nil
	}
	return v.culprit.Name == other.culprit.Name && v.fault.Symptom == other.fault.Symptom
}

// unanswered names the members that still owed an answer when an exchange was cut off.
type unanswered []string

func (u unanswered) Error() string { return "no answer from `" + strings.Join(u, "` or `") + "`" }

func (r *run) newPanel(members ...member) *panel {
	return &panel{members: members, stateful: r.result.Stateful, ignore: r.suite.Ignore, timeout: r.suite.Timeout}
}

func (p *panel) close() {
	for _, s := range p.sessions {
		s.Close()
	}
	p.sessions = nil
}

// ask puts the cases to every member at once.
func (p *panel) ask(ctx context.Context, cases []casegen.Case) (*verdict, error) {
	return p.exchange(ctx, cases, false)
}

// askLast is ask, after which the members must end well.
func (p *panel) askLast(ctx context.Context, cases []casegen.Case) (*verdict, error) {
	defer p.close()
	return p.exchange(ctx, cases, true)
}

func (p *panel) exchange(ctx context.Context, cases []casegen.Case, last bool) (*verdict, error) {
	for _, m := range p.members[len(p.sessions):] {
		s, err := decider.Start(ctx, m.program, p.timeout)
		if err != nil {
			return nil, fmt.Errorf("%s:%d: decider `%s` does not start: %w", config.FileName, m.Line, m.Name, err)
		}
		p.sessions = append(p.sessions, s)
	}
	lines, starts := p.script(cases)
	v, faults := &verdict{agreed: len(cases), answers: make([][]string, len(p.members))}, make([]*decider.Fault, len(p.members))
	var asking sync.WaitGroup
	for i, s := range p.sessions {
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
				silent = append(silent, p.members[i].Name)
			}
		}
		if silent != nil {
			return nil, silent
		}
		return nil, ctx.Err()
	}
	if i := slices.IndexFunc(faults, func(f *decider.Fault) bool { return f != nil }); i >= 0 {
		p.close()
		v.agreed, v.fault, v.culprit = 0, faults[i], p.members[i]
		return v, nil
	}
	p.compare(v, starts)
	return v, nil
}

// script returns the lines to send, and where each case starts among them.
func (p *panel) script(cases []casegen.Case) (lines []string, starts []int) {
	for _, c := range cases {
		starts = append(starts, len(lines))
		if p.stateful {
			lines = append(lines, resetLine)
		}
		lines = append(lines, c.Lines...)
	}
	return lines, starts
}

func (p *panel) compare(v *verdict, starts []int) {
	// Most decisions recur, so a pair of spellings is compared only once.
	alike := map[[2]string]bool{}
	for line, first := range v.answers[0] {
		for _, answers := range v.answers[1:] {
			if pair := [2]string{first, answers[line]}; pair[0] != pair[1] && !alike[pair] {
				alike[pair] = true
				v.fields = append(v.fields, differences(pair, p.ignore)...)
			}
		}
		if v.fields == nil {
			continue
		}
		slices.Sort(v.fields)
		v.fields = slices.Compact(v.fields)
		next, _ := slices.BinarySearch(starts, line+1)
		if v.agreed, v.steps = next-1, line-starts[next-1]; !p.stateful {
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
