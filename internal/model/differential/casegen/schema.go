// Package casegen draws well-formed, boundary and malformed cases from a JSON
// Schema. A case depends only on the schema, the seed and the case's number.
//
// A draft follows the keywords that it can, is validated,
// and is drawn again until the schema accepts it. Bounds are exact
// rationals, since the numbers that matter here do not fit a float.
package casegen

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"net/url"
	"regexp"
	"regexp/syntax"
	"slices"
	"strconv"
	"strings"

	"formal/internal/model/differential/jsontree"
	"formal/internal/text/suggest"

	"github.com/go-json-experiment/json/jsontext"
)

// A node is one schema. Its zero value, but for the upper limits, accepts anything.
type node struct {
	types    []string // nil: any
	enum     []jsontree.Value
	examples []jsontree.Value

	properties []property
	required   []string
	additional *node

	prefix             []*node
	items              *node
	minItems, maxItems int
	unique             bool

	minLength, maxLength int
	pattern              *regexp.Regexp
	shape                *syntax.Regexp

	minimum, maximum, above, below, multipleOf *big.Rat

	all, anyOf, oneOf               []*node
	not, condition, then, otherwise *node

	// constrains says that a keyword other than a combination is present.
	constrains bool
}

type property struct {
	name, key string // key is quoted
	schema    *node
}

func anything() *node { return &node{maxItems: math.MaxInt, maxLength: math.MaxInt} }

// maxDrawnLength limits the strings and arrays that are drawn.
const maxDrawnLength = 4096

var (
	typeNames   = []string{"integer", "string", "boolean", "null", "number", "array", "object"}
	annotations = []string{"$schema", "$comment", "$defs", "definitions", "title", "description", "default", "format", "deprecated", "readOnly", "writeOnly", "contentEncoding", "contentMediaType"}
	combinators = []string{"$ref", "allOf", "anyOf", "oneOf", "not", "if", "then", "else"}
	constraints = []string{
		"type", "enum", "const", "examples", "properties", "required", "additionalProperties", "prefixItems", "items", "minItems", "maxItems",
		"uniqueItems", "minLength", "maxLength", "pattern", "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf",
	}
)

// A compiler keeps its first error, and goes on with harmless values.
type compiler struct {
	root  *jsontree.Value
	nodes map[*jsontree.Value]*node
	order []*node
	err   error
}

func compile(text string) (*compiler, error) {
	text = strings.TrimPrefix(text, "\ufeff")
	root, err := jsontree.Parse(text)
	if syntaxErr, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return nil, fmt.Errorf("line %d is not JSON in UTF-8: %w", 1+strings.Count(text[:syntaxErr.ByteOffset], "\n"), syntaxErr.Err)
	} else if err != nil {
		return nil, err
	}
	c := &compiler{root: &root, nodes: map[*jsontree.Value]*node{}}
	c.schema(&root, "#")
	finished := map[*node]bool{}
	if c.err == nil && slices.ContainsFunc(c.order, func(n *node) bool { return circular(n, finished) }) {
		c.err = errors.New("a $ref leads back to itself without passing through a property or an item")
	}
	return c, c.err
}

func circular(n *node, finished map[*node]bool) bool {
	if done, met := finished[n]; met || n == nil {
		return met && !done
	}
	finished[n] = false
	parts := slices.Concat(n.all, n.anyOf, n.oneOf, []*node{n.not, n.condition, n.then, n.otherwise})
	found := slices.ContainsFunc(parts, func(part *node) bool { return circular(part, finished) })
	finished[n] = true
	return found
}

func (c *compiler) expect(ok bool, at, what string) bool {
	if !ok && c.err == nil {
		c.err = fmt.Errorf("%s %s", at, what)
	}
	return ok
}

func (c *compiler) schema(v *jsontree.Value, at string) *node {
	if n, ok := c.nodes[v]; ok {
		return n
	}
	n := anything()
	c.nodes[v], c.order = n, append(c.order, n)
	switch v.Kind() {
	case jsontree.True:
	case jsontree.False:
		n.not = anything()
	default:
		if c.expect(v.Kind() == jsontree.Object, at, "must be a schema: an object, true or false") {
			for i := range v.Items {
				c.keyword(n, &v.Items[i], at+"/"+v.Items[i].Name())
			}
		}
	}
	return n
}

