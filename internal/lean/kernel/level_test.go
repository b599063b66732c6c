package kernel_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

// A level is its text, and its value at the parameters u, v and w.
type level struct {
	text string
	at   func(params [3]int) int
}

func maxOf(a, b level) level {
	return level{"(max " + a.text + " " + b.text + ")", func(p [3]int) int { return max(a.at(p), b.at(p)) }}
}

func randomLevel(r *rand.Rand, depth int) level {
	choice := r.IntN(8)
	if depth == 0 || choice == 0 {
		i := r.IntN(5)
		if i >= 3 {
			return level{fmt.Sprint(i - 3), func([3]int) int { return i - 3 }}
		}
		return level{"uvw"[i : i+1], func(p [3]int) int { return p[i] }}
	}
	a, b := randomLevel(r, depth-1), randomLevel(r, r.IntN(depth))
	switch {
	case choice < 3:
		return level{"(succ " + a.text + ")", func(p [3]int) int { return a.at(p) + 1 }}
	case choice < 5:
		return maxOf(a, b)
	case choice == 5:
		a, b = b, a
	}
	return level{"(imax " + a.text + " " + b.text + ")", func(p [3]int) int { return min(b.at(p), 1) * max(a.at(p), b.at(p)) }}
}

// everywhere tries values that tell any two of these levels apart: 0, 1, and one above every offset.
func everywhere(holds func(params [3]int) bool) bool {
	values := []int{0, 1, 2, 9}
	for i := range 64 {
		if !holds([3]int{values[i%4], values[i/4%4], values[i/16]}) {
			return false
		}
	}
	return true
}

func TestLevelsAgainstBruteForce(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	counts := map[string]int{}
	for range 800 {
		a, b := randomLevel(r, 1+r.IntN(4)), randomLevel(r, 1+r.IntN(4))
		text := ""
		ask := func(question, lines, rule string, holds func([3]int) bool) {
			answer := everywhere(holds)
			counts[fmt.Sprint(question, " ", answer)]++
			if text += strings.NewReplacer("$a", a.text, "$b", b.text).Replace(lines) + "\n"; !answer {
				text += "! " + rule + "\n"
			}
		}
		ask("equal", "def equal.{u,v,w} : Sort (succ $a) ≔ Sort $b", "declared type", func(p [3]int) bool { return a.at(p) == b.at(p) })
		ask("at most", "def atMost.{u,v,w} : Sort (succ $b) ≔ Sort (max $a $b)", "declared type", func(p [3]int) bool { return a.at(p) <= b.at(p) })
		ask("zero", "axiom P.{u,v,w} : Sort $a\naxiom p.{u,v,w} : P.{u, v, w}\ntheorem zero.{u,v,w} : P.{u, v, w} ≔ p.{u, v, w}", "a proposition",
			func(p [3]int) bool { return a.at(p) == 0 })
		// Substitution and the rule for ∀ simplify levels as they build them.
		ask("substituted", "axiom S.{x,y} : Sort (max (imax x y) (max y x))\ndef substituted.{u,v,w} : Sort (max $a $b) ≔ S.{$a, $b}", "",
			func([3]int) bool { return true })
		ask("arrow", "axiom Q.{u,v,w} : Sort $b\ndef arrow.{u,v,w} : Sort (imax $a $b) ≔ P.{u, v, w} → Q.{u, v, w}", "", func([3]int) bool { return true })
		s := newSource(text)
		if s.expectVerdicts(t, 1, s.primitives(t, true)); t.Failed() {
			t.Fatal(text)
		}
	}
	for _, question := range []string{"equal", "at most", "zero"} {
		if counts[question+" true"] < 10 || counts[question+" false"] < 10 {
			t.Errorf("%s nearly always has one answer: %v", question, counts)
		}
	}
}

func TestLongChainOfImax(t *testing.T) {
	var params []string
	chain, flat := "v", "v"
	for i := range 50 {
		params = append(params, fmt.Sprint("u", i))
		chain, flat = "(imax "+params[i]+" "+chain+")", "(max "+params[i]+" "+flat+")"
	}
	s := newSource(fmt.Sprintf("def chain.{v,%s} : Sort (succ %s) ≔ Sort (imax %s v)", strings.Join(params, ","), chain, flat))
	s.expectVerdicts(t, 1, s.primitives(t, true))
}
