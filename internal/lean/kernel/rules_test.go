package kernel_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"formal/internal/lean/kernel"
	"formal/internal/lean/term"

	"github.com/rogpeppe/go-internal/txtar"
)

// TestRules reads each section of each archive after the prelude. A section may first replace some of the prelude's
// text, with lines `replace OLD ⇒ NEW`. The prelude's declarations are assumed, unless they are marked as rejected.
func TestRules(t *testing.T) {
	files, _ := filepath.Glob("testdata/rules/*.txtar")
	if len(files) == 0 {
		t.Fatal("no rules to test")
	}
	for _, file := range files {
		archive, err := txtar.ParseFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for _, section := range archive.Files {
			t.Run(section.Name, func(t *testing.T) {
				before, text := prelude(t), string(section.Data)
				for strings.HasPrefix(text, "replace ") {
					var line string
					line, text, _ = strings.Cut(strings.TrimPrefix(text, "replace "), "\n")
					old, replacement, _ := strings.Cut(strings.ReplaceAll(line, `\n`, "\n"), " ⇒ ")
					if !strings.Contains(before, old) {
						t.Fatalf("the prelude does not hold %q", old)
					}
					before = strings.ReplaceAll(before, old, replacement)
				}
				s := newSource(before + "axiom endOfPrelude : Prop\n" + text)
				for _, e := range s.entries[1:s.id("endOfPrelude")] {
					e.assumed = e.rule == ""
				}
				s.expectVerdicts(t, 1, s.primitives(t, true))
			})
		}
	}
}

func TestPrelude(t *testing.T) {
	s := newSource(prelude(t))
	s.expectVerdicts(t, 1, s.primitives(t, true))
}

// expectVerdicts checks the declarations from first on, each with a new checker, and then in shuffled orders with one.
func (s *source) expectVerdicts(t *testing.T, first term.Const, primitives *kernel.Primitives) {
	t.Helper()
	var ids []term.Const
	verdicts := map[term.Const]string{}
	for id := first; int(id) < len(s.entries); id++ {
		e := s.entries[id]
		if e.assumed || e.rule == "" && s.hasFaultyRelative(e) {
			continue
		}
		err := kernel.New(s, primitives, kernel.Limits{Work: 1e6}).Check(t.Context(), id)
		if e.rule == "" && err != nil || e.rule != "" && !isRejection(err, e, e.rule) {
			t.Errorf("%s %s\n%s\nwant: %q\ngot: %v", e.Kind, e.Name, s.context(id), e.rule, err)
		}
		ids, verdicts[id] = append(ids, id, id), fmt.Sprint(err)
	}
	shared := kernel.New(s, primitives, kernel.Limits{Work: 1e6})
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(ids), func(i, j int) { ids[i], ids[j] = ids[j], ids[i] })
	for _, id := range ids {
		if again := fmt.Sprint(shared.Check(t.Context(), id)); again != verdicts[id] {
			t.Errorf("the order of checks changes\n%s\nto\n%s", verdicts[id], again)
		}
	}
}

func isRejection(err error, e *entry, rule string) bool {
	var rejection *kernel.Rejection
	return errors.As(err, &rejection) && rejection.Declaration == e.Name && strings.Contains(rejection.Rule, rule)
}

// hasFaultyRelative reports whether e is a type or a constructor, and another of its family is marked.
func (s *source) hasFaultyRelative(e *entry) bool {
	family := func(e *entry) []term.Const {
		switch e.Kind {
		case term.Constructor:
			parent, _, _ := e.Name.Split()
			return append(slices.Clone(s.entries[s.first[parent]].All), s.first[parent])
		case term.Inductive:
			return append(slices.Clone(e.All), s.first[e.Name])
		}
		return nil
	}
	return family(e) != nil && slices.ContainsFunc(s.entries[1:], func(other *entry) bool {
		return other.rule != "" && slices.ContainsFunc(family(other), func(id term.Const) bool { return slices.Contains(family(e), id) })
	})
}

// context shows the text of a declaration, or of the two sides of a comparison.
func (s *source) context(id term.Const) string {
	if e := s.entries[id]; !strings.HasPrefix(e.terms[0], "right") {
		return strings.Join(e.terms, "≔")
	}
	return s.entries[id-3].terms[1] + " ≔" + s.entries[id-2].terms[1]
}

func TestTermsThatTextCannotSpell(t *testing.T) {
	for rule, build := range map[string]func(*term.Store) term.Expr{
		"no loose bound variable": func(s *term.Store) term.Expr { return s.Var(0) },
		"a universe metavariable": func(s *term.Store) term.Expr { return s.Sort(s.Level(term.LevelMeta, 0, 0)) },
		"must be declared":        func(s *term.Store) term.Expr { return s.Constant(0, term.Nil) },
	} {
		s := newSource("axiom bad : built\n! " + rule)
		s.entries[1].build = build
		s.expectVerdicts(t, 1, s.primitives(t, true))
	}
}

func TestRejectionShowsBothTerms(t *testing.T) {
	s := newSource(prelude(t) + "theorem wrong : Eq.{1} Nat 1 2 ≔ Eq.refl.{1} Nat 1")
	want := "`wrong` is rejected: the value must have the declared type\n  expected: Eq.{1} Nat 1 2\n  found: Eq.{1} Nat 1 1"
	if err := s.checker(t, kernel.Limits{}).Check(t.Context(), s.id("wrong")); fmt.Sprint(err) != want {
		t.Errorf("got %v", err)
	}
}

func TestCompiledCodeIsNeverRun(t *testing.T) {
	s := newSource(prelude(t) + `opaque Lean.reduceBool : Bool → Bool ≔ fun (b : Bool) => b
theorem native : Eq.{1} Bool (Lean.reduceBool Bool.true) Bool.true ≔ Eq.refl.{1} Bool Bool.true
theorem wrong : False ≔ True.intro`)
	checker := s.checker(t, kernel.Limits{})
	if err := checker.Check(t.Context(), s.id("native")); !errors.Is(err, kernel.ErrNative) {
		t.Errorf("native: %v", err)
	}
	if err := checker.Check(t.Context(), s.id("wrong")); !isRejection(err, s.entries[s.id("wrong")], "declared type") {
		t.Errorf("the check after it: %v", err)
	}
}

func TestDivisionOutsideAToolchainMustBeLeans(t *testing.T) {
	s := newSource(prelude(t) + "differ Nat.div 6 3 ≔ 2\nequal Nat.div 6 3 ≔ 0")
	s.expectVerdicts(t, 1, s.primitives(t, false))
}
