package guard

import (
	"errors"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/command/deploy/plan"
	"github.com/tfsynth/tfsynth/internal/command/deploy/target"
	"github.com/tfsynth/tfsynth/internal/lang/addr"
	"github.com/tfsynth/tfsynth/internal/pipeline/refactor"
)

var beforeApply = []func(Facts, *target.Stack, *plan.Effect) error{unclaimedFiles, unclaimedMoves, missingVariables}

// BeforeApply returns every reason not to apply a plan. The effect is nil if the plan was not read:
// a guard that needs it whatever the plan destroys must say so in step.wantsEffect.
func BeforeApply(f Facts, s *target.Stack, r Review, effect *plan.Effect) error {
	if len(r.endangered) > 0 {
		return f.protectedError(s, r.endangered)
	}
	if err := f.crossingError(s, r.Crossings); err != nil {
		return err
	}
	if effect == nil || f.Request.Destroying {
		return nil
	}
	var errs []error
	for _, guard := range beforeApply {
		errs = append(errs, guard(f, s, effect))
	}
	return errors.Join(errs...)
}

func (f Facts) protectedError(s *target.Stack, addresses []string) *diag.Diagnostic {
	why := "which seems to have become a resource that has prevent_destroy"
	if slices.ContainsFunc(addresses, refactor.NewProtection(s.History.Protected).Covers) {
		why = "which prevent_destroy has protected, and it looks like a move"
	}
	return diag.Errorf("", "this would destroy %s, %s", strings.Join(addresses, ", "), why).
		WithFix("%s, with --move OLD=NEW if it does not find it; if a second has been made already, destroy that one first; "+
			"to destroy this one on purpose, run `%s`", refactorFix, f.destroyCommand(s, "ADDRESS"))
}

// On a fresh clone only the plan can show that a stack had another name: it destroys what is on file under a name that no stack has.

func unclaimedFiles(f Facts, s *target.Stack, effect *plan.Effect) error {
	deleted := effect.Deleted()
	if len(deleted) == 0 {
		return nil
	}
	roster := f.Roster()
	roster.Names = append(roster.Names, f.Elsewhere...)
	for include, files := range f.UnclaimedFiles(roster) {
		for _, address := range deleted {
			top := addr.TopOf(address)
			if !files.Declares(top) || s.Config.Declares(top) {
				continue
			}
			const message = `this would destroy %s, which the files in "include" for %q declare, and no stack has that name`
			return diag.Errorf("", message, top, include.Stacks).
				WithFix("if the stack was renamed, rename that entry too; if not, run `%s` first", f.destroyCommand(s, top))
		}
	}
	return nil
}

func unclaimedMoves(f Facts, s *target.Stack, effect *plan.Effect) error {
	actions := map[string]plan.ResourceAction{}
	for _, resource := range effect.Resources {
		actions[resource.Address] = resource.Action
		actions[addr.TopOf(resource.Address)] = resource.Action
	}
	for _, m := range f.Moved.Unclaimed(append(f.Stacks.Names(), f.Elsewhere...)) {
		if actions[m.From] == plan.Delete && s.Config.Declares(addr.TopOf(m.To)) {
			const message = "this would destroy %s, whose move is on record for stack %s, and no stack has that name"
			return diag.Errorf("", message, m.From, m.Stack).
				WithFix("if the stack was renamed, %s with --move %s=%s; if that is another stage, with --move OLD=NEW for this address",
					refactorFix, m.Stack, s.Name)
		}
	}
	return nil
}

func missingVariables(f Facts, _ *target.Stack, effect *plan.Effect) error {
	if effect.Counts().Destroy == 0 || !f.Request.LacksVariablesOfPlan() {
		return nil
	}
	return diag.Errorf("", "this would destroy something, and it was planned without the variables that TF_CLI_ARGS_plan gives").
		WithFix("give them in TF_CLI_ARGS_apply too, or set that to nothing if this is meant")
}
