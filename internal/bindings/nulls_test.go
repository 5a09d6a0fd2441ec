package bindings

import (
	"testing"

	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/pipeline/resolve"
	"github.com/tfsynth/tfsynth/internal/pipeline/stack"
	"github.com/tfsynth/tfsynth/schema"
)

func TestAStackGetsTheNullsOfAnotherRelease(t *testing.T) {
	const routes = `"routes": {"type": ["set", ["object", {"to": "string", "via": ["map", ["object", {"ip": "string"}]]}]]}`
	const block = `{"block": {
		"attributes": {` + routes + `, "tags": {"type": ["map", "string"]},
			"peer": {"nested_type": {"nesting_mode": "single", "attributes": {"host": {"type": "string"}, ` + routes + `}}}},
		"block_types": {
			"rule": {"nesting_mode": "list", "block": {"attributes": {` + routes + `}}},
			"named": {"nesting_mode": "map", "block": {"attributes": {` + routes + `}}}}}}`
	releases, err := schema.Parse([]byte(`{"format_version": "1.0", "provider_schemas": {"x": {
		"provider": ` + block + `, "resource_schemas": {"x_y": ` + block + `}, "data_source_schemas": {"x_y": ` + block + `}}}}`))
	if err != nil {
		t.Fatal(err)
	}
	nulls := new(Folder).NullsOf(t.Context(), resolve.Answers{})
	nulls.releases["x"] = func() (schema.Provider, error) { return releases["x"], nil }
	documentOf := func(arguments, others string) *jsondoc.Node {
		return jsondoc.FromValid([]byte(`{"provider": {"x": [{` + arguments + `}]},
			"check": {"c": {"data": {"x_y": {"it": {` + arguments + `}}}}},
			"resource": {"x_y": {"it": {` + arguments + `}, "other": {"provider": "z", ` + others + `}}}}`))
	}
	const bare, whole = `"routes": [{}]`, `"routes": [{"to": null, "via": null}]`
	for given, want := range map[string]string{
		bare: whole,

		`"routes": [{"to": "a", "via": {"k": {}}}]`:           `"routes": [{"to": "a", "via": {"k": {"ip": null}}}]`,
		`"routes": [{"to": "a", "newer": null, "set": 1}]`:    `"routes": [{"to": "a", "via": null, "set": 1}]`,
		`"routes": ["${a.b}", null], "tags": {"k": null}`:     `"routes": ["${a.b}", null], "tags": {"k": null}`,
		`"routes": "${a.b}", "rule": "${a.b}", "count": null`: `"routes": "${a.b}", "rule": "${a.b}", "count": null`,
		`"peer": {"newer": null, ` + bare + `}`:               `"peer": {` + whole + `}`,
		`"rule": [{"newer": null, ` + bare + `}]`:             `"rule": [{` + whole + `}]`,
		`"named": {"k": {` + bare + `}}`:                      `"named": {"k": {` + whole + `}}`,
		`"dynamic": {"rule": {"content": {` + bare + `}}}`:    `"dynamic": {"rule": {"content": {` + whole + `}}}`,
	} {
		original := &stack.Stack{Doc: documentOf(given, given)}
		got := nulls.Into(original).Doc.Canonical()
		if string(got) != string(documentOf(want, given).Canonical()) {
			t.Errorf("%s became:\n%s", given, got)
		}
		if string(original.Doc.Canonical()) != string(documentOf(given, given).Canonical()) {
			t.Errorf("%s: the original has changed", given)
		}
	}
}
