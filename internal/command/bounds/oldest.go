package bounds

import (
	"context"
	"fmt"
	"slices"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/pipeline/require"
	"github.com/tfsynth/tfsynth/pinning"
)

// Oldest bisects the releases up to the newest that a subject starts from.
// It assumes that those which accept have none between them that refuses.
func (q Question) Oldest(ctx context.Context, judge Judge) (Bound, error) {
	s, err := q.newSearch(ctx, judge, UntilRefused)
	if err != nil {
		return Bound{}, err
	}
	if q.Subjects[0].Set.Stack == "" {
		err = s.anchorAll(ctx)
	} else {
		err = s.requireLocked(ctx)
	}
	if err != nil {
		return Bound{}, err
	}
	_, start := s.starts()
	older := s.where(func(v pinning.Version) bool { return v.Compare(start) < 0 })
	slices.Reverse(older)
	oldest, err := s.bisect(start, older, func(v pinning.Version) (Trial, error) { return s.tryWithinChildren(ctx, v) })
	return s.bound(oldest, true, len(older)+1), err
}

// starts returns the ends of the range of releases that the subjects start from.
func (q Question) starts() (oldest, newest pinning.Version) {
	var all []pinning.Version
	for _, s := range q.Subjects {
		all = append(all, q.startOf(s))
	}
	return slices.MinFunc(all, pinning.Version.Compare), slices.MaxFunc(all, pinning.Version.Compare)
}

func (s *search) requireLocked(ctx context.Context) error {
	_, locked := s.starts()
	trial, err := s.tryWithinChildren(ctx, locked)
	if err != nil || trial.Verdict == Accepted {
		return err
	}
	return diag.Errorf("", "there is nothing to search from: the locked %s %s %s", s.Provider.Short(), locked, trial.Reason).
		WithFix("make `tfsynth validate` pass first; `tfsynth newest` looks for a release that accepts the stacks")
}

// tryWithinChildren takes a child module's floor for a refusal, and leaves out a subject whose child's ceiling is lower.
func (s *search) tryWithinChildren(ctx context.Context, v pinning.Version) (Trial, error) {
	var asked []Subject
	for _, subject := range s.Subjects {
		terms := s.termsOf(subject).From(require.ChildModule)
		i := slices.IndexFunc(terms, func(t require.Term) bool { return !t.Constraint.IsZero() && !withoutCeiling(t.Constraint).Allows(v) })
		switch order := v.Compare(s.startOf(subject)); {
		case i >= 0 && order < 0 && s.isHere[v]:
			s.trials[v] = Trial{
				Version: v,
				Verdict: Refused,
				Reason:  fmt.Sprintf("is outside %q, which %s requires", terms[i].Constraint, terms[i].Origin),
			}
			return s.trials[v], nil
		case order <= 0 || terms.Constraint().Allows(v):
			asked = append(asked, subject)
		}
	}
	return s.try(ctx, v, asked)
}

func withoutCeiling(c pinning.Constraint) pinning.Constraint {
	floor, _ := pinning.Parse(pinning.Provider, c.WithoutCeiling()) // none gives the zero value
	return floor
}

// CheckFloor tries each subject with the oldest release that it admits and that can be tried.
func (q Question) CheckFloor(ctx context.Context, judge Judge) (Bound, error) {
	s, err := q.newSearch(ctx, judge, UntilRefused)
	if err != nil {
		return Bound{}, err
	}
	_, start := s.starts()
	b, tried, err := s.check(ctx, s.where(func(v pinning.Version) bool { return v.Compare(start) <= 0 }))
	if err != nil || !b.Holds || s.isComplete {
		return b, err
	}
	for _, subject := range q.Subjects {
		terms := q.termsOf(subject).Without(require.Bindings)
		if floor, v := terms.Constraint().Floor(), tried[subject.Name]; !floor.IsZero() && s.admitsBelow(terms.Constraint(), v) {
			const message = "the lower bound of %s is not proved for %s: " +
				"what it admits between %s and %s is not in the mirror, and could not be tried"
			return Bound{}, diag.Errorf("", message,
				q.Provider.Short(), subject.Name, floor, v).
				WithDetail(terms.String()).WithFix("add those releases to the mirror, or make the lower bound %q", ">= "+v.String())
		}
	}
	return b, nil
}
