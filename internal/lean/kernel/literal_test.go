package kernel_test

import (
	"fmt"
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"
)

// randomNumber favours the edges of words.
func randomNumber(r *rand.Rand) *big.Int {
	edge := new(big.Int).Lsh(big.NewInt(1), []uint{0, 1, 31, 32, 33, 63, 64, 65, 128, 200}[r.IntN(10)])
	if r.IntN(3) == 0 {
		return edge.Rsh(edge.Mul(edge, new(big.Int).SetUint64(r.Uint64())), 64)
	}
	return edge.Add(edge, big.NewInt(r.Int64N(3)-1))
}

// results gives each operation by Lean's conventions: subtraction stops at 0, x / 0 is 0, x % 0 is x, and log2 0 is 0.
func results(x, y *big.Int, small uint) map[string]*big.Int {
	z := func() *big.Int { return new(big.Int) }
	difference, quotient, remainder, logarithm := z(), z(), x, int64(0)
	if x.Cmp(y) > 0 {
		difference.Sub(x, y)
	}
	if y.Sign() != 0 {
		quotient, remainder = z().DivMod(x, y, z())
	}
	for z().Lsh(big.NewInt(2), uint(logarithm)).Cmp(x) <= 0 {
		logarithm++
	}
	power := z().Exp(big.NewInt(2), big.NewInt(int64(small)), nil)
	return map[string]*big.Int{
		"succ $x": z().Add(x, big.NewInt(1)), "log2 $x": big.NewInt(logarithm),
		"add $x $y": z().Add(x, y), "sub $x $y": difference, "mul $x $y": z().Mul(x, y), "div $x $y": quotient, "mod $x $y": remainder,
		"gcd $x $y": z().GCD(nil, nil, x, y), "land $x $y": z().And(x, y), "lor $x $y": z().Or(x, y), "xor $x $y": z().Xor(x, y),
		"pow $x $small": z().Exp(x, big.NewInt(int64(small)), nil), "shiftLeft $x $small": z().Mul(x, power), "shiftRight $x $small": z().Div(x, power),
	}
}

func TestArithmeticAgainstMathBig(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 3))
	var text strings.Builder
	for range 100 {
		x, y, small := randomNumber(r), randomNumber(r), []uint{0, 1, 2, 3, 32, 63, 64, 65}[r.IntN(8)]
		if r.IntN(8) == 0 {
			y = x
		}
		numbers := strings.NewReplacer("$x", x.String(), "$y", y.String(), "$small", fmt.Sprint(small))
		for call, result := range results(x, y, small) {
			fmt.Fprintf(&text, "equal Nat.%s ≔ %v\n", numbers.Replace(call), result)
		}
		fmt.Fprintf(&text, "equal Nat.beq %v %v ≔ Bool.%t\nequal Nat.ble %[1]v %[2]v ≔ Bool.%[4]t\n", x, y, x.Cmp(y) == 0, x.Cmp(y) <= 0)
		fmt.Fprintf(&text, "differ Nat.add %v %v ≔ %v\n", x, y, new(big.Int).Add(big.NewInt(1), new(big.Int).Add(x, y)))
	}
	// An amount that does not fit a word must not be taken modulo one.
	const huge = " 18446744073709551616 ≔ "
	text.WriteString("equal Nat.pow 1" + huge + "1\nequal Nat.pow 0" + huge + "0\nequal Nat.shiftLeft 0" + huge + "0\nequal Nat.shiftRight 5" + huge + "0\n")
	s := newSource(prelude(t) + text.String())
	s.expectVerdicts(t, s.id("f"), s.primitives(t, true))
}
