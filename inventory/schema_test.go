package inventory

import (
	"encoding/json"
	"maps"
	"os"
	"slices"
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
	equal(t, slices.Sorted(maps.Keys(schema.Properties)), inventoryForm.keys())
	for name, keys := range map[string][]string{
		"row": rowForm.keys(), "admission": admissionForm.keys(), "claim": claimForm.keys(), "criterion": criterionForm.keys(),
		"waiver": waiverForm.keys(), "kind": kindForm.keys(), "model": modelForm.keys(),
	} {
		equal(t, slices.Sorted(maps.Keys(schema.Definitions[name].Properties)), keys)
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
