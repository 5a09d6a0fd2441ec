package plan

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tfsynth/tfsynth/internal/engine"
	"github.com/tfsynth/tfsynth/internal/sys/secret"
)

// planning reads "ACTION BEFORE AFTER MORE", where MORE is further members of the change.
func planning(t *testing.T, text string) *engine.Plan {
	words := append(strings.Fields(text), "")
	const form = `{"format_version": "1.2", "resource_changes": [{"address": "a.b", "mode": "managed",
		"change": {"actions": ["%s"], "before": %s, "after": %s %s}}]}`
	p, err := engine.ParsePlan(fmt.Appendf(nil, form, strings.ReplaceAll(words[0], "+", `", "`), words[1], words[2], words[3]))
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestDifferences(t *testing.T) {
	const (
		stays   = `no-op {"x":1} {"x":1}`
		edited  = `update {"x":1,"y":1} {"x":2,"y":1}`
		created = `create null {"x":1,"list":null,"m":{"k":1}} ,"after_unknown":{"id":true}`
	)
	for name, c := range map[string]struct{ first, second, want string }{
		"another form of the same": {stays, `no-op {"x":1,"new":[]} {"x":1,"new":[]}`, ""},
		"a replacement":            {stays, `delete+create {"x":1} {"x":2} ,"replace_paths":[["x"]]`, "replace for  [x]"},
		"a new default":            {stays, `update {"x":1,"new":null} {"x":1,"new":true}`, "update for  [new]"},
		"null for nothing":         {stays, `update {"x":1,"m":{}} {"x":1,"m":{"k":null}}`, "update for  [m]"},
		"an edit in both":          {edited, `update {"x":1,"y":"1","z":0} {"x":2,"y":"1","z":0} ,"after_unknown":{"new":true}`, ""},
		"more beside an edit":      {edited, `update {"x":1,"y":1} {"x":2,"y":2}`, "update for update [y]"},
		"less than an edit":        {edited, `no-op {"x":1,"y":1} {"x":1,"y":1}`, " for update []"},
		"an unknown beside it":     {edited, `update {"x":1,"y":1} {"x":2} ,"after_unknown":{"y":true}`, "update for update [y]"},
		"a creation in both":       {created, `create null {"x":1,"list":[],"m":{"k":1},"new":5,"id":"known"}`, ""},
		"another creation":         {created, `create null {"x":1,"list":null,"m":{"k":1,"l":2}}`, "create for create [m.l]"},
		"the order of a replacement": {
			`delete+create {"x":1} {"x":2}`, `create+delete {"x":1} {"x":2}`, "replace for replace []",
		},
		"a secret's keys": {
			stays, `update {"x":1,"s":{"key":1}} {"x":1,"s":{"key":2}} ,"after_sensitive":{"s":true}`, "update for  [s]",
		},
	} {
		var got string
		for _, d := range Differences(planning(t, c.first), planning(t, c.second), secret.Values{}) {
			got += fmt.Sprintf("%s for %s %v", d.Action, d.Otherwise, d.Arguments)
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestADifferenceInWhatWasFoundMayBeDrift(t *testing.T) {
	for second, want := range map[string]bool{`update {"x":5} {"x":1}`: true, `update {"x":1,"new":1} {"x":2,"new":1}`: false} {
		if got := Differences(planning(t, `no-op {"x":1} {"x":1}`), planning(t, second), secret.Values{})[0].MayBeDrift; got != want {
			t.Errorf("%s: got %v", second, got)
		}
	}
}
