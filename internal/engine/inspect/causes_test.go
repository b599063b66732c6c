package inspect

import (
	"math/rand/v2"
	"slices"
	"testing"

	"formal/internal/lean/term"
)

func TestAUnionLosesNoCause(t *testing.T) {
	random, sets := rand.New(rand.NewPCG(1, 2)), newCauseSets()
	ids := []setID{noCause}
	for range 2000 {
		id, kind := term.Const(1+random.IntN(4)), causeKind(random.IntN(len(kindNames)))
		c := causeOf(id, kind)
		if c.id() != id || c.kind() != kind {
			t.Fatalf("%d of kind %d became %d of kind %d", id, kind, c.id(), c.kind())
		}
		ids = append(ids, sets.of([]cause{c}))
		a, b := ids[random.IntN(len(ids))], ids[random.IntN(len(ids))]
		want := slices.Compact(slices.Sorted(slices.Values(slices.Concat(sets.members[a], sets.members[b]))))
		union := sets.union(a, b)
		if !slices.Equal(sets.members[union], want) || sets.of(want) != union {
			t.Fatalf("%v and %v give %v", sets.members[a], sets.members[b], sets.members[union])
		}
		ids = append(ids, union)
	}
}
