package bounds

import (
	"context"
	"maps"
	"slices"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/engine/registry"
	"github.com/tfsynth/tfsynth/pinning"
)

// search tries the releases of one provider, and keeps what they said.
type search struct {
	Question
	judge Judge
	depth Depth
	listing
	// isHere holds the releases that have a package for this platform.
	isHere map[pinning.Version]bool
	trials map[pinning.Version]Trial
}

// newSearch takes the stable releases, and those that the subjects start from.
func (q Question) newSearch(ctx context.Context, judge Judge, depth Depth) (*search, error) {
	published, err := judge.Releases(ctx, q.Provider)
	s := &search{Question: q, judge: judge, depth: depth, isHere: map[pinning.Version]bool{}, trials: map[pinning.Version]Trial{}}
	for _, subject := range q.Subjects {
		s.add(q.startOf(subject), true)
	}
	for _, r := range published {
		s.isComplete = s.isComplete || r.FromRegistry
		if !r.Version.IsPrerelease() {
			s.add(r.Version, r.Here)
		}
	}
	slices.SortStableFunc(s.releases, pinning.Version.Compare)
	s.releases = slices.Compact(s.releases)
	return s, err
}

func (s *search) add(v pinning.Version, isHere bool) {
	s.releases = append(s.releases, v)
	s.isHere[v] = s.isHere[v] || isHere
}

func (s *search) where(keep func(pinning.Version) bool) []pinning.Version {
	return slices.DeleteFunc(slices.Clone(s.releases), func(v pinning.Version) bool { return !keep(v) })
}

func (s *search) hasRefused(v pinning.Version) bool { return s.trials[v].Verdict == Refused }

// try records a refusal over whatever the release has said of other subjects.
func (s *search) try(ctx context.Context, v pinning.Version, subjects []Subject) (Trial, error) {
	trial, err := s.judge.Try(ctx, s.Provider, registry.ProviderVersion{Version: v, Here: s.isHere[v]}, subjects, s.depth)
	if err == nil && !s.hasRefused(v) {
		s.trials[v] = trial
	}
	return trial, err
}

func (s *search) bound(v pinning.Version, holds bool, available int) Bound {
	inOrder := slices.SortedFunc(maps.Values(s.trials), func(a, b Trial) int { return a.Version.Compare(b.Version) })
	return Bound{Version: v, Holds: holds, Available: available, Trials: inOrder, listing: s.listing}
}

// tryRelease has the judge give its verdict on one.
type tryRelease func(pinning.Version) (Trial, error)

// bisect returns the last release that accepts, or else start. Open leads away from start, and none past a refusal is
// taken to accept. The nearest release past the answer that could be tried is always among the refused.
func (s *search) bisect(start pinning.Version, open []pinning.Version, try tryRelease) (pinning.Version, error) {
	if i := slices.IndexFunc(open, s.hasRefused); i >= 0 {
		open = open[:i]
	}
	for len(open) > 0 {
		middle := (len(open) - 1) / 2
		trial, err := try(open[middle])
		if err != nil {
			return start, err
		}
		switch trial.Verdict {
		case Accepted:
			start = trial.Version
			open = open[middle+1:]
		case Refused:
			open = open[:middle]
		case Skipped:
			open = slices.Delete(open, middle, middle+1)
		}
	}
	return start, nil
}

// check tries each subject with the first of some releases that it admits and that can be tried.
// The answer is the first that refuses, or else the first. Tried holds each subject's, by its name.
func (s *search) check(ctx context.Context, releases []pinning.Version) (_ Bound, tried map[string]pinning.Version, _ error) {
	var answer pinning.Version
	tried = map[string]pinning.Version{}
	holds := true
	open := s.Subjects
	for _, release := range releases {
		var admitting, others []Subject
		for _, subject := range open {
			if s.admitted(subject).Allows(release) || subject.Set.Stack != "" && s.startOf(subject) == release {
				admitting = append(admitting, subject)
			} else {
				others = append(others, subject)
			}
		}
		if len(admitting) == 0 {
			continue
		}
		trial, err := s.try(ctx, release, admitting)
		if err != nil {
			return Bound{}, nil, err
		}
		if trial.Verdict == Skipped {
			continue
		}
		if err := s.blame(ctx, trial, admitting); err != nil {
			return Bound{}, nil, err
		}
		for _, subject := range admitting {
			tried[subject.Name] = release
		}
		if answer.IsZero() || trial.Verdict == Refused && holds {
			answer = release
		}
		holds = holds && trial.Verdict == Accepted
		open = others
	}
	if len(open) > 0 {
		return Bound{}, nil, diag.Errorf("", "no release of %s that %s admits could be tried here", s.Provider.Short(), open[0].Name).
			WithDetail(s.termsOf(open[0]).String()).WithFix("run this without --check to look past the constraints")
	}
	return s.bound(answer, holds, len(releases)), tried, nil
}

// blame lays a refusal on its release only if some other accepts the subjects, admitted or not.
func (s *search) blame(ctx context.Context, trial Trial, subjects []Subject) error {
	if trial.Verdict != Refused {
		return nil
	}
	for _, subject := range subjects {
		aside := *s
		aside.depth = UntilRefused
		aside.trials = map[pinning.Version]Trial{}
		if _, err := aside.anchor(ctx, subject, "mend that first: no bound is to blame for what no release accepts"); err != nil {
			return err
		}
	}
	return nil
}
