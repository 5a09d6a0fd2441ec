package plan

import (
	"encoding/json"
	"testing"

	"github.com/tfsynth/tfsynth/internal/engine"
)

func TestEffectOfAPlan(t *testing.T) {
	for _, c := range []struct {
		change, want string
		counts       Counts
	}{
		{`"change": {"actions": ["no-op"]}`, `[]`, Counts{}},
		{`"mode": "ephemeral", "change": {"actions": ["open"]}`, `[]`, Counts{}},
		{`"change": {"actions": ["read"]}`, `[{"address":"a.b","action":"read"}]`, Counts{}},
		{`"change": {"actions": ["create", "delete"]}`, `[{"address":"a.b","action":"replace"}]`, Counts{Add: 1, Destroy: 1}},
		{`"change": {"actions": ["forget"]}`, `[{"address":"a.b","action":"forget"}]`, Counts{Forget: 1}},
		{`"change": {"actions": ["no-op"]}, "previous_address": "a.c"`, `[{"address":"a.b","action":"move","from":"a.c"}]`,
			Counts{Move: 1}},
		{`"change": {"actions": ["no-op"], "importing": {"id": "x"}}`, `[{"address":"a.b","action":"import","imported":true}]`,
			Counts{Import: 1}},
		{`"change": {"actions": ["update"], "importing": {}}`, `[{"address":"a.b","action":"update","imported":true}]`,
			Counts{Change: 1, Import: 1}},
	} {
		const start = `{"format_version": "1.2", "resource_drift": [{"address": "x.y"}], "resource_changes": [{"address": "a.b", `
		shown, err := engine.ParsePlan([]byte(start + c.change + `}]}`))
		if err != nil {
			t.Fatal(err)
		}
		e := EffectOf(shown, false)
		if got, _ := json.Marshal(e.Resources); string(got) != c.want || e.Counts() != c.counts || e.hasAny != (c.want != `[]`) {
			t.Errorf("%s gives %s, %+v", c.change, got, e.Counts())
		}
	}
	for _, notAPlan := range []string{"", "{}", "{"} {
		if _, err := engine.ParsePlan([]byte(notAPlan)); err == nil {
			t.Errorf("%q passes for a plan with no changes", notAPlan)
		}
	}
}
