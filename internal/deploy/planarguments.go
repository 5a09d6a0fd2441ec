package deploy

import (
	"os"

	"github.com/tfsynth/tfsynth/internal/diag"
	"github.com/tfsynth/tfsynth/internal/engine"
)

// Whoever sees the engine's plan in an apply may expect TF_CLI_ARGS_plan to count there. It does not, as it does not for the engine.

// hasOnlyArgumentsForPlan is false once the command's own variable is set, even to nothing.
func (r *run) hasOnlyArgumentsForPlan() bool {
	_, hasOwn := os.LookupEnv("TF_CLI_ARGS_" + r.command)
	return r.standsForAChange() && os.Getenv("TF_CLI_ARGS_plan") != "" && !hasOwn
}

func (r *run) noteArgumentsForPlan() {
	if r.hasOnlyArgumentsForPlan() {
		r.Log.Report(diag.Notef("$TF_CLI_ARGS_plan", "is for plan alone; %s takes TF_CLI_ARGS_%[1]s", r.command))
	}
}

// lacksVariablesOfPlan reports whether an apply that nobody reviews goes without variables which a plan would have had.
func (r *run) lacksVariablesOfPlan() bool {
	if r.action != Apply || !r.AutoApprove || !r.hasOnlyArgumentsForPlan() {
		return false
	}
	forPlan, _ := engine.UserArguments("plan") // if they cannot be read, no plan has had them
	ofPlan, _ := forPlan.TakeVariables()
	own, _ := r.arguments.TakeVariables()
	return len(ofPlan) > len(own)
}

func (r *run) refuseDestroyWithoutVariables() error {
	if !r.lacksVariablesOfPlan() {
		return nil
	}
	return diag.Errorf("", "this would destroy something, and it was planned without the variables that TF_CLI_ARGS_plan gives").
		WithFix("give them in TF_CLI_ARGS_apply too, or set that to nothing if this is meant")
}
