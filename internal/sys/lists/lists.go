// Package lists holds the operations on slices that the standard library lacks.
package lists

import (
	"maps"
	"slices"
)

// Map returns f of each item.
func Map[T, U any](items []T, f func(T) U) []U {
	results := make([]U, len(items))
	for i, item := range items {
		results[i] = f(item)
	}
	return results
}

// Filter returns a copy with only the items to keep.
func Filter[T any](items []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keep(item) })
}

// SortedSet sorts in place and drops repeats. It never returns nil, which JSON would show as null.
func SortedSet(names []string) []string {
	slices.Sort(names)
	return OrEmpty(slices.Compact(names))
}

// OrEmpty replaces nil by an empty slice.
func OrEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}

// KeysOf returns the keys of either map, sorted.
func KeysOf[V any](a, b map[string]V) []string {
	return SortedSet(slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b)))
}
