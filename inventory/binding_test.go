package inventory

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestParseBinding(t *testing.T) {
	got, err := ParseBinding(" a b/x.rs::Type::method via y.go::T.M\n via z.c::f ;test t.rs::one; test u.js::does a thing")
	equal(t, []any{got, err}, []any{Binding{
		Ref{"a b/x.rs", "Type::method"}, []Ref{{"y.go", "T.M"}, {"z.c", "f"}}, []Ref{{"t.rs", "one"}, {"u.js", "does a thing"}},
	}, nil})
	for _, text := range []string{"", "x.rs", "x.rs::", "::f", "x.rs::f via", "x.rs::f via g", "x.rs::f; t.rs::t", "x.rs::f; test t"} {
		if b, err := ParseBinding(text); err == nil {
			t.Errorf("%q was read as %v", text, b)
		}
	}
}

func FuzzParseBinding(f *testing.F) {
	f.Add("a.rs::f via b.rs::T::g; test t.rs::t;")
	f.Add("a:::b via via::x")
	f.Fuzz(func(t *testing.T, text string) {
		b, err := ParseBinding(text)
		if err != nil {
			return
		}
		for _, ref := range b.Refs() {
			if ref.Path == "" || ref.Item == "" || strings.ContainsAny(ref.String(), ";\n") {
				t.Errorf("%q gives %#v", text, ref)
			}
		}
	})
}

func TestResolve(t *testing.T) {
	outer := t.TempDir()
	top, source := filepath.Join(outer, "top"), []byte("\ufefffn f() {}\r\n// fn g() {}\r\n")
	if err := errors.Join(
		os.MkdirAll(filepath.Join(top, "src"), 0o755), os.WriteFile(filepath.Join(top, "src", "a.rs"), source, 0o644),
		os.WriteFile(filepath.Join(outer, "b.rs"), source, 0o644), os.Symlink(filepath.Join(outer, "b.rs"), filepath.Join(top, "link.rs")),
	); err != nil {
		t.Fatal(err)
	}
	equal(t, Ref{"src/a.rs", "f"}.Resolve(top), nil)
	for ref, says := range map[Ref]string{
		{"src/a.rs", "g"}: "does not declare", {"a.rs", "f"}: "no file", {"src", "f"}: "not a regular file",
		{"../b.rs", "f"}: "outside", {"link.rs", "f"}: "outside", {"/src/a.rs", "f"}: "outside",
	} {
		if err := ref.Resolve(top); err == nil || !strings.Contains(err.Error(), says) || strings.Contains(err.Error(), outer) {
			t.Errorf("%s: got %v, want %q", ref, err, says)
		}
	}
}
