package textfile

import (
	"fmt"
	"strings"
	"testing"
)

func TestConfigurationsMayRepeatBlocks(t *testing.T) {
	for _, c := range []struct{ given, want string }{
		{given: `[{"locals": {"a": 1}}, {"locals": {"b": 2}}]`, want: `{"locals":[{"a":1},{"b":2}]}`},
		{
			given: `{"provider": {"p": {"alias": "a"}, "p": [{"alias": "b"}]}}`,
			want:  `{"provider":{"p":[{"alias":"a"},{"alias":"b"}]}}`,
		},
		{
			given: `{"resource": {"t": {"a": {"rule": {"n": 1}, "rule": {}}}}}`,
			want:  `{"resource":{"t":{"a":{"rule":[{"n":1},{}]}}}}`,
		},
		{
			given: `{"resource": {"t": {"a": {"provisioner": {"x": {}, "file": {}, "x": {"n": 1}}}}}}`,
			want:  `{"resource":{"t":{"a":{"provisioner":[{"x":{}},{"file":{}},{"x":{"n":1}}]}}}}`,
		},
		{given: `{"resource": {"t": {"a": {"n": 1, "n": 2}}}}`, want: `duplicate key "n"`},
		{given: `{"locals": {"a": {}, "a": {}}}`, want: `duplicate key "a"`},
		{given: `{"module": {"m": {"tags": {}, "tags": {}}}}`, want: `duplicate key "tags"`},
		{given: `{"variable": {"v": {"default": {"a": {}, "a": {}}}}}`, want: `duplicate key "a"`},
		{given: `[{}, 1]`, want: "must be an object, not a number"},
	} {
		doc, err := ParseConfiguration("f", []byte(c.given))
		if got := string(doc.Compact()); err == nil && got != c.want || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %s, %v", c.given, got, err)
		}
	}
}

func TestDepthCoversEveryKindOfNesting(t *testing.T) {
	many := func(text string) string { return strings.Repeat(text, maxHCLDepth+1) }
	for expression, refused := range map[string]bool{
		many("!") + "true":                                        true,
		many("-") + "1":                                           true,
		many("1 + ") + "1":                                        true,
		many("a ? b : ") + "c":                                    true,
		"a" + many("[0]"):                                         true,
		"a" + many(".*.b"):                                        true,
		many("(") + "1" + many(")"):                               true,
		"(" + many("a ||\n") + "a)":                               true,
		`"` + many("%{if a}") + many("%{endif}") + `"`:            true,
		`"` + many(`${"`) + many(`"}`) + `"`:                      true,
		"[" + many("a.b + 1,") + "]":                              false,
		"{\n" + many("a : b.c # (\n") + "}":                       false,
		"<<EOT\n" + many("(! ${a.b} %{if a}%{endif}\n") + "EOT\n": false,
	} {
		_, inHCL := ParseHCL("f.tf", []byte("a = "+expression+"\n"))
		document := []byte(fmt.Sprintf(`{"locals": {"a": %q}}`, "${"+expression+"}"))
		_, inJSON := ParseHCL("f.tf.json", document)
		_, inStack := ParseConfiguration("f.tf.json", document)
		for _, err := range []error{inHCL, inJSON, inStack} {
			if (err != nil) != refused || refused && !strings.Contains(err.Error(), "nests deeper than the limit") {
				t.Errorf("%.30q: got %v", expression, err)
			}
		}
	}
}
