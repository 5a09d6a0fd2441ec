package request

import (
	"context"
	"io"
	"time"

	"github.com/tfsynth/tfsynth/internal/lang/config"
	"github.com/tfsynth/tfsynth/internal/pipeline/checkout"
	"github.com/tfsynth/tfsynth/internal/sys/environ"
)

// Action is what to do with each stack.
type Action string

// The actions.
const (
	Plan    Action = "plan"
	Apply   Action = "apply"
	Destroy Action = "destroy"
	Output  Action = "output"
	List    Action = "list"
	Exec    Action = "exec"
)

// Environment is what makes one deployment of some stacks differ from another. It outranks the one in the project file.
type Environment struct {
	// Workspace is empty for the one that each stack's folder has selected.
	Workspace      string
	Vars, VarFiles []string
	// BackendConfig holds KEY=VALUE pairs and files.
	BackendConfig []string
	// Env has the user's arguments for the engine, and the settings that backends take from variables. The checkout must have the same.
	Env environ.Vars
}

// Options are what the user asks for. Relative paths start where the project was opened.
type Options struct {
	Environment
	Stacks []string
	// WithDependencies and WithDependents add the stacks that those need, and that need those.
	WithDependencies, WithDependents bool
	// ChangedSince is a file with an earlier list of stacks. Those that are as they were then run only if a plan affects them.
	ChangedSince string
	// SavedPlan is the file that a plan writes, or that an apply or a destroy carries out.
	SavedPlan string
	// SkippedSynth says that the output is as an earlier run has left it.
	SkippedSynth bool
	// MigrateState and Reconfigure are the two ways on from a changed backend: with the state, or without it.
	MigrateState, Reconfigure bool
	// LockTimeout is how long to wait for a state that someone has locked.
	LockTimeout time.Duration

	Targets, Replace []string
	RefreshOnly      bool
	// Destroying plans to destroy everything. The action Destroy implies it.
	Destroying bool
	// Parallelism is how many stacks run side by side; below 1 there is no limit. EngineParallelism is the engine's own, or 0.
	Parallelism, EngineParallelism int
	AutoApprove, IgnoreMissing     bool
	// WantOutputs reads each stack's outputs after an apply, WantChanges what each plan does, and WantDigests each listed stack's inputs.
	WantOutputs, WantChanges, WantDigests bool

	// CanAsk says that there is someone to approve a plan.
	CanAsk bool
	// Configurations returns, by stack, the Terraform files that the app gives another environment.
	// If it is nil, that environment's output is taken as it is.
	Configurations func(context.Context, *checkout.Checkout) (map[string][]config.File, error)
	// Stream receives the engine's output.
	Stream io.Writer
	Color  bool
}
