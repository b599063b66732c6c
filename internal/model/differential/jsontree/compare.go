package jsontree

import (
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// Equal reports whether two values mean the same: key order, escapes and the
// spelling of a number do not count, and every digit does.
func Equal(a, b *Value) bool { return len(Diff(a, b, nil)) == 0 }

// Diff returns the JSON Pointer of each field in which a and b differ, but for
// those at or under an ignored pointer.
func Diff(a, b *Value, ignored []string) []string {
	d := differ{ignored: ignored}
	d.compare(a, b)
	return d.found
}

type differ struct {
	ignored, path, found []string
}

// compare takes nil for a field that one side lacks.
func (d *differ) compare(a, b *Value) {
	switch {
	case a == nil || b == nil || a.Kind() != b.Kind():
		d.differ()
	case a.Kind() == Object:
		d.compareFields(a.byName(), b.byName())
	case a.Kind() == Array:
		for i := range max(len(a.Items), len(b.Items)) {
			d.descend(strconv.Itoa(i), at(a.Items, i), at(b.Items, i))
		}
	case a.Raw == b.Raw:
	case a.Kind() == String && a.Text() != b.Text(), a.Kind() == Number && normal(a.Raw) != normal(b.Raw):
		d.differ()
	}
}

type field struct {
	name  string
	value *Value
}

func (v *Value) byName() []field {
	fields := make([]field, len(v.Items))
	for i := range v.Items {
		fields[i] = field{v.Items[i].Name(), &v.Items[i]}
	}
	slices.SortFunc(fields, func(a, b field) int { return strings.Compare(a.name, b.name) })
	return fields
}

func (d *differ) compareFields(a, b []field) {
	for len(a)+len(b) > 0 {
		switch {
		case len(b) == 0 || len(a) > 0 && a[0].name < b[0].name:
			d.descend(a[0].name, a[0].value, nil)
			a = a[1:]
		case len(a) == 0 || b[0].name < a[0].name:
			d.descend(b[0].name, nil, b[0].value)
			b = b[1:]
		default:
			d.descend(a[0].name, a[0].value, b[0].value)
			a, b = a[1:], b[1:]
		}
	}
}

func at(items []Value, i int) *Value {
	if i < len(items) {
		return &items[i]
	}
	return nil
}

func (d *differ) descend(name string, a, b *Value) {
	d.path = append(d.path, name)
	d.compare(a, b)
	d.path = d.path[:len(d.path)-1]
}

func (d *differ) differ() {
	var pointer jsontext.Pointer
	for _, name := range d.path {
		pointer = pointer.AppendToken(name)
	}
	if !slices.ContainsFunc(d.ignored, func(p string) bool { return jsontext.Pointer(p).Contains(pointer) }) {
		d.found = append(d.found, string(pointer))
	}
}

// normal spells a number as its significant digits and an exponent. It never
// multiplies out, so 1e999999999 costs no more than its text.
func normal(number string) string {
	mantissa, power, _ := strings.Cut(strings.ToLower(number), "e")
	unsigned := strings.TrimPrefix(mantissa, "-")
	whole, fraction, _ := strings.Cut(unsigned, ".")
	digits := strings.TrimLeft(whole+fraction, "0")
	significant := strings.TrimRight(digits, "0")
	if significant == "" {
		return "0"
	}
	exponent := big.NewInt(int64(len(digits) - len(significant) - len(fraction)))
	if written, ok := new(big.Int).SetString(power, 10); ok {
		exponent.Add(exponent, written)
	}
	return mantissa[:len(mantissa)-len(unsigned)] + significant + "e" + exponent.String()
}
