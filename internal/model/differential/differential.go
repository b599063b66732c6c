// Package differential sends the same cases to several deciders, and looks for
// one on which they disagree or one of them fails.
//
// Cases go out in batches, since a round trip costs more than a decision. A
// batch only shows that something is wrong: a decider that buffers its output
// loses earlier answers when it dies, and a stray line shifts all later ones.
// So nothing is reported from a batch. The case is first found again in fresh
// deciders (locate.go), then shrunk (shrink.go) and saved (corpus.go).
package differential

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/maphash"
	"strings"
	"sync"
	"time"

	"formal/internal/model/config"
	"formal/internal/model/differential/casegen"
	"formal/internal/report"
	"formal/internal/report/outcome"
	"formal/internal/text/textfile"
)

const (
	maxSchemaSize = 4 << 20
	// batchLines is about how many lines a batch holds, once batches have grown.
	batchLines = 2048
	// maxDistinct is where the count of distinct decisions stops.
	maxDistinct = 1000
	// gracePeriod is how long past the budget the deciders have to finish what they were sent.
	gracePeriod = 3 * time.Second
)

// Options are what a command line adds to a suite.
type Options struct {
	Seed uint64
	// Isolate starts the deciders afresh for every case.
	Isolate bool
}

// A Result is the outcome of one suite.
type Result struct {
	outcome.Outcome
	Seed     uint64   `json:"seed"`
	Stateful bool     `json:"stateful"`
	Isolated bool     `json:"isolated"`
	Deciders []string `json:"deciders"`
	// Replayed counts the cases from the corpus on which the deciders agreed, and Cases the fresh ones.
	Replayed int                   `json:"replayed"`
	Cases    int                   `json:"cases"`
	Classes  map[casegen.Class]int `json:"classes"`
	// Steps counts the steps of the fresh cases of a stateful suite.
	Steps             int             `json:"steps,omitempty"`
	CasesPerSecond    float64         `json:"cases_per_second"`
	DistinctDecisions int             `json:"distinct_decisions"`
	Counterexample    *Counterexample `json:"counterexample,omitempty"`
}

// Summary gives the figures in one line.
func (r *Result) Summary() string {
	what := report.Count(r.Cases, "case")
	if r.Stateful {
		what = report.Count(r.Cases, "sequence") + " of " + report.Count(r.Steps, "step") + " in all"
	}
	text := fmt.Sprintf("%s agreed on %s (%d well-formed, %d boundary, %d malformed) and %d from the corpus; seed %d",
		strings.Join(r.Deciders, ", "), what, r.Classes[casegen.WellFormed], r.Classes[casegen.Boundary], r.Classes[casegen.Malformed], r.Replayed, r.Seed)
	if r.DistinctDecisions == 1 && r.Cases > 1 && len(r.Findings) == 0 {
		text += "; every decision was the same, so check that the schema fits the deciders, and that `ignore` leaves something to compare"
	}
	return text
}

// A run is one suite under way. Its cases are numbered from the corpus's first,
// and the fresh ones follow.
type run struct {
	outcome.Workspace
	Options
	suite     config.Differential
	generator *casegen.Generator
	corpus    []Entry
	deciders  []namedDecider
	deadline  time.Time
	result    *Result
	hashSeed  maphash.Seed
	distinct  map[uint64]bool
	// first is the first decision on a fresh case.
	first string
}

// Run builds the suite's deciders and compares them. An error means that it
// could not; what it found is in the result.
func Run(ctx context.Context, w outcome.Workspace, suite config.Differential, options Options) (*Result, error) {
	ctx, release := context.WithCancel(ctx)
	defer release()
	r := &run{Workspace: w, Options: options, suite: suite, hashSeed: maphash.MakeSeed(), distinct: map[uint64]bool{}, result: &Result{
		Outcome: outcome.New(suite.Name), Seed: options.Seed, Stateful: suite.Steps > 0, Isolated: options.Isolate,
		Classes: map[casegen.Class]int{casegen.WellFormed: 0, casegen.Boundary: 0, casegen.Malformed: 0},
	}}
	if err := r.prepare(ctx); err != nil {
		return nil, err
	}
	start := time.Now()
	r.deadline = start.Add(suite.Budget)
	bounded, cancel := context.WithDeadline(ctx, r.deadline.Add(gracePeriod))
	defer cancel()
	found, err := r.search(bounded)
	r.result.Seconds = time.Since(start).Seconds()
	r.result.CasesPerSecond, r.result.DistinctDecisions = float64(r.result.Cases)/r.result.Seconds, len(r.distinct)
	var silent unanswered
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case found != nil:
		r.report(ctx, found)
	case err != nil && bounded.Err() == nil:
		return nil, err
	case errors.As(err, &silent):
		r.result.GiveUp("the budget of %s ran out after %s, with %v\n  if that is a hang, a `timeout` well below `budget` finds its case; else raise `budget`",
			suite.Budget, report.Count(r.result.Cases, "case"), silent)
	case err != nil || r.result.Cases < max(suite.Cases, 1):
		r.result.GiveUp("the budget of %s ran out after %s\n  raise `budget`, or lower `cases`", suite.Budget, report.Count(r.result.Cases, "case"))
	}
	return r.result, nil
}

