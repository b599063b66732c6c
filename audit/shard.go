package audit

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"formal/internal/lean/leanname"
	"formal/inventory"
)

// partOf returns a shard's even share of the items, or all for no shard.
func partOf[T any](items []T, shard *Shard) []T {
	if shard == nil {
		return items
	}
	return items[len(items)*(shard.Index-1)/shard.Count : len(items)*shard.Index/shard.Count]
}

// shardOfRows returns the places of a shard's rows. Rows of one module stay together, so that each machine builds less.
func shardOfRows(rows []inventory.Row, shard *Shard) []int {
	places := make([]int, len(rows))
	for i := range places {
		places[i] = i
	}
	if shard != nil {
		slices.SortFunc(places, func(a, b int) int {
			return cmp.Or(leanname.Compare(rows[a].Module, rows[b].Module), leanname.Compare(rows[a].Name, rows[b].Name))
		})
		places = partOf(places, shard)
		slices.Sort(places)
	}
	return places
}

// inOrder sorts the findings of a whole package, and drops repeats, so that it does not matter who found them.
func inOrder(findings []Finding) []Finding {
	slices.SortStableFunc(findings, compareFindings)
	return orEmpty(slices.CompactFunc(findings, func(a, b Finding) bool { return compareFindings(a, b) == 0 }))
}

func compareFindings(a, b Finding) int {
	return cmp.Or(a.Code.rank()-b.Code.rank(), compareLocations(a.Location, b.Location), strings.Compare(a.Message, b.Message))
}

func compareLocations(a, b Location) int {
	return cmp.Or(strings.Compare(a.File, b.File), a.Line-b.Line, a.Column-b.Column)
}

// A piece is what must agree among the shards of one run.
type piece struct {
	shard  *Shard
	origin Origin
	rest   map[string]any
}

func fitTogether(pieces []piece) error {
	if len(pieces) == 0 {
		return errors.New("there is no report to merge")
	}
	first, seen := pieces[0], map[int]bool{}
	for i, p := range pieces {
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

// Merge joins the reports of all the shards of one check.
func Merge(shards []*Report) (*Report, error) {
	if err := fitTogether(mapped(shards, func(r *Report) piece {
		return piece{r.Shard, r.Origin, map[string]any{"inventory": r.InventoryRevision, "extent of replay": r.Replay, "seal": r.Sealed, "allowlist": r.Allowlist}}
	})); err != nil {
		return nil, err
	}
	whole := *shards[0]
	whole.Shard, whole.Constants, whole.Findings = nil, nil, nil
	for _, r := range shards {
		whole.WorktreeClean = whole.WorktreeClean && r.WorktreeClean
		whole.Constants, whole.Findings = append(whole.Constants, r.Constants...), append(whole.Findings, r.Findings...)
	}
	if len(whole.Constants) == 0 {
		return nil, errors.New("the shards hold no row")
	}
	slices.SortStableFunc(whole.Constants, func(a, b Constant) int { return compareLocations(a.Row, b.Row) })
	conclude(&whole)
	if at := slices.IndexFunc(whole.Constants, func(c Constant) bool { return c.Verdict != OK }); at >= 0 && whole.Err() == nil {
		return &whole, fmt.Errorf("a shard could not judge `%s`", whole.Constants[at].Name)
	}
	return &whole, nil
}

// MergeScans joins the reports of all the shards of one scan.
func MergeScans(shards []*ScanReport) (*ScanReport, error) {
	if err := fitTogether(mapped(shards, func(r *ScanReport) piece {
		return piece{r.Shard, r.Origin, map[string]any{"extent of replay": r.Replay, "baseline": r.Baseline, "allowlist": r.Allowlist, "modules": r.Scope}}
	})); err != nil {
		return nil, err
	}
	shards = slices.SortedFunc(slices.Values(shards), func(a, b *ScanReport) int { return a.Shard.Index - b.Shard.Index })
	whole := *shards[0]
	whole.Shard = nil
	for _, r := range shards[1:] {
		whole.WorktreeClean = whole.WorktreeClean && r.WorktreeClean
		whole.Declarations += r.Declarations
		whole.Modules, whole.Assumptions = slices.Concat(whole.Modules, r.Modules), slices.Concat(whole.Assumptions, r.Assumptions)
		whole.Causes, whole.Findings, whole.Notes = slices.Concat(whole.Causes, r.Causes), slices.Concat(whole.Findings, r.Findings), slices.Concat(whole.Notes, r.Notes)
	}
	if whole.Declarations == 0 && len(whole.Findings) == 0 {
		return nil, errNothingToScan
	}
	concludeScan(&whole)
	return &whole, nil
}
