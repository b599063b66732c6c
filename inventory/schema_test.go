package inventory

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/BurntSushi/toml"
	"github.com/google/jsonschema-go/jsonschema"
)

func TestSchemaAgreesWithTheParser(t *testing.T) {
	data, err := os.ReadFile("../docs/schema/inventory.schema.json")
	if err != nil {
		t.Fatal(err)
	}
	var schema jsonschema.Schema
	if err := json.Unmarshal(data, &schema); err != nil {
		t.Fatal(err)
	}
	// The hint for an unknown key lists the keys that the parser knows.
	for header, table := range map[string]*jsonschema.Schema{
		"": &schema, "[constant.t]": schema.Definitions["row"], "[allowlist.a]": schema.Definitions["admission"],
		"[claim]": schema.Definitions["claim"], "[criterion.a]": schema.Definitions["criterion"],
		"[criterion.a.waiver]": schema.Definitions["waiver"], "[kind.a]": schema.Definitions["kind"], "[model]": schema.Definitions["model"],
	} {
		_, err := Parse(FileName, []byte(header+"\nzzzzzz = 1"))
		_, known, _ := strings.Cut(fmt.Sprint(err), "use one of: ")
		equal(t, strings.Split(known, ", "), slices.Sorted(maps.Keys(table.Properties)))
	}

	resolved, err := schema.Resolve(nil)
	if err != nil {
		t.Fatal(err)
	}
	row := "[constant.t]\n" + body
	for text, valid := range map[string]bool{
		sample(t): true, layouts[2].before: true, row + "[constant.t.u]\n" + body: true,
		"": false, "[constant.t]": false, "[constant.t]\nmodule = 'P'": false, row + "asumptions = []": false, row + "open = 'A'": false,
		row + "[claims]": false, row + "[criterion.a]\nsays = 'x'\nwaiver = {kind = 'other', reason = 'r'}": false,
	} {
		var document map[string]any
		if _, err := toml.Decode(text, &document); err != nil {
			t.Fatal(err)
		}
		_, parseErr := Parse(FileName, []byte(text))
		if err := resolved.Validate(document); (err == nil) != valid || (parseErr == nil) != valid {
			t.Errorf("%q: the schema says %v, and the parser %v", text, err, parseErr)
		}
	}
}
