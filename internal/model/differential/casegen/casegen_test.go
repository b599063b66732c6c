package casegen

import (
	"encoding/json"
	"math"
	"math/big"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/jsonschema-go/jsonschema"
)

const everyKeyword = `{
  "type": "object", "additionalProperties": false,
  "required": ["id", "name", "shape"],
  "properties": {
    "id": {"type": "integer", "minimum": 0, "maximum": 18446744073709551615},
    "name": {"type": "string", "minLength": 2.0, "maxLength": 40},
    "code": {"type": "string", "pattern": "^[A-Z]{2}-(\\d+|x)$"},
    "ratio": {"type": "number", "exclusiveMinimum": 0, "exclusiveMaximum": 1},
    "price": {"type": ["number", "null"], "multipleOf": 0.25, "maximum": -3},
    "pair": {"type": "array", "prefixItems": [{"type": "boolean"}, {"enum": [1, "a", {"b": []}]}], "items": false},
    "set": {"type": "array", "uniqueItems": true, "minItems": 2, "items": {"type": "integer", "not": {"const": 1}}},
    "map": {"type": "object", "additionalProperties": {"anyOf": [{"type": "null"}, {"type": "string"}]}},
    "tree": {"$ref": "#/$defs/tree"},
    "shape": {
      "allOf": [{"type": "object"}, {"properties": {"size": {"type": "integer", "minimum": 5}}}],
      "oneOf": [{"required": ["size"], "properties": {"size": {"maximum": 7}}}, {"required": ["round"]}],
      "if": {"required": ["round"]}, "then": {"properties": {"round": {"const": true}}}
    }
  },
  "$defs": {"tree": {"type": "array", "items": {"$ref": "#/$defs/tree"}}}
}`

func draw(t *testing.T, schema string, steps int, seed uint64, n int) (cases []Case) {
	t.Helper()
	g, err := New(schema, steps)
	if err != nil {
		t.Fatal(err)
	}
	for number := range n {
		c, err := g.Case(seed, number)
		if err != nil {
			t.Fatal(err)
		}
		cases = append(cases, c)
	}
	return cases
}

// forValidator keeps 64-bit integers exact, and keeps a fraction off the integer that a float would round it to.
func forValidator(value any) any {
	switch v := value.(type) {
	case map[string]any:
		for key := range v {
			v[key] = forValidator(v[key])
		}
	case []any:
		for i := range v {
			v[i] = forValidator(v[i])
		}
	case json.Number:
		x, _ := new(big.Rat).SetString(string(v))
		f, _ := x.Float64()
		switch {
		case x.IsInt() && x.Num().IsInt64():
			return x.Num().Int64()
		case x.IsInt() && x.Num().IsUint64():
			return x.Num().Uint64()
		case !x.IsInt() && f == math.Trunc(f):
			return math.Nextafter(f, math.Inf(x.Cmp(new(big.Rat).SetFloat64(f))))
		}
		return f
	}
	return value
}

// An independent validator judges each case.
func TestClassesAreWhatTheyAreCalled(t *testing.T) {
	// The validator holds bounds as floats, so it gets the same bound in a form that a float can hold.
	text := strings.Replace(everyKeyword, `"maximum": 18446744073709551615`, `"exclusiveMaximum": 18446744073709551616`, 1)
	var schema jsonschema.Schema
	if err := json.Unmarshal([]byte(text), &schema); err != nil {
		t.Fatal(err)
	}
	oracle, err := schema.Resolve(nil)
	if err != nil {
		t.Fatal(err)
	}
	met, all := map[string]bool{}, map[Class]string{}
	for _, c := range draw(t, everyKeyword, 0, 1, 3000) {
		line := c.Lines[0]
		var value any
		decoder := json.NewDecoder(strings.NewReader(line))
		decoder.UseNumber()
		valid := json.Valid([]byte(line)) && utf8.ValidString(line) && decoder.Decode(&value) == nil && oracle.Validate(forValidator(value)) == nil
		inherent := c.Defect == "a repeated field" || c.Defect == "an integer past 64 bits"
		if valid != (c.Class != Malformed) && !inherent || strings.ContainsAny(line, "\r\n") {
			t.Fatalf("a %s case (%s) has valid = %t: %q", c.Class, c.Defect, valid, line)
		}
		if met[c.Defect] = true; len(all[c.Class]) < 1<<20 {
			all[c.Class] += line
		}
	}
	for _, d := range defects {
		if !met[d.name] {
			t.Errorf("no case has %s", d.name)
		}
	}
	for class, wanted := range map[Class][]string{
		WellFormed: {`"code":`, `"ratio":0.`, `"price":-`, `"pair":[true,`, `"set":`, `"map":{"a"`, `"tree":[[[`, `"size":6`, `"round":true`},
		Boundary:   {`"id":18446744073709551615`, `"id":0`, `"id":9007199254740993`, `\u0000`, "\U0010FFFF"},
		Malformed:  {`18446744073709551616`, "\xff"},
	} {
		for _, text := range wanted {
			if !strings.Contains(all[class], text) {
				t.Errorf("no %s case holds %q", class, text)
			}
		}
	}
}

