package kernel

import (
	"crypto/sha256"
	"fmt"
	"hash"

	"formal/internal/lean/term"
)

// digestOf covers what a definition means: its terms and those of all that they use, with proofs left out.
// Division and its like are defined with fuel, so their equations need induction, and cannot be checked by computing.
// A definition with the digest of Lean's is the same function.
func (c *Checker) digestOf(k *constant) string {
	d := &digester{Checker: c, hash: sha256.New(), numbers: map[value]int{}, listed: map[*constant]bool{}}
	for d.list(k); len(d.queue) > 0; d.queue = d.queue[1:] {
		k := d.queue[0]
		fmt.Fprintf(d.hash, "%s %q %q %d\n", k.Kind, k.Name, k.LevelParams, k.NumParams)
		fmt.Fprintf(d.hash, ": %d\n", d.number(c.instantiate(k, 0, k.params)))
		if k.HasValue() {
			fmt.Fprintf(d.hash, ":= %d\n", d.number(c.instantiate(k, 1, k.params)))
		}
		for _, id := range append(append([]term.Const{}, k.All...), k.Ctors...) {
			fmt.Fprintf(d.hash, "with %q\n", c.nameOf(id))
			d.list(c.constant(id))
		}
	}
	return fmt.Sprintf("%x", d.hash.Sum(nil))
}

// A digester writes a line for each value, which refers to earlier lines by number.
type digester struct {
	*Checker
	hash    hash.Hash
	lines   map[string]int
	numbers map[value]int
	listed  map[*constant]bool
	queue   []*constant
}

func (d *digester) list(k *constant) {
	if !d.listed[k] {
		d.listed[k], d.queue = true, append(d.queue, k)
	}
}

func (d *digester) number(v value) int {
	if number, known := d.numbers[v]; known {
		return number
	}
	d.enter()
	line := d.line(v)
	d.leave()
	if _, known := d.lines[line]; !known {
		if d.lines == nil {
			d.lines = map[string]int{}
		}
		d.lines[line] = len(d.lines)
		fmt.Fprintln(d.hash, line)
	}
	d.numbers[v] = d.lines[line]
	return d.lines[line]
}

func (d *digester) line(v value) string {
	if d.isProof(v) {
		return "proof"
	}
	switch n := d.nodes[v]; n.kind {
	case kindVar:
		return fmt.Sprint("variable ", n.rank)
	case kindSort:
		return "sort " + d.levelText(term.Level(n.a))
	case kindConst:
		d.list(d.constants[n.a])
		return fmt.Sprintf("constant %q %s", d.constants[n.a].Name, d.levelText(term.Level(n.b)))
	case kindApp:
		return fmt.Sprint("app ", d.number(value(n.a)), d.number(value(n.b)))
	case kindProj:
		return fmt.Sprint("proj ", n.b, d.number(value(n.a)))
	case kindNat:
		return fmt.Sprint("number ", d.numberIn(v).big())
	case kindString:
		return fmt.Sprintf("string %q", d.store.TextOf(term.Text(n.a)))
	case kindLet:
		return d.line(d.open(v, d.bound(v)))
	default:
		x := d.fresh(d.domain(v))
		return fmt.Sprint("binder ", d.isPi(v), d.nodes[x].rank, d.number(d.domain(v)), d.number(d.open(v, x)))
	}
}
