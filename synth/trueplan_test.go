package synth_test

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfsynth/tfsynth/internal/command/deploy/saved"
	"github.com/tfsynth/tfsynth/internal/dev/testenv"
	"github.com/tfsynth/tfsynth/synth"
)

func TestApplyDoesWhatThePlanShowed(t *testing.T) { checkTruePlans(t, 4) }

// checkTruePlans has the bare engine show each plan, and each state after the apply. Every other apply plans for itself,
// so that nothing but the truth of the preview holds it to the plan.
func checkTruePlans(t *testing.T, seeds uint64) {
	testenv.EachEngine(t, func(t *testing.T, engine string) {
		previewed := map[string]bool{}
		for seed := range seeds {
			t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
				s := testenv.New(t, engine)
				e := newEstate(seed)
				for round := range uint64(4) {
					e.write(s)
					checkRound(t, s, (seed+round)%2 == 0, previewed)
					e.edit()
				}
			})
		}
		if !previewed["create"] || !previewed["update"] || !previewed["replace"] || !previewed["delete"] {
			t.Errorf("these seeds preview only %v", previewed)
		}
	})
}

// checkRound notes the actions that the previews have.
func checkRound(t *testing.T, s *testenv.Sandbox, fromFile bool, previewed map[string]bool) {
	var planned, applied synth.Deployment
	s.Must(json.Unmarshal([]byte(s.Run("tfsynth", "plan", "--json", "--out", "plan.bin", "--report", "plan.md")), &planned))
	if strings.Contains(s.Read("plan.md"), "secret-w") {
		t.Errorf("the report shows a secret:\n%s", s.Read("plan.md"))
	}
	file, err := saved.Read(filepath.Join(s.Dir, "plan.bin"), "plan.bin")
	s.Must(err)
	how := map[bool]string{true: "--plan=plan.bin", false: "--auto-approve"}[fromFile]
	s.Must(json.Unmarshal([]byte(s.Run("tfsynth", "apply", "--json", how)), &applied))
	for i, stack := range planned.Stacks {
		if stack.Status == "waiting" {
			t.Fatalf("%s is waiting: %s", stack.Name, stack.Detail)
		}
		for _, c := range stack.Resources {
			previewed[c.Action] = previewed[c.Action] || stack.Previewed
		}
		var plan tfjson.Plan
		var state tfjson.State
		in := "-chdir=cdktf.out/stacks/" + stack.Name
		s.Write("shown", string(file.Stacks[stack.Name].Plan))
		s.Must(json.Unmarshal([]byte(s.Run(s.Engine, in, "show", "-json", "../../../shown")), &plan))
		s.Must(json.Unmarshal([]byte(s.Run(s.Engine, in, "show", "-json")), &state))
		checkActions(t, stack, applied.Stacks[i], plan)
		checkValues(t, plan, state.Values)
	}
}

// checkActions also requires that nothing was shown in vain, unless it hung on an unknown value or on a secret's mark.
func checkActions(t *testing.T, planned, applied synth.DeployedStack, plan tfjson.Plan) {
	for _, taken := range applied.Resources {
		if !slices.Contains(planned.Resources, taken) {
			t.Errorf("%s: %v was not among %v", planned.Name, taken, planned.Resources)
		}
	}
	for _, c := range plan.ResourceChanges {
		wasTaken := slices.ContainsFunc(applied.Resources, func(taken synth.ResourceChange) bool { return taken.Address == c.Address })
		unknown, _ := c.Change.AfterUnknown.(map[string]any)
		isOpen := strings.Contains(encode([]any{unknown["input"], unknown["triggers_replace"], c.Change.AfterSensitive}), "true")
		if !c.Change.Actions.NoOp() && !wasTaken && !isOpen {
			t.Errorf("%s: %s was to %v, and nothing happened", planned.Name, c.Address, c.Change.Actions)
		}
	}
}

func checkValues(t *testing.T, plan tfjson.Plan, state *tfjson.StateValues) {
	held := map[string]any{}
	for _, r := range state.RootModule.Resources {
		held[r.Address] = r.AttributeValues
	}
	for _, c := range plan.ResourceChanges {
		if !hasKnown(held[c.Address], c.Change.After, c.Change.AfterUnknown) {
			t.Errorf("%s is %s, and was planned as %s", c.Address, encode(held[c.Address]), encode(c.Change))
		}
	}
	for name, c := range plan.OutputChanges {
		if !hasKnown(state.Outputs[name].Value, c.After, c.AfterUnknown) {
			t.Errorf("output %s is %s, and was planned as %s", name, encode(state.Outputs[name].Value), encode(c))
		}
	}
}

func hasKnown(actual, planned, unknown any) bool {
	switch marks := unknown.(type) {
	case map[string]any:
		if planned == nil {
			break
		}
		object, _ := actual.(map[string]any)
		for key, value := range planned.(map[string]any) {
			if !hasKnown(object[key], value, marks[key]) {
				return false
			}
		}
		return object != nil
	case []any:
		if !slices.Contains(marks, true) {
			break
		}
		items, _ := actual.([]any)
		isMissing := func(item any) bool { return item != nil && !slices.Contains(items, item) }
		return len(items) == len(marks) && !slices.ContainsFunc(planned.([]any), isMissing)
	}
	return unknown == true || reflect.DeepEqual(actual, planned)
}
