package deploy

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/command/deploy/request"
	"github.com/tfsynth/tfsynth/internal/command/deploy/saved"
	"github.com/tfsynth/tfsynth/internal/command/synthesis"
	"github.com/tfsynth/tfsynth/internal/lang/config"
	"github.com/tfsynth/tfsynth/internal/pipeline/checkout"
	"github.com/tfsynth/tfsynth/internal/project"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
	"github.com/tfsynth/tfsynth/internal/sys/owned"
	"github.com/tfsynth/tfsynth/internal/sys/proc"
)

// StacksAtOnce is how many run side by side, unless the user says.
const StacksAtOnce = 4

// Job is work on a project's output, which is brought up to date first.
type Job struct {
	Settings  checkout.Settings
	Synthesis synthesis.Options
	// Options lack what the others have: the variables, and all that depends on the environment.
	Options request.Options
	// Approve is asked about each plan that needs it. It is nil if nobody can be.
	Approve func(ctx context.Context, question string, planned Report) bool
	// Summary, if set, receives a plan as Markdown, also one that has failed.
	Summary io.Writer
}

// JobOf makes one of a synth.Options and a synth.DeployOptions. Package synth sets it, since its own API must not name a Job.
var JobOf func(options, how any) Job

// Ask makes the request for one environment.
type Ask func(*checkout.Checkout, request.Options) (request.Request, error)

// Within does work in each environment of the run once the outputs are up to date. No other run gets between the two.
func (j Job) Within(ctx context.Context, ask Ask, work func(*checkout.Checkout, request.Request) error) error {
	return checkout.Within(ctx, j.Settings, func(all []*checkout.Checkout) (err error) {
		requests := make([]request.Request, len(all))
		for i, co := range all {
			if requests[i], err = ask(co, j.optionsIn(co)); err != nil {
				return err
			}
		}
		if err := j.synthesize(ctx, all); err != nil {
			return proc.OrInterrupted(ctx, err)
		}
		for i, co := range all {
			if err := work(co, requests[i]); err != nil {
				return co.Log.Locate(err)
			}
		}
		return nil
	})
}

func (j Job) optionsIn(co *checkout.Checkout) request.Options {
	o := j.Options
	o.Vars = j.Synthesis.Vars
	o.VarFiles = j.Synthesis.VarFiles
	o.CanAsk = j.Approve != nil
	o.Env = co.Engine.Env
	o.Workspace = o.Env.Get(project.WorkspaceVariable)
	if !o.SkippedSynth {
		o.Configurations = func(ctx context.Context, other *checkout.Checkout) (map[string][]config.File, error) {
			return synthesis.Configurations(ctx, co, other, j.Synthesis)
		}
	}
	return o
}

func (j Job) synthesize(ctx context.Context, all []*checkout.Checkout) error {
	if j.Options.SkippedSynth {
		return nil
	}
	outcomes, err := synthesis.Run(ctx, all, j.Synthesis)
	if err != nil {
		return err
	}
	return synthesis.Reread(all, outcomes)
}

// Deploy carries out a plan, an apply, a destroy or an output. If it gets as far as the stacks, it returns a result, also with an error.
func (j Job) Deploy(ctx context.Context, action request.Action) (result *Result, err error) {
	if j.Synthesis.Check {
		return nil, diag.Errorf("", "%s needs the output written, so it cannot go with Check", action).
			WithFix("set Frozen to keep the locks")
	}
	j.Settings.NeedsOne = true
	ask := func(_ *checkout.Checkout, o request.Options) (request.Request, error) { return request.New(action, o) }
	var reviewed *saved.Plan
	switch name := j.Options.SavedPlan; {
	case name == "":
	case action == request.Plan:
		err = j.clearSavedPlan()
	default:
		if reviewed, err = saved.Read(j.path(name), name); err == nil {
			j, ask = j.carryingOut(action, reviewed)
		}
	}
	if err == nil {
		err = j.Within(ctx, ask, func(co *checkout.Checkout, r request.Request) (err error) {
			result, err = j.run(ctx, co, r, reviewed)
			return err
		})
	}
	if j.Summary != nil {
		_, unwritten := io.WriteString(j.Summary, reportOf(result, err).Markdown())
		err = errors.Join(err, unwritten)
	}
	return result, err
}

func (j Job) path(name string) string { return fsutil.Abs(cmp.Or(j.Settings.Dir, "."), name) }

// clearSavedPlan removes an earlier one, which must not pass for the result of a run that fails.
func (j Job) clearSavedPlan() error {
	name := j.Options.SavedPlan
	path := j.path(name)
	kind := owned.Result{Noun: "saved plan", Flag: "--out", Is: saved.Is}
	if err := kind.Check(path, name, j.Synthesis.Force); err != nil {
		return err
	}
	switch info, err := os.Stat(path); {
	case err != nil:
		return nil //nolint:nilerr // there is none
	case !info.Mode().IsRegular():
		return diag.Errorf(name, "is no plain file, so it cannot be kept private").WithFix("give --out another")
	}
	return os.Remove(path)
}

// carryingOut returns the job with what the plan was given, as far as it is given nothing else.
func (j Job) carryingOut(action request.Action, file *saved.Plan) (Job, Ask) {
	if j.Settings.Environment == "" && j.Settings.Env.Get(project.EnvironmentVariable) == "" {
		j.Settings.Environment = file.Environment
	}
	if len(j.Synthesis.Context) == 0 {
		j.Synthesis.Context = file.Context
	}
	j.Settings.Planned = file.Variables()
	return j, func(co *checkout.Checkout, o request.Options) (request.Request, error) {
		if err := checkJob(co, file, o.SavedPlan); err != nil {
			return request.Request{}, err
		}
		return request.ToCarryOut(action, o, file.Names(), file.Scope, file.Partials())
	}
}
