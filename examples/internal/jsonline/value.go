package jsonline

import (
	"bytes"
	"math/big"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

// A Value is part of the current line; nil is a value that is absent. Decoding
// into a struct would be shorter, but takes an absent field or a null for zero.
type Value struct {
	kind jsontext.Kind
	// name is the value's key in an object; text is a string's content or a number's digits.
	name, text  string
	first, next *Value
}

// A parser reuses its memory from line to line, since allocation is slow under WASI.
type parser struct {
	line    string
	input   bytes.Buffer
	decoder jsontext.Decoder
	values  []Value
}

func (p *parser) parse(line []byte) *Value {
	p.line, p.input, p.values = string(line), *bytes.NewBuffer(line), p.values[:0]
	// As in Lean, the last of two equal keys counts, and a lone surrogate's escape is U+FFFD.
	p.decoder.Reset(&p.input, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	value := p.value()
	if !utf8.Valid(line) || len(bytes.Trim(line[p.decoder.InputOffset():], " \t\r\n")) > 0 {
		return nil
	}
	return value
}

// value returns the next value, or a closing bracket, or nil after an error.
func (p *parser) value() *Value {
	start := p.decoder.InputOffset()
	token, err := p.decoder.ReadToken()
	if err != nil {
		return nil
	}
	p.values = append(p.values, Value{kind: token.Kind()})
	v := &p.values[len(p.values)-1]
	if v.kind == '"' {
		// Without escapes, the content is a part of the line.
		quoted := p.line[start : p.decoder.InputOffset()-1]
		v.text = quoted[strings.IndexByte(quoted, '"')+1:]
	}
	if v.kind == '0' || strings.IndexByte(v.text, '\\') >= 0 {
		v.text = token.String()
	}
	for link := &v.first; v.kind == '{' || v.kind == '['; link = &(*link).next {
		item := p.value()
		if item != nil && (item.kind == '}' || item.kind == ']') {
			break
		}
		if key := item; key != nil && v.kind == '{' {
			if item = p.value(); item != nil {
				item.name = key.text
			}
		}
		if *link = item; item == nil {
			return nil
		}
	}
	return v
}

func (v *Value) is(kind jsontext.Kind) bool { return v != nil && v.kind == kind }

// Field returns an object's field.
func (v *Value) Field(name string) (field *Value) {
	if !v.is('{') {
		return nil
	}
	for item := v.first; item != nil; item = item.next {
		if item.name == name {
			field = item
		}
	}
	return field
}

// Word returns a string's content, or "" for any other value.
func (v *Value) Word() string {
	text, _ := String(v)
	return text
}

// String reads a string.
func String(v *Value) (string, bool) {
	if !v.is('"') {
		return "", false
	}
	return v.text, true
}

// Uint reads a whole number below 2^64. As in JSON Schema, 2.0 is one.
func Uint(v *Value) (uint64, bool) {
	if !v.is('0') {
		return 0, false
	}
	if n, err := strconv.ParseUint(v.text, 10, 64); err == nil {
		return n, true
	}
	exact, ok := new(big.Rat).SetString(v.text)
	if !ok || !exact.IsInt() || !exact.Num().IsUint64() {
		return 0, false
	}
	return exact.Num().Uint64(), true
}

// List reads an array, each of whose items read must accept.
func List[T any](v *Value, read func(*Value) (T, bool)) (list []T, ok bool) {
	if !v.is('[') {
		return nil, false
	}
	for item := v.first; item != nil; item = item.next {
		element, ok := read(item)
		if !ok {
			return nil, false
		}
		list = append(list, element)
	}
	return list, true
}
