package olean_test

import (
	"encoding/binary"
	"errors"
	"math/big"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"formal/internal/dev/oleantest"
	"formal/internal/lean/leanname"
	"formal/internal/lean/olean"
	"formal/internal/lean/term"
)

type (
	file = oleantest.File
	word = oleantest.Word
)

const nothing = oleantest.Nothing

// readAll decodes every declaration, and returns the store, whose last node is the last term.
func readAll(m *olean.Module) (*term.Store, error) {
	store := term.NewStore()
	decoder := olean.NewDecoder(store, func(int, leanname.Name) term.Const { return 1 })
	decoder.BinderNames = true
	_, err := m.Names()
	for i := 0; i < m.NumConstants() && err == nil; i++ {
		var d *term.Declaration
		if d, err = decoder.Declaration(m, 0, i); err == nil {
			_, err = decoder.Terms(m, 0, i, 0, d.NumTerms())
		}
	}
	return store, err
}

func readBytes(parts ...[]byte) (*term.Store, error) {
	m, err := olean.FromBytes("M.olean", func(path string) ([]byte, error) {
		if at := slices.Index(olean.Parts("M.olean"), path); at < len(parts) {
			return parts[at], nil
		}
		return nil, os.ErrNotExist
	})
	if err != nil {
		return nil, err
	}
	return readAll(m)
}

func wantError(t *testing.T, err error, path, reason string) {
	t.Helper()
	var unreadable *olean.Error
	if !errors.As(err, &unreadable) || !strings.HasPrefix(unreadable.Path, path) || !strings.Contains(err.Error(), path) || !strings.Contains(err.Error(), reason) {
		t.Fatalf("got %v, want an error about %s that says %q", err, path, reason)
	}
}

// withType returns a file with one axiom.
func withType(typ func(f *file) word) []byte {
	f := oleantest.NewFile()
	f.Axiom("a", typ(f))
	return f.Finish(nil)
}

func lastNode(t *testing.T, content []byte) (*term.Store, term.Node) {
	t.Helper()
	store, err := readBytes(content)
	if err != nil {
		t.Fatal(err)
	}
	return store, store.Nodes[len(store.Nodes)-1]
}

// bigLiteral lays out a number as GMP does.
func bigLiteral(f *file, length int32, digits ...word) word {
	return f.Object(9, f.Object(0, f.Raw(250, 0, append([]word{word(uint32(length)) << 32, f.Next() + 24}, digits...), nil)))
}

// everyTerm has a term of each kind.
func everyTerm(f *file) word {
	u := f.Object(4, f.Name("u"))
	e := f.Object(4, f.Name("A.b"), f.List(f.Object(1, u), f.Object(2, u, nothing), f.Object(3, u, u)))
	for _, arg := range []word{f.Object(0, oleantest.Scalar(0)), f.Object(9, f.Object(1, f.Text("é"))), f.Object(9, f.Object(0, oleantest.Scalar(7))), bigLiteral(f, 2, 1, 1)} {
		e = f.App(e, arg)
	}
	e = f.Object(11, f.Object(2, f.Name("S"), oleantest.Scalar(3)), oleantest.Scalar(1), f.Object(10, nothing, e))
	return f.Object(6, f.Name("x"), f.Prop(), f.Object(7, f.Name("y"), e, f.Object(8, f.Name("z"), e, e, e)))
}

func repeat(count int, first word, wrap func(word) word) word {
	for range count {
		first = wrap(first)
	}
	return first
}

