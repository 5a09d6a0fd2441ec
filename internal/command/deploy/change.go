package deploy

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/command/deploy/guard"
	"github.com/tfsynth/tfsynth/internal/command/deploy/plan"
	"github.com/tfsynth/tfsynth/internal/command/deploy/request"
	"github.com/tfsynth/tfsynth/internal/project/state"
)

// change plans a stack, asks, and applies that plan.
func (s step) change(ctx context.Context) (outcome, error) {
	// A plan that is to be approved is held back and shown whole, not mixed with other stacks' lines.
	var held bytes.Buffer
	var to io.Writer = s.screen
	if !s.Request.AutoApprove {
		to = &held
		s.screen.Show(s.screen.Line(s.folder.Name, "Planning..."))
	}
	planned, o, err := s.planToApply(ctx, to)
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
	if !s.Request.AutoApprove && !s.isApproved(ctx, held.Bytes(), o) {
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

func (s step) planToApply(ctx context.Context, to io.Writer) (plan.Planned, outcome, error) {
	if s.reviewed != nil {
		return s.reviewedPlan(ctx)
	}
	return s.plan(ctx, to, nil)
}

func (o outcome) after(applied plan.Applied, success Status) outcome {
	o.detail = applied.Detail
	o.status = success
	if applied.Failed {
		o.status = Failed
	}
	return o
}

func (s step) isApproved(ctx context.Context, shown []byte, o outcome) bool {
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
	notices := slices.Concat(s.goneNotices(s.gone...), s.Notices(s.folder.Stack, o.review, s.arrivals[s.folder.Name]))
	o.stack = s.folder.Stack
	return s.screen.Ask(ctx, shown, notices, func() bool { return s.job.Approve(ctx, question, o.report()) })
}
