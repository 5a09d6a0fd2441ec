package request

import (
	"fmt"
	"strings"
	"testing"
)

func TestTheEnginesArgumentsCountAsFlags(t *testing.T) {
	for _, c := range []struct {
		action Action
		env    string
		flags  Options
		want   string
	}{
		{Apply, "TF_CLI_ARGS_apply=-destroy -auto-approve -compact-warnings", Options{}, "destroy [] 0s [-compact-warnings]"},
		{Plan, "TF_CLI_ARGS_plan=-destroy", Options{}, "plan [] 0s []"},
		{Plan, "TF_CLI_ARGS_apply=-target=a.b", Options{}, "plan [] 0s []"},
		{Plan, "TF_CLI_ARGS=-target a.b -lock-timeout=1m", Options{Targets: []string{"c.d"}}, "plan [a.b c.d] 1m0s []"},
		{Plan, "TF_CLI_ARGS=-lock-timeout=1m", Options{LockTimeout: 5}, "plan [] 5ns []"},
		{Output, "TF_CLI_ARGS=-target=a.b", Options{}, "output [] 0s []"},
	} {
		c.flags.Env = []string{c.env}
		r, err := New(c.action, c.flags)
		if got := fmt.Sprint(r.Action, " ", r.Targets, r.LockTimeout, r.Arguments); got != c.want || err != nil {
			t.Errorf("%s with %s: got %s, %v; want %s", c.action, c.env, got, err, c.want)
		}
	}
}

func TestRefusals(t *testing.T) {
	for _, c := range []struct {
		action Action
		env    string
		flags  Options
		want   string
	}{
		{Apply, "", Options{}, "apply asks for approval"},
		{Apply, "TF_CLI_ARGS=-destroy", Options{}, "destroy asks for approval"},
		{Apply, "TF_CLI_ARGS=-refresh-only", Options{CanAsk: true, Replace: []string{"a.b"}}, "cannot go with --replace"},
		{Destroy, "TF_CLI_ARGS=-replace=a.b", Options{AutoApprove: true}, "a destroy cannot go with"},
		{Plan, "TF_CLI_ARGS=-target=", Options{}, "need an address"},
		{Plan, "TF_CLI_ARGS=-lock-timeout=soon", Options{}, "is not a duration"},
		{List, "TF_CLI_ARGS_init='", Options{}, "cannot be split"},
		{Plan, "", Options{EngineParallelism: -2}, "must be 1 or more"},
	} {
		c.flags.Env = []string{c.env}
		if _, err := New(c.action, c.flags); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s with %q: got %v, want %s", c.action, c.env, err, c.want)
		}
	}
}

func TestFlagsOutrankInitsArguments(t *testing.T) {
	for _, c := range []struct {
		init  string
		flags Options
		want  Course
	}{
		{"", Options{}, Stop},
		{"-force-copy", Options{}, Migrate},
		{"-reconfigure", Options{}, Reconfigure},
		{"-reconfigure -migrate-state", Options{}, Migrate},
		{"-migrate-state", Options{Reconfigure: true}, Reconfigure},
		{"-reconfigure", Options{MigrateState: true}, Migrate},
	} {
		c.flags.Env = []string{"TF_CLI_ARGS_init=" + c.init}
		r, err := New(Plan, c.flags)
		if err != nil || r.CourseFor(true) != c.want || r.CourseFor(false) != Stop || len(r.Init.Arguments) > 0 {
			t.Errorf("%q gives %+v, %v; want course %d", c.init, r.Init, err, c.want)
		}
	}
}

func TestAnApplyThatLacksThePlansVariables(t *testing.T) {
	for want, envs := range map[bool][][]string{
		true:  {{"TF_CLI_ARGS_plan=-var a=1"}},
		false: {{}, {"TF_CLI_ARGS_plan=-lock=false"}, {"TF_CLI_ARGS_plan=-var a=1", "TF_CLI_ARGS_apply="}},
	} {
		for _, env := range envs {
			r, err := New(Apply, Options{Environment: Environment{Env: env}, AutoApprove: true})
			if err != nil || r.LacksVariablesOfPlan() != want {
				t.Errorf("%q: got %t, %v", env, !want, err)
			}
		}
	}
}
