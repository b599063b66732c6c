package kernel

import (
	"fmt"
	"math"
	"math/big"
	"math/bits"

	"formal/internal/lean/term"
)

// maxNatBits bounds a number, written or computed: 128 MB, as in Lean.
const maxNatBits = 1 << 30

// A number is large if that is set, which it is exactly when the number does not fit a word.
type number struct {
	small uint64
	large *big.Int
}

func natural(small uint64, large *big.Int) number {
	if large != nil && large.IsUint64() {
		return number{small: large.Uint64()}
	}
	return number{small, large}
}

func (n number) big() *big.Int {
	if n.large != nil {
		return n.large
	}
	return new(big.Int).SetUint64(n.small)
}

func (c *Checker) nat(n number) value {
	if n.large == nil {
		return c.leaf(kindNat, headRigid, uint32(n.small), uint32(n.small>>32), 0)
	}
	requireSize(float64(n.large.BitLen()))
	digits := string(n.large.Bytes())
	c.spend(int64(len(digits) / 64))
	if c.bigIDs[digits] == 0 {
		if c.bigIDs == nil {
			c.bigIDs = map[string]uint32{}
		}
		c.bigs, c.bigBytes = append(c.bigs, n.large), c.bigBytes+2*int64(len(digits))+128
		c.bigIDs[digits] = uint32(len(c.bigs))
	}
	return c.leaf(kindNat, headRigid, c.bigIDs[digits], 0, 1)
}

func (c *Checker) numberIn(literal value) number {
	n := &c.nodes[literal]
	if n.c != 0 {
		return number{large: c.bigs[n.a-1]}
	}
	return number{small: uint64(n.a) | uint64(n.b)<<32}
}

func (c *Checker) operationOf(v value, numArgs uint32) operation {
	if k := c.headConstant(v); k != nil && c.nodes[v].numArgs == numArgs {
		return k.op
	}
	return opNone
}

func (c *Checker) isNatZero(v value) bool {
	if n := &c.nodes[v]; n.kind == kindNat {
		return n.a|n.b|n.c == 0
	}
	return c.operationOf(v, 0) == opZero
}

func (c *Checker) isSuccessor(v value) bool {
	return c.nodes[v].kind == kindNat && !c.isNatZero(v) || c.operationOf(v, 1) == opSucc
}

func (c *Checker) predecessor(successor value) value {
	if n := &c.nodes[successor]; n.kind == kindApp {
		return value(n.b)
	}
	return c.nat(c.calculate(opSub, c.numberIn(successor), number{small: 1}))
}

// expandNat spells a literal with its outermost constructor.
func (c *Checker) expandNat(literal value) value {
	if c.isNatZero(literal) {
		return c.constantAt(c.primitives.zero, term.Nil)
	}
	return c.app(c.constantAt(c.primitives.succ, term.Nil), c.predecessor(literal))
}

// expandString returns what a string literal stands for: String.ofList [Char.ofNat c₁, …].
func (c *Checker) expandString(literal value) value {
	p := c.primitives
	char, atZero := c.constantAt(p.char, term.Nil), c.store.List(term.Zero)
	list, cons := c.app(c.constantAt(p.listNil, atZero), char), c.app(c.constantAt(p.listCons, atZero), char)
	runes := []rune(c.store.TextOf(term.Text(c.nodes[literal].a)))
	for i := len(runes) - 1; i >= 0; i-- {
		list = c.apps(cons, c.app(c.constantAt(p.charOfNat, term.Nil), c.nat(number{small: uint64(runes[i])})), list)
	}
	return c.app(c.constantAt(p.textOfList, term.Nil), list)
}

// evaluateNat reduces v to a number, if it is one.
func (c *Checker) evaluateNat(v value) (n number, ok bool) {
	var successors uint64
	for v = c.whnf(v); c.operationOf(v, 1) == opSucc; v = c.whnf(value(c.nodes[v].b)) {
		c.spend(1)
		successors++
	}
	switch {
	case c.nodes[v].kind != kindNat:
		return number{small: successors}, c.isNatZero(v)
	case successors == 0:
		return c.numberIn(v), true
	}
	return c.calculate(opAdd, c.numberIn(v), number{small: successors}), true
}

func (c *Checker) isArithmetic(v value) bool {
	k := c.headConstant(v)
	return k != nil && k.op >= opSucc && c.nodes[v].numArgs == k.op.arity()
}

