package inventory

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"formal/internal/text/declared"
	"formal/internal/text/textfile"
)

// A Binding ties a row to the code that it models: `path::item [via path::item] [; test path::name]`.
type Binding struct {
	Item  Ref
	Via   []Ref
	Tests []Ref
}

// A Ref is an item of a source file. Path has forward slashes, and is relative to the repository's top.
type Ref struct{ Path, Item string }

func (r Ref) String() string { return r.Path + "::" + r.Item }

// Key is the same for every spelling of an item, such as `Type::method` and `Type.method`.
func (r Ref) Key() string { return r.Path + "::" + strings.Join(declared.Names(r.Item), ".") }

// Refs returns the item, then those that it goes through, then the tests.
func (b Binding) Refs() []Ref { return slices.Concat([]Ref{b.Item}, b.Via, b.Tests) }

// ParseRef reads `path::item`. The item may hold `::` itself.
func ParseRef(text string) (Ref, error) {
	path, item, _ := strings.Cut(textfile.OneLine(text), "::")
	r := Ref{strings.TrimSpace(path), strings.TrimSpace(item)}
	if r.Path == "" || r.Item == "" {
		return Ref{}, fmt.Errorf("%q is not of the form path::item", strings.TrimSpace(text))
	}
	return r, nil
}

// ParseBinding reads a row's binding. It may have several `via` and `; test` parts.
func ParseBinding(text string) (Binding, error) {
	parts := strings.Split(strings.TrimSuffix(textfile.OneLine(text), ";"), ";")
	var chain, tests []Ref
	for link := range strings.SplitSeq(parts[0]+" ", " via ") {
		ref, err := ParseRef(link)
		if err != nil {
			return Binding{}, err
		}
		chain = append(chain, ref)
	}
	for _, part := range parts[1:] {
		test, ok := strings.CutPrefix(strings.TrimSpace(part), "test ")
		if !ok {
			return Binding{}, fmt.Errorf("%q follows a semicolon, but is not of the form test path::name", strings.TrimSpace(part))
		}
		ref, err := ParseRef(test)
		if err != nil {
			return Binding{}, err
		}
		tests = append(tests, ref)
	}
	return Binding{Item: chain[0], Via: append([]Ref(nil), chain[1:]...), Tests: tests}, nil
}

// Resolve returns nil if the file lies in the tree under top and declares the item.
func (r Ref) Resolve(top string) error {
	path := filepath.FromSlash(r.Path)
	data, err := []byte(nil), textfile.ErrOutside
	if filepath.IsLocal(path) {
		data, err = textfile.ReadWithin(filepath.Join(top, path), MaxFileSize, top)
	}
	switch {
	case errors.Is(err, textfile.ErrOutside):
		return fmt.Errorf("%s %w", r.Path, textfile.ErrOutside)
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("there is no file %s, counting from the repository's top", r.Path)
	case err != nil:
		// The message goes into reports, which must not depend on where the tree is.
		return errors.New(strings.ReplaceAll(err.Error(), filepath.Join(top, path), r.Path))
	case !declared.In(path, textfile.Text(data), r.Item):
		return fmt.Errorf("%s does not declare `%s`", r.Path, r.Item)
	}
	return nil
}
