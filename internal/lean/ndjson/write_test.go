package ndjson

import (
	"errors"
	"io"
	"slices"
	"strings"
	"testing"

	"formal/internal/dev/oleantest"
	"formal/internal/lean/library"
	"formal/internal/lean/term"
	"formal/internal/sys/lists"
)

func export(t *testing.T, l *library.Library, names ...string) (string, error) {
	var roots []term.Const
	for _, name := range names {
		roots = append(roots, l.Named(oleantest.Name(name))...)
	}
	var out strings.Builder
	err := Write(t.Context(), &out, l, roots)
	return out.String(), err
}

func declaredIn(text string) []string {
	return lists.Map(must(Read(strings.NewReader(text))).declarations[1:], func(d *declaration) string { return d.Name.String() })
}

// siblings loads two modules that each import the axioms P, Q : Prop, one and two : P, and other : Q.
func siblings(t *testing.T, left, right func(f *oleantest.File)) *library.Library {
	base, l, r := oleantest.NewFile(), oleantest.NewFile(), oleantest.NewFile()
	base.Axiom("P", base.Prop())
	base.Axiom("Q", base.Prop())
	base.Axiom("one", base.Const("P"))
	base.Axiom("two", base.Const("P"))
	base.Axiom("other", base.Const("Q"))
	left(l)
	right(r)
	return oleantest.Load(t, "Top", map[string][]byte{"Base": base.Finish(nil), "Left": l.Finish([]string{"Base"}), "Right": r.Finish([]string{"Base"}),
		"Top": oleantest.NewFile().Finish([]string{"Left", "Right"})})
}

func theorem(name, typ, proof string) func(f *oleantest.File) {
	return func(f *oleantest.File) { f.Theorem(name, f.Const(typ), f.Const(proof)) }
}

func TestTwins(t *testing.T) {
	first := theorem("t", "P", "one")
	for proof, want := range map[string]string{"one": "P one t", "two": "P one t two t._twin.1"} {
		text := must(export(t, siblings(t, first, theorem("t", "P", proof)), "t"))
		expect(t, text, "accepted", "")
		if got := strings.Join(declaredIn(text), " "); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	expect(t, must(export(t, siblings(t, first, theorem("t", "P", "other")), "t")), "rejected: `t._twin.1`", "declared type")

	for _, second := range []func(f *oleantest.File){theorem("t", "Q", "other"), func(f *oleantest.File) { f.Axiom("t", f.Const("P")) }} {
		l := siblings(t, first, second)
		if _, err := export(t, l, "t"); err == nil || !strings.Contains(err.Error(), "`t` cannot be exported: two modules") {
			t.Errorf("got %v", err)
		}
		if err := Write(t.Context(), io.Discard, l, l.Named(oleantest.Name("t"))[1:]); err != nil {
			t.Errorf("with only one of the two in reach: %v", err)
		}
	}
}

func TestACycleIsWrittenAndThenRejected(t *testing.T) {
	l := siblings(t, func(f *oleantest.File) { theorem("a", "P", "b")(f); theorem("b", "P", "a")(f) }, func(*oleantest.File) {})
	expect(t, must(export(t, l, "a")), "rejected: `b`", "not declared before it")
}

func TestWhatCannotBeExported(t *testing.T) {
	for want, declare := range map[string]func(f *oleantest.File){
		"imports do not declare":  theorem("t", "P", "nowhere"),
		"a metavariable":          func(f *oleantest.File) { f.Axiom("t", f.Object(2, f.Name("m"))) },
		"a universe metavariable": func(f *oleantest.File) { f.Axiom("t", f.Object(3, f.Object(5, f.Name("m")))) },
		"not its own": func(f *oleantest.File) {
			f.Declare(f.Name("t"), f.Object(0, f.Object(0, f.Object(0, f.Name("u"), oleantest.Nothing, f.Prop()))))
		},
	} {
		_, err := export(t, siblings(t, declare, func(*oleantest.File) {}), "t")
		if err == nil || !strings.HasPrefix(err.Error(), "`t` cannot be exported") || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestRootsAreThePublicNamesOfModulesAndTheirImports(t *testing.T) {
	l := siblings(t, func(f *oleantest.File) {
		for _, name := range []string{"a_b", "_private.c", "d._proof.e"} {
			f.Axiom(name, f.Prop())
		}
	}, theorem("t", "P", "one"))
	got := lists.Map(Roots(l, l.Module(oleantest.Name("Left"))), func(c term.Const) string { return l.Name(c).String() })
	if !slices.Equal(got, []string{"P", "Q", "one", "two", "other", "a_b"}) {
		t.Errorf("got %v", got)
	}
}

func TestAFailedWriteIsReported(t *testing.T) {
	in, out := io.Pipe()
	in.Close()
	if err := Write(t.Context(), out, library.New(), nil); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("got %v", err)
	}
}
