package deploy

import (
	"slices"

	"github.com/tfsynth/tfsynth/internal/command/deploy/graph"
	"github.com/tfsynth/tfsynth/internal/command/deploy/guard"
	"github.com/tfsynth/tfsynth/internal/command/deploy/plan"
	"github.com/tfsynth/tfsynth/internal/command/deploy/target"
	"github.com/tfsynth/tfsynth/internal/engine"
	"github.com/tfsynth/tfsynth/internal/lang/summary"
	"github.com/tfsynth/tfsynth/internal/sys/secret"
)

// outcome is what a stack's step came to.
type outcome struct {
	stack  *target.Stack
	status Status
	detail string
	// isPlanned says that the engine has made a whole plan. Effect is nil if what that does is not known.
	isPlanned bool
	effect    *plan.Effect
	review    guard.Review
	// isPreview says that the plan was made in a copy, against what its producers' plans will give.
	isPreview bool
	// planned is what it does to the outputs, if any stack of the run reads those. IsFirst says that the state held nothing.
	planned plan.Outputs
	isFirst bool
	// plannedSecrets are in those outputs, or in those of a plan before it.
	plannedSecrets secret.Values
	// mayBeAhead says of a stack that is left out that its readers may lag behind its last apply.
	mayBeAhead bool
	// described is its plan for the report, and saved what the saved plan is to hold of it.
	described []string
	saved     *savedStack
	// outputs are those in the state.
	outputs map[string]engine.Output
}

// mayChange reports whether a reader of some outputs may find others after the stack's apply than before it.
func (o outcome) mayChange(read []string) bool {
	return o.isFirst || !o.hasSettled(read) || o.planned.ChangeAny(read)
}

// hasSettled reports whether the plan says what becomes of some outputs. That of a waiting stack is only a part.
func (o outcome) hasSettled(read []string) bool {
	if o.planned == nil || o.status != Waiting {
		return o.planned != nil
	}
	for name := range o.stack.Config.Outputs {
		isRead := slices.Contains(read, name) || slices.Contains(read, summary.EveryOutput)
		if _, isPlanned := o.planned[name]; isRead && !isPlanned {
			return false
		}
	}
	return true
}

// outcomes are those of the stacks that a step has waited for, by name.
type outcomes map[string]outcome

// having returns those that have ended in one of some ways, as the graph takes them.
func (all outcomes) having(statuses ...Status) graph.Pending {
	pending := graph.Pending{}
	for name, o := range all {
		if slices.Contains(statuses, o.status) {
			pending[name] = o.mayChange
		}
	}
	return pending
}
