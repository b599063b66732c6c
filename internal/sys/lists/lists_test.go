package lists

import (
	"slices"
	"strconv"
	"testing"
)

func TestFilterLeavesItsInputAlone(t *testing.T) {
	all := []int{1, 2, 3}
	odd := Map(Filter(all, func(n int) bool { return n%2 == 1 }), strconv.Itoa)
	if !slices.Equal(odd, []string{"1", "3"}) || !slices.Equal(all, []int{1, 2, 3}) {
		t.Errorf("got %v from %v", odd, all)
	}
}

func TestSortedSet(t *testing.T) {
	if got := SortedSet([]string{"b", "a", "b"}); !slices.Equal(got, []string{"a", "b"}) || SortedSet(nil) == nil {
		t.Errorf("got %v, and %#v of nil", got, SortedSet(nil))
	}
}
