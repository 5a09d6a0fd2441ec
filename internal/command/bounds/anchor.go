package bounds

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/engine/registry"
	"github.com/tfsynth/tfsynth/internal/lang/addr"
	"github.com/tfsynth/tfsynth/pinning"
)

// maxProbes limits the search for any release that accepts, since a misspelt name is refused by all.
const maxProbes = 14

// anchor returns a release that accepts a subject, or else an error with a fix. Mostly it is the one that the subject starts from.
// Those below its floor come last.
func (s *search) anchor(ctx context.Context, subject Subject, fix string) (pinning.Version, error) {
	var first Trial
	floor := withoutCeiling(s.admitted(subject))
	start := s.startOf(subject)
	said := map[pinning.Version]Trial{}
	above := s.where(func(v pinning.Version) bool { return v == start || floor.Allows(v) })
	next := slices.Index(above, start)
	probes := 0
	for _, releases := range [][]pinning.Version{above, s.releases} {
		for {
			if len(said) > 0 {
				releases = slices.DeleteFunc(slices.Clone(releases), func(v pinning.Version) bool { return said[v].Verdict == Skipped })
				next = nextProbe(releases, said)
			}
			if next < 0 || probes == maxProbes {
				break
			}
			trial, err := s.try(ctx, releases[next], []Subject{subject})
			if err != nil || trial.Verdict == Accepted {
				return trial.Version, err
			}
			said[trial.Version] = trial
			if first.Verdict != Refused {
				first = trial
			}
			if trial.Verdict == Refused {
				probes++
			}
		}
	}
	return pinning.Version{}, s.noneAccepts(subject, first).WithFix("%s", fix)
}

// nextProbe returns the index of the release to try after some have refused, or -1. It starts with the newest. One that lacks
// something which the newest has is taken for too old, and any other for too new. Where that leads nowhere, it halves the widest gap.
func nextProbe(releases []pinning.Version, said map[pinning.Version]Trial) int {
	top := len(releases) - 1
	if top < 0 || said[releases[top]].Verdict == "" {
		return top
	}
	ofNewest := said[releases[top]].Complaints
	isNew := func(c Complaint) bool { return c.refuses() && !slices.Contains(ofNewest, c) }
	below := -1
	widest := 0
	middle := -1
	wasTooOld := true
	for i, release := range releases {
		trial, tried := said[release]
		if !tried {
			continue
		}
		gap := i - below - 1
		tooOld := slices.ContainsFunc(trial.Complaints, isNew)
		if gap > 0 && wasTooOld && !tooOld {
			return (below + i) / 2
		}
		if gap > widest {
			widest = gap
			middle = (below + i) / 2
		}
		below = i
		wasTooOld = tooOld
	}
	if slices.ContainsFunc(ofNewest, func(c Complaint) bool { return c.OfEngine }) {
		return -1 // its cause is hardly the provider
	}
	return middle
}

// anchorAll has each subject start from a release that accepts it.
func (s *search) anchorAll(ctx context.Context) error {
	s.Subjects = slices.Clone(s.Subjects)
	for i, subject := range s.Subjects {
		v, err := s.anchor(ctx, subject, "mend that, or set the constraint to a release that you know to work")
		if err != nil {
			return err
		}
		s.Subjects[i] = subject.with(s.Provider, v)
	}
	return nil
}

func (s *search) noneAccepts(subject Subject, first Trial) *diag.Diagnostic {
	var lines []string
	for _, c := range first.Complaints {
		if c.refuses() {
			lines = append(lines, first.Version.String()+" "+c.reason())
		}
	}
	const message = "no release of %s was found that accepts %s: %d of %d were tried"
	return diag.Errorf("", message, s.Provider.Short(), subject.Name, len(s.trials), len(s.releases)).
		WithDetail(cmp.Or(strings.Join(lines, "\n"), first.Version.String()+" "+first.Reason))
}

// WithFittingPeers has each subject's other providers start from a release whose schema suits it,
// so that the engine's complaints of them are not laid on this one.
func (q Question) WithFittingPeers(ctx context.Context, judge Judge) (Question, error) {
	q.Subjects = slices.Clone(q.Subjects)
	for i := range q.Subjects {
		for _, a := range q.Subjects[i].Answers.Providers {
			if a.Provider == q.Provider || a.Chosen.Version.IsZero() {
				continue
			}
			fitted, err := fitting(ctx, judge, a.Provider, q.Subjects[i])
			if err != nil {
				return q, err
			}
			q.Subjects[i] = fitted
		}
	}
	return q, nil
}

func fitting(ctx context.Context, judge Judge, p addr.Provider, subject Subject) (Subject, error) {
	peer := Question{Provider: p, Subjects: []Subject{subject}}
	start := registry.ProviderVersion{Version: peer.startOf(subject), Here: true}
	if trial, err := judge.Try(ctx, p, start, peer.Subjects, SchemaOnly); err != nil || trial.Verdict == Accepted {
		return subject, err
	}
	s, err := peer.newSearch(ctx, judge, SchemaOnly)
	if err != nil {
		return subject, err
	}
	err = s.anchorAll(ctx)
	return s.Subjects[0], err
}
