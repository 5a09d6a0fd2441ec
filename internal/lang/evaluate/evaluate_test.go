package evaluate_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/lang/evaluate"
)

const variables = `"variable": {
	"text": {"default": "${a}"}, "size": {"type": "number", "default": "2"}, "none": {"default": null}, "required": {},
	"key": {"default": "k", "sensitive": true}, "given": {"default": "default"}, "kept": {"default": "default", "nullable": false},
	"rules": {"type": "map(object({port = optional(number, 80)}))", "default": {"a": {}, "b": {"port": 443}, "c": {}}}
}, "locals": {"loud": "${upper(var.given)}", "loop": "${local.loop}"}`

func describe(t *testing.T, root *evaluate.Module) string {
	instances, err := evaluate.Instances(root, jsondoc.FromValid([]byte(`{"given": "g", "kept": null}`)))
	if err != nil {
		t.Fatal(err)
	}
	var all []string
	for _, instance := range instances {
		all = append(all, fmt.Sprintf("%s/%d", instance.Body.Compact(), instance.Origins["a"]))
	}
	return strings.ReplaceAll(strings.Join(all, " "), `"${var.unknown}"`, "?")
}

func moduleOf(members string) *evaluate.Module {
	return &evaluate.Module{Doc: jsondoc.FromValid([]byte("{" + members + "}"))}
}

func TestInstances(t *testing.T) {
	for body, want := range map[string]string{
		`"a": "plain", "b": "${x_y.z.id}", "c": "${var.required}"`:                     "",
		`"a": "${var.text}", "depends_on": ["x_y.z"]`:                                  `{"a":"$${a}"}/1`,
		`"a": ["${var.size + 1}", "${var.none}", "${local.loop}"]`:                     `{"a":[3,null,?]}/1`,
		`"a": "${local.loud}-${var.kept}"`:                                             `{"a":"G-default"}/3`,
		`"a": {"${var.key}": 1}`:                                                       `{"a":{"k":1}}/5`,
		`"a": "${[try(base64encode(var.text), 1), try(var.none.x, 2)]}"`:               `{"a":[?,2]}/9`,
		`"a": "${[anytrue([false, var.size > 1]), alltrue([]), sum([var.size, 1])]}"`:  `{"a":[true,true,3]}/1`,
		`"count": "${fileexists(var.text) ? 1 : 0}", "a": "${var.size}"`:               "",
		`"for_each": "${fileset(var.text, \"*\")}", "a": "${var.size}"`:                "",
		`"a": "${[coalesce(var.none, \"\", 1), lookup(var.rules, \"z\", null)]}"`:      `{"a":[1,null]}/1`,
		`"a": "${[length(var.text), length(var.rules), length(var.rules.a)]}"`:         `{"a":[4,3,1]}/1`,
		`"count": "${var.none == null ? 0 : 1}", "a": "${var.size}"`:                   "",
		`"lifecycle": {"enabled": "${var.size > 2}"}, "a": "${var.size}"`:              "",
		`"count": "${var.required}", "a": "${var.size}", "b": "${count.index}"`:        `{"a":2,"b":?}/1`,
		`"count": "${var.size}", "a": "${count.index}"`:                                `{"a":0}/1 {"a":1}/1`,
		`"for_each": "${var.rules}", "a": "${each.value.port}"`:                        `{"a":80}/1 {"a":443}/1`,
		`"a": {"dynamic": "${var.size}"}`:                                              `{"a":{"dynamic":2}}/1`,
		`"dynamic": {"a": {"for_each": "${var.rules}", "content": {"k": "${a.key}"}}}`: `{"a":[{"k":"a"},{"k":"b"},{"k":"c"}]}/1`,

		`"b": "${var.size}", "dynamic": {"a": {"for_each": "${x_y.z}", "content": {}}}`: `{"b":2,` +
			`"dynamic":{"a":{"content":{},"for_each":?}}}/0`,
	} {
		if got := describe(t, moduleOf(variables+`, "resource": {"x_y": {"it": {`+body+`}}}`)); got != want {
			t.Errorf("%s:\ngot  %s\nwant %s", body, got, want)
		}
	}
}

func TestValuesPassThroughModules(t *testing.T) {
	child := moduleOf(`"variable": {"in": {"default": "its own"}},
		"resource": {"x_y": {"it": {"a": "${var.in}"}}}, "output": {"out": {"value": "${var.in}!"}}`)
	root := moduleOf(variables + `, "module": {
		"bare": {}, "off": {"count": 0, "in": "off"}, "given": {"in": "${var.given}"}, "chained": {"in": "${module.bare.out}"},
		"many": {"for_each": {"x": 1}, "in": "${each.key}"}, "circle": {"in": "${module.circle.out}"}}`)
	root.Calls = map[string]*evaluate.Module{}
	for _, name := range root.Doc.Get("module").Keys() {
		root.Calls[name] = child
	}
	if got, want := describe(t, root), `{"a":"its own"}/1 {"a":"g"}/3 {"a":"its own!"}/1 {"a":"x"}/1`; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestAModulesOutputIsSensitiveUnlessItSaysFalse(t *testing.T) {
	for mark, want := range map[string]bool{"true": true, `"true"`: true, `"${var.unknown}"`: true, "false": false} {
		root := moduleOf(variables + `, "module": {"m": {}}, "resource": {"x_y": {"it": {"a": "${module.m.out}${var.text}"}}}`)
		root.Calls = map[string]*evaluate.Module{"m": moduleOf(`"output": {"out": {"value": "x", "sensitive": ` + mark + `}}`)}
		instances, err := evaluate.Instances(root, nil)
		if err != nil || len(instances) != 1 {
			t.Fatal(instances, err)
		}
		if got := instances[0].Origins["a"]&evaluate.FromSensitive != 0; got != want {
			t.Errorf("sensitive = %s: got %v", mark, got)
		}
	}
}

func TestAGivenValueMustSuitItsType(t *testing.T) {
	_, err := evaluate.Instances(moduleOf(variables), jsondoc.FromValid([]byte(`{"size": "many"}`)))
	if err == nil || !strings.Contains(err.Error(), "variable size does not suit") {
		t.Errorf("got %v", err)
	}
}
