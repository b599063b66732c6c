// Package leanname holds Lean's hierarchical names, and reads and writes them as Lean spells them.
package leanname

import (
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A Name is a sequence of components, so that `Quot.sound` and `«Quot.sound»`
// differ. It is comparable, and in JSON an array of strings and numbers.
type Name struct {
	// encoded holds each component after a tag: textTag or numberTag.
	encoded string
}

// The tags are bytes that UTF-8 text never holds.
const (
	textTag   = "\xff"
	numberTag = "\xff\xfe"
)

// Of returns the name with these text components.
func Of(components ...string) Name { return Name{}.Append(components...) }

// Append adds text components.
func (n Name) Append(components ...string) Name {
	for _, c := range components {
		n.encoded += textTag + c
	}
	return n
}

// Parse reads a name as Lean prints it: `A.b`, `A.«two words»`, `_private.M.0.x`.
func Parse(text string) (Name, error) {
	if !utf8.ValidString(text) {
		return Name{}, errors.New("a Lean name must be UTF-8")
	}
	var n Name
	for rest := text; ; {
		var component string
		if quoted, ok := strings.CutPrefix(rest, "«"); ok {
			if component, rest, ok = strings.Cut(quoted, "»"); !ok {
				return Name{}, fmt.Errorf("%q is not a Lean name: « is never closed", text)
			}
			n.encoded += textTag + component
		} else {
			component, _, _ = strings.Cut(rest, ".")
			rest = rest[len(component):]
			switch {
			case component == "":
				return Name{}, fmt.Errorf("%q is not a Lean name: a component is empty", text)
			case strings.ContainsAny(component, "«»") || strings.ContainsFunc(component, unicode.IsSpace):
				return Name{}, fmt.Errorf("%q is not a Lean name: write a component with spaces as «two words»", text)
			case isNumber(component):
				n.encoded += numberTag + component
			default:
				n.encoded += textTag + component
			}
		}
		if rest == "" {
			return n, nil
		}
		var ok bool
		if rest, ok = strings.CutPrefix(rest, "."); !ok {
			return Name{}, fmt.Errorf("%q is not a Lean name: a dot must follow »", text)
		}
	}
}

func isNumber(s string) bool {
	return s != "" && strings.Trim(s, "0123456789") == "" && (s == "0" || s[0] != '0')
}

// each calls f on the components in order.
func (n Name) each(f func(text string, number bool)) {
	if n.IsZero() {
		return
	}
	for component := range strings.SplitSeq(n.encoded[len(textTag):], textTag) {
		f(strings.CutPrefix(component, numberTag[len(textTag):]))
	}
}

// Components returns the components as plain text.
func (n Name) Components() (components []string) {
	n.each(func(text string, _ bool) { components = append(components, text) })
	return components
}

// IsZero reports whether n has no component.
func (n Name) IsZero() bool { return n.encoded == "" }

// HasPrefix reports whether n is prefix or lies under it.
func (n Name) HasPrefix(prefix Name) bool {
	rest, ok := strings.CutPrefix(n.encoded, prefix.encoded)
	return ok && (rest == "" || strings.HasPrefix(rest, textTag))
}

// UserFacing returns the name as its author wrote it, without the marks of privacy and hygiene.
func (n Name) UserFacing() Name {
	n.encoded, _, _ = strings.Cut(n.Public().encoded, textTag+"_@"+textTag)
	return n
}

// Compare orders names by their components.
func Compare(a, b Name) int {
	return strings.Compare(strings.ReplaceAll(a.encoded, textTag, "\x00"), strings.ReplaceAll(b.encoded, textTag, "\x00"))
}

// File returns the file of module n under dir, with the extension ext.
func (n Name) File(dir, ext string) string {
	return filepath.Join(dir, filepath.Join(n.Components()...)+ext)
}

// String spells the name as Lean does.
func (n Name) String() string {
	var out strings.Builder
	n.each(func(text string, number bool) {
		if out.Len() > 0 {
			out.WriteByte('.')
		}
		if number || isIdentifier(text) {
			out.WriteString(text)
		} else {
			out.WriteString("«" + text + "»")
		}
	})
	return out.String()
}

// isIdentifier follows Lean's isIdFirst and isIdRest.
func isIdentifier(text string) bool {
	for i, r := range text {
		first := r == '_' || r < utf8.RuneSelf && unicode.IsLetter(r) || isLetterLike(r)
		rest := '0' <= r && r <= '9' || strings.ContainsRune("'!?ⱼ", r) ||
			0x2080 <= r && r <= 0x2089 || 0x2090 <= r && r <= 0x209c || 0x1d62 <= r && r <= 0x1d6a
		if !first && (i == 0 || !rest) {
			return false
		}
	}
	return text != ""
}

func isLetterLike(r rune) bool {
	return !strings.ContainsRune("λΠΣ×÷", r) && (0xc0 <= r && r <= 0x17f || 0x391 <= r && r <= 0x3a9 || 0x3b1 <= r && r <= 0x3fb ||
		0x1f00 <= r && r <= 0x1ffe || 0x2100 <= r && r <= 0x214f || 0x1d49c <= r && r <= 0x1d59f)
}

// MarshalJSON writes the components.
func (n Name) MarshalJSON() ([]byte, error) {
	components := []any{}
	n.each(func(text string, number bool) {
		if number {
			components = append(components, json.Number(text))
		} else {
			components = append(components, text)
		}
	})
	return json.Marshal(components)
}

// UnmarshalJSON reads the components.
func (n *Name) UnmarshalJSON(data []byte) error {
	var components []json.RawMessage
	if err := json.Unmarshal(data, &components); err != nil {
		return err
	}
	n.encoded = ""
	for _, raw := range components {
		if isNumber(string(raw)) {
			n.encoded += numberTag + string(raw)
			continue
		}
		var text string
		if err := json.Unmarshal(raw, &text); err != nil {
			return err
		}
		n.encoded += textTag + text
	}
	return nil
}

// MarshalBinary lets a name be stored in the cache.
func (n Name) MarshalBinary() ([]byte, error) { return []byte(n.encoded), nil }

// UnmarshalBinary reverses MarshalBinary.
func (n *Name) UnmarshalBinary(data []byte) error {
	n.encoded = string(data)
	return nil
}

// Split returns n without its last component, and that component. ok is false if that is a number, or there is none.
func (n Name) Split() (parent Name, last string, ok bool) {
	at := strings.LastIndex(n.encoded, textTag)
	if at < 0 {
		return n, "", false
	}
	last, isNumber := strings.CutPrefix(n.encoded[at+len(textTag):], numberTag[len(textTag):])
	return Name{n.encoded[:at]}, last, !isNumber
}

// AppendNumber adds a numeric component, given in decimal.
func (n Name) AppendNumber(digits string) Name { return Name{n.encoded + numberTag + digits} }

// A Builder makes names from components with one allocation each. Text must be valid UTF-8.
type Builder struct{ encoded []byte }

// Text adds a text component.
func (b *Builder) Text(text []byte) { b.encoded = append(append(b.encoded, textTag...), text...) }

// Number adds a numeric component, given in decimal.
func (b *Builder) Number(digits string) {
	b.encoded = append(append(b.encoded, numberTag...), digits...)
}

// Len is the size of the name so far.
func (b *Builder) Len() int { return len(b.encoded) }

// Take returns the name, and starts the next.
func (b *Builder) Take() Name {
	name := Name{string(b.encoded)}
	b.encoded = b.encoded[:0]
	return name
}

// PrivateTo returns the name that a module gives its private declaration n.
func (n Name) PrivateTo(module Name) Name {
	return Name{textTag + "_private" + module.encoded + numberTag + "0" + n.encoded}
}

// HasMacroScopes reports whether n carries the marks of hygiene.
func (n Name) HasMacroScopes() bool {
	return strings.Contains(n.encoded+textTag, textTag+"_hyg"+textTag)
}

// Public returns a private name without its mark of privacy, and any other as it is.
func (n Name) Public() Name {
	if strings.HasPrefix(n.encoded, textTag+"_private"+textTag) {
		if _, rest, ok := strings.Cut(n.encoded, numberTag+"0"+textTag); ok {
			n.encoded = textTag + rest
		}
	}
	return n
}
