// Package request joins the user's flags with what TF_CLI_ARGS says to the engine, so that the same order and checks hold for both.
// It does no I/O.
package request

import (
	"slices"
	"time"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/engine"
	"github.com/tfsynth/tfsynth/internal/project/state"
)

// Request is checked options. Every stage of a run reads it, and none changes it.
type Request struct {
	Options
	Action Action
	// Command is the engine's that the run stands for, and Arguments what the user adds to it, less what has become options.
	Command   string
	Arguments engine.Arguments
	// Assignments are the -var and -var-file arguments of all the commands that the run stands for.
	Assignments engine.Arguments
	Init        Init
	// DetailedExitCode says that TF_CLI_ARGS asks for one.
	DetailedExitCode bool
	// Comparing says that plans are only looked through for moves.
	Comparing bool
	// Proving says that plans are only compared with each other. Such a run writes no state, and takes no lock on one.
	Proving bool
	// Reviewed is set while a saved plan is carried out. It has, by stack, the backend's settings that were given for that.
	Reviewed map[string]*jsondoc.Node
}

// Init is what the user asks of init.
type Init struct {
	// Arguments lack the flags that tfsynth stands in for. The engine's own migration would copy over whatever the new backend holds.
	Arguments engine.Arguments
	// BackendConfig is that of TF_CLI_ARGS, whose paths start in each stack's folder.
	BackendConfig []string
	Course        Course
}

// Upgrades reports whether init is to disregard the lock.
func (i Init) Upgrades() bool {
	upgrade, _ := i.Arguments.TakeSwitch("upgrade")
	return upgrade
}

// Course is what to do about a backend that has changed.
type Course int

// The courses.
const (
	Stop Course = iota
	Migrate
	Reconfigure
)

// New makes the request for any action but Exec. An apply that is told to destroy comes out as Destroy.
func New(action Action, o Options) (Request, error) {
	r, err := standingFor(action, string(action), o)
	if err != nil || action == Output || action == List {
		return r, err
	}
	r.Targets = slices.Concat(r.takeValues("target"), r.Targets)
	r.Replace = slices.Concat(r.takeValues("replace"), r.Replace)
	r.RefreshOnly = r.takeSwitch("refresh-only") || r.RefreshOnly
	r.Destroying = r.takeSwitch("destroy") || r.Destroying || action == Destroy
	if action == Plan {
		r.DetailedExitCode = r.takeSwitch("detailed-exitcode")
	} else {
		r.AutoApprove = r.takeSwitch("auto-approve") || r.AutoApprove
	}
	if action == Apply && r.Destroying {
		r.Action = Destroy
	}
	return r, r.check()
}

// ToExec makes the request to run one of the engine's commands as it is.
func ToExec(command string, o Options) (Request, error) { return standingFor(Exec, command, o) }

// ToCompare makes the request for plans that show what has moved.
func ToCompare(o Options) (Request, error) {
	r, err := standingFor(Plan, string(Plan), o)
	r.Arguments = r.Arguments.ForAnyPlan()
	r.Comparing = true
	r.WantChanges = true
	return r, err
}

// ToProve makes the request for plans that show what other versions would change.
func ToProve(o Options) (Request, error) {
	r, err := standingFor(Plan, string(Plan), o)
	_, r.Arguments = r.Arguments.ForAnyPlan().TakeSwitch("lock")
	_, r.Init.Arguments = r.Init.Arguments.TakeSwitch("upgrade")
	r.Init.Course = Stop
	r.Proving = true
	return r, err
}

func standingFor(action Action, command string, o Options) (r Request, err error) {
	r = Request{Options: o, Action: action, Command: command}
	if action != Output && action != List {
		if r.Arguments, err = engine.ArgumentsIn(o.Env, command); err != nil {
			return r, err
		}
	}
	if timeouts := r.takeValues("lock-timeout"); len(timeouts) > 0 && r.LockTimeout == 0 {
		if r.LockTimeout, err = time.ParseDuration(timeouts[len(timeouts)-1]); err != nil {
			return r, diag.Errorf("$TF_CLI_ARGS", "-lock-timeout is not a duration").WithFix("write it like -lock-timeout=90s")
		}
	}
	commands := []string{"init", "plan", command}
	if r.StandsForAChange() {
		commands = []string{"init", command}
	}
	if r.Assignments, err = engine.AssignmentsIn(o.Env, commands...); err != nil && action != List {
		return r, err
	}
	r.Init, err = initOf(o)
	return r, err
}

