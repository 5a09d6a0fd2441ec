package schema_test

import (
	"fmt"
	"testing"

	"github.com/tfsynth/tfsynth/schema"
)

func withBlock(block string) []byte {
	return []byte(`{"format_version": "1.0", "provider_schemas": {"example.com/acme/x": {
		"resource_schemas": {"x_thing": {"block": ` + block + `}}}}}`)
}

func ExampleParse() {
	providers, err := schema.Parse(withBlock(`{"attributes": {"tags": {"type": ["map", "string"], "optional": true}}}`))
	if err != nil {
		fmt.Println(err)
		return
	}
	block, _ := providers["example.com/acme/x"].Block("resource", "x_thing")
	tags := block.Attributes["tags"].Type
	fmt.Println(tags.Kind, "of", tags.Element.Kind)
	// Output: map of string
}

const usesEverything = `{"resource": {"x_thing": {"a": {"a": [{"b": 1}], "b": {"a": "${x_thing.a.a[0].b} ${x_thing.a.b.a}"}}}}}`

var malformed = []string{
	`{"attributes": {"a": {"type": "list"}}}`,
	`{"attributes": {"a": {"type": ["list"]}}}`,
	`{"attributes": {"a": {"type": ["list", null]}}}`,
	`{"attributes": {"a": {"type": ["object", {"b": "map"}]}}}`, `{"attributes": {"a": {"type": 1}}}`, `{"attributes": {"a": null}}`,
	`{"attributes": {"a": {"nested_type": {"attributes": {"b": null}}}}}`, `{"block_types": {"b": null}}`, `[]`,
}

func TestMalformedSchemasAreErrors(t *testing.T) {
	for _, block := range malformed {
		providers, err := schema.Parse(withBlock(block))
		if err == nil {
			_, err = schema.Check([]byte(usesEverything), map[string]schema.Provider{"x": providers["example.com/acme/x"]})
		}
		if err == nil {
			t.Errorf("%s was taken", block)
		}
	}
	if _, err := schema.Parse([]byte(`{"resource": {}}`)); err == nil {
		t.Error("some other JSON was taken")
	}
}

// FuzzSchema looks for a panic, and for a finding that does not say where it is.
func FuzzSchema(f *testing.F) {
	const sound = `{"attributes": {"a": {"type": ["list", ["map", "number"]], "optional": true}}, "block_types": {"b": {}}}`
	for _, block := range append(malformed, sound) {
		f.Add(block)
	}
	f.Fuzz(func(t *testing.T, block string) {
		providers, _ := schema.Parse(withBlock(block))
		if x := providers["example.com/acme/x"]; x != nil {
			findings, _ := schema.Check([]byte(usesEverything), map[string]schema.Provider{"x": x})
			for _, finding := range findings {
				if len(finding.Path) == 0 {
					t.Errorf("%+v has no path", finding)
				}
			}
		}
	})
}

func TestCheckRefusesAddressesForNames(t *testing.T) {
	providers, _ := schema.Parse(withBlock(`{}`))
	if findings, err := schema.Check([]byte(`{"resource": {"x_other": {"a": {}}}}`), providers); err == nil {
		t.Errorf("nothing was checked, and the findings are %v", findings)
	}
}