func TestDamagedTerms(t *testing.T) {
	const cycle, outside, wrongKind = "refers to itself or to a later one", "an address is outside it", "not of the kind"
	for name, c := range map[string]struct {
		typ  func(f *file) word
		want string
	}{
		"term in itself":    {func(f *file) word { return f.App(f.Next(), f.Next()) }, cycle},
		"cycle of two":      {func(f *file) word { first := f.App(f.Next()+40, f.Next()+40); return f.App(first, first) }, cycle},
		"level in itself":   {func(f *file) word { return f.Object(3, f.Object(1, f.Next())) }, cycle},
		"list in itself":    {func(f *file) word { return f.Object(4, f.Name("a"), f.Object(1, nothing, f.Next())) }, cycle},
		"name in itself":    {func(f *file) word { s := f.Text("a"); return f.Object(4, f.Object(1, f.Next(), s), nothing) }, cycle},
		"before the file":   {func(*file) word { return 8 }, outside},
		"in the header":     {func(*file) word { return oleantest.Base + 8 }, outside},
		"not aligned":       {func(f *file) word { return f.Prop() + 2 }, outside},
		"scalar for a term": {func(*file) word { return nothing }, outside},
		"unknown tag":       {func(f *file) word { return f.Object(12, nothing) }, wrongKind},
		"too few fields":    {func(f *file) word { return f.Object(5, f.Prop()) }, wrongKind},
		"fields past size":  {func(f *file) word { return f.Raw(5, 2, []word{f.Prop()}, nil) }, wrongKind},
		"array for a name":  {func(f *file) word { return f.Object(4, f.Array(), nothing) }, wrongKind},
		"no brackets":       {func(f *file) word { return f.Raw(6, 3, []word{nothing, f.Prop(), f.Prop()}, nil) }, "too short"},
		"unknown brackets":  {func(f *file) word { return f.Raw(6, 3, []word{nothing, f.Prop(), f.Prop()}, []byte{8: 4}) }, "brackets"},
		"not UTF-8":         {func(f *file) word { return f.Const("\xff") }, "not UTF-8"},
		"endless string":    {func(f *file) word { return f.Object(9, f.Object(1, f.Raw(249, 0, []word{1 << 63, 0, 0}, nil))) }, "runs past"},
		"negative number":   {func(f *file) word { return bigLiteral(f, -2, 1, 1) }, "negative"},
		"endless number":    {func(f *file) word { return bigLiteral(f, 1<<30, 1, 1) }, "runs past"},
		"padded number":     {func(f *file) word { return bigLiteral(f, 2, 5, 0) }, "or small"},
		"long name":         {func(f *file) word { return f.Const(strings.Repeat("a.", 1<<14)) }, "a name is longer"},
		"long list":         {func(f *file) word { return f.Object(4, nothing, f.List(slices.Repeat([]word{nothing}, 1<<16+1)...)) }, "a list has more"},
		"deep term":         {func(f *file) word { return repeat(term.MaxDepth, f.Prop(), func(e word) word { return f.App(e, e) }) }, "nested deeper"},
		"deep level": {func(f *file) word {
			return f.Object(3, repeat(1<<16+1, nothing, func(l word) word { return f.Object(1, l) }))
		}, "nested deeper"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := readBytes(withType(c.typ))
			wantError(t, err, "M.olean", c.want)
		})
	}
}

func TestDamagedHeaders(t *testing.T) {
	for want, damage := range map[string]func(content []byte){
		"not a compiled Lean file":                        func(content []byte) { content[0] = 'x' },
		`version 5 of the format, from Lean "4.99.0-rc1"`: func(content []byte) { copy(content[5:], "\x05\x014.99.0-rc1") },
		"base address":             func(content []byte) { content[80]++ },
		"an address is outside it": func(content []byte) { binary.LittleEndian.PutUint64(content[88:], 1<<40) },
	} {
		content := withType(everyTerm)
		damage(content)
		_, err := readBytes(content)
		wantError(t, err, "M.olean", want)
	}
}

func TestEveryTruncationIsAnError(t *testing.T) {
	content := withType(everyTerm)
	lastNode(t, content)
	for size := range content {
		_, err := readBytes(content[:size:size])
		wantError(t, err, "M.olean", "damaged")
	}
}

func TestFieldsAppendedToTheRootAreIgnored(t *testing.T) {
	f := oleantest.NewFile()
	f.Axiom("a", f.Prop())
	if _, node := lastNode(t, f.Finish(nil, f.Array(), f.Text("a later index"))); node.Kind != term.Sort {
		t.Errorf("got %+v", node)
	}
}

func TestStoredHashesAndFlagsAreNotBelieved(t *testing.T) {
	// Object stores zeros, which say that a term is closed and has no universe parameter.
	_, open := lastNode(t, withType(func(f *file) word {
		return f.App(f.Object(3, f.Object(4, f.Name("u"))), f.Object(0, oleantest.Scalar(4)))
	}))
	if open.Loose != 5 || open.Free != 1<<4 || !open.HasParams {
		t.Errorf("got %+v", open)
	}
	ones := slices.Repeat([]byte{0xff}, 8)
	store, closed := lastNode(t, withType(func(f *file) word { return f.Raw(5, 2, []word{f.Prop(), f.Object(3, f.Object(1, nothing))}, ones) }))
	if closed.Loose != 0 || closed.Free != 0 || closed.HasParams {
		t.Errorf("got %+v", closed)
	}
	if store.Nodes[closed.A] == store.Nodes[closed.B] {
		t.Error("Prop and Type, stored with one hash, were taken for one term")
	}
}