func initOf(o Options) (Init, error) {
	arguments, err := engine.ArgumentsIn(o.Env, "init")
	if err != nil {
		return Init{}, err
	}
	settings, arguments := arguments.Take("backend-config")
	migrate, arguments := arguments.TakeSwitch("migrate-state", "force-copy")
	reconfigure, arguments := arguments.TakeSwitch("reconfigure")
	init := Init{Arguments: arguments, BackendConfig: settings}
	switch {
	case o.MigrateState, migrate && !o.Reconfigure:
		init.Course = Migrate
	case o.Reconfigure, reconfigure:
		init.Course = Reconfigure
	}
	return init, nil
}

func (r *Request) takeValues(flag string) (values []string) {
	values, r.Arguments = r.Arguments.Take(flag)
	return values
}

func (r *Request) takeSwitch(flag string) (on bool) {
	on, r.Arguments = r.Arguments.TakeSwitch(flag)
	return on
}

func (r Request) check() error {
	switch {
	case r.Action != Plan && !r.AutoApprove && !r.CanAsk:
		return diag.Errorf("", "%s asks for approval, but standard input is not a terminal", r.Action).
			WithFix("pass --auto-approve, or --plan with a plan that was reviewed; in Go, set DeployOptions.Approve")
	case r.RefreshOnly && len(r.Replace) > 0:
		return diag.Errorf("", "--refresh-only changes no resource, so it cannot go with --replace")
	case r.Destroying && (r.RefreshOnly || len(r.Replace) > 0):
		return diag.Errorf("", "a destroy cannot go with --refresh-only or --replace")
	case slices.Contains(r.Addresses(), ""):
		return diag.Errorf("", "--target and --replace need an address, such as aws_instance.web")
	case r.MigrateState && r.Reconfigure:
		return diag.Errorf("", "--migrate-state moves a state and --reconfigure leaves it, so they cannot go together")
	case r.Destroying && r.ChangedSince != "":
		return diag.Errorf("", "a destroy cannot go with --changed-since").WithFix("name the stacks")
	case r.EngineParallelism < -1: // which is CDKTF's default
		return diag.Errorf("--terraform-parallelism", "must be 1 or more")
	case r.LockTimeout < 0:
		return diag.Errorf("--lock-timeout", "cannot be negative")
	}
	return nil
}

// StandsForAChange holds for an apply or a destroy, also through Exec.
func (r Request) StandsForAChange() bool {
	return r.Command == string(Apply) || r.Command == string(Destroy)
}

// Saves reports whether the plans go into a file.
func (r Request) Saves() bool { return r.Action == Plan && r.SavedPlan != "" }

// Addresses are those that the user has named.
func (r Request) Addresses() []string { return slices.Concat(r.Targets, r.Replace) }

// IsNarrowed reports whether plans leave resources out.
func (r Request) IsNarrowed() bool { return len(r.Targets) > 0 || r.Arguments.Narrows() }

// CourseFor returns the course for one stack. Only a chosen one's state is ever moved or given up.
func (r Request) CourseFor(chosen bool) Course {
	if !chosen {
		return Stop
	}
	return r.Init.Course
}

// LockArguments say how long the engine is to wait for the lock of a state in some place.
func (r Request) LockArguments(place state.Place) []string {
	if r.Proving {
		return []string{"-lock=false"}
	}
	timeout := r.LockTimeout
	if timeout == 0 && place.Type == state.Postgres {
		// To lock any state, it takes one on the whole database for a moment. By itself it tries once, and in this time five times.
		timeout = 16 * time.Second
	}
	if timeout == 0 {
		return nil
	}
	return []string{"-lock-timeout=" + timeout.String()}
}

// PlanFile is where the user has the engine save a plan, from the stack's folder, or "".
func (r Request) PlanFile() string {
	files, _ := r.Arguments.Take("out")
	if len(files) == 0 || r.Action != Plan {
		return ""
	}
	return files[len(files)-1]
}

// HasOnlyArgumentsForPlan holds for a change beside TF_CLI_ARGS_plan, which whoever sees the engine's plan may expect to count.
// It does not, as it does not for the engine. Setting the command's own variable, even to nothing, says that this is known.
func (r Request) HasOnlyArgumentsForPlan() bool {
	_, hasOwn := r.Env.Lookup("TF_CLI_ARGS_" + r.Command)
	return r.StandsForAChange() && r.Env.Get("TF_CLI_ARGS_plan") != "" && !hasOwn && r.Reviewed == nil
}

// LacksVariablesOfPlan reports whether an apply that nobody reviews goes without variables which a plan would have had.
func (r Request) LacksVariablesOfPlan() bool {
	if r.Action != Apply || !r.AutoApprove || !r.HasOnlyArgumentsForPlan() {
		return false
	}
	ofPlan, _ := engine.AssignmentsIn(r.Env, "plan") // if they cannot be read, no plan has had them
	own, _ := r.Arguments.TakeVariables()
	return len(ofPlan) > len(own)
}
