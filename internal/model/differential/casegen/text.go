package casegen

import (
	"fmt"
	"regexp/syntax"
	"unicode/utf16"
	"unicode/utf8"

	"formal/internal/model/differential/jsontree"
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
		if runes = g.appendMatch(nil, n.shape); len(runes) < n.minLength || len(runes) > n.maxLength {
			runes = g.textOfLength(n)
		}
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

// appendMatch appends text that the expression is likely to match.
func (g *Generator) appendMatch(out []rune, re *syntax.Regexp) []rune {
	switch re.Op {
	case syntax.OpLiteral:
		return append(out, re.Rune...)
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return append(out, pick(g, []rune(plainLetters)...))
	case syntax.OpCharClass:
		return g.fromClass(out, re.Rune)
	case syntax.OpAlternate:
		return g.appendMatch(out, pick(g, re.Sub...))
	}
	least, most := repeats(re)
	for times := g.length(least, most, 4, 9); times > 0 && len(out) < maxDrawnLength; times-- {
		for _, sub := range re.Sub {
			out = g.appendMatch(out, sub)
		}
	}
	return out
}

// unbounded stands for a count or a length that has no limit.
const unbounded = maxDrawnLength + 1

// repeats says how often an expression takes its parts.
func repeats(re *syntax.Regexp) (least, most int) {
	switch {
	case re.Op == syntax.OpQuest:
		return 0, 1
	case re.Op == syntax.OpStar:
		return 0, unbounded
	case re.Op == syntax.OpPlus:
		return 1, unbounded
	case re.Op == syntax.OpRepeat && re.Max < 0:
		return re.Min, unbounded
	case re.Op == syntax.OpRepeat:
		return re.Min, re.Max
	}
	return 1, 1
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
