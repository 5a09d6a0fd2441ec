package deploy

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/command/deploy/backend"
	"github.com/tfsynth/tfsynth/internal/command/deploy/guard"
	"github.com/tfsynth/tfsynth/internal/command/deploy/plan"
	"github.com/tfsynth/tfsynth/internal/command/deploy/request"
	"github.com/tfsynth/tfsynth/internal/command/deploy/screen"
	"github.com/tfsynth/tfsynth/internal/command/deploy/target"
	"github.com/tfsynth/tfsynth/internal/pipeline/refactor"
	"github.com/tfsynth/tfsynth/internal/project/state"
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
	shown := screen.New(p.Request.Stream, p.co.Log, p.Graph.Order.Names())
	planner := plan.Planner{Request: p.Request, Screen: shown, Records: p.co.Records(), Scratch: p.co.Engine.Scratch}
	return schedule(ctx, p.Request, p.Graph, func(stack *target.Stack, earlier outcomes) (o outcome) {
		s := step{prepared: p, folder: p.folders.Named(stack.Name), earlier: earlier, planner: planner, screen: shown}
		err := s.begin()
		if err == nil {
			o, err = work(s, ctx)
		}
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
	if s.Request.Destroying {
		// With nothing left in it, planning would only fail on reading producers that are gone.
		if snapshot, err := s.states.Of(s.folder.Name); err != nil {
			return outcome{}, err
		} else if snapshot.Empty() {
			return outcome{status: Unchanged, detail: "nothing to destroy", effect: plan.NoEffect()}, nil
		}
	}
	switch s.Request.Action {
	case request.Output:
		return s.output(ctx)
	case request.Plan:
		_, o, err := s.show(ctx)
		return o, err
	case request.Destroy:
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

// plan returns a plan, and the outcome if nothing is done with it. Given are the moves that the user has named.
func (s step) plan(ctx context.Context, to io.Writer, given []refactor.Move) (plan.Planned, outcome, error) {
	planned, err := s.planner.Plan(ctx, s.folder, s.wantsEffect(), to)
	if err == nil && planned.HasChanges && planned.Effect == nil && s.MayLeaveBehind(s.folder.Stack) {
		planned, err = s.planner.Read(ctx, s.folder, planned)
	}
	o := outcome{status: Failed, detail: planned.Detail}
	if err == nil && s.Request.Action == request.Plan && s.Graph.HasChosenReader(s.folder.Name) {
		o.planned, err = s.planner.Outputs(ctx, s.folder, planned)
		snapshot, unreadable := s.states.Of(s.folder.Name)
		o.isFirst = unreadable == nil && snapshot.Empty()
	}
	if err != nil {
		return planned, o, err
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

func (s step) wantsEffect() bool {
	r := s.Request
	// In HCP Terraform a plan is saved only if it is to be read.
	hasReader := r.Action == request.Plan && s.folder.Place.Type == state.Cloud && s.Graph.HasChosenReader(s.folder.Name)
	return hasReader || r.WantChanges || r.RefreshOnly || r.IsNarrowed() || len(r.Replace) > 0 || r.LacksVariablesOfPlan()
}

// change plans a stack, asks, and applies that plan.
func (s step) change(ctx context.Context) (outcome, error) {
	// A plan that is to be approved is held back and shown whole, not mixed with other stacks' lines.
	var held bytes.Buffer
	var to io.Writer = s.screen
	if !s.Request.AutoApprove {
		to = &held
		s.screen.Show(s.screen.Line(s.folder.Name, "Planning..."))
	}
	planned, o, err := s.plan(ctx, to, nil)
	defer os.Remove(planned.File)
	if o.status != Changes {
		s.screen.Show(held.Bytes())
	}
	switch {
	case err != nil:
		return o, err
	case planned.Failed:
		return o, s.explainFailure(planned)
	case !planned.HasChanges:
		applied, err := s.planner.WriteState(ctx, s.folder, planned)
		return o.after(applied, Unchanged), err
	}
	if err := guard.BeforeApply(s.Facts, s.folder.Stack, o.review, planned.Effect); err != nil {
		return o, err
	}
	if planned.File == "" {
		const message = "its backend cannot save a plan, so applying plans again, and applies what that finds"
		s.screen.Report(diag.Warningf(s.folder.Where(), message))
	}
	if !s.Request.AutoApprove && !s.isApproved(ctx, held.Bytes(), o.review) {
		o.status = Declined
		return o, nil
	}
	if err := s.backends.Memory.Suspect(s.folder.Name, o.review.Suspects); err != nil {
		return o, err
	}
	applied, err := s.planner.Apply(ctx, s.folder, planned)
	if s.Request.Action == request.Destroy {
		return o.after(applied, Destroyed), err
	}
	return o.after(applied, Applied), err
}

func (o outcome) after(applied plan.Applied, success Status) outcome {
	o.detail = applied.Detail
	o.status = success
	if applied.Failed {
		o.status = Failed
	}
	return o
}

func (s step) isApproved(ctx context.Context, shown []byte, review guard.Review) bool {
	verb := "Apply"
	if s.Request.Action == request.Destroy {
		verb = "Destroy"
	}
	title := s.folder.Name
	if s.folder.Workspace != state.DefaultWorkspace {
		title += " in workspace " + s.folder.Workspace
	}
	if name := s.co.Environment.Name; name != "" {
		title = s.folder.Name + " in environment " + name
	}
	question := fmt.Sprintf("%s stack %s as planned above?", verb, title)
	notices := slices.Concat(s.goneNotices(s.gone...), s.Notices(s.folder.Stack, review, s.arrivals[s.folder.Name]))
	return s.screen.Ask(ctx, shown, notices, func() bool { return s.Request.Approve(ctx, question) })
}
