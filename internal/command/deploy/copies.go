package deploy

import (
	"cmp"
	"context"
	"errors"
	"io"
	"maps"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/command/deploy/backend"
	"github.com/tfsynth/tfsynth/internal/command/deploy/plan"
	"github.com/tfsynth/tfsynth/internal/command/deploy/preview"
	"github.com/tfsynth/tfsynth/internal/engine"
	"github.com/tfsynth/tfsynth/internal/sys/secret"
)

// copyPlan has a plan, or else a failure.
type copyPlan struct {
	plan    *engine.Plan
	failure *diag.Diagnostic
}

// planCopies starts no plan until every init has ended, so that no provider is running while the plugin cache changes.
func (t *Trials) planCopies(ctx context.Context, versions map[string]preview.Versions) (map[string]copyPlan, error) {
	names := slices.Sorted(maps.Keys(versions))
	copies := make([]backend.Folder, len(names))
	errs := make([]error, len(names))
	for i, name := range names {
		var remove func()
		copies[i], remove, errs[i] = preview.CopyWith(ctx, t.co, t.folders.Named(name), versions[name], t.given[name])
		defer remove()
	}
	made := make([]*engine.Plan, len(names))
	var planning errgroup.Group
	if t.Request.Parallelism > 0 {
		planning.SetLimit(t.Request.Parallelism)
	}
	for i := range names {
		if errs[i] == nil {
			t.Plans++
			planning.Go(func() error {
				made[i], errs[i] = t.planCopy(ctx, copies[i])
				return nil
			})
		}
	}
	_ = planning.Wait() // each has its own error
	plans := map[string]copyPlan{}
	for i, name := range names {
		plans[name] = copyPlan{plan: made[i], failure: t.stepOf(name).failureOf(errs[i])}
	}
	return plans, ctx.Err()
}

func (t *Trials) planCopy(ctx context.Context, f backend.Folder) (*engine.Plan, error) {
	planned, err := t.planner.Plan(ctx, f, plan.NeedsEffect, io.Discard)
	switch {
	case err != nil:
		return nil, err
	case planned.Failed:
		return nil, diag.Errorf("", "%s", cmp.Or(planned.Detail, "the engine has failed")).
			WithDetail(f.Session.Explain(strings.TrimSpace(planned.Failure.Output)))
	case !planned.RanHere(): // so it need not have had the copy's modules
		return nil, diag.Errorf("", "it is planned remotely").WithFix("upgrade without --prove, and read its plan there")
	case planned.Shown != nil:
		return planned.Shown, nil
	}
	return f.Session.ShowPlan(ctx, planned.File)
}

// failureOf is nil for no error.
func (s step) failureOf(err error) *diag.Diagnostic {
	if err == nil {
		return nil
	}
	hide := s.hiderForCopy()
	cause := *diag.Flatten(err)[0]
	if failure, isEngines := errors.AsType[*engine.Failure](err); isEngines && len(failure.Places()) > 0 {
		cause.Message = strings.TrimPrefix(failure.Places()[0], "Error: ")
	}
	return diag.Errorf(s.folder.Where(), "%s", hide(secret.InText(cause.Message))).WithDetail(hide(cause.Detail)).WithFix("%s", cause.Fix)
}

// hiderForCopy readies what the engine has said of a copy of the stack to be shown.
func (s *step) hiderForCopy() func(string) string {
	withoutSecrets := s.secrets().Hider()
	return func(text string) string { return withoutSecrets(preview.Unedited(text)) }
}