func TestWhatNoDeclarationMayHoldIsInvalid(t *testing.T) {
	for want, typ := range map[string]func(f *file) word{
		"a free variable":        func(f *file) word { return f.Object(1, f.Name("x")) },
		"a metavariable":         func(f *file) word { return f.Object(2, f.Name("x")) },
		"a loose bound variable": func(f *file) word { return f.Object(0, oleantest.Scalar(1<<32)) },
		"a projection of a field that does not exist": func(f *file) word {
			return f.Object(11, f.Name("S"), oleantest.Scalar(1<<32), f.Prop())
		},
	} {
		if store, node := lastNode(t, withType(typ)); node.Kind != term.Invalid || store.TextOf(term.Text(node.A)) != want {
			t.Errorf("%s: got %+v", want, node)
		}
	}
}

func TestSharedTermsAreDecodedOnce(t *testing.T) {
	store, _ := lastNode(t, withType(func(f *file) word { return repeat(200, f.Prop(), func(e word) word { return f.App(e, e) }) }))
	if len(store.Nodes) != 202 {
		t.Errorf("got %d nodes", len(store.Nodes))
	}
}

func TestLargeNumbersInBothLayouts(t *testing.T) {
	withGMP := withType(func(f *file) word { return bigLiteral(f, 2, 5, 1) })
	without := withType(func(f *file) word {
		return f.Object(9, f.Object(0, f.Raw(250, 0, []word{0, 3, f.Next() + 32, 5, 1}, nil)))
	})
	without[6] = 0
	want, _ := new(big.Int).SetString("18446744073709551621", 10)
	for _, content := range [][]byte{withGMP, without} {
		store, node := lastNode(t, content)
		if _, got := store.NatOf(&node); got == nil || got.Cmp(want) != 0 {
			t.Errorf("got %v", got)
		}
	}
}

func TestFilesThatCannotBeMapped(t *testing.T) {
	dir := t.TempDir()
	empty := filepath.Join(dir, "Empty.olean")
	if err := os.WriteFile(empty, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	for _, path := range []string{dir, empty, filepath.Join(dir, "Missing.olean")} {
		_, err := olean.Open(path)
		wantError(t, err, path, "")
	}
}

func TestFileChangedWhileMapped(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows does not let a mapped file be changed")
	}
	content := withType(everyTerm)
	for want, after := range map[string][]byte{"truncated": nil, "damaged": make([]byte, len(content))} {
		path := filepath.Join(t.TempDir(), "M.olean")
		if err := os.WriteFile(path, content, 0o600); err != nil {
			t.Fatal(err)
		}
		m, err := olean.Open(path)
		if err != nil {
			t.Fatal(err)
		}
		defer m.Close()
		if err := os.WriteFile(path, after, 0o600); err != nil {
			t.Fatal(err)
		}
		_, err = readAll(m)
		wantError(t, err, path, want)
	}
}

// checkOutcome requires an error that names the file, or else terms whose parts come before them.
func checkOutcome(t *testing.T, store *term.Store, err error) {
	t.Helper()
	if err != nil {
		wantError(t, err, "M.olean", "")
		return
	}
	for i, n := range store.Nodes {
		if n.Kind >= term.App && n.Kind <= term.Proj && (n.A == 0 || int(n.A) >= i || n.Kind != term.Proj && (n.B == 0 || int(n.B) >= i)) {
			t.Fatalf("node %d is %+v", i, n)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(withType(everyTerm))
	// Each kind of declaration, with counts, lists of names and rules where it has them.
	for kind := range uint8(term.Recursor + 1) {
		b := oleantest.NewFile()
		name, zero, e := b.Name("T"), oleantest.Scalar(0), b.Prop()
		names, signature := b.List(name), b.Object(0, name, b.List(name), e)
		fields := map[term.DeclKind][]word{
			term.Definition: {e, b.Object(2), names}, term.Theorem: {e, names}, term.Opaque: {e, names},
			term.Inductive: {zero, zero, names, names, zero}, term.Constructor: {name, zero, zero, zero},
			term.Recursor: {names, zero, zero, zero, zero, b.List(b.Object(0, name, zero, e))},
		}
		b.Declare(name, b.Object(kind, b.Object(0, append([]word{signature}, fields[term.DeclKind(kind)]...)...)))
		content := b.Finish([]string{"Init"})
		if _, err := readBytes(content); err != nil {
			f.Fatal(err)
		}
		f.Add(content)
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		store, err := readBytes(slices.Clip(content))
		checkOutcome(t, store, err)
	})
}
