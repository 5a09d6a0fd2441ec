package plan

import (
	"strings"
	"testing"

	"github.com/tfsynth/tfsynth/internal/engine"
	"github.com/tfsynth/tfsynth/internal/sys/secret"
)

// planOf takes the change of a.b, less its braces, or else the plan's other members.
func planOf(t *testing.T, text string) *engine.Plan {
	if strings.HasPrefix(text, `"actions"`) {
		text = `"resource_changes": [{"address": "a.b", "mode": "managed", "change": {` + text + `}}]`
	}
	shown, err := engine.ParsePlan([]byte(`{"format_version": "1.2", ` + text + `}`))
	if err != nil {
		t.Fatal(text, err)
	}
	return shown
}

func TestBeyond(t *testing.T) {
	const (
		update  = `"actions": ["update"], "before": {"x": 0, "y": 0}, `
		replace = `"actions": ["delete", "create"], "before": {"x": 0, "y": 0}, `
		nothing = `"resource_changes": []`
		other   = "! a.b: other values than were reviewed"
	)
	for name, c := range map[string]struct{ reviewed, now, want string }{
		"the same":        {update + `"after": {"x": 1}`, update + `"after": {"x": 1}`, ""},
		"less":            {update + `"after": {"x": 1}`, nothing, ""},
		"now known":       {update + `"after": {}, "after_unknown": {"x": true}`, update + `"after": {"x": [2]}`, ""},
		"another value":   {update + `"after": {"x": 1}`, update + `"after": {"x": 2}`, other + "\n!     x = 1 -> 2"},
		"another type":    {update + `"after": {"x": 1}`, update + `"after": {"x": "1"}`, other},
		"a further value": {update + `"after": {"x": {"a": 1}}`, update + `"after": {"x": {"a": 1, "b": 2}}`, other + "\n+     x.b = 2"},
		"no longer known": {update + `"after": {"x": 1}`, update + `"after": {}, "after_unknown": {"x": true}`, other},
		"a secret": {update + `"after": {"x": "aaaa"}, "after_sensitive": {"x": true}`, update + `"after": {"x": "bbbb"}`,
			other + "\n!     x = (sensitive value) -> (sensitive value)"},
		"a set in another order": {update + `"after": {"x": ["b", null]}, "after_unknown": {"x": [false, true]}`,
			update + `"after": {"x": ["a", "b"]}`, ""},
		"a set that lacks an item": {update + `"after": {"x": ["b", null]}, "after_unknown": {"x": [false, true]}`,
			update + `"after": {"x": ["a", "c"]}`, other},
		"a set that has grown": {update + `"after": {"x": ["b", null]}, "after_unknown": {"x": [false, true]}`,
			update + `"after": {"x": ["a", "b", "c"]}`, other},
		"a list in another order":     {update + `"after": {"x": ["a", "b"]}`, update + `"after": {"x": ["b", "a"]}`, other},
		"an update for a replacement": {replace + `"after": {"x": 1}`, update + `"after": {"x": 1, "y": 0}`, ""},
		"but not with another value":  {replace + `"after": {"x": 1}`, update + `"after": {"x": 2, "y": 0}`, other},
		"a replacement for an update": {update + `"after": {"x": 1}`, replace + `"after": {"x": 1}`,
			"- a.b: replace, where the review had update"},
		"a destroy for a replacement": {replace + `"after": {}`, `"actions": ["delete"]`, "- a.b: delete, where the review had replace"},
		"destroying first":            {`"actions": ["create", "delete"], "after": {}`, replace + `"after": {}`, "- a.b: replace, where"},
		"a destroy":                   {`"actions": ["no-op"]`, `"actions": ["delete"]`, "- a.b: delete, which was not reviewed"},
		"another import": {`"actions": ["no-op"], "importing": {"id": "1"}`, `"actions": ["no-op"], "importing": {"id": "2"}`,
			"! a.b: import, where"},
		"a read":    {nothing, `"resource_changes": [{"address": "data.a.b", "mode": "data", "change": {"actions": ["read"]}}]`, ""},
		"an action": {nothing, `"action_invocations": [{"address": "action.a.b"}]`, "! action.a.b: invoke, which was not reviewed"},
		"an output": {nothing, `"output_changes": {"o": {"actions": ["update"], "before": 1, "after": 2}}`, "! output o: another value"},
	} {
		got := strings.Join(Beyond(planOf(t, c.reviewed), planOf(t, c.now), secret.Values{}), "\n")
		if !strings.HasPrefix(got, c.want) || (got == "") != (c.want == "") {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestDescribe(t *testing.T) {
	long := strings.Repeat(`a line\n`, 30)
	for name, c := range map[string]struct{ before, after, rest, want string }{
		"what stays is left out": {`{"a": 1, "b": {"c d": [1, 2]}}`, `{"a": 1, "b": {"c d": [1]}}`, ``, `-     b["c d"][1] = 2`},
		"a long text":            {`{"a": "` + long + `x"}`, `{"a": "` + long + `y"}`, ``, "-       x\n+       y"},
		"a marked object":        {`{}`, `{"a": {"hunter2": 1}}`, `, "after_sensitive": {"a": true}`, "+     a = (sensitive value)"},
		"a mark that is lost":    {`{}`, `{"a": "hunter2", "b": "x hunter2"}`, `, "after_sensitive": {"a": true}`, `+     b = "x ***"`},
		"a secret in JSON":       {`{}`, `{"a": "{\"k\": \"hunter2\"}", "b": "hunter2"}`, `, "after_sensitive": {"a": true}`, `b = "***"`},
		"a secret by its name":   {`{}`, `{"env": [{"name": "API_KEY", "value": "hunter2"}]}`, ``, "env[0].value = (sensitive value)"},
		"one in a list in JSON":  {`{}`, `{"a": "[{\"name\":\"DB_PASSWORD\",\"value\":\"hunter2\"}]"}`, ``, `a = "***"`},
		"one in a list in YAML":  {`{}`, `{"a": "- name: TOKEN\n  value: hunter2\n- name: b"}`, ``, `"***\n***\n- name: b"`},
		"a setting beside one": {`{}`, `{"a": {"port": 5432, "p": "hunter2"}, "b": "hunter2:5432"}`, `, "after_sensitive": {"a": true}`,
			`b = "***:5432"`},
		"a secret in a script": {`{}`, `{"a": "export TOKEN=hunter2"}`, ``, `"export TOKEN=***"`},
		"a secret in YAML":     {`{}`, `{"a": "user: me\npassword: hunter2"}`, ``, `"user: me\n***"`},
		"a secret in a URL":    {`{}`, `{"a": "pg://me:hunter2@db"}`, ``, `"pg://***@db"`},
	} {
		shown := planOf(t, `"actions": ["update"], "before": `+c.before+`, "after": `+c.after+c.rest)
		got := strings.Join(Describe(shown, false, secret.Values{}), "\n")
		if !strings.HasSuffix(got, c.want) || strings.Contains(got, "hunter2") {
			t.Errorf("%s: got %q, want it to end in %q", name, got, c.want)
		}
	}
}

func TestDriftIsDescribedWhereItIsTheChange(t *testing.T) {
	shown := planOf(t, `"resource_drift": [{"address": "a.b", "change": {"actions": ["update"], "before": {"x": 1}, "after": {"x": 2}}}]`)
	const want = "! a.b: refresh, after an outside update\n!     x = 1 -> 2"
	if got := strings.Join(Describe(shown, true, secret.Values{}), "\n"); got != want || Describe(shown, false, secret.Values{}) != nil {
		t.Errorf("got %q", got)
	}
}
