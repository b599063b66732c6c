package replay

import (
	"context"
	"errors"
	"slices"

	"formal/internal/lean/decl"
	"formal/internal/lean/leanname"
	"formal/internal/lean/term"
	"formal/internal/lean/walk"
	"formal/internal/sys/lists"
	"formal/leanrpc"
)

func (k *Kernels) checkWithLean(ctx context.Context, graph *walk.Graph, jobs []Job) ([]Verdict, error) {
	// Lean's kernel generates a constructor, so a stored one must be compared with that.
	var ids []term.Const
	for _, job := range jobs {
		ids = append(ids, lists.Filter(job.Members, func(id term.Const) bool { return !graph.Node(id).ProvesNothing })...)
	}
	slices.Sort(ids)
	return k.askLean(ctx, graph, ids)
}

// askLean takes sorted constants. Modules that Lean cannot import together are imported apart.
func (k *Kernels) askLean(ctx context.Context, graph *walk.Graph, ids []term.Const) (verdicts []Verdict, err error) {
	if len(ids) == 0 {
		return nil, nil
	}
	lib := graph.Library
	modules := slices.Compact(lists.Map(ids, func(id term.Const) leanname.Name { return lib.Home(id).Name }))
	refs := lists.Map(ids, func(id term.Const) decl.Ref { return decl.Ref{Name: lib.Name(id), Module: lib.Home(id).Name} })
	helper, err := k.Helpers.Kernel(ctx)
	if err != nil {
		return nil, err
	}
	answered := 0
	err = helper.Replay(ctx, k.Helpers.Toolchain.LibDir(), modules, k.Snapshot.Imported(modules), refs, func(i int, refusal string) {
		if refusal != "" {
			verdicts = append(verdicts, Verdict{ids[i], Rejected, refusal})
		}
		answered++
		k.Progress(stage+" with Lean's kernel", answered, len(ids))
	})
	helper.Close()
	refusal, refused := errors.AsType[*leanrpc.Refusal](err)
	switch {
	case !refused:
		return verdicts, err
	case len(modules) == 1:
		return lists.Map(ids, func(id term.Const) Verdict {
			return Verdict{id, Undecided, "Lean cannot import its module: " + refusal.Message}
		}), nil
	}
	half, _ := slices.BinarySearch(ids, lib.Module(modules[len(modules)/2]).First)
	if verdicts, err = k.askLean(ctx, graph, ids[:half]); err != nil {
		return nil, err
	}
	rest, err := k.askLean(ctx, graph, ids[half:])
	return append(verdicts, rest...), err
}
