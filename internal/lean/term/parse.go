package term

import (
	"fmt"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"formal/internal/lean/leanname"
)

// Parse reads a term in a small, fully explicit part of Lean's syntax, so that the kernel and its tests can
// spell out terms. It is not for users' text. resolve returns zero for an unknown constant.
//
//	∀ (x y : A) (z : B), C    A → B    fun (x : A) => b    let x : A := v; b    f a    c.{u, succ v}
//	Prop    Type    Sort (imax u 1)    12    "text"    proj Structure 0 e
func Parse(s *Store, text string, resolve func(leanname.Name) Const) (e Expr, err error) {
	p := &parser{Store: s, tokens: token.FindAllString(text, -1), resolve: resolve}
	e = p.term()
	if p.err == nil && len(p.tokens) > 0 {
		p.fail("the end")
	}
	return e, p.err
}

var token = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|\.\{|:=|=>|[∀→(){},:;]|[^\s∀→(){},:;.]+(?:\.[^\s∀→(){},:;.]+)*`)

type parser struct {
	*Store
	tokens, bound []string
	resolve       func(leanname.Name) Const
	err           error
}

func (p *parser) fail(wanted string) {
	if p.err == nil {
		p.err = fmt.Errorf("expected %s before %q", wanted, strings.Join(p.tokens, " "))
	}
	p.tokens = nil
}

func (p *parser) at(tokens ...string) bool {
	return len(p.tokens) > 0 && slices.Contains(tokens, p.tokens[0])
}

func (p *parser) next() (token string) {
	if len(p.tokens) == 0 {
		p.fail("more")
		return "0"
	}
	token, p.tokens = p.tokens[0], p.tokens[1:]
	return token
}

func (p *parser) skip(token string) bool { return p.at(token) && p.next() == token }

func (p *parser) expect(token string) {
	if !p.skip(token) {
		p.fail(token)
	}
}

func (p *parser) under(kind Kind, name string, domain, value Expr, body func() Expr) Expr {
	p.bound = append(p.bound, name)
	e := body()
	p.bound = p.bound[:len(p.bound)-1]
	return p.Binder(kind, p.Name(leanname.Of(name)), Explicit, domain, value, e)
}

func (p *parser) term() Expr {
	switch {
	case p.skip("∀"):
		return p.binders(Pi, ",")
	case p.skip("fun"):
		return p.binders(Lambda, "=>")
	case p.skip("let"):
		name := p.next()
		p.expect(":")
		domain := p.term()
		p.expect(":=")
		value := p.term()
		p.expect(";")
		return p.under(Let, name, domain, value, p.term)
	}
	e := p.atom()
	for len(p.tokens) > 0 && !p.at(")", ",", ":=", ";", "→") {
		e = p.App(e, p.atom())
	}
	if p.skip("→") {
		return p.under(Pi, "_", e, 0, p.term)
	}
	return e
}

func (p *parser) binders(kind Kind, end string) Expr {
	if p.skip(end) || p.err != nil {
		return p.term()
	}
	p.expect("(")
	name := p.next()
	// `(x y : A)` is read as `(x : A) (y : A)`.
	others := p.tokens
	for len(p.tokens) > 0 && !p.at(":") {
		p.next()
	}
	alone := len(others) == len(p.tokens)
	p.expect(":")
	domain := p.term()
	p.expect(")")
	if !alone && p.err == nil {
		p.tokens = append([]string{"("}, others...)
	}
	return p.under(kind, name, domain, 0, func() Expr { return p.binders(kind, end) })
}

func (p *parser) atom() Expr {
	word := p.next()
	for i, name := range slices.Backward(p.bound) {
		if name == word {
			return p.Var(uint64(len(p.bound) - 1 - i))
		}
	}
	switch word {
	case "(":
		defer p.expect(")")
		return p.term()
	case "Prop":
		return p.Sort(Zero)
	case "Type":
		return p.Sort(p.Level(Succ, Zero, Zero))
	case "Sort":
		return p.Sort(p.level())
	case "proj":
		structure := p.constant(p.next())
		index, _ := strconv.ParseUint(p.next(), 10, 64)
		return p.Proj(structure, index, p.atom())
	}
	if text, err := strconv.Unquote(word); err == nil {
		return p.String(text)
	}
	if n, ok := new(big.Int).SetString(word, 10); ok {
		return p.BigNat(n)
	}
	c := p.constant(word)
	var levels []Level
	if p.skip(".{") {
		for levels = append(levels, p.level()); p.skip(","); {
			levels = append(levels, p.level())
		}
		p.expect("}")
	}
	return p.Constant(c, p.List(levels...))
}

func (p *parser) constant(word string) Const {
	c := p.resolve(leanname.Of(strings.Split(word, ".")...))
	if c == 0 {
		p.fail("a known constant for " + word)
	}
	return c
}

func (p *parser) level() Level {
	word := p.next()
	switch word {
	case "(":
		defer p.expect(")")
		return p.level()
	case "succ":
		return p.Level(Succ, p.level(), Zero)
	case "max":
		return p.Level(Max, p.level(), p.level())
	case "imax":
		return p.Level(IMax, p.level(), p.level())
	}
	n, err := strconv.Atoi(word)
	if err != nil {
		return p.Param(leanname.Of(word))
	}
	level := Zero
	for range n {
		level = p.Level(Succ, level, Zero)
	}
	return level
}
