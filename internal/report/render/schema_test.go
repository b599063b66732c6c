package render

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"testing"

	"formal/internal/report"
	"formal/internal/report/review"

	"github.com/google/jsonschema-go/jsonschema"
)

// schemaOf derives the published schema of a report from its Go type.
func schemaOf(t *testing.T, result reflect.Type, version string) *jsonschema.Schema {
	codes := []any{report.OK, report.Unfinished}
	for _, info := range report.Codes {
		codes = append(codes, info.Code)
	}
	shared := map[reflect.Type]*jsonschema.Schema{}
	defs := map[string]*jsonschema.Schema{}
	derive := func(typ reflect.Type) *jsonschema.Schema {
		schema, err := jsonschema.ForType(typ, &jsonschema.ForOptions{TypeSchemas: shared})
		if err != nil {
			t.Fatal(err)
		}
		allowMoreKeys(schema)
		return schema
	}
	share := func(typ reflect.Type, description string, values ...any) {
		schema := derive(typ)
		schema.Description, schema.Enum = description, values
		defs[typ.Name()], shared[typ] = schema, &jsonschema.Schema{Ref: "#/$defs/" + typ.Name()}
	}
	share(reflect.TypeFor[report.Op](), "Kept, removed or added.", report.Kept, report.Removed, report.Added)
	if result != reflect.TypeFor[review.Report]() {
		share(reflect.TypeFor[report.Code](), "A finding's code, or a row's verdict.", codes...)
		share(reflect.TypeFor[report.Location](), "Lines count from 1, columns from 0 in code points. The file is relative to the package, unless it is outside the repository.")
	}
	schema := derive(result)
	schema.Schema, schema.Title, schema.Defs = "https://json-schema.org/draft/2020-12/schema", version, defs
	schema.Properties["schema"].Enum = []any{version}
	return schema
}

// allowMoreKeys lets a later release add keys within one version of a schema.
func allowMoreKeys(s *jsonschema.Schema) {
	if s == nil {
		return
	}
	if s.Properties != nil {
		s.AdditionalProperties = nil
	}
	for _, child := range append(slices.Collect(maps.Values(s.Properties)), s.Items) {
		allowMoreKeys(child)
	}
}

func TestPublishedSchemas(t *testing.T) {
	all := outputs(t, "")
	all["blueprint.json"] = render(t, blueprintByState, manyNodes(20, ""), Options{Format: "json"})
	for _, c := range []struct {
		file, output string
		schema       *jsonschema.Schema
	}{
		{"report", "check.json", schemaOf(t, reflect.TypeFor[report.Report](), report.ReportSchema)},
		{"scan", "scan.json", schemaOf(t, reflect.TypeFor[report.ScanReport](), report.ScanSchema)},
		{"blueprint", "blueprint.json", schemaOf(t, reflect.TypeFor[report.BlueprintReport](), report.BlueprintSchema)},
		{"diff", "diff.json", schemaOf(t, reflect.TypeFor[review.Report](), review.Schema)},
	} {
		data, err := JSON(c.schema)
		if err != nil {
			t.Fatal(err)
		}
		matchFile(t, "../../../docs/schema/"+c.file+".schema.json", string(data))
		var published jsonschema.Schema
		var result map[string]any
		if json.Unmarshal(data, &published) != nil || json.Unmarshal([]byte(all[c.output]), &result) != nil {
			t.Fatal("not JSON")
		}
		resolved, err := published.Resolve(nil)
		if err != nil {
			t.Fatal(err)
		}
		if err := resolved.Validate(result); err != nil {
			t.Errorf("%s: %v", c.output, err)
		}
		if delete(result, "schema"); resolved.Validate(result) == nil {
			t.Errorf("%s is valid without its version", c.output)
		}
	}
}
