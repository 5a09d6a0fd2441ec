package deploy

import (
	"io"
	"os"
	"slices"
	"time"

	"github.com/tfsynth/tfsynth/internal/console"
	"github.com/tfsynth/tfsynth/internal/diag"
	"github.com/tfsynth/tfsynth/internal/engine"
)

// Options shape a run. Relative paths start where the workspace does.
type Options struct {
	Stacks         []string
	Vars, VarFiles []string
	// SkippedSynth says that the output is as an earlier run has left it.
	SkippedSynth bool
	// BackendConfig holds KEY=VALUE pairs and files.
	BackendConfig []string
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
	// WantOutputs reads each stack's outputs after an apply, and WantChanges what each plan does.
	WantOutputs, WantChanges bool

	Stream  io.Writer // for the engine's output
	NoColor bool

	// command is the engine's that the run stands for, and arguments what the user has the engine add to it, less what Settle has taken.
	command   string
	arguments engine.Arguments
}

// Settle takes in what TF_CLI_ARGS says to the engine's command of an action's name, as if flags had said it, so that
// the same order and checks hold. It returns the action that this comes to, and refuses what cannot work.
func (o *Options) Settle(action Action) (Action, error) {
	if action == Output {
		return action, nil
	}
	if err := o.standFor(string(action)); err != nil {
		return action, err
	}
	o.takeValues("target", &o.Targets)
	o.takeValues("replace", &o.Replace)
	o.takeSwitch("refresh-only", &o.RefreshOnly)
	o.takeSwitch("destroy", &o.Destroying)
	if action != Plan {
		o.takeSwitch("auto-approve", &o.AutoApprove)
	}
	if action == Destroy || action == Apply && o.Destroying {
		action = Destroy
		o.Destroying = true
	}
	return action, o.check(action)
}

func (o *Options) standFor(command string) (err error) {
	o.command = command
	if o.arguments, err = engine.UserArguments(command); err != nil {
		return err
	}
	var timeouts []string
	o.takeValues("lock-timeout", &timeouts)
	if len(timeouts) == 0 || o.LockTimeout != 0 {
		return nil
	}
	if o.LockTimeout, err = time.ParseDuration(timeouts[len(timeouts)-1]); err != nil {
		return diag.Errorf("$TF_CLI_ARGS", "-lock-timeout is not a duration").WithFix("write it like -lock-timeout=90s")
	}
	return nil
}

func (o *Options) takeValues(flag string, into *[]string) {
	var values []string
	values, o.arguments = o.arguments.Take(flag)
	*into = append(values, *into...)
}

func (o *Options) takeSwitch(flag string, into *bool) {
	var on bool
	on, o.arguments = o.arguments.TakeSwitch(flag)
	*into = *into || on
}

func (o *Options) check(action Action) error {
	switch {
	case action != Plan && !o.AutoApprove && !console.IsTerminal(os.Stdin):
		return diag.Errorf("", "%s asks for approval, but standard input is not a terminal", action).WithFix("pass --auto-approve")
	case o.RefreshOnly && len(o.Replace) > 0:
		return diag.Errorf("", "--refresh-only changes no resource, so it cannot go with --replace")
	case o.Destroying && (o.RefreshOnly || len(o.Replace) > 0):
		return diag.Errorf("", "a destroy cannot go with --refresh-only or --replace")
	case slices.Contains(o.Targets, "") || slices.Contains(o.Replace, ""):
		return diag.Errorf("", "--target and --replace need an address, such as aws_instance.web")
	case o.EngineParallelism < 0 && o.EngineParallelism != -1: // CDKTF's default is -1
		return diag.Errorf("--terraform-parallelism", "must be 1 or more")
	case o.LockTimeout < 0:
		return diag.Errorf("--lock-timeout", "cannot be negative")
	}
	return nil
}

func (o *Options) standsForAChange() bool {
	return o.command == string(Apply) || o.command == string(Destroy)
}

// isNarrowed reports whether plans leave resources out.
func (o *Options) isNarrowed() bool { return len(o.Targets) > 0 || o.arguments.Narrows() }

func (o *Options) lockArguments() []string {
	if o.LockTimeout == 0 {
		return nil
	}
	return []string{"-lock-timeout=" + o.LockTimeout.String()}
}
