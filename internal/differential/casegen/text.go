package casegen

import (
	"fmt"
	"regexp/syntax"
	"unicode/utf16"
	"unicode/utf8"

	"formal/internal/differential/jsontree"
)

// Few letters make equal and nearly equal strings likely.
const (
	plainLetters = "aaabbcA01 -/.*é"
	// The ends of each length of UTF-8, and what JSON, C, case folding and normalisation treat apart.
	edgeLetters = "aA\x00\x1f\n\t\"\\ \x7f\u0080\u07ff\u0800\ud7ff\ue000\u2028\u0301\u212a\ufeff\ufffd\uffff\U00010000\U0001F600\U0010FFFF"
)

// text returns a quoted string.
func (g *Generator) text(n *node) string {
	var runes []rune
	if n.shape != nil {
		runes = g.matching(nil, n.shape)
	} else {
		letters := []rune(plainLetters)
		if g.boundary {
			letters = []rune(edgeLetters)
		}
		for range g.length(n.minLength, n.maxLength, 5, pick(g, 8, 9, 16, 17, 32, 33, 65, 257)) {
			runes = append(runes, pick(g, letters...))
		}
	}
	if !g.boundary || !g.oneIn(4) {
		return jsontree.Text(string(runes)).Raw
	}
	escaped := []byte{'"'}
	for _, unit := range utf16.Encode(runes) {
		escaped = fmt.Appendf(escaped, `\u%04x`, unit)
	}
	return string(escaped) + `"`
}

// matching appends text that the expression is likely to match.
func (g *Generator) matching(out []rune, re *syntax.Regexp) []rune {
	least, most := 1, 1
	switch re.Op {
	case syntax.OpLiteral:
		return append(out, re.Rune...)
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return append(out, pick(g, []rune(plainLetters)...))
	case syntax.OpCharClass:
		return g.fromClass(out, re.Rune)
	case syntax.OpAlternate:
		return g.matching(out, pick(g, re.Sub...))
	case syntax.OpQuest:
		least = 0
	case syntax.OpStar:
		least, most = 0, -1
	case syntax.OpPlus:
		most = -1
	case syntax.OpRepeat:
		least, most = re.Min, re.Max
	}
	if most < 0 {
		most = mostLength + 1
	}
	for times := g.length(least, most, 4, 9); times > 0 && len(out) < mostLength; times-- {
		for _, sub := range re.Sub {
			out = g.matching(out, sub)
		}
	}
	return out
}

// fromClass appends a rune from one of the ranges, which are given by their ends.
func (g *Generator) fromClass(out, ranges []rune) []rune {
	if len(ranges) == 0 {
		return out
	}
	ends := ranges[2*g.IntN(len(ranges)/2):][:2]
	r := ends[0] + g.Int32N(ends[1]-ends[0]+1)
	if g.boundary || !utf8.ValidRune(r) {
		r = pick(g, ends...)
	}
	return append(out, r)
}