// reduceNat does the arithmetic that v asks for if its arguments are numbers, and otherwise returns 0.
func (c *Checker) reduceNat(v value) value {
	if !c.isArithmetic(v) {
		return 0
	}
	op := c.headConstant(v).op
	// The successor of an open term is in normal form already, and to look for a number in it would unfold all of x + 1000000.
	if op == opSucc && c.isOpen(v) {
		return 0
	}
	a, ok := c.evaluateNat(c.argument(v, 0))
	b := number{small: 1}
	if ok && op.arity() == 2 {
		b, ok = c.evaluateNat(c.argument(v, 1))
	}
	if !ok {
		return 0
	}
	result := c.calculate(op, a, b)
	switch {
	case op != opBeq && op != opBle:
		return c.nat(result)
	case result.small == 1:
		return c.constantAt(c.primitives.boolTrue, term.Nil)
	}
	return c.constantAt(c.primitives.boolFalse, term.Nil)
}

// calculate returns a op b as Lean defines it, with 1 and 0 for true and false. For an operation of one argument, b is 1.
func (c *Checker) calculate(op operation, a, b number) number {
	if a.large == nil && b.large == nil {
		if result, fits := calculateSmall(op, a.small, b.small); fits {
			return number{small: result}
		}
	}
	x, y, z := a.big(), b.big(), new(big.Int)
	c.spendOnArithmetic(op, x, y)
	switch op {
	case opAdd, opSucc:
		z.Add(x, y)
	case opSub:
		if x.Cmp(y) > 0 {
			z.Sub(x, y)
		}
	case opMul:
		z.Mul(x, y)
	case opDiv:
		if y.Sign() != 0 {
			z.Quo(x, y)
		}
	case opMod:
		if z.Set(x); y.Sign() != 0 {
			z.Rem(x, y)
		}
	case opGcd:
		z.GCD(nil, nil, x, y)
	case opPow:
		z.Exp(x, y, nil)
	case opLand:
		z.And(x, y)
	case opLor:
		z.Or(x, y)
	case opXor:
		z.Xor(x, y)
	case opShiftLeft:
		if x.Sign() != 0 {
			z.Lsh(x, uint(b.small))
		}
	case opShiftRight:
		if b.large == nil && b.small < uint64(x.BitLen()) {
			z.Rsh(x, uint(b.small))
		}
	case opLog2:
		z.SetInt64(int64(x.BitLen() - 1))
	case opBeq:
		z.SetUint64(truth(x.Cmp(y) == 0))
	case opBle:
		z.SetUint64(truth(x.Cmp(y) <= 0))
	}
	return natural(0, z)
}

func truth(holds bool) uint64 {
	if holds {
		return 1
	}
	return 0
}

func calculateSmall(op operation, a, b uint64) (result uint64, fits bool) {
	switch op {
	case opAdd, opSucc:
		return a + b, a+b >= a
	case opSub:
		return a - min(a, b), true
	case opMul:
		high, low := bits.Mul64(a, b)
		return low, high == 0
	case opDiv:
		return a / max(b, 1), b != 0
	case opMod:
		return a % max(b, 1), b != 0
	case opLog2:
		return uint64(bits.Len64(a|1) - 1), true
	case opBeq:
		return truth(a == b), true
	case opBle:
		return truth(a <= b), true
	}
	return 0, false
}

// spendOnArithmetic counts the work of an operation before it is done, since it cannot be interrupted.
func (c *Checker) spendOnArithmetic(op operation, x, y *big.Int) {
	left, right := float64(x.BitLen()), float64(y.BitLen())
	amount, _ := y.Float64()
	// Each word of the result costs more as the shorter operand grows.
	size, shorter, growth := max(left, right), min(left, right), 0.0
	switch {
	case op == opMul:
		size, growth = left+right, 0.6
	case op == opDiv || op == opMod:
		growth = 0.6
	case op == opGcd:
		growth = 1
	case op == opPow && left > 1:
		size, shorter, growth = left*amount, left*amount, 0.6
	case op == opShiftLeft && left > 0:
		size = left + amount
	}
	requireSize(size)
	c.spend(int64(size / 64 * math.Pow(1+shorter/64, growth) / 16))
}

func requireSize(bits float64) {
	if bits > maxNatBits {
		panic(exhausted(fmt.Sprintf("it needs a number of more than %d MB", maxNatBits>>23)))
	}
}
