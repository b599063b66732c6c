// Package jsontree holds JSON with every scalar as it was spelt, so that a
// number keeps all its digits and a string its invalid bytes.
package jsontree

import (
	"bytes"
	"errors"
	"io"
	"iter"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// A Kind is a JSON type, named by the first byte of its values; a number's is '0'.
type Kind = jsontext.Kind

// The kinds, with true and false apart.
const (
	Object Kind = '{'
	Array  Kind = '['
	String Kind = '"'
	Number Kind = '0'
	True   Kind = 't'
	False  Kind = 'f'
	Null   Kind = 'n'
)

// A Value is a scalar, an array or an object.
type Value struct {
	// Key is the quoted name under which an object holds the value.
	Key string
	// Raw is a scalar's spelling, or a container's opening bracket.
	Raw   string
	Items []Value
}

// Text returns the JSON string that holds text.
func Text(text string) Value {
	quoted, _ := jsontext.AppendQuote(nil, text)
	return Value{Raw: string(quoted)}
}

// Kind returns the value's type.
func (v *Value) Kind() Kind { return jsontext.Value(v.Raw[:1]).Kind() }

// Name returns the key, unquoted.
func (v *Value) Name() string { return unquote(v.Key) }

// Text returns a string's content.
func (v *Value) Text() string { return unquote(v.Raw) }

func unquote(quoted string) string {
	if len(quoted) >= 2 && !strings.Contains(quoted, `\`) {
		return quoted[1 : len(quoted)-1]
	}
	text, _ := jsontext.AppendUnquote(nil, quoted)
	return string(text)
}

// Field returns an object's field, or nil.
func (v *Value) Field(name string) *Value {
	for i := range v.Items {
		if v.Raw == "{" && v.Items[i].Name() == name {
			return &v.Items[i]
		}
	}
	return nil
}

// All yields v and everything in it, parents first.
func (v *Value) All() iter.Seq[*Value] {
	return func(yield func(*Value) bool) { v.walk(yield) }
}

func (v *Value) walk(yield func(*Value) bool) bool {
	more := yield(v)
	for i := 0; more && i < len(v.Items); i++ {
		more = v.Items[i].walk(yield)
	}
	return more
}

// String writes the value on one line, without spaces.
func (v *Value) String() string { return string(v.append(make([]byte, 0, 256))) }

func (v *Value) append(out []byte) []byte {
	out = append(out, v.Raw...)
	for i := range v.Items {
		if i > 0 {
			out = append(out, ',')
		}
		if v.Raw == "{" {
			out = append(append(out, v.Items[i].Key...), ':')
		}
		out = v.Items[i].append(out)
	}
	switch v.Raw {
	case "{":
		return append(out, '}')
	case "[":
		return append(out, ']')
	}
	return out
}

// Parse reads one value. It refuses invalid UTF-8 and a repeated key.
func Parse(text string) (Value, error) { return parse(text) }

// ParseLeniently reads one value, with invalid UTF-8 and repeated keys kept as they are.
func ParseLeniently(text string) (Value, error) {
	return parse(text, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
}

func parse(text string, options ...jsontext.Options) (Value, error) {
	decoder := jsontext.NewDecoder(bytes.NewBufferString(text), options...)
	v, err := read(decoder, text)
	if errors.Is(err, io.EOF) {
		return v, errors.New("there is no JSON value")
	}
	if err == nil && strings.Trim(text[decoder.InputOffset():], " \t\r\n") != "" {
		err = errors.New("text follows the JSON value")
	}
	return v, err
}

func read(decoder *jsontext.Decoder, text string) (v Value, err error) {
	token := func() (string, error) {
		start := decoder.InputOffset()
		_, err := decoder.ReadToken()
		return strings.TrimLeft(text[start:decoder.InputOffset()], " \t\r\n,:"), err
	}
	if v.Raw, err = token(); err != nil || v.Raw != "{" && v.Raw != "[" {
		return v, err
	}
	for next := decoder.PeekKind(); next != '}' && next != ']'; next = decoder.PeekKind() {
		var key string
		if v.Raw == "{" {
			if key, err = token(); err != nil {
				return v, err
			}
		}
		item, err := read(decoder, text)
		if err != nil {
			return v, err
		}
		item.Key = key
		v.Items = append(v.Items, item)
	}
	_, err = token()
	return v, err
}
