package casegen

import (
	"regexp/syntax"
	"slices"
)

// textOfLength returns text that is likely to have both n's pattern and a length that n allows.
func (g *Generator) textOfLength(n *node) []rune {
	whole := lengthRangeOf(n.shape)
	runes := g.appendMatchOfLength(nil, n.shape, g.length(max(n.minLength, whole.least), min(n.maxLength, whole.most), 5, 9))
	// A pattern also matches within a longer string, at an end that has no anchor.
	padding := slices.Repeat([]rune{pick(g, []rune(plainLetters)...)}, max(0, n.minLength-len(runes)))
	if g.oneIn(2) {
		return append(padding, runes...)
	}
	return append(runes, padding...)
}

// A lengthRange bounds the length of a match.
type lengthRange struct{ least, most int }

func lengthRangeOf(re *syntax.Regexp) lengthRange {
	switch re.Op {
	case syntax.OpLiteral:
		return lengthRange{len(re.Rune), len(re.Rune)}
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL, syntax.OpCharClass:
		return lengthRange{1, 1}
	case syntax.OpAlternate:
		either := lengthRange{least: unbounded}
		for _, sub := range re.Sub {
			e := lengthRangeOf(sub)
			either = lengthRange{min(either.least, e.least), max(either.most, e.most)}
		}
		return either
	}
	_, once := partsOf(re)
	least, most := repeats(re)
	return lengthRange{min(least*once.least, unbounded), min(most*once.most, unbounded)}
}

// partsOf returns the extent of each part of an expression, and their sum.
func partsOf(re *syntax.Regexp) (parts []lengthRange, sum lengthRange) {
	for _, sub := range re.Sub {
		e := lengthRangeOf(sub)
		parts, sum = append(parts, e), lengthRange{sum.least + e.least, sum.most + e.most}
	}
	return parts, sum
}

// appendMatchOfLength is matching, for text of about that length.
func (g *Generator) appendMatchOfLength(out []rune, re *syntax.Regexp, length int) []rune {
	parts, once := partsOf(re)
	if once.most == 0 || len(out) > maxDrawnLength {
		return g.appendMatch(out, re)
	}
	if re.Op == syntax.OpAlternate {
		at := g.IntN(len(parts))
		for tries := len(parts); tries > 0 && (length < parts[at].least || length > parts[at].most); tries-- {
			at = (at + 1) % len(parts)
		}
		return g.appendMatchOfLength(out, re.Sub[at], length)
	}
	least, most := repeats(re)
	times := min(most, g.between(max(least, (length+once.most-1)/once.most), min(most, length/max(once.least, 1))))
	// Each part takes a share that leaves the rest a length that they can have.
	rest, end := lengthRange{times * once.least, times * once.most}, len(out)+length
	for i := 0; i < times*len(parts) && len(out) <= maxDrawnLength; i++ {
		part, left := parts[i%len(parts)], end-len(out)
		rest = lengthRange{rest.least - part.least, rest.most - part.most}
		out = g.appendMatchOfLength(out, re.Sub[i%len(parts)], g.between(max(part.least, left-rest.most), min(part.most, left-rest.least)))
	}
	return out
}

// between returns a number from least to most, or least if there is none.
func (g *Generator) between(least, most int) int { return least + g.IntN(max(0, most-least)+1) }
