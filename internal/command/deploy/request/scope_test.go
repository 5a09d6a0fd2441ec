package request

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
)

func TestCarryingOutASavedPlan(t *testing.T) {
	narrow := Scope{Targets: []string{"a.b"}, Arguments: []string{"-refresh=false"}}
	for name, c := range map[string]struct {
		action Action
		env    string
		scope  Scope
		want   string
	}{
		"its scope comes back":     {Apply, "TF_CLI_ARGS=-compact-warnings", narrow, "apply [a.b] [-compact-warnings -refresh=false]"},
		"and may be given again":   {Apply, "TF_CLI_ARGS=-target=a.b -refresh=false", narrow, "apply [a.b] [-refresh=false]"},
		"but not another":          {Apply, "TF_CLI_ARGS_apply=-target=a.c", narrow, "cannot be narrowed or widened"},
		"nor an exclusion":         {Apply, "TF_CLI_ARGS=-exclude=a.b", Scope{}, "cannot be narrowed or widened"},
		"a destroy has its guards": {Apply, "", Scope{Destroying: true}, "destroy [] []"},
		"an apply is no destroy":   {Destroy, "", Scope{}, "was not made with --destroy"},
		"nor is it made one":       {Apply, "TF_CLI_ARGS_apply=-destroy", Scope{}, "was not made with --destroy"},
	} {
		o := Options{Environment: Environment{Env: []string{c.env}}}
		r, err := ToCarryOut(c.action, o, []string{"web"}, c.scope, map[string]*jsondoc.Node{})
		got := fmt.Sprint(r.Action, " ", r.Targets, r.Arguments)
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
