package synth

import (
	"cmp"
	"context"
	"io"
	"time"

	"github.com/tfsynth/tfsynth/internal/command/deploy"
	"github.com/tfsynth/tfsynth/internal/command/deploy/request"
)

// DeployOptions is what [Plan], [Apply], [Destroy] and [Outputs] take beside [Options]. Most stand for the flag of their name.
type DeployOptions struct {
	// Approve is asked about each stack's plan before it is applied, one at a time. Without it a change needs AutoApprove, or a PlanFile.
	Approve     func(ctx context.Context, question string, planned DeployedStack) bool
	AutoApprove bool
	// PlanFile is where Plan saves its plans, and what Apply or Destroy carries out.
	PlanFile string

	// ChangedSince is a file that `tfsynth list --json` has written.
	ChangedSince                     string
	WithDependencies, WithDependents bool
	IgnoreMissingDependencies        bool

	Targets, Replace []string
	RefreshOnly      bool
	// Destroy has Plan show what Destroy would do.
	Destroy bool

	SkipSynth                 bool
	BackendConfig             []string
	MigrateState, Reconfigure bool
	LockTimeout               time.Duration
	// Parallelism is how many stacks run side by side: 4 if it is 0, and all if it is less. EngineParallelism is the engine's own.
	Parallelism, EngineParallelism int

	// Stream receives the engine's text, in colour if Color is set. It may be nil.
	Stream io.Writer
	Color  bool
	// Brief spares the runs of the engine that only fill in each stack's Changes, Resources and Outputs.
	Brief bool
}

// Plan synthesizes, and shows what Apply would change. A stack that reads another is planned against that one's planned outputs.
// If it gets as far as the stacks it returns a result, also with an error, as the others here do.
func Plan(ctx context.Context, options Options, how DeployOptions) (*Deployment, error) {
	job := how.job(options)
	job.Summary = options.Summary
	return deploymentOf(job.Deploy(ctx, request.Plan))
}

// Apply plans each stack, has that approved, and applies exactly it.
func Apply(ctx context.Context, options Options, how DeployOptions) (*Deployment, error) {
	return deploymentOf(how.job(options).Deploy(ctx, request.Apply))
}

// Destroy is Apply for a plan to destroy everything, in the reverse order. Of several stacks it must be told which, if only as "*".
func Destroy(ctx context.Context, options Options, how DeployOptions) (*Deployment, error) {
	return deploymentOf(how.job(options).Deploy(ctx, request.Destroy))
}

// Outputs reads those in the stacks' states.
func Outputs(ctx context.Context, options Options, how DeployOptions) (*Deployment, error) {
	how.PlanFile = ""
	return deploymentOf(how.job(options).Deploy(ctx, request.Output))
}

func init() {
	deploy.JobOf = func(options, how any) deploy.Job { return how.(DeployOptions).job(options.(Options)) }
}

func (how DeployOptions) job(options Options) deploy.Job {
	job := deploy.Job{
		Settings:  options.settings(options.Dir, newLog(options)),
		Synthesis: options.internal(),
		Options: request.Options{
			Environment:       request.Environment{BackendConfig: how.BackendConfig},
			Stacks:            options.Stacks,
			WithDependencies:  how.WithDependencies,
			WithDependents:    how.WithDependents,
			ChangedSince:      how.ChangedSince,
			SavedPlan:         how.PlanFile,
			SkippedSynth:      how.SkipSynth,
			MigrateState:      how.MigrateState,
			Reconfigure:       how.Reconfigure,
			LockTimeout:       how.LockTimeout,
			Targets:           how.Targets,
			Replace:           how.Replace,
			RefreshOnly:       how.RefreshOnly,
			Destroying:        how.Destroy,
			Parallelism:       cmp.Or(how.Parallelism, deploy.StacksAtOnce),
			EngineParallelism: how.EngineParallelism,
			AutoApprove:       how.AutoApprove,
			IgnoreMissing:     how.IgnoreMissingDependencies,
			WantOutputs:       !how.Brief,
			WantChanges:       !how.Brief,
			Stream:            cmp.Or(how.Stream, io.Discard),
			Color:             how.Color,
		},
	}
	job.Synthesis.Stacks = nil // the chosen ones need the others' files too
	if how.Approve != nil {
		job.Approve = func(ctx context.Context, question string, planned deploy.Report) bool {
			return how.Approve(ctx, question, deployedStack(planned))
		}
	}
	return job
}
