package deploy

import (
	"context"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/command/deploy/plan"
	"github.com/tfsynth/tfsynth/internal/command/deploy/report"
	"github.com/tfsynth/tfsynth/internal/sys/secret"
)

// showAndDescribe also keeps the lines for the report, if there is to be one.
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

// reportOf takes what Deploy returns.
func reportOf(result *Result, err error) report.Plan {
	var summary report.Plan
	for _, d := range diag.Flatten(err) {
		summary.Errors = append(summary.Errors, secret.InText(strings.TrimPrefix(d.Where+": "+d.Message, ": ")))
	}
	if result == nil {
		return summary
	}
	summary.Environment = result.Environment
	summary.Notices = result.Notices
	summary.LeftOut = result.LeftOut
	summary.Gone = result.Gone
	for _, s := range result.Stacks {
		summary.Stacks = append(summary.Stacks, report.Stack{
			Name:      s.Name,
			Status:    string(s.Status),
			Detail:    s.Detail,
			IsPreview: s.Previewed,
			IsWhole:   s.Changes != nil && s.Status != Waiting,
			Resources: s.Resources,
			Lines:     s.described,
		})
	}
	return summary
}
