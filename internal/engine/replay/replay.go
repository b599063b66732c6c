// Package replay has kernels check declarations again: the built-in one, Lean's, and external commands. All that run must accept.
package replay

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"

	"formal/internal/engine/snapshot"
	"formal/internal/lean/kernel"
	"formal/internal/lean/leanname"
	"formal/internal/lean/term"
	"formal/internal/lean/walk"
	"formal/internal/sys/lists"
	"formal/internal/sys/parallel"
	"formal/leanrpc"
)

// A Plan says which kernels check the declarations of one module.
type Plan struct{ BuiltIn, Lean, External bool }

// Replays reports whether any does.
func (p Plan) Replays() bool { return p != Plan{} }

// Kernels are those of one audit.
type Kernels struct {
	Snapshot *snapshot.Snapshot
	Plan     func(module leanname.Name) Plan
	// Commands are the external kernels.
	Commands []Command

	Primitives *kernel.Primitives
	// Jobs is the number of threads, and Limits bound each check of the built-in kernel.
	Jobs     int
	Limits   kernel.Limits
	Helpers  *leanrpc.Supervisor
	Progress func(stage string, done, total int)

	checkers []*kernel.Checker
}

// A Job is one declaration, or those of an inductive family that refer to each other.
type Job struct {
	Members []term.Const
	// Evaluates says that it asks the kernel to run compiled code, which Lean's cannot do here.
	Evaluates bool
}

// An Outcome is any result but plain acceptance.
type Outcome int

// The outcomes.
const (
	Rejected Outcome = iota
	Undecided
	// Native is accepted only if compiled code gives the results that the declaration claims.
	Native
	// LeftToLean is accepted by Lean's kernel, where the built-in one could not decide.
	LeftToLean
)

// A Verdict is about a declaration that was not plainly accepted.
type Verdict struct {
	Const   term.Const
	Outcome Outcome
	Reason  string
}

// Check takes jobs in the order of their dependencies. isRejected names declarations that are known to be malformed.
func (k *Kernels) Check(ctx context.Context, graph *walk.Graph, jobs []Job, isRejected func(term.Const) bool) ([]Verdict, error) {
	lib := graph.Library
	planOf := func(job Job) Plan { return k.Plan(lib.Home(job.Members[0]).Name) }
	verdicts, err := k.checkBuiltIn(ctx, graph, lists.Filter(jobs, func(job Job) bool { return planOf(job).BuiltIn }))
	if err != nil {
		return nil, err
	}
	outcomes := map[term.Const]Outcome{}
	for _, v := range verdicts {
		outcomes[v.Const] = v.Outcome
	}
	has := func(job Job, outcome Outcome) bool {
		return slices.ContainsFunc(job.Members, func(id term.Const) bool { known, ok := outcomes[id]; return ok && known == outcome })
	}
	forLean := map[term.Const]bool{}
	refusals, err := k.checkWithLean(ctx, graph, lists.Filter(jobs, func(job Job) bool {
		// Users cannot change a dependency's proof to suit the built-in kernel, so there Lean's stands in.
		standsIn := has(job, Undecided) && !k.Snapshot.Module(lib.Home(job.Members[0]).Name).IsEdited()
		asked := !job.Evaluates && !has(job, Rejected) && !has(job, Native) && (planOf(job).Lean || standsIn)
		for _, id := range job.Members {
			if asked && standsIn {
				forLean[id] = true
			}
		}
		return asked
	}))
	if err != nil {
		return nil, err
	}
	for i, v := range verdicts {
		if forLean[v.Const] {
			verdicts[i].Outcome = LeftToLean
		}
	}
	// The first verdict on a declaration counts, unless a later one rejects it.
	verdicts = append(refusals, verdicts...)
	for _, command := range k.Commands {
		more, err := k.checkExternally(ctx, command, graph, lists.Filter(jobs, func(job Job) bool { return planOf(job).External }), func(id term.Const) bool {
			return isRejected(id) || slices.ContainsFunc(verdicts, func(v Verdict) bool { return v.Const == id && v.Outcome == Rejected })
		})
		if err != nil {
			return nil, err
		}
		verdicts = append(more, verdicts...)
	}
	return verdicts, nil
}

// subjects returns what a kernel must be asked about. An inductive type stands for its constructors,
// unless it is unsafe and so goes unchecked.
func subjects(graph *walk.Graph, jobs []Job) (ids []term.Const) {
	for _, job := range jobs {
		hasType, allSafe := false, true
		for _, id := range job.Members {
			hasType, allSafe = hasType || graph.Node(id).Kind == term.Inductive, allSafe && !graph.Node(id).ProvesNothing
		}
		for _, id := range job.Members {
			if node := graph.Node(id); !node.ProvesNothing && (!hasType || !allSafe || node.Kind != term.Constructor) {
				ids = append(ids, id)
			}
		}
	}
	// Neighbours in a module use the same constants, which a checker keeps decoded.
	slices.Sort(ids)
	return ids
}

const stage = "checking declarations"

func (k *Kernels) checkBuiltIn(ctx context.Context, graph *walk.Graph, jobs []Job) (verdicts []Verdict, err error) {
	ids := subjects(graph, jobs)
	k.checkers = append(k.checkers, make([]*kernel.Checker, k.Jobs-len(k.checkers))...)
	var mutex sync.Mutex
	var done atomic.Int64
	err = parallel.Each(ctx, k.Jobs, len(ids), 8, func(worker, i int) error {
		if k.checkers[worker] == nil {
			k.checkers[worker] = kernel.New(graph.Library.NewReader(false), k.Primitives, k.Limits)
		}
		err := k.checkers[worker].Check(ctx, ids[i])
		if count := int(done.Add(1)); count%512 == 0 {
			k.Progress(stage, count, len(ids))
		}
		v := Verdict{Const: ids[i], Outcome: Native}
		if rejection, ok := errors.AsType[*kernel.Rejection](err); ok {
			v.Outcome, v.Reason = Rejected, rejection.Reason()
		} else if undecided, ok := errors.AsType[*kernel.Undecided](err); ok {
			v.Outcome, v.Reason = Undecided, undecided.Reason
		} else if !errors.Is(err, kernel.ErrNative) {
			return err
		}
		mutex.Lock()
		defer mutex.Unlock()
		verdicts = append(verdicts, v)
		return nil
	})
	slices.SortFunc(verdicts, func(a, b Verdict) int { return cmp.Compare(a.Const, b.Const) })
	return verdicts, err
}
