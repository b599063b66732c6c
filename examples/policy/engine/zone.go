package engine

import "slices"

// A Zone is a region and a site within it.
type Zone [2]uint64

// A Pattern is a zone's first components; those left out are wildcards. The
// empty pattern is anywhere, and {7} is every site of region 7.
type Pattern []uint64

// An AllowSet allows the zones of any of its patterns.
type AllowSet []Pattern

func (p Pattern) covers(inner Pattern) bool {
	return len(p) <= len(inner) && slices.Equal(p, inner[:len(p)])
}

func (s AllowSet) covers(inner Pattern) bool {
	return slices.ContainsFunc(s, func(p Pattern) bool { return p.covers(inner) })
}

// Allows reports whether data may be placed in the zone.
func (s AllowSet) Allows(zone Zone) bool {
	return s.covers(zone[:])
}

// Includes reports whether s allows every zone that inner does.
func (s AllowSet) Includes(inner AllowSet) bool {
	return !slices.ContainsFunc(inner, func(p Pattern) bool { return !s.covers(p) })
}

// UnderFloor returns the zones that both the floor and the request allow.
func UnderFloor(floor, requested AllowSet) AllowSet {
	var both AllowSet
	for _, r := range requested {
		for _, f := range floor {
			switch {
			case f.covers(r):
				both = append(both, r)
			case r.covers(f):
				both = append(both, f)
			}
		}
	}
	return both
}
