package deploy

import (
	"context"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/command/deploy/backend"
	"github.com/tfsynth/tfsynth/internal/command/deploy/plan"
	"github.com/tfsynth/tfsynth/internal/command/deploy/request"
	"github.com/tfsynth/tfsynth/internal/command/deploy/screen"
	"github.com/tfsynth/tfsynth/internal/command/deploy/target"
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
	shown := screen.New(p.Request.Stream, p.co.Log, p.Graph.MayRun.Names())
	planner := plan.Planner{Request: p.Request, Screen: shown, Records: p.co.Records(), Scratch: p.co.Engine.Scratch}
	return schedule(ctx, p.Request, p.Graph, func(stack *target.Stack, earlier outcomes) outcome {
		s := step{prepared: p, folder: p.folders.Named(stack.Name), earlier: earlier, planner: planner, screen: shown}
		o, err := s.take(ctx, work)
		o.plannedSecrets = earlier.plannedSecrets()
		o.planned.AddSecrets(o.plannedSecrets)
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

func (s step) output(ctx context.Context) (outcome, error) {
	outputs, err := s.folder.Session.Outputs(ctx)
	if err == nil && len(outputs) == 0 {
		err = s.folder.CheckNotVanished(s.states)
	}
	return outcome{status: Read, outputs: outputs}, err
}
