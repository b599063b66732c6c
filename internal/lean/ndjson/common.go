package ndjson

import (
	"bytes"
	"unicode/utf8"

	"formal/internal/lean/term"
)

// parseCommon reads an application, a binder or a name, if it is spelled exactly as lean4export and Write spell it.
// Nearly all lines are, and the JSON decoder takes twenty times as long over each. It reports whether it read the line.
func (p *parser) parseCommon(line []byte) bool {
	c := cursor{line}
	var index, name, a, b uint64
	var info term.BinderInfo
	kind := term.App
	switch {
	case c.number(`{"app":{"arg":`, &b):
		if !c.number(`,"fn":`, &a) || !c.number(`},"ie":`, &index) || string(c.rest) != "}" {
			return false
		}
	case c.number(`{"ie":`, &index):
		if kind = term.Lambda; !c.skip(`,"lam":`) || !c.binder(&info, &name, &a, &b) || string(c.rest) != "}}" {
			return false
		}
	case c.skip(`{"forallE":`):
		if kind = term.Pi; !c.binder(&info, &name, &a, &b) || !c.number(`},"ie":`, &index) || string(c.rest) != "}" {
			return false
		}
	case c.number(`{"in":`, &index) && c.number(`,"str":{"pre":`, &name) && c.skip(`,"str":"`):
		text, ends := bytes.CutSuffix(c.rest, []byte(`"}}`))
		if !ends || bytes.ContainsFunc(text, needsEscape) || !utf8.Valid(text) {
			return false
		}
		p.addName(index, p.atoms.NameOf(p.name(&name, "pre")).Append(string(text)))
		return true
	default:
		return false
	}
	p.addExpr(index, expr{kind: kind, info: info, name: term.Name(p.lookUp(&p.nameIndex, name)), a: p.lookUp(&p.exprIndex, a), b: p.lookUp(&p.exprIndex, b)})
	return true
}

func needsEscape(r rune) bool { return r < ' ' || r == '"' || r == '\\' }

type cursor struct{ rest []byte }

func (c *cursor) skip(text string) bool {
	if len(c.rest) < len(text) || string(c.rest[:len(text)]) != text {
		return false
	}
	c.rest = c.rest[len(text):]
	return true
}

// number passes over before and then a number that is sure to fit. If those are not next, it passes over nothing.
func (c *cursor) number(before string, into *uint64) bool {
	after := *c
	if !after.skip(before) {
		return false
	}
	n, length := uint64(0), 0
	for ; length < len(after.rest) && after.rest[length]-'0' <= 9; length++ {
		n = n*10 + uint64(after.rest[length]-'0')
	}
	if length == 0 || length > 18 || length > 1 && after.rest[0] == '0' {
		return false
	}
	*into, c.rest = n, after.rest[length:]
	return true
}

func (c *cursor) binder(info *term.BinderInfo, name, domain, body *uint64) bool {
	if !c.skip(`{"binderInfo":"`) {
		return false
	}
	for i, word := range binderInfos {
		if c.skip(word) {
			*info = term.BinderInfo(i)
			return c.number(`","body":`, body) && c.number(`,"name":`, name) && c.number(`,"type":`, domain)
		}
	}
	return false
}