func (r *run) prepare(ctx context.Context) error {
	schema, err := textfile.Read(config.Path(r.Root, r.suite.Schema), maxSchemaSize)
	if err != nil {
		return fmt.Errorf("%s:%d: the schema of `%s`: %w", config.FileName, r.suite.Line, r.suite.Name, err)
	}
	if r.generator, err = casegen.New(string(schema), r.suite.Steps); err != nil {
		return fmt.Errorf("%s: %w", r.suite.Schema, err)
	}
	if r.corpus, err = r.loadCorpus(); err != nil {
		return err
	}
	for _, d := range r.suite.Deciders {
		program, err := build(ctx, r.Workspace, d)
		if err != nil {
			return fmt.Errorf("%s:%d: decider `%s`: %w", config.FileName, d.Line, d.Name, err)
		}
		r.deciders, r.result.Deciders = append(r.deciders, namedDecider{d.Table, program}), append(r.result.Deciders, d.Name)
	}
	return nil
}

// cases returns the cases numbered from up to to.
func (r *run) cases(from, to int) ([]casegen.Case, error) {
	cases := make([]casegen.Case, 0, to-from)
	for number := from; number < to; number++ {
		if number < len(r.corpus) {
			cases = append(cases, r.corpus[number].asCase())
			continue
		}
		c, err := r.generator.Case(r.Seed, number-len(r.corpus))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", r.suite.Schema, err)
		}
		cases = append(cases, c)
	}
	return cases, nil
}

func (r *run) largestBatch() int { return max(1, batchLines/(r.suite.Steps+1)) }

// batchEnd returns where the batch that starts at from ends. Batches start
// small, so that a common fault shows at once, and the corpus has its own.
func (r *run) batchEnd(from int) int {
	to := from + min(from+1, r.largestBatch())
	switch {
	case r.Isolate:
		return from + 1
	case from < len(r.corpus):
		return min(to, len(r.corpus))
	case r.suite.Cases > 0:
		return len(r.corpus) + min(to-len(r.corpus), r.suite.Cases)
	}
	return to
}

// search returns the first counterexample, or nil.
func (r *run) search(ctx context.Context) (*failingCase, error) {
	g := r.newGroup(r.deciders...)
	defer g.close()
	ask := g.ask
	if r.Isolate {
		ask = g.askLast
	}
	// timePerCase is what a case of the last batch took.
	from, timePerCase := 0, time.Duration(0)
	next, drawErr := r.cases(from, r.batchEnd(from))
	for (r.suite.Cases == 0 || r.result.Cases < r.suite.Cases) && time.Now().Before(r.deadline) {
		if drawErr != nil {
			return nil, drawErr
		}
		// Batches shrink as the budget ends, so that a slow decider is not cut off like one that hangs.
		began, left := time.Now(), time.Until(r.deadline)
		if r.suite.Cases == 0 && r.result.Cases > 0 && timePerCase > left+gracePeriod/2 {
			break
		} else if timePerCase > 0 {
			next = next[:min(len(next), max(1, int(left/2/timePerCase)))]
		}
		cases, to := next, from+len(next)
		var drawing sync.WaitGroup
		drawing.Go(func() { next, drawErr = r.cases(to, r.batchEnd(to)) })
		v, err := ask(ctx, cases)
		drawing.Wait()
		if err != nil {
			return nil, err
		}
		r.count(from, cases[:v.agreed], v)
		if v.failed() {
			g.close()
			return r.findFailingCase(ctx, from, to, v), nil
		}
		r.Progress("comparing "+r.suite.Name, r.result.Cases, max(r.suite.Cases, r.result.Cases, 1))
		from, timePerCase = to, time.Since(began)/time.Duration(len(cases))
	}
	v, err := g.askLast(ctx, nil)
	if err != nil || !v.failed() {
		return nil, err
	}
	return r.findFailingCase(ctx, max(from-1, 0), from, v), nil
}

func (r *run) count(from int, agreed []casegen.Case, v *comparison) {
	if from < len(r.corpus) {
		r.result.Replayed += len(agreed)
		return
	}
	r.result.Cases += len(agreed)
	for _, c := range agreed {
		r.result.Classes[c.Class]++
		if r.result.Stateful {
			r.result.Steps += len(c.Lines)
		}
	}
	for _, decision := range v.answers[0] {
		r.first = cmp.Or(r.first, decision)
		// Until one differs from the first where it counts, they are all one decision.
		if len(r.distinct) == 1 && (decision == r.first || len(differences([2]string{r.first, decision}, r.suite.Ignore)) == 0) {
			continue
		}
		if len(r.distinct) < maxDistinct {
			r.distinct[maphash.String(r.hashSeed, decision)] = true
		}
	}
}
