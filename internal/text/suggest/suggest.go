// Package suggest finds what a misspelt name was likely meant to be.
package suggest

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

const maxSuggestions = 3

// Near returns the few candidates that are close to name, the closest first.
// A dotted candidate is also close if name is its last components.
func Near(name string, candidates []string) []string {
	name = strings.ToLower(name)
	limit := min(max(2, utf8.RuneCountInString(name)/3), 5)
	distances := map[string]int{}
	var near []string
	for _, candidate := range candidates {
		lower := strings.ToLower(candidate)
		for skipped := 0; ; skipped = 1 {
			// Lengths bound the distance from below, and a rune is at most four bytes.
			if gap := len(lower) - len(name); max(gap, -gap) <= 4*limit {
				d := levenshtein.ComputeDistance(name, lower) + skipped
				if best, seen := distances[candidate]; d <= limit && d < len(name) && (!seen || d < best) {
					distances[candidate] = d
					near = append(near, candidate)
				}
			}
			var dotted bool
			if _, lower, dotted = strings.Cut(lower, "."); !dotted {
				break
			}
		}
	}
	slices.SortFunc(near, func(a, b string) int { return cmp.Or(distances[a]-distances[b], strings.Compare(a, b)) })
	near = slices.Compact(near)
	return near[:min(len(near), maxSuggestions)]
}
