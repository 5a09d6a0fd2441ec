package synth_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tfsynth/tfsynth/internal/dev/testenv"
	"github.com/tfsynth/tfsynth/synth"
)

func TestDeployFromGo(t *testing.T) {
	testenv.NeedsTools(t)
	for _, engine := range testenv.Engines {
		s := testenv.New(t, engine)
		for _, variable := range s.Vars {
			name, value, _ := strings.Cut(variable, "=")
			t.Setenv(name, value)
		}
		s.Write("cdktf.json", `{"stacks": {"db": "db.tf.json", "web": "web.tf.json"}}`)
		s.Write("db.tf.json", `{"variable": {"key": {}}, "output": {"key": {"value": "${var.key}", "sensitive": true}}}`)
		s.Write("web.tf.json", `{"resource": {"terraform_data": {"x": {"input": "${data.terraform_remote_state.db.outputs.key}"}}},
		"data": {"terraform_remote_state": {"db": {"backend": "local", "config": {"path": "../../../terraform.db.tfstate"}}}}}`)
		options := synth.Options{Dir: s.Dir, Engine: testenv.Tool("bin", engine), Stacks: []string{"*"}, Vars: []string{"key=open"}}
		expect := func(want string, d *synth.Deployment, err error) {
			t.Helper()
			var got []string
			for _, stack := range d.Stacks {
				got = append(got, fmt.Sprintf("%s %s %d %s", stack.Name, stack.Status, len(stack.Resources), stack.Outputs["key"].Value))
			}
			if text := fmt.Sprintf("%s; %t", strings.Join(got, ","), err == nil); text != want {
				t.Fatalf("%s: got %q, want %q: %v", engine, text, want, err)
			}
		}

		d, err := synth.Plan(t.Context(), options, synth.DeployOptions{})
		expect("db changes 0 ,web changes 1 ; true", d, err)
		if d, err = synth.Apply(t.Context(), options, synth.DeployOptions{}); d != nil || err == nil {
			t.Fatalf("%s: an apply went ahead with nobody to approve it", engine)
		}
		createsNothing := func(_ context.Context, _ string, planned synth.DeployedStack) bool {
			return !slices.ContainsFunc(planned.Resources, func(c synth.ResourceChange) bool { return c.Action == "create" })
		}
		d, err = synth.Apply(t.Context(), options, synth.DeployOptions{Approve: createsNothing})
		expect(`db applied 0 "open",web declined 1 ; false`, d, err)
		d, err = synth.Apply(t.Context(), options, synth.DeployOptions{AutoApprove: true})
		expect(`db unchanged 0 "open",web applied 1 ; true`, d, err)
		d, err = synth.Outputs(t.Context(), options, synth.DeployOptions{})
		expect(`db read 0 "open",web read 0 ; true`, d, err)
		d, err = synth.Destroy(t.Context(), options, synth.DeployOptions{Approve: createsNothing})
		expect("web destroyed 1 ,db destroyed 0 ; true", d, err)
	}
}
