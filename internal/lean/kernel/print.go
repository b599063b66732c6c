package kernel

import (
	"fmt"
	"strconv"
	"strings"

	"formal/internal/lean/term"
)

// What a message shows of one term is bounded in length, and in depth so that its right end gets room too.
const (
	printedLength = 1200
	printedDepth  = 12
	printingWork  = 1_000_000
)

type printer struct {
	*Checker
	out strings.Builder
}

// print writes a value for a message, with every argument explicit. Variables are called x1, x2 and so on.
func (c *Checker) print(v value) (text string) {
	p := &printer{Checker: c}
	// The term may be ill typed or huge. What was written before a failure is still of use.
	defer func() {
		if text = p.out.String(); recover() != nil {
			text += "…"
		}
	}()
	c.depth, c.work = 0, c.limits.Work-printingWork
	c.look = c.work
	p.value(v, 0, false)
	return ""
}

func (p *printer) write(parts ...string) {
	for _, part := range parts {
		if p.out.Len()+len(part) > printedLength {
			panic(exhausted("the text is too long"))
		}
		p.out.WriteString(part)
	}
}

func (p *printer) value(v value, depth int, isArgument bool) {
	n := p.nodes[v]
	switch n.kind {
	case kindVar:
		p.write(fmt.Sprint("x", n.rank))
	case kindConst:
		p.write(p.constants[n.a].Name.String())
		if n.b != 0 {
			p.write(".{", p.levelText(term.Level(n.b)), "}")
		}
	case kindNat:
		if number := p.numberIn(v).big(); number.BitLen() > printedLength {
			p.write(fmt.Sprintf("(a number of %d bits)", number.BitLen()))
		} else {
			p.write(number.String())
		}
	case kindString:
		p.write(strconv.Quote(p.store.TextOf(term.Text(n.a))))
	case kindLocal:
		p.value(value(n.a), depth, isArgument)
	default:
		switch {
		case v == p.sort(term.Zero):
			p.write("Prop")
		case v == p.sort(p.succ(term.Zero)):
			p.write("Type")
		case depth > printedDepth:
			p.write("…")
		case isArgument && n.kind != kindProj:
			p.write("(")
			p.compound(v, depth)
			p.write(")")
		default:
			p.compound(v, depth)
		}
	}
}

func (p *printer) compound(v value, depth int) {
	switch n := p.nodes[v]; n.kind {
	case kindSort:
		p.write("Sort ", p.levelText(term.Level(n.a)))
	case kindApp:
		p.value(value(n.c), depth+1, true)
		for _, arg := range p.appendArgs(nil, v) {
			p.write(" ")
			p.value(arg, depth+1, true)
		}
	case kindProj:
		p.value(value(n.a), depth+1, true)
		p.write(fmt.Sprint(".", n.b+1))
	case kindLet:
		p.value(p.open(v, p.bound(v)), depth+1, false)
	default:
		word, arrow := "∀", ", "
		if n.kind == kindLambda {
			word, arrow = "fun", " => "
		}
		x := p.fresh(p.domain(v))
		p.write(word, fmt.Sprint(" (x", p.nodes[x].rank, " : "))
		p.value(p.domain(v), depth+1, false)
		p.write(")", arrow)
		p.value(p.open(v, x), depth, false)
	}
}

// levelText spells a level, or a list of them.
func (c *Checker) levelText(l term.Level) string {
	c.enter()
	defer c.leave()
	offset, n := 0, c.store.LevelOf(l)
	for ; n.Kind == term.Succ; n = c.store.LevelOf(n.A) {
		offset++
	}
	var text string
	switch n.Kind {
	case term.LevelZero:
		return strconv.Itoa(offset)
	case term.Cons:
		if text = c.levelText(n.A); n.B != term.Nil {
			text += ", " + c.levelText(n.B)
		}
	case term.Max:
		text = "(max " + c.levelText(n.A) + " " + c.levelText(n.B) + ")"
	case term.IMax:
		text = "(imax " + c.levelText(n.A) + " " + c.levelText(n.B) + ")"
	case term.Param:
		text = c.store.NameOf(term.Name(n.A)).String()
	default:
		text = "?"
	}
	c.spend(int64(offset + len(text)))
	if offset > 0 {
		text = fmt.Sprint("(", text, "+", offset, ")")
	}
	return text
}
