// Package guard holds the reasons to stop a run before it does what the user has most likely not meant. It does no I/O.
//
// A guard is a function that returns the refusal, or nil. Most are listed in the file for the moment at which they run:
// stacks.go before any init, neighbours.go before the first plan, and apply.go between a stack's plan and its apply.
// Package deploy calls the others itself, such as Rivals and Crossings.
package guard

import (
	"github.com/tfsynth/tfsynth/internal/command/deploy/graph"
	"github.com/tfsynth/tfsynth/internal/command/deploy/request"
	"github.com/tfsynth/tfsynth/internal/command/deploy/target"
	"github.com/tfsynth/tfsynth/internal/lang/summary"
	"github.com/tfsynth/tfsynth/internal/pipeline/refactor"
	"github.com/tfsynth/tfsynth/internal/project"
	"github.com/tfsynth/tfsynth/internal/project/state"
)

// Facts are what is known once the stacks are initialised.
type Facts struct {
	Request request.Request
	Project *project.Project
	// IsInEnvironment says that the run is in one, and Elsewhere names the stacks that the others are known to have.
	IsInEnvironment bool
	Elsewhere       []string
	Moved           *refactor.Record
	Stacks          target.Stacks
	Graph           graph.Graph
	// InitFailed has the stacks that will not be planned.
	InitFailed map[string]bool
	// StateOf returns a stack's state as it was before this run.
	StateOf func(stack string) (state.Snapshot, error)
	// UnclaimedFiles returns what the project includes for stacks that do not exist.
	UnclaimedFiles func(project.Roster) map[project.Include]*summary.Module
}

// Roster has the stacks' names, and those that they have had.
func (f Facts) Roster() project.Roster {
	return project.Roster{Names: f.Stacks.Names(), Former: f.Moved.FormerNames()}
}

const refactorFix = "run `tfsynth refactor`"

// destroyCommand destroys something that a stack no longer declares, and that its readers therefore cannot need.
func (f Facts) destroyCommand(s *target.Stack, address string) string {
	command := "tfsynth destroy " + s.Name + " --target " + address
	if len(f.Graph.Consumers(s.Name)) > 0 {
		command += " --ignore-missing-stack-dependencies"
	}
	return command
}
