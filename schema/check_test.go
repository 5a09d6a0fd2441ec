package schema_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/tfsynth/tfsynth/schema"
)

// oneResource is a provider with the resource x_thing and the function f.
type oneResource struct{}

func (oneResource) Block(kind, typeName string) (block *schema.Block, err error) {
	if kind == "resource" && typeName == "x_thing" {
		err = json.Unmarshal([]byte(`{
			"attributes": {
				"id": {"type": "string", "computed": true},
				"name": {"type": "string", "required": true},
				"old": {"type": "number", "optional": true, "deprecated": true},
				"tags": {"type": ["map", "string"], "optional": true},
				"peers": {"optional": true, "nested_type": {"nesting_mode": "list",
			"attributes": {"host": {"type": "string", "required": true}}}}},
			"block_types": {"rule": {"nesting_mode": "list", "max_items": 1,
			"block": {"attributes": {"port": {"type": "number", "optional": true}}}}}
		}`), &block)
	}
	return block, err
}

func (oneResource) Function(name string) (*schema.Function, error) {
	return map[string]*schema.Function{"f": {}}[name], nil
}

func TestCheck(t *testing.T) {
	for arguments, want := range map[string]string{
		`"tags": "${x_thing.many[each.key].rule[0].port} ${try(x_thing.one.gone, 1)}"`: "",
		`"tags": "$${x_thing.one.gone} ${provider::x::f(other_y.a.b)}"`:                "",
		`"gone": 1`: "has no argument gone in x_thing",
		`"id": "a"`: "computes id in x_thing, so it cannot be set",
		`"old": "a"`: "deprecates the argument old in x_thing; " +
			"wants a value of type number for old in x_thing, not a string",
		`"tags": ["a"]`: "wants a value of type map for tags in x_thing, not an array",
		`"peers": [{"host": "a", "gone": null}, {"host": "a", "new": 1}]`: "has no argument new in x_thing.peers",
		`"peers": [{}]`: "requires the argument host in x_thing.peers",
		`"rule": [{}, {"gone": 1}]`: "allows at most 1 of the block rule in x_thing; " +
			"has no argument gone in x_thing.rule",
		`"rule": "${var.rules}"`:                                     "takes rule in x_thing as a block, not as a string",
		`"dynamic": {"gone": {"content": {}}}`:                       "has no block gone in x_thing",
		`"lifecycle": {"ignore_changes": ["gone[0]", "tags"]}`:       "has no argument gone in x_thing, which ignore_changes names",
		`"tags": {"${upper(x_thing.one.gone)}": "a"}`:                "has no attribute gone in x_thing",
		`"tags": "${values(x_thing.many)[*].rule[0].gone}"`:          "has no attribute gone in x_thing.rule",
		`"tags": "${{for k, v in local.many : k => v.gone}}"`:        "has no attribute gone in x_thing",
		`"for_each": "${x_thing.many}", "tags": "${each.value.old}"`: "deprecates the attribute old in x_thing",
		`"tags": "${provider::x::g()}"`:                              "has no function g",
	} {
		document := `{"locals": {"many": "${x_thing.many}", "loop": "${local.loop}"}, "resource": {"other_y": {"a": {}}, "x_thing": {
			"one": {"name": "a"}, "many": {"name": "a", "for_each": "${var.m}"}, "it": {"name": "a", ` + arguments + `}}}}`
		findings, err := schema.Check([]byte(document), map[string]schema.Provider{"x": oneResource{}})
		var got []string
		for _, f := range findings {
			if got = append(got, f.Message); !strings.HasPrefix(strings.Join(f.Path, "."), "resource.x_thing.it") {
				t.Errorf("%s: found at %v", arguments, f.Path)
			}
		}
		if err != nil || strings.Join(got, "; ") != want {
			t.Errorf("%s:\ngot  %q (%v)\nwant %q", arguments, got, err, want)
		}
	}
}

func ExampleCheck() {
	const document = `{"resource": {"x_thing": {"a": {}}, "x_new": {"b": {}}}}`
	findings, _ := schema.Check([]byte(document), map[string]schema.Provider{"x": oneResource{}})
	for _, f := range findings {
		fmt.Println(f.Path, f.Message)
	}
	// Output:
	// [resource x_thing a] requires the argument name in x_thing
	// [resource x_new b] has no resource x_new
}
