package deploy

import (
	"context"
	"io"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/command/deploy/backend"
	"github.com/tfsynth/tfsynth/internal/command/deploy/plan"
	"github.com/tfsynth/tfsynth/internal/command/deploy/request"
	"github.com/tfsynth/tfsynth/internal/command/deploy/screen"
	"github.com/tfsynth/tfsynth/internal/command/deploy/target"
	"github.com/tfsynth/tfsynth/internal/engine"
	"github.com/tfsynth/tfsynth/internal/pipeline/refactor"
	"github.com/tfsynth/tfsynth/internal/project/state"
	"github.com/tfsynth/tfsynth/internal/sys/secret"
)

// step is one stack's part in a run.
type step struct {
	*prepared
	folder  backend.Folder
	earlier outcomes
	planner plan.Planner
	screen  *screen.Screen
}

// eachStack does work for the chosen stacks. An error fails one stack, and skips those that come after it.
func (p *prepared) eachStack(ctx context.Context, work func(step, context.Context) (outcome, error)) []outcome {
	shown := screen.New(p.Request.Stream, p.co.Log, p.Graph.Turns.Names())
	planner := plan.Planner{Request: p.Request, Screen: shown, Records: p.co.Records(), Scratch: p.co.Engine.Scratch}
	return schedule(ctx, p.Request, p.Graph, func(stack *target.Stack, earlier outcomes) outcome {
		s := step{prepared: p, folder: p.folders.Named(stack.Name), earlier: earlier, planner: planner, screen: shown}
		o, err := s.take(ctx, work)
		o.plannedSecrets = s.plannedSecrets(o)
		switch {
		case ctx.Err() != nil && (err != nil || !o.status.OK()):
			o.status = Interrupted
		case err != nil:
			o.status = Failed
			o.detail = diag.Flatten(err)[0].Message
			shown.Report(diag.Locate(stack.Where(), err))
		}
		return o
	})
}

func (s step) take(ctx context.Context, work func(step, context.Context) (outcome, error)) (_ outcome, err error) {
	if s.folder.StandsBy {
		isAffected, mayBeAhead := s.isAffected()
		if !isAffected {
			return outcome{status: leftOut, mayBeAhead: mayBeAhead}, nil
		}
		if s, err = s.wake(ctx); err != nil {
			return outcome{}, err
		}
	}
	if err := s.begin(); err != nil {
		return outcome{}, err
	}
	return work(s, ctx)
}

func (s step) begin() error {
	if s.folder.InitErr != nil || s.Request.Action == request.Output {
		return s.folder.InitErr
	}
	if err := s.folder.CheckNotVanished(s.states); err != nil {
		return err
	}
	return addMovesInInstances(s.co, s.Moved, s.folder.Stack, s.states)
}

// act carries out the request's action.
func (s step) act(ctx context.Context) (outcome, error) {
	switch {
	case s.Request.Action == request.Output:
		return s.output(ctx)
	case s.Request.Saves():
		return s.showAndSave(ctx)
	case s.Request.Action == request.Plan:
		_, o, err := s.showAndDescribe(ctx)
		return o, err
	case s.Request.Action == request.Destroy:
		return s.change(ctx)
	}
	if err := s.backends.CheckStateInOutput(s.folder.Stack); err != nil {
		return outcome{}, err
	}
	o, err := s.change(ctx)
	if err == nil && o.status.OK() && s.Request.WantOutputs {
		o.outputs, err = s.folder.Session.Outputs(ctx)
	}
	return o, err
}

func (s step) showAndDescribe(ctx context.Context) (plan.Planned, outcome, error) {
	planned, o, err := s.show(ctx)
	switch {
	case s.job.Summary == nil:
	case o.status == Failed:
		hide := s.secrets().Hider()
		o.detail = hide(o.detail)
		for _, line := range planned.Failure.Places() {
			o.described = append(o.described, "! "+hide(secret.InText(line)))
		}
	case o.effect != nil && planned.Shown != nil:
		o.described = plan.Describe(planned.Shown, s.Request.RefreshOnly, s.secrets())
	}
	return planned, o, err
}

