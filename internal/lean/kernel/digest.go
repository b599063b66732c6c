package kernel

import (
	"crypto/sha256"
	"fmt"
	"hash"
	"slices"

	"formal/internal/lean/term"
)

// digestOf covers what a definition means: its terms and those of all that they use, with proofs left out.
// Division and its like are defined with fuel, so their equations need induction, and cannot be checked by computing.
// A definition with the digest of Lean's is the same function. The digest does not depend on the names of constants,
// or on which subterms a source shares.
func (c *Checker) digestOf(k *constant) string {
	d := &digester{Checker: c, hash: sha256.New(), lines: map[string]int{}, numbers: map[placed]int{}}
	d.place(k)
	for i := 0; i < len(d.listed); i++ {
		k := d.listed[i]
		fmt.Fprintf(d.hash, "%s %d %q %d\n", k.Kind, k.QuotKind, k.LevelParams, k.NumParams)
		fmt.Fprintf(d.hash, ": %d\n", d.number(c.instantiate(k, 0, k.params), 0))
		if k.HasValue() {
			fmt.Fprintf(d.hash, ":= %d\n", d.number(c.instantiate(k, 1, k.params), 0))
		}
		for _, id := range slices.Concat(k.All, k.Ctors) {
			fmt.Fprintf(d.hash, "with %d\n", d.place(c.constant(id)))
		}
	}
	return fmt.Sprintf("%x", d.hash.Sum(nil))
}

// A digester writes a line for each value, which refers to earlier lines by number, and to constants by their place in listed.
type digester struct {
	*Checker
	hash    hash.Hash
	lines   map[string]int
	numbers map[placed]int
	listed  []*constant
}

// A placed value is under a number of binders. The rank of a variable is the place of its binder among those.
type placed struct {
	value   value
	binders uint32
}

func (d *digester) place(k *constant) int {
	d.spend(int64(len(d.listed)))
	if !slices.Contains(d.listed, k) {
		d.listed = append(d.listed, k)
	}
	return slices.Index(d.listed, k)
}

func (d *digester) number(v value, binders uint32) int {
	if number, known := d.numbers[placed{v, binders}]; known {
		return number
	}
	d.enter()
	line := d.line(v, binders)
	d.leave()
	if _, known := d.lines[line]; !known {
		d.lines[line] = len(d.lines)
		fmt.Fprintln(d.hash, line)
	}
	d.numbers[placed{v, binders}] = d.lines[line]
	return d.lines[line]
}

func (d *digester) line(v value, binders uint32) string {
	if d.isProof(v) {
		return "proof"
	}
	switch n := d.nodes[v]; n.kind {
	case kindVar:
		return fmt.Sprint("variable ", n.rank)
	case kindSort:
		return "sort " + d.levelLine(term.Level(n.a))
	case kindConst:
		return fmt.Sprintf("constant %d %s", d.place(d.constants[n.a]), d.levelLine(term.Level(n.b)))
	case kindApp:
		return fmt.Sprint("app ", d.number(value(n.a), binders), d.number(value(n.b), binders))
	case kindProj:
		return fmt.Sprint("proj ", n.b, d.number(value(n.a), binders))
	case kindNat:
		return fmt.Sprint("number ", d.numberIn(v).big())
	case kindString:
		return fmt.Sprintf("string %q", d.store.TextOf(term.Text(n.a)))
	case kindLet:
		return fmt.Sprint("let ", d.number(d.open(v, d.bound(v)), binders))
	default:
		x := d.variable(d.domain(v), binders)
		return fmt.Sprint("binder ", d.isPi(v), d.nodes[x].rank, d.number(d.domain(v), binders), d.number(d.open(v, x), d.nodes[x].rank))
	}
}

// levelLine spells a level, or a list of them, in full.
func (d *digester) levelLine(level term.Level) string {
	d.enter()
	defer d.leave()
	switch n := d.store.LevelOf(level); n.Kind {
	case term.LevelZero:
		return "0"
	case term.Param:
		return fmt.Sprintf("%q", d.store.NameOf(term.Name(n.A)))
	default:
		line := fmt.Sprintf("(%d %s %s)", n.Kind, d.levelLine(n.A), d.levelLine(n.B))
		d.spend(int64(len(line)))
		return line
	}
}
