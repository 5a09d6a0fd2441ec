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
	"github.com/tfsynth/tfsynth/internal/command/deploy/request"
	"github.com/tfsynth/tfsynth/internal/command/deploy/screen"
	"github.com/tfsynth/tfsynth/internal/engine"
	"github.com/tfsynth/tfsynth/internal/pipeline/checkout"
	"github.com/tfsynth/tfsynth/internal/sys/secret"
)

// Trials plans some of an environment's stacks in copies that have other versions, and compares that with what the locked ones plan.
type Trials struct {
	// Plans counts those that were made.
	Plans int

	*prepared
	finish    func()
	planner   plan.Planner
	locked    map[string]preview.Versions
	baselines map[string]baseline
}

// baseline is a stack's plan under the locked versions.
type baseline struct {
	*engine.Plan
	// unsteady has what two such plans have not had alike, as a time or a token. It is nil until there has been a second.
	unsteady map[string][]string
}

// Trial is what other versions do to a stack.
type Trial struct {
	// Unsteady are those that do not count, since the locked versions have them from plan to plan.
	Differences, Unsteady []plan.Difference
	Upgrades              []plan.SchemaUpgrade
	// Failure says why there is no plan. Its message is fit to publish.
	Failure *diag.Diagnostic
}

// Trials plans some stacks under the versions that the output has, which are given by stack. It fails unless all can be planned.
// The caller must close the result, also after an error.
func (j Job) Trials(ctx context.Context, co *checkout.Checkout, locked map[string]preview.Versions) (*Trials, error) {
	t := &Trials{finish: func() {}, locked: locked, baselines: map[string]baseline{}}
	o := j.optionsIn(co)
	o.Stacks = slices.Sorted(maps.Keys(locked))
	r, err := request.ToProve(o)
	if err != nil {
		return t, err
	}
	l, err := load(ctx, co, r)
	if err != nil {
		return t, err
	}
	t.finish = l.finish
	l.job = j
	if t.prepared, err = l.prepare(ctx); err != nil {
		return t, err
	}
	t.planner = plan.Planner{Request: r, Screen: screen.New(io.Discard, co.Log, nil), Records: co.Records(), Scratch: co.Engine.Scratch}
	for _, name := range o.Stacks {
		if err := t.stepOf(name).begin(); err != nil {
			return t, diag.Locate(t.folders.Named(name).Where(), err)
		}
	}
	return t, t.planLocked(ctx, o.Stacks)
}

// Close removes what the trials have left in the output folder.
func (t *Trials) Close() { t.finish() }

// IsDeployed reports whether a stack's state holds anything.
func (t *Trials) IsDeployed(stack string) bool {
	root := t.baselines[stack].Prior.Values.Root
	return len(root.Resources)+len(root.Children) > 0
}

func (t *Trials) stepOf(stack string) step {
	return step{prepared: t.prepared, folder: t.folders.Named(stack)}
}

// planLocked gives some stacks their baselines, or new ones.
func (t *Trials) planLocked(ctx context.Context, stacks []string) error {
	versions := maps.Clone(t.locked)
	maps.DeleteFunc(versions, func(name string, _ preview.Versions) bool { return !slices.Contains(stacks, name) })
	plans, err := t.planCopies(ctx, versions)
	errs := []error{err}
	for _, name := range slices.Sorted(maps.Keys(plans)) {
		if failure := plans[name].failure; failure != nil {
			const message = "cannot be planned under the locked versions, so nothing is proved and nothing has moved: %s"
			errs = append(errs, diag.Errorf(failure.Where, message, failure.Message).WithDetail(failure.Detail).WithFix("%s", failure.Fix))
			continue
		}
		next := baseline{Plan: plans[name].plan}
		if last, isSecond := t.baselines[name]; isSecond {
			next.unsteady = unsteadyIn(plan.Differences(last.Plan, next.Plan, t.stepOf(name).secrets()))
		}
		t.baselines[name] = next
	}
	return errors.Join(errs...)
}

func unsteadyIn(differences []plan.Difference) map[string][]string {
	unsteady := map[string][]string{}
	for _, d := range differences {
		if d.Action == d.Otherwise && !d.MayBeDrift {
			unsteady[d.Address] = d.Arguments
		}
	}
	return unsteady
}

// Try plans each stack under its versions. Where that differs for what may be another reason, the locked ones are planned again.
func (t *Trials) Try(ctx context.Context, versions map[string]preview.Versions) (map[string]Trial, error) {
	plans, err := t.planCopies(ctx, versions)
	if err != nil {
		return nil, err
	}
	var inDoubt []string
	for name, p := range plans {
		isSecond := t.baselines[name].unsteady != nil
		// Two plans within one second agree on the time, so any other value is in doubt anew.
		isInDoubt := func(d plan.Difference) bool { return !isSecond || d.MayBeDrift || d.Action == d.Otherwise }
		if slices.ContainsFunc(t.compare(name, p).Differences, isInDoubt) {
			inDoubt = append(inDoubt, name)
		}
	}
	if err := t.planLocked(ctx, inDoubt); err != nil {
		return nil, err
	}
	trials := map[string]Trial{}
	for name, p := range plans {
		trials[name] = t.compare(name, p)
	}
	return trials, nil
}

func (t *Trials) compare(stack string, p copyPlan) Trial {
	if p.failure != nil {
		return Trial{Failure: p.failure}
	}
	base := t.baselines[stack]
	trial := Trial{Upgrades: plan.SchemaUpgrades(base.Plan, p.plan)}
	for _, d := range plan.Differences(base.Plan, p.plan, t.stepOf(stack).secrets()) {
		arguments, isUnsteady := base.unsteady[d.Address]
		if isUnsteady && d.Action == d.Otherwise && slices.Equal(d.Arguments, arguments) {
			trial.Unsteady = append(trial.Unsteady, d)
		} else {
			trial.Differences = append(trial.Differences, d)
		}
	}
	return trial
}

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
		copies[i], remove, errs[i] = preview.CopyWith(ctx, t.co, t.folders.Named(name), versions[name])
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
	hide := s.secrets().Hider()
	cause := *diag.Flatten(err)[0]
	if failure, isEngines := errors.AsType[*engine.Failure](err); isEngines && len(failure.Places()) > 0 {
		cause.Message = strings.TrimPrefix(failure.Places()[0], "Error: ")
	}
	return diag.Errorf(s.folder.Where(), "%s", hide(secret.InText(cause.Message))).WithDetail(hide(cause.Detail)).WithFix("%s", cause.Fix)
}
