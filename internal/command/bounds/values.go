package bounds

import (
	"context"
	"errors"
	"slices"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/command/validate"
	"github.com/tfsynth/tfsynth/internal/engine"
	"github.com/tfsynth/tfsynth/internal/engine/schemacache"
	"github.com/tfsynth/tfsynth/internal/lang/addr"
	"github.com/tfsynth/tfsynth/internal/pipeline/resolve"
	"github.com/tfsynth/tfsynth/internal/project/lock"
	"github.com/tfsynth/tfsynth/pinning"
)

// refusedValues returns what a release refuses of the values that variables lead to. A default that no release takes is one
// for callers to replace, such as an empty name, and says nothing of any release.
func (j ByEngine) refusedValues(
	ctx context.Context, p addr.Provider, v pinning.Version, s Subject,
) (problems []validate.Problem, err error) {
	verdict, err := j.valueVerdict(ctx, p, v, s)
	if err != nil {
		return nil, err
	}
	for _, refusal := range verdict.Refused {
		counts := refusal.Given
		if !counts {
			if counts, err = j.anotherTakes(ctx, p, v, s, refusal); err != nil {
				return nil, err
			}
		}
		if counts {
			problems = append(problems, refusal.Problem)
		} else {
			const message = "no release of %s was found that takes this with the variables' defaults, so those are left out here"
			j.Engine.Log.Report(diag.Warningf(refusal.Where, message, p.Short()).
				WithFix("give the variables values with --var or --var-file, to have them judged"))
		}
	}
	return problems, nil
}

func (j ByEngine) valueVerdict(ctx context.Context, p addr.Provider, v pinning.Version, s Subject) (validate.ValueVerdict, error) {
	entry := lock.Entry{Version: v}.Merge(s.Answers.Provider(p).Chosen)
	release, err := schemacache.Load(ctx, j.Engine, p, entry)
	if err != nil {
		return validate.ValueVerdict{}, err
	}
	return s.CheckValues(ctx, j.Engine, validate.Release{Provider: p, Entry: entry.Merge(release.Entry), Schema: release})
}

// anotherTakes asks the release in use, the newest that is admitted, and both ends of the list.
func (j ByEngine) anotherTakes(ctx context.Context, p addr.Provider, v pinning.Version, s Subject, refusal validate.Refusal) (bool, error) {
	available, err := resolve.Available(ctx, j.Registry, p)
	if err != nil {
		return false, err
	}
	available = slices.DeleteFunc(available, pinning.Version.IsPrerelease)
	answer := s.Answers.Provider(p)
	witnesses := []pinning.Version{answer.Chosen.Version, answer.Terms.Constraint().Select(available)}
	if len(available) > 0 {
		witnesses = append(witnesses, available[len(available)-1], available[0])
	}
	isAlike := func(other validate.Refusal) bool {
		return other.Block == refusal.Block && other.Argument == refusal.Argument
	}
	for _, witness := range witnesses {
		if witness.IsZero() || witness == v {
			continue
		}
		verdict, err := j.valueVerdict(ctx, p, witness, s)
		if failure, ok := errors.AsType[*engine.Failure](err); ok && failure.CannotRunHere() {
			continue
		}
		if err != nil || verdict.Judged[refusal.Block] && !slices.ContainsFunc(verdict.Refused, isAlike) {
			return err == nil, err
		}
	}
	return false, nil
}
