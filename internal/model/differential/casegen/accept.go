package casegen

import (
	"math/big"
	"slices"
	"strings"
	"unicode/utf8"

	"formal/internal/model/differential/jsontree"
)

// accepts validates v. An absent schema accepts anything.
func (n *node) accepts(v *jsontree.Value) bool {
	return n == nil || (!n.constrains || n.constraintsHold(v)) && n.combinationsHold(v)
}

func (n *node) combinationsHold(v *jsontree.Value) bool {
	accepting := func(parts []*node) (count int) {
		for _, part := range parts {
			if part.accepts(v) {
				count++
			}
		}
		return count
	}
	switch {
	case accepting(n.all) < len(n.all), n.anyOf != nil && accepting(n.anyOf) == 0, n.oneOf != nil && accepting(n.oneOf) != 1:
		return false
	case n.not != nil && n.not.accepts(v):
		return false
	case n.condition == nil:
		return true
	case n.condition.accepts(v):
		return n.then.accepts(v)
	}
	return n.otherwise.accepts(v)
}

func (n *node) constraintsHold(v *jsontree.Value) bool {
	if n.enum != nil && !contains(n.enum, v) {
		return false
	}
	switch v.Kind() {
	case jsontree.Object:
		return n.allows("object") && n.acceptsObject(v)
	case jsontree.Array:
		return n.allows("array") && n.acceptsArray(v)
	case jsontree.String:
		text := v.Text()
		length := utf8.RuneCountInString(text)
		return n.allows("string") && n.minLength <= length && length <= n.maxLength && (n.pattern == nil || n.pattern.MatchString(text))
	case jsontree.Number:
		return n.acceptsNumber(v.Raw)
	case jsontree.Null:
		return n.allows("null")
	}
	return n.allows("boolean")
}

func contains(values []jsontree.Value, v *jsontree.Value) bool {
	for i := range values {
		if jsontree.Equal(&values[i], v) {
			return true
		}
	}
	return false
}

func (n *node) allows(typeName string) bool {
	return n.types == nil || slices.Contains(n.types, typeName) || typeName == "integer" && n.allows("number")
}

func (n *node) property(name string) *node {
	if i := slices.IndexFunc(n.properties, func(p property) bool { return p.name == name }); i >= 0 {
		return n.properties[i].schema
	}
	return n.additional
}

func (n *node) item(i int) *node {
	if i < len(n.prefix) {
		return n.prefix[i]
	}
	return n.items
}

func (n *node) acceptsObject(v *jsontree.Value) bool {
	if slices.ContainsFunc(n.required, func(name string) bool { return v.Field(name) == nil }) {
		return false
	}
	for i := range v.Items {
		if !n.property(v.Items[i].Name()).accepts(&v.Items[i]) {
			return false
		}
	}
	return true
}

func (n *node) acceptsArray(v *jsontree.Value) bool {
	for i := range v.Items {
		if !n.item(i).accepts(&v.Items[i]) || n.unique && contains(v.Items[:i], &v.Items[i]) {
			return false
		}
	}
	return n.minItems <= len(v.Items) && len(v.Items) <= n.maxItems
}

func (n *node) acceptsNumber(spelling string) bool {
	x := new(big.Rat)
	if strings.ContainsAny(spelling, ".eE") {
		if _, ok := x.SetString(spelling); !ok {
			return false
		}
	} else {
		x.Num().SetString(spelling, 10)
	}
	return (n.allows("number") || n.allows("integer") && x.IsInt()) &&
		(n.minimum == nil || compare(x, n.minimum) >= 0) && (n.above == nil || compare(x, n.above) > 0) &&
		(n.maximum == nil || compare(x, n.maximum) <= 0) && (n.below == nil || compare(x, n.below) < 0) &&
		(n.multipleOf == nil || x.Quo(x, n.multipleOf).IsInt())
}

// compare is Rat.Cmp without its two allocations where both are integers.
func compare(a, b *big.Rat) int {
	if a.IsInt() && b.IsInt() {
		return a.Num().Cmp(b.Num())
	}
	return a.Cmp(b)
}