func (s step) output(ctx context.Context) (outcome, error) {
	outputs, err := s.folder.Session.Outputs(ctx)
	if err == nil && len(outputs) == 0 {
		err = s.folder.CheckNotVanished(s.states)
	}
	return outcome{status: Read, outputs: outputs}, err
}

// plan returns a plan, and the outcome if nothing is done with it. Given are the moves that the user has named.
func (s step) plan(ctx context.Context, to io.Writer, given []refactor.Move) (plan.Planned, outcome, error) {
	if s.Request.Destroying {
		// With nothing left in it, planning would only fail on reading producers that are gone.
		if snapshot, err := s.states.Of(s.folder.Name); err != nil || snapshot.Empty() {
			nothing := plan.Planned{Said: plan.Said{Detail: "nothing to destroy"}, Effect: plan.NoEffect()}
			return nothing, outcome{status: Unchanged, detail: nothing.Detail, effect: nothing.Effect}, err
		}
	}
	planned, err := s.planner.Plan(ctx, s.folder, s.need(), to)
	if err != nil {
		return planned, outcome{status: Failed, detail: planned.Detail}, err
	}
	return s.judge(ctx, planned, given)
}

// judge reads as much of a plan as the guards, the stack's readers and the user need.
func (s step) judge(ctx context.Context, planned plan.Planned, given []refactor.Move) (_ plan.Planned, o outcome, err error) {
	o = outcome{status: Failed, detail: planned.Detail}
	isStillWanted := s.reviewed != nil && s.wantsEffect()
	if planned.HasChanges && planned.Effect == nil && (isStillWanted || s.mayLeaveBehind(planned)) {
		if planned, err = s.planner.Read(ctx, s.folder, planned); err != nil {
			return planned, o, err
		}
	}
	if s.hasReader() {
		if o.planned, err = s.planner.Outputs(ctx, s.folder, planned); err != nil {
			return planned, o, err
		}
		snapshot, unreadable := s.states.Of(s.folder.Name)
		o.isFirst = unreadable == nil && snapshot.Empty()
	}
	o.review = s.Review(s.folder.Stack, planned, given)
	if planned.Failed {
		return planned, o, nil
	}
	o.isPlanned = true
	o.effect = planned.Effect
	o.status = Unchanged
	if planned.HasChanges {
		o.status = Changes
	}
	return planned, o, nil
}

func (s step) mayLeaveBehind(planned plan.Planned) bool {
	return s.MayLeaveBehind(s.folder.Stack) && !engine.KeepsEveryAddress(planned.File)
}

// hasReader reports whether another stack's step depends on what the plan does to the outputs.
func (s step) hasReader() bool {
	return (s.Request.Action == request.Plan || s.Request.ChangedSince != "") && s.Graph.HasReader(s.folder.Name)
}

func (s step) wantsEffect() bool {
	r := s.Request
	isPlannedAgain := s.reviewed != nil && !s.fits[s.folder.Name]
	isAskedFor := r.WantChanges || r.Saves() || s.job.Summary != nil
	return isAskedFor || isPlannedAgain || r.RefreshOnly || r.IsNarrowed() || len(r.Replace) > 0 || r.LacksVariablesOfPlan()
}

func (s step) need() plan.Need {
	switch {
	case s.wantsEffect():
		return plan.NeedsEffect
	case s.Request.Action != request.Plan || s.hasReader() || s.folder.IsCopy:
		return plan.NeedsFile
	case s.folder.Place.Type == state.Cloud:
		return plan.NeedsText // there a saved plan is a run that waits to be applied, not a speculative one
	case len(s.awaited()) > 0 || s.MayLeaveBehind(s.folder.Stack):
		return plan.NeedsFile
	}
	return plan.NeedsText
}
