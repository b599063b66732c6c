package kernel_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"formal/internal/lean/kernel"
	"formal/internal/lean/term"
)

func expectUndecided(t *testing.T, s *source, limits kernel.Limits, reason string) {
	t.Helper()
	checker, last := s.checker(t, limits), len(s.entries)-1
	var undecided *kernel.Undecided
	if err := checker.Check(t.Context(), term.Const(last)); !errors.As(err, &undecided) || undecided.Declaration != s.entries[last].Name || !strings.Contains(undecided.Reason, reason) {
		t.Errorf("want undecided, for %q; got %.500v", reason, err)
	}
	if err := checker.Check(t.Context(), s.id("Nat.rec")); err != nil {
		t.Errorf("the check after it: %v", err)
	}
}

// countDown takes time, and no depth.
const countDown = "iterate Nat 0 (fun (_ r : Nat) => r) "

func TestLimits(t *testing.T) {
	var params []string
	wide := "0"
	for i := range 65 {
		params = append(params, fmt.Sprint("u", i))
		wide = "(max " + params[i] + " " + wide + ")"
	}
	for name, c := range map[string]struct {
		text   string
		limits kernel.Limits
		reason string
	}{
		"work":                     {"equal " + countDown + "100000 ≔ 0", kernel.Limits{Work: 50_000}, "50000 steps"},
		"memory":                   {"equal " + countDown + "1000000 ≔ 0", kernel.Limits{Memory: 4 << 20}, "4 MB"},
		"cycle of definitions":     {"def loop : Nat ≔ loop\nequal loop ≔ 0", kernel.Limits{Work: 1e6}, "steps"},
		"cycle that makes nothing": {"def loop : Type ≔ loop\naxiom g : loop\naxiom bad : g 0", kernel.Limits{Work: 2e7, Memory: 4 << 20}, "4 MB"},
		"endless indices":          {"def Endless : Type ≔ Nat → Endless\ninductive T : Endless", kernel.Limits{Work: 1e5}, "steps"},
		"power":                    {"equal Nat.pow 2 10000000000 ≔ 0", kernel.Limits{}, "a number of more than 128 MB"},
		"power beyond a word":      {"equal Nat.pow 2 18446744073709551616 ≔ 1", kernel.Limits{}, "a number of more than 128 MB"},
		"shift beyond a word":      {"equal Nat.shiftLeft 1 18446744073709551616 ≔ 1", kernel.Limits{}, "a number of more than 128 MB"},
		"slow arithmetic":          {"equal Nat.pow 3 10000000 ≔ 1", kernel.Limits{Work: 1e6}, "steps"},
		"many large numbers":       {"equal iterate Nat (Nat.shiftLeft 1 8000000) (fun (_ r : Nat) => Nat.add r 1) 20 ≔ 0", kernel.Limits{Memory: 8 << 20}, "8 MB"},
		"many level parameters":    {fmt.Sprintf("def wide.{%s} : Sort (succ %s) ≔ Sort (max %[2]s 0)", strings.Join(params, ","), wide), kernel.Limits{}, "64 parameters"},
	} {
		t.Run(name, func(t *testing.T) { expectUndecided(t, newSource(prelude(t)+c.text), c.limits, c.reason) })
	}
}

