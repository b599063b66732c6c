package casegen

import (
	"cmp"
	"math"
	"math/big"
	"slices"
	"strings"
)

// A span is the numbers k × unit for k from low to high.
type span struct {
	unit                     *big.Rat
	low, high, origin, width *big.Int
	// edges are the ends, and the limits of machine types between them.
	edges []*big.Int
}

func floor(x *big.Rat) *big.Int { return new(big.Int).Div(x.Num(), x.Denom()) }

func plus(x *big.Int, delta int64) *big.Int { return new(big.Int).Add(x, big.NewInt(delta)) }

// spanOf keeps an unbounded side within 64 bits, where the other side lets it.
func spanOf(n *node) *span {
	s := &span{unit: cmp.Or(n.multipleOf, big.NewRat(1, 1)), low: big.NewInt(math.MinInt64), high: big.NewInt(math.MaxInt64)}
	lower, upper := tighter(n.minimum, n.above, 1), tighter(n.maximum, n.below, -1)
	if lower != nil {
		units := new(big.Rat).Quo(lower, s.unit)
		if s.low = floor(units); !units.IsInt() || n.above != nil && n.above.Cmp(lower) == 0 {
			s.low = plus(s.low, 1)
		}
	}
	if upper != nil {
		units := new(big.Rat).Quo(upper, s.unit)
		if s.high = floor(units); units.IsInt() && n.below != nil && n.below.Cmp(upper) == 0 {
			s.high = plus(s.high, -1)
		}
	}
	if s.low.Cmp(s.high) > 0 && lower == nil {
		s.low = plus(s.high, -1000)
	} else if s.low.Cmp(s.high) > 0 && upper == nil {
		s.high = plus(s.low, 1000)
	}
	s.origin, s.width = s.clamp(new(big.Int)), plus(new(big.Int).Sub(s.high, s.low), 1)
	s.edges = []*big.Int{s.low, s.high, s.origin}
	for _, bits := range []uint{7, 8, 15, 16, 31, 32, 53, 63} {
		power := new(big.Int).Lsh(big.NewInt(1), bits)
		for _, edge := range []*big.Int{power, new(big.Int).Neg(power)} {
			if s.clamp(edge) == edge {
				s.edges = append(s.edges, edge)
			}
		}
	}
	return s
}

func (s *span) clamp(k *big.Int) *big.Int {
	switch {
	case k.Cmp(s.low) < 0:
		return s.low
	case k.Cmp(s.high) > 0:
		return s.high
	}
	return k
}

func (g *Generator) number(n *node, fractional bool) string {
	if g.ranges[n] == nil {
		g.ranges[n] = spanOf(n)
	}
	s := g.ranges[n]
	if fractional && n.multipleOf == nil && (s.width.Sign() <= 0 || g.oneIn(2)) {
		return formatNumber(g.fraction(n, s))
	}
	k := g.multiple(s)
	spelling := k.String()
	if n.multipleOf != nil {
		spelling = formatNumber(new(big.Rat).Mul(new(big.Rat).SetInt(k), s.unit))
	}
	if g.boundary && g.oneIn(16) && !strings.Contains(spelling, ".") {
		spelling += ".0"
	}
	return spelling
}

func (g *Generator) multiple(s *span) *big.Int {
	switch {
	case s.width.Sign() <= 0:
		return s.low
	case g.boundary:
		edges := pick(g, s.edges[:3], s.edges)
		return s.clamp(plus(pick(g, edges...), pick[int64](g, -1, 0, 0, 1)))
	case s.width.BitLen() <= 4 || g.oneIn(8):
		offset := new(big.Int).Mul(s.width, new(big.Int).SetUint64(g.Uint64()))
		return offset.Add(s.low, offset.Rsh(offset, 64))
	}
	distance := g.Int64N(pick[int64](g, 4, 4, 16, 1000))
	if s.origin.Cmp(s.high) == 0 || s.origin.Cmp(s.low) > 0 && g.oneIn(4) {
		distance = -distance
	}
	return s.clamp(plus(s.origin, distance))
}

// fraction returns a decimal between the bounds; for a boundary case, at or very near one.
func (g *Generator) fraction(n *node, s *span) *big.Rat {
	lower := cmp.Or(tighter(n.minimum, n.above, 1), new(big.Rat).SetInt(plus(s.origin, -10)))
	upper := cmp.Or(tighter(n.maximum, n.below, -1), new(big.Rat).SetInt(plus(s.origin, 10)))
	const parts = 1_000_000_000
	part := (1 + g.Int64N(999)) * (parts / 1000)
	if g.boundary {
		part = pick[int64](g, 0, 1, parts-1, parts)
	}
	x := new(big.Rat).Sub(upper, lower)
	return x.Add(lower, x.Mul(x, big.NewRat(part, parts)))
}

func formatNumber(x *big.Rat) string {
	decimals, _ := x.FloatPrec()
	return x.FloatString(decimals)
}

// beyondBounds lists numbers on and beside each bound of the schema.
func beyondBounds(nodes []*node) []string {
	numbers := []string{"-1", "0.5"}
	for _, n := range nodes {
		for _, bound := range []*big.Rat{n.minimum, n.above, n.maximum, n.below} {
			for delta := int64(-1); bound != nil && delta <= 1; delta++ {
				numbers = append(numbers, formatNumber(new(big.Rat).Add(bound, big.NewRat(delta, 1))))
			}
		}
	}
	slices.Sort(numbers)
	return slices.Compact(numbers)
}
