package term

import (
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"formal/internal/lean/leanname"
)

func TestTableAgreesWithAMap(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var table Table
	// Later rounds reuse the arrays of earlier ones.
	for _, count := range []int{50_000, 10, 5_000} {
		table.Reset(0)
		want := map[[3]uint32]uint32{}
		for i := range count {
			key := [3]uint32{random.Uint32N(200), random.Uint32N(200) << 24, random.Uint32N(3)}
			if got := table.Get(key[0], key[1], key[2]); got != want[key] {
				t.Fatalf("%v is %d, want %d", key, got, want[key])
			}
			*table.Slot(key[0], key[1], key[2]), want[key] = uint32(i+1), uint32(i+1)
		}
		for key, value := range want {
			if got := *table.Slot(key[0], key[1], key[2]); got != value {
				t.Fatalf("%v is %d, want %d", key, got, value)
			}
		}
	}
}

// randomTerm returns a term and its loose variables, with indices on both sides of 63.
func randomTerm(s *Store, random *rand.Rand, depth int) (Expr, []int) {
	if depth == 0 {
		index := random.IntN(4) + 61*random.IntN(2)
		return s.Var(uint64(index)), []int{index}
	}
	a, loose := randomTerm(s, random, random.IntN(depth))
	b, inB := randomTerm(s, random, depth-1)
	kind := App + Kind(random.IntN(5))
	switch kind {
	case App:
		return s.App(a, b), append(loose, inB...)
	case Proj:
		return s.Proj(1, 0, b), inB
	}
	var value Expr
	if kind == Let {
		var inValue []int
		value, inValue = randomTerm(s, random, 0)
		loose = append(loose, inValue...)
	}
	for _, index := range inB {
		if index > 0 {
			loose = append(loose, index-1)
		}
	}
	return s.Binder(kind, 0, Explicit, a, value, b), loose
}

func TestLooseVariables(t *testing.T) {
	s, random := NewStore(), rand.New(rand.NewPCG(3, 4))
	for range 5000 {
		e, loose := randomTerm(s, random, random.IntN(7))
		var free uint64
		for _, index := range loose {
			free |= 1 << min(index, 63)
		}
		highest := slices.Max(append(loose, -1))
		if n := s.Nodes[e]; int(n.Loose) != highest+1 || n.Free&free != free {
			t.Fatalf("got %+v for the variables %v", n, loose)
		}
	}
}

func TestLevelsAreInternedAndOutliveTerms(t *testing.T) {
	s, u := NewStore(), leanname.Of("u")
	one := s.Level(Succ, Zero, Zero)
	list := s.List(one, s.Level(Max, s.Param(u), one))
	s.Reset()
	if got := s.Elements(list); !slices.Equal(got, []Level{one, s.Level(Max, s.Param(u), one)}) || got[1] == s.Level(IMax, s.Param(u), one) {
		t.Errorf("got %v", got)
	}
	if s.Params([]leanname.Name{u}) != s.List(s.Param(u)) || !s.LevelOf(list).HasParams || s.LevelOf(s.List(one)).HasParams {
		t.Error("a list has parameters exactly when one of its levels has")
	}
}

func TestANumberIsLargeOnlyIfItFitsNoWord(t *testing.T) {
	s, limit := NewStore(), new(big.Int).Lsh(big.NewInt(1), 64)
	below, at := s.BigNat(new(big.Int).Sub(limit, big.NewInt(1))), s.BigNat(limit)
	if small, large := s.NatOf(&s.Nodes[below]); small != 1<<64-1 || large != nil {
		t.Errorf("got %d and %v", small, large)
	}
	if _, large := s.NatOf(&s.Nodes[at]); large == nil || large.Cmp(limit) != 0 {
		t.Errorf("got %v", large)
	}
}

func TestParse(t *testing.T) {
	resolve := func(name leanname.Name) Const { return map[leanname.Name]Const{leanname.Of("A", "b"): 7}[name] }
	got, want := NewStore(), NewStore()
	if _, err := Parse(got, `fun (x y : Prop) => let z : Type := 12; proj A.b 1 (A.b.{u, succ 0} x "s") → y`, resolve); err != nil {
		t.Fatal(err)
	}
	// The same calls, in the same order, give the same nodes.
	name := func(text string) Name { return got.Name(leanname.Of(text)) }
	x, y, one := want.Sort(Zero), want.Sort(Zero), want.Level(Succ, Zero, Zero)
	typ, value := want.Sort(one), want.SmallNat(12)
	domain := want.Proj(7, 1, want.App(want.App(want.Constant(7, want.List(want.Param(leanname.Of("u")), one)), want.Var(2)), want.String("s")))
	body := want.Binder(Let, name("z"), Explicit, typ, value, want.Binder(Pi, name("_"), Explicit, domain, 0, want.Var(2)))
	want.Binder(Lambda, name("x"), Explicit, x, 0, want.Binder(Lambda, name("y"), Explicit, y, 0, body))
	if !slices.Equal(got.Nodes, want.Nodes) {
		t.Errorf("got  %v\nwant %v", got.Nodes, want.Nodes)
	}
	for _, text := range []string{"", "unknown", "(Prop", "Prop)", "fun (x : Prop)", "∀ (x", "A.b.{u"} {
		if _, err := Parse(got, text, resolve); err == nil {
			t.Errorf("%q was read", text)
		}
	}
}