func (c *compiler) keyword(n *node, v *jsontree.Value, at string) {
	name := v.Name()
	n.constrains = n.constrains || slices.Contains(constraints, name)
	counts := map[string]*int{"minItems": &n.minItems, "maxItems": &n.maxItems, "minLength": &n.minLength, "maxLength": &n.maxLength}
	bounds := map[string]**big.Rat{"minimum": &n.minimum, "maximum": &n.maximum, "exclusiveMinimum": &n.above, "exclusiveMaximum": &n.below, "multipleOf": &n.multipleOf}
	schemas := map[string]**node{"additionalProperties": &n.additional, "items": &n.items, "not": &n.not, "if": &n.condition, "then": &n.then, "else": &n.otherwise}
	lists := map[string]*[]*node{"prefixItems": &n.prefix, "allOf": &n.all, "anyOf": &n.anyOf, "oneOf": &n.oneOf}
	switch {
	case counts[name] != nil:
		// JSON Schema takes 2.0 for a whole number.
		number, err := strconv.ParseFloat(v.Raw, 64)
		c.expect(err == nil && number >= 0 && number == math.Trunc(number), at, "must be a whole number")
		count := int(min(number, math.MaxInt32))
		c.expect(count <= maxDrawnLength || strings.HasPrefix(name, "max"), at, fmt.Sprintf("must be at most %d", maxDrawnLength))
		*counts[name] = count
	case bounds[name] != nil:
		bound, ok := new(big.Rat).SetString(v.Raw)
		c.expect(ok && bound.Num().BitLen()+bound.Denom().BitLen() <= maxDrawnLength, at, "must be a number, without quotes and of at most 1,000 digits")
		c.expect(!ok || name != "multipleOf" || bound.Sign() > 0, at, "must be above 0")
		*bounds[name] = bound
	case schemas[name] != nil:
		*schemas[name] = c.schema(v, at)
	case lists[name] != nil:
		c.expect(v.Kind() == jsontree.Array && len(v.Items) > 0, at, "must be an array of schemas")
		for i := range v.Items {
			*lists[name] = append(*lists[name], c.schema(&v.Items[i], at+"/"+strconv.Itoa(i)))
		}
	default:
		c.otherKeyword(n, v, at)
	}
}

func (c *compiler) otherKeyword(n *node, v *jsontree.Value, at string) {
	switch name := v.Name(); name {
	case "$ref":
		n.all = append(n.all, c.reference(v, at))
	case "type":
		if v.Kind() == jsontree.String {
			v = &jsontree.Value{Raw: "[", Items: []jsontree.Value{*v}}
		}
		n.types = c.texts(v, at)
		unknown := slices.ContainsFunc(n.types, func(t string) bool { return !slices.Contains(typeNames, t) })
		c.expect(len(n.types) > 0 && !unknown, at, "must be among "+strings.Join(typeNames, ", "))
	case "const":
		n.enum = []jsontree.Value{*v}
	case "enum":
		c.expect(v.Kind() == jsontree.Array && len(v.Items) > 0, at, "must be an array of values")
		if n.enum == nil {
			n.enum = v.Items
		}
	case "examples":
		n.examples = v.Items
	case "required":
		n.required = c.texts(v, at)
	case "uniqueItems":
		n.unique = v.Kind() == jsontree.True
		c.expect(n.unique || v.Kind() == jsontree.False, at, "must be true or false")
	case "properties":
		for i := 0; c.expect(v.Kind() == jsontree.Object, at, "must be an object") && i < len(v.Items); i++ {
			item := &v.Items[i]
			n.properties = append(n.properties, property{item.Name(), item.Key, c.schema(item, at+"/"+item.Name())})
		}
		// A seed keeps its cases when a formatter reorders the schema's keys.
		slices.SortFunc(n.properties, func(a, b property) int { return strings.Compare(a.name, b.name) })
	case "pattern":
		shape, err := syntax.Parse(v.Text(), syntax.Perl)
		if c.expect(v.Kind() == jsontree.String && err == nil, at, "must be a regular expression in RE2 syntax") {
			n.pattern, n.shape = regexp.MustCompile(v.Text()), shape
		}
	default:
		hint := "remove it, or say the same with `enum`, `properties` or `not`"
		if near := suggest.Near(name, slices.Concat(constraints, combinators, annotations)); len(near) > 0 {
			hint = fmt.Sprintf("did you mean `%s`?", near[0])
		}
		ignored := slices.Contains(annotations, name) || strings.HasPrefix(name, "x-") || at == "#/$id"
		c.expect(ignored, at, "is not a keyword that cases can be drawn from\n  "+hint)
	}
}

func (c *compiler) texts(v *jsontree.Value, at string) (texts []string) {
	c.expect(v.Kind() == jsontree.Array, at, "must be an array of strings")
	for _, item := range v.Items {
		c.expect(item.Kind() == jsontree.String, at, "must be an array of strings")
		texts = append(texts, item.Text())
	}
	return texts
}

func (c *compiler) reference(v *jsontree.Value, at string) *node {
	fragment, local := strings.CutPrefix(v.Text(), "#")
	path, err := url.PathUnescape(fragment)
	if !c.expect(local && err == nil && jsontext.Pointer(path).IsValid(), at, `must point into this file, as "#/$defs/name" does`) {
		return anything()
	}
	target := c.root
	for token := range jsontext.Pointer(path).Tokens() {
		if i, err := strconv.Atoi(token); target.Kind() == jsontree.Array && err == nil && 0 <= i && i < len(target.Items) {
			target = &target.Items[i]
		} else if target = target.Field(token); !c.expect(target != nil, at, "points at "+v.Raw+", which is not there") {
			return anything()
		}
	}
	return c.schema(target, v.Text())
}
