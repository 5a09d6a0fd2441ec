package deploy

import (
	"context"
	"errors"
	"io"
	"maps"
	"slices"
	"time"

	"github.com/tfsynth/tfsynth/internal/base/diag"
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
	// given is what all copies of a stack have alike, and first what the first baselines hand on to their readers.
	given map[string]preview.Given
	first outcomes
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

// Trials plans some stacks, and those that they read, under the versions that the output has, which are given for all.
// It fails unless each can be planned. The caller must close the result, also after an error.
func (j Job) Trials(
	ctx context.Context, co *checkout.Checkout, stacks map[string]bool, locked map[string]preview.Versions,
) (*Trials, error) {
	t := &Trials{finish: func() {}, locked: locked, baselines: map[string]baseline{}, given: map[string]preview.Given{}, first: outcomes{}}
	if err := t.open(ctx, j, co, stacks); err != nil {
		return t, err
	}
	needed := t.Graph.Read(stacks)
	if len(needed) > len(stacks) {
		t.finish()
		if err := t.open(ctx, j, co, needed); err != nil {
			return t, err
		}
	}
	waves := map[int][]string{}
	for _, name := range slices.Sorted(maps.Keys(needed)) {
		if err := t.stepOf(name).begin(); err != nil {
			return t, diag.Locate(t.folders.Named(name).Where(), err)
		}
		waves[t.Graph.Wave(name)] = append(waves[t.Graph.Wave(name)], name)
	}
	now := time.Now()
	for _, wave := range slices.Sorted(maps.Keys(waves)) {
		if err := t.planFirst(ctx, waves[wave], now); err != nil {
			return t, err
		}
	}
	return t, nil
}

func (t *Trials) open(ctx context.Context, j Job, co *checkout.Checkout, stacks map[string]bool) error {
	o := j.optionsIn(co)
	o.Stacks = slices.Sorted(maps.Keys(stacks))
	r, err := request.ToProve(o)
	if err != nil {
		return err
	}
	l, err := load(ctx, co, r)
	if err != nil {
		return err
	}
	t.finish = l.finish
	l.job = j
	t.planner = plan.Planner{Request: r, Screen: screen.New(io.Discard, co.Log, nil), Records: co.Records(), Scratch: co.Engine.Scratch}
	t.prepared, err = l.prepare(ctx)
	return err
}

// planFirst takes stacks whose producers have been planned. Each is previewed against those plans, as `plan` would have it.
func (t *Trials) planFirst(ctx context.Context, stacks []string, now time.Time) error {
	for _, name := range stacks {
		s := t.stepOf(name)
		reads, obstacle := s.plannedReads(s.awaited())
		if obstacle != "" {
			return diag.Errorf(s.folder.Where(), "cannot be previewed, so nothing is proved and nothing has moved: %s", obstacle).
				WithFix("apply %s first", producersOf(s.awaited()))
		}
		t.given[name] = preview.Given{Reads: reads, Time: now}
	}
	if err := t.planLocked(ctx, stacks); err != nil {
		return err
	}
	for _, name := range stacks {
		if t.Graph.HasReader(name) {
			o := outcome{status: Changes, planned: t.baselines[name].PlannedOutputs(), plannedSecrets: secret.Values{}}
			o.isFirst = !t.IsDeployed(name)
			o.planned.AddSecrets(o.plannedSecrets)
			t.first[name] = o
		}
	}
	return nil
}

// Close removes what the trials have left in the output folder.
func (t *Trials) Close() { t.finish() }

// IsDeployed reports whether a stack's state holds anything.
func (t *Trials) IsDeployed(stack string) bool {
	snapshot, unreadable := t.states.Of(stack)
	return unreadable != nil || !snapshot.Empty()
}

func (t *Trials) stepOf(stack string) step {
	return step{prepared: t.prepared, folder: t.folders.Named(stack), earlier: t.first}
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
