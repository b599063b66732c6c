package report

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"formal/internal/sys/lists"
)

// PartOf returns a shard's even share of the items, or all for no shard.
func PartOf[T any](items []T, shard *Shard) []T {
	if shard == nil {
		return items
	}
	return items[len(items)*(shard.Index-1)/shard.Count : len(items)*shard.Index/shard.Count]
}

// A shardHeader is what must agree among the shards of one run.
type shardHeader struct {
	shard  *Shard
	origin Origin
	rest   map[string]any
}

func checkShards(headers []shardHeader) error {
	if len(headers) == 0 {
		return errors.New("there is no report to merge")
	}
	first, seen := headers[0], map[int]bool{}
	for i, p := range headers {
		switch {
		case p.shard == nil:
			return fmt.Errorf("report %d is not a shard\n  merge the reports of `--shard I/N`", i+1)
		case p.shard.Count != first.shard.Count || p.shard.Index < 1 || p.shard.Index > p.shard.Count:
			return fmt.Errorf("shard %d/%d does not belong with shard %d/%d", p.shard.Index, p.shard.Count, first.shard.Index, first.shard.Count)
		case seen[p.shard.Index]:
			return fmt.Errorf("shard %d/%d is given twice", p.shard.Index, p.shard.Count)
		case p.origin.Commit != first.origin.Commit:
			return fmt.Errorf("the shards are of different commits, %s and %s", cmp.Or(first.origin.Commit, "none"), cmp.Or(p.origin.Commit, "none"))
		case p.origin.Toolchain != first.origin.Toolchain:
			return errors.New("the shards were audited with different toolchains")
		}
		for what, value := range p.rest {
			if !reflect.DeepEqual(value, first.rest[what]) {
				return fmt.Errorf("the shards differ in their %s", what)
			}
		}
		seen[p.shard.Index] = true
	}
	for index := 1; index <= first.shard.Count; index++ {
		if !seen[index] {
			return fmt.Errorf("shard %d/%d is missing", index, first.shard.Count)
		}
	}
	return nil
}

func (n Note) isOfOneDeclaration() bool {
	return n.Kind == NoteLeftToLean || n.Kind == NoteKernelUndecided
}

// kernelsAskedFor leaves out Lean's where it only stood in for the built-in one, as it may in some shards and not others.
func kernelsAskedFor(kernels []string, notes []Note) []string {
	stoodIn := slices.ContainsFunc(notes, func(n Note) bool { return n.Kind == NoteLeftToLean })
	return lists.Filter(kernels, func(name string) bool { return name != LeanKernel || !stoodIn })
}

// Merge joins the reports of all the shards of one check.
func Merge(shards []*Report) (*Report, error) {
	if err := checkShards(lists.Map(shards, func(r *Report) shardHeader {
		return shardHeader{r.Shard, r.Origin, map[string]any{"inventory": r.InventoryRevision, "extent of replay": r.Replay, "kernels": kernelsAskedFor(r.Kernels, r.Notes), "seal": r.Sealed, "allowlist": r.Allowlist}}
	})); err != nil {
		return nil, err
	}
	whole := *shards[0]
	whole.Shard, whole.Constants, whole.Findings = nil, nil, nil
	for _, r := range shards {
		whole.WorktreeClean = whole.WorktreeClean && r.WorktreeClean
		whole.Kernels = lists.SortedSet(slices.Concat(whole.Kernels, r.Kernels))
		whole.Notes = slices.Concat(whole.Notes, lists.Filter(r.Notes, func(n Note) bool { return n.isOfOneDeclaration() && !slices.Contains(whole.Notes, n) }))
		whole.Helper = max(whole.Helper, r.Helper)
		whole.Constants, whole.Findings = append(whole.Constants, r.Constants...), append(whole.Findings, r.Findings...)
	}
	if len(whole.Constants) == 0 {
		return nil, errors.New("the shards hold no row")
	}
	slices.SortStableFunc(whole.Constants, func(a, b Constant) int { return compareLocations(a.Row, b.Row) })
	whole.Conclude()
	if at := slices.IndexFunc(whole.Constants, func(c Constant) bool { return c.Verdict != OK }); at >= 0 && whole.Err() == nil {
		return &whole, fmt.Errorf("a shard could not judge `%s`", whole.Constants[at].Name)
	}
	return &whole, nil
}

// MergeScans joins the reports of all the shards of one scan.
func MergeScans(shards []*ScanReport) (*ScanReport, error) {
	if err := checkShards(lists.Map(shards, func(r *ScanReport) shardHeader {
		return shardHeader{r.Shard, r.Origin, map[string]any{"extent of replay": r.Replay, "kernels": kernelsAskedFor(r.Kernels, r.Notes), "baseline": r.Baseline, "allowlist": r.Allowlist, "modules": r.Scope}}
	})); err != nil {
		return nil, err
	}
	shards = slices.SortedFunc(slices.Values(shards), func(a, b *ScanReport) int { return a.Shard.Index - b.Shard.Index })
	whole := *shards[0]
	whole.Shard = nil
	for _, r := range shards[1:] {
		whole.WorktreeClean = whole.WorktreeClean && r.WorktreeClean
		whole.Kernels = lists.SortedSet(slices.Concat(whole.Kernels, r.Kernels))
		whole.Declarations, whole.Progress = whole.Declarations+r.Declarations, slices.Concat(whole.Progress, r.Progress)
		whole.Modules, whole.Assumptions = slices.Concat(whole.Modules, r.Modules), slices.Concat(whole.Assumptions, r.Assumptions)
		whole.Causes, whole.Findings, whole.Notes = slices.Concat(whole.Causes, r.Causes), slices.Concat(whole.Findings, r.Findings), slices.Concat(whole.Notes, r.Notes)
	}
	if whole.Declarations == 0 && len(whole.Findings) == 0 {
		return nil, ErrNothingToScan
	}
	whole.Conclude()
	return &whole, nil
}