// Each case recurses without end along another path. The limit on depth must stop it before Go's limit on the stack does.
func TestRecursionIsBounded(t *testing.T) {
	const many = " 100000000"
	for name, text := range map[string]string{
		"major premise": "equal iterate Nat 0 (fun (_ : Nat) => Nat.pred)" + many + " ≔ 0",
		"arithmetic":    "equal iterate Nat 1 (fun (_ r : Nat) => Nat.mul r 1)" + many + " ≔ 1",
		"projection":    "def loop : Pair Nat Nat ≔ proj Pair 0 loop\nequal proj Pair 0 loop ≔ 0",
		"arguments":     "equal iterate Nat n (fun (_ : Nat) => f)" + many + " ≔ iterate Nat m (fun (_ : Nat) => f)" + many,
		"binders":       "equal iterate Prop True (fun (_ : Nat) (p : Prop) => Nat → p)" + many + " ≔ iterate Prop False (fun (_ : Nat) (p : Prop) => Nat → p)" + many,
		"eta and fields": "def a : Pair Nat Nat ≔ Pair.mk Nat Nat (f (proj Pair 0 a)) 0\ndef b : Pair Nat Nat ≔ Pair.mk Nat Nat (f (proj Pair 0 b)) 0\n" +
			"equal proj Pair 0 a ≔ proj Pair 0 b",
		"k": "axiom h : Eq.{1} Nat loop 0\ndef loop : Nat ≔ Eq.rec.{1, 1} Nat loop (fun (y : Nat) (_ : Eq.{1} Nat loop y) => Nat) 0 0 h\nequal loop ≔ 0",
	} {
		t.Run(name, func(t *testing.T) {
			expectUndecided(t, newSource(prelude(t)+text), kernel.Limits{}, "recursion deeper")
		})
	}
}

// Sharing lets a file hold a term that is nested deeper than its reader would follow in one go.
func TestDeepTermsAreBounded(t *testing.T) {
	s := newSource(prelude(t) + "def deep : Nat ≔ built")
	constant := func(name string) term.Expr { return s.store.Constant(s.id(name), term.Nil) }
	for name, wrap := range map[string]func(term.Expr) term.Expr{
		"argument": func(e term.Expr) term.Expr { return s.store.App(constant("f"), e) },
		"lambda":   func(e term.Expr) term.Expr { return s.store.Binder(term.Lambda, 0, 0, constant("Nat"), 0, e) },
		"domain":   func(e term.Expr) term.Expr { return s.store.Binder(term.Pi, 0, 0, e, 0, constant("Nat")) },
		"let":      func(e term.Expr) term.Expr { return s.store.Binder(term.Let, 0, 0, constant("Nat"), constant("n"), e) },
	} {
		s.entries[s.id("deep")].build = func(*term.Store) term.Expr {
			e := constant("n")
			for range term.MaxDepth + 10_000 {
				e = wrap(e)
			}
			return e
		}
		t.Run(name, func(t *testing.T) { expectUndecided(t, s, kernel.Limits{}, "recursion deeper") })
	}
}

// Each use of `generalize` adds such a redex. To infer its body twice would take exponential time.
func TestNestedRedexesAreCheap(t *testing.T) {
	const depth = 40
	variables, numbers := "0", "0"
	for i := range depth {
		variables, numbers = fmt.Sprintf("(g x%d %s)", i, variables), fmt.Sprintf("(g %d %s)", i, numbers)
	}
	proof := "all " + variables
	for i := range depth {
		proof = fmt.Sprintf("(fun (x%d : Nat) => %s) %[1]d", i, proof)
	}
	s := newSource(prelude(t) + "axiom g : Nat → Nat → Nat\naxiom all : ∀ (x : Nat), Holds x\ntheorem nested : Holds " + numbers + " ≔ " + proof)
	s.expectVerdicts(t, s.id("nested"), s.primitives(t, true))
}

// A large check makes the checker give up its memory. What it keeps must still fit together.
func TestCheckAfterALargeOne(t *testing.T) {
	s := newSource(prelude(t) + "equal " + countDown + "700000 ≔ 0")
	checker := s.checker(t, kernel.Limits{})
	for _, id := range []term.Const{s.id("Nat"), term.Const(len(s.entries) - 1), s.id("Nat")} {
		if err := checker.Check(t.Context(), id); err != nil {
			t.Error(err)
		}
	}
}

func TestCancelledCheckIsNoPass(t *testing.T) {
	s := newSource(prelude(t) + "equal " + countDown + "100000 ≔ 0")
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := s.checker(t, kernel.Limits{}).Check(ctx, term.Const(len(s.entries)-1)); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
