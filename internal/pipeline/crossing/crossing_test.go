package crossing

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/lang/config"
	"github.com/tfsynth/tfsynth/internal/lang/trace"
	"github.com/tfsynth/tfsynth/internal/pipeline/stack"
	"github.com/tfsynth/tfsynth/schema"
)

const source = "data.terraform_remote_state.cross-stack-reference-input-base.outputs.cross-stack-output-x"

// protected returns a resource's body, in which READ stands for an expression of another stack's.
func protected(t *testing.T, expression, body string) string {
	t.Helper()
	producer := &stack.Stack{Doc: jsondoc.FromValid(fmt.Appendf(nil, `{
		"variable": {"pw": {"sensitive": true}, "plain": {"sensitive": false}},
		"locals": {"db": {"host": "h", "login": "me:${var.pw}"}},
		"module": {"m": {"source": "./m", "in": "${var.pw}"}},
		"resource": {"acme_db": {"one": {"user": "${var.pw}"}, "many": {"for_each": {"a": 1}}}},
		"output": {"cross-stack-output-x": {"sensitive": true, "value": %q}}}`, "${"+expression+"}"))}
	child, err := config.NewReader(false, nil).File("m/main.tf", []byte(`
		variable "in" {}
		output "passed" { value = upper(var.in) }
		output "open" { value = "a" }
		output "marked" {
			value     = "a"
			sensitive = true
		}`))
	if err != nil {
		t.Fatal(err)
	}
	root := producer.Traced()
	root.Calls = map[string]*trace.Module{"m": {Blocks: child}}
	judge := NewJudge(map[string]Producer{"ba.se": {
		Root: func() *trace.Instance { return trace.Root(root, trace.Inputs{}) },
		Schema: func(*config.Block) (*schema.Block, error) {
			if strings.HasSuffix(expression, ".id") {
				t.Error("an id needs no schema")
			}
			return &schema.Block{Attributes: map[string]*schema.Attribute{"token": {Sensitive: true}, "host": {}}}, nil
		},
	}})
	reader, err := judge.Protect(&stack.Stack{Doc: jsondoc.FromValid([]byte(`{
		"data": {"terraform_remote_state": {"cross-stack-reference-input-base": {}}},
		"resource": {"x_y": {"a": ` + strings.ReplaceAll(body, "READ", source) + `}}}`))})
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(reader.Doc.Get("resource", "x_y", "a").Compact()), source, "READ")
}

func TestWhatIsASecret(t *testing.T) {
	for expression, isSecret := range map[string]bool{
		"var.pw": true, "var.plain": false, "nonsensitive(var.pw)": false, `sensitive("a")`: true, `var.pw == "" ? 1 : 2`: true,
		"local.db": true, "local.db.login": true, "local.db.host": false, "[for v in local.db : v]": true, "keys(local.db)[0]": false,
		"module.m": true, "module.m.marked": true, "module.m.passed": true, "module.m.open": false,
		"acme_db.one.token": true, "acme_db.one.user": true, "acme_db.one.host": false, "acme_db.one.id": false,
		"acme_db.many": true, `acme_db.many["a"].token`: true, "values(acme_db.many)[*].host": false,
	} {
		if got := protected(t, expression, `{"a":"${READ}"}`); strings.Contains(got, "sensitive(READ)") != isSecret {
			t.Errorf("%s gives %s", expression, got)
		}
	}
}

func TestOnlyWhatIsReadIsMarked(t *testing.T) {
	for _, c := range []struct{ expression, body, want string }{
		{expression: "local.db", body: `{"a":"${READ.host}:${READ.login}"}`, want: `{"a":"${READ.host}:${sensitive(READ.login)}"}`},
		{expression: "try([var.pw], [])", body: `{"a":"${sensitive(READ[0])}"}`, want: `{"a":"${sensitive(READ[0])}"}`},
		{
			expression: "acme_db.many", body: `{"for_each":"${READ}","a":"${each.value.host}${each.value.token}"}`,
			want: `{"a":"${each.value.host}${sensitive(each.value.token)}","for_each":"${READ}"}`,
		},
		{expression: "var.pw", body: `{"for_each":"${READ}"}`, want: `{"for_each":"${sensitive(READ)}"}`},
	} {
		if got := protected(t, c.expression, c.body); got != c.want {
			t.Errorf("%s gives %s, want %s", c.expression, got, c.want)
		}
	}
}