func TestACaseDependsOnlyOnSeedAndNumber(t *testing.T) {
	cases := draw(t, everyKeyword, 6, 7, 100)
	for number, want := range slices.Backward(cases) {
		g, _ := New(everyKeyword, 6)
		if got, _ := g.Case(7, number); !reflect.DeepEqual(got, want) || len(got.Lines) > 6 {
			t.Fatalf("case %d drawn alone is %v, and in its run %v", number, got, want)
		}
	}
	if reflect.DeepEqual(cases, draw(t, everyKeyword, 6, 8, 100)) {
		t.Error("two seeds gave the same cases")
	}
	saved := "\ufeff" + strings.ReplaceAll(everyKeyword, "\n", "\r\n")
	if !reflect.DeepEqual(cases, draw(t, saved, 6, 7, 100)) {
		t.Error("a byte-order mark and CRLF changed the cases")
	}
}

func TestPatternsAreDrawnToALength(t *testing.T) {
	for _, keywords := range []string{
		`"^[a-f]{8}-\\d+$", "minLength": 30`, `"^(ab)+(x|y{40})$", "minLength": 101, "maxLength": 101`,
		`"^(\\w+\\.)*[a-z]?$", "minLength": 4000`, `"^([a-z]+-){20}$", "maxLength": 40`,
		`"^id", "minLength": 30`, `"id$", "minLength": 30`,
	} {
		t.Run(keywords, func(t *testing.T) { draw(t, `{"type": "string", "pattern": `+keywords+`}`, 0, 1, 200) })
	}
}

func TestUnusableSchemasAreRefused(t *testing.T) {
	for schema, want := range map[string]string{
		"{\n\"type\": \"string\",\n}":                        "is not JSON",
		`{"properties": {"a": {"minimun": 1}}}`:              "#/properties/a/minimun is not a keyword that cases can be drawn from\n  did you mean `minimum`?",
		`{"patternProperties": {}}`:                          "#/patternProperties is not a keyword",
		`{"type": "int"}`:                                    "#/type must be among",
		`{"items": [{}]}`:                                    "#/items must be a schema",
		`{"$ref": "other.json"}`:                             "must point into this file",
		`{"$ref": "#/$defs/gone"}`:                           "which is not there",
		`{"anyOf": [{"$ref": "#"}]}`:                         "leads back to itself",
		`{"pattern": "(?=a)"}`:                               "RE2",
		`{"minItems": 1000000000}`:                           "at most 4096",
		`{"maximum": 1e99999}`:                               "at most 1,000 digits",
		`{"multipleOf": 0}`:                                  "must be above 0",
		`{"type": "integer", "minimum": 2, "maximum": 1}`:    "no value",
		`{"type":"array","minItems":2,"items":{"$ref":"#"}}`: "no value",
		`{"pattern": "^a{2,5}$", "minLength": 6}`:            "no value",
		`false`: "no value",
	} {
		if _, err := New(schema, 0); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", schema, err, want)
		}
	}
}
