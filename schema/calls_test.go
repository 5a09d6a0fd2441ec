package schema_test

import (
	"strings"
	"testing"

	"github.com/tfsynth/tfsynth/schema"
)

// One module makes the things, and another, which knows no provider, reads what it is given.
func TestReadsThroughModules(t *testing.T) {
	const maker = `{"resource": {"x_thing": {"one": {"name": "a"}, "many": {"name": "a", "count": 2}}}, "output": {
		"one": {"value": "${x_thing.one}"}, "many": {"value": "${x_thing.many}"}, "bundle": {"value": {"thing": "${x_thing.one}", "n": 1}},
		"maybe": {"value": "${try(x_thing.many[0], null)}"}, "mixed": {"value": "${[x_thing.one, var.other]}"}}}`
	const inRoot, inReader = "root: has no attribute gone in x_thing", "reader: has no attribute gone in x_thing"
	for _, c := range []struct{ given, variableType, read, want string }{
		{given: "module.maker.one.id"},
		{given: "module.maker.one.gone", want: inRoot},
		{given: `module.maker.many[0][\"gone\"]`, want: inRoot},
		{given: "module.makers[0].many[*].gone", want: inRoot},
		{given: "flatten(module.makers[*].many)[0].gone", want: inRoot},
		{given: "module.maker.bundle.thing.gone", want: inRoot},
		{given: "module.maker.bundle.n.gone"},
		{given: "module.maker.maybe.gone", want: inRoot},
		{given: "module.maker.mixed[1].gone"},
		{given: "(var.on ? module.maker.many : [])[0].gone", want: inRoot},
		{given: "merge(module.maker.one, {extra = 1}).gone", want: inRoot},
		{given: "merge(module.maker.one, {gone = 1}).gone"},
		{given: "merge(module.maker.one, {(var.key) = 1}).gone"},
		{given: "try(module.maker.one.gone, 1)"},
		{given: "module.maker.one", read: "var.in.id"},
		{given: "module.maker.one", read: "var.in.gone", want: inReader},
		{given: "module.maker", read: "var.in.one.gone", want: inReader},
		{given: "{a = module.maker.one}", read: "[for thing in var.in : thing.gone]", want: inReader},
		{given: "module.maker.many", variableType: "list(any)", read: "var.in[0].gone", want: inReader},
		{given: "module.maker.many", variableType: "list(object({gone = string}))", read: "var.in[0].gone", want: inRoot},
		{given: "module.maker.one", variableType: "object({gone = optional(string)})", read: "var.in.gone"},
		{given: "module.reader.out", read: "var.in.gone"},
	} {
		document := `{"variable": {"in": {"type": "` + c.variableType + `"}}, "output": {"out": {"value": "${` + c.read + `}"}}}`
		reader := &schema.Configuration{Document: []byte(document)}
		makes := &schema.Configuration{Document: []byte(maker), Providers: map[string]schema.Provider{"x": oneResource{}}}
		root := &schema.Configuration{
			Document: []byte(`{"module": {"idle": {}, "maker": {}, "makers": {"count": 2},
				"reader": {"in": "${` + c.given + `}"}, "self": {}}}`),
			Calls: map[string]*schema.Configuration{"idle": reader, "maker": makes, "makers": makes, "reader": reader},
		}
		root.Calls["self"] = root
		findings, err := root.Check()
		var got []string
		for name, configuration := range map[string]*schema.Configuration{"root": root, "maker": makes, "reader": reader} {
			for _, f := range findings[configuration] {
				got = append(got, name+": "+f.Message)
			}
		}
		if err != nil || strings.Join(got, "; ") != c.want {
			t.Errorf("%+v: got %q, %v", c, got, err)
		}
	}
}

// The parser recurses without a limit, and the engine has the last word on such an expression anyway.
func TestAnExpressionThatIsTooDeepIsPassedOver(t *testing.T) {
	for depth, want := range map[int]int{10: 1, 100_000: 0} {
		read := strings.Repeat("(", depth) + "x_thing.one.gone" + strings.Repeat(")", depth)
		document := `{"resource": {"x_thing": {"one": {"name": "a"}}}, "output": {"o": {"value": "${` + read + `}"}}}`
		findings, err := schema.Check([]byte(document), map[string]schema.Provider{"x": oneResource{}})
		if err != nil || len(findings) != want {
			t.Errorf("at depth %d: got %v, %v", depth, findings, err)
		}
	}
}
