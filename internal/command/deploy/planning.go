package deploy

import (
	"context"
	"io"

	"github.com/tfsynth/tfsynth/internal/command/deploy/plan"
	"github.com/tfsynth/tfsynth/internal/command/deploy/request"
	"github.com/tfsynth/tfsynth/internal/engine"
	"github.com/tfsynth/tfsynth/internal/pipeline/refactor"
	"github.com/tfsynth/tfsynth/internal/project/state"
)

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
