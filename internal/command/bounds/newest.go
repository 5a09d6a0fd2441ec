package bounds

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tfsynth/tfsynth/internal/engine/registry"
	"github.com/tfsynth/tfsynth/internal/pipeline/require"
	"github.com/tfsynth/tfsynth/pinning"
)

// Upper is the answer to how new a release may be.
type Upper struct {
	Bound
	// Ceilings are the terms that exclude the answer.
	Ceilings require.Terms
	// Refusing is the first release that refuses, with all its complaints. It has no version if there is none.
	Refusing Trial
	// Ahead names the subjects that start from a release past the answer, and were not asked about it.
	Ahead []string
}

// Newest tries the newest release, and if that refuses bisects down to one that accepts.
func (q Question) Newest(ctx context.Context, judge Judge) (Upper, error) {
	s, err := q.newSearch(ctx, judge, UntilRefused)
	if err != nil {
		return Upper{}, err
	}
	if err := s.anchorAll(ctx); err != nil {
		return Upper{}, err
	}
	asked := func(v pinning.Version) []Subject {
		return slices.DeleteFunc(slices.Clone(s.Subjects), func(subject Subject) bool { return s.startOf(subject).Compare(v) > 0 })
	}
	start, _ := s.starts()
	newer := s.where(func(v pinning.Version) bool { return v.Compare(start) > 0 })
	newest, err := s.topDown(start, newer, func(v pinning.Version) (Trial, error) { return s.try(ctx, v, asked(v)) })
	if err != nil {
		return Upper{}, err
	}
	u := Upper{Bound: s.bound(newest, true, len(newer)+1), Ceilings: s.ceilings(newest)}
	for _, subject := range s.Subjects {
		if s.startOf(subject).Compare(newest) > 0 {
			u.Ahead = append(u.Ahead, subject.Name)
		}
	}
	if i := slices.IndexFunc(u.Trials, func(t Trial) bool { return t.Verdict == Refused && t.Version.Compare(newest) > 0 }); i >= 0 {
		v := u.Trials[i].Version
		u.Refusing, err = judge.Try(ctx, q.Provider, registry.ProviderVersion{Version: v, Here: true}, asked(v), Everything)
	}
	return u, err
}

// topDown spares the bisection if the newest release that can be tried accepts.
func (s *search) topDown(start pinning.Version, newer []pinning.Version, try tryRelease) (pinning.Version, error) {
	for len(newer) > 0 && !s.hasRefused(newer[len(newer)-1]) {
		trial, err := try(newer[len(newer)-1])
		if err != nil || trial.Verdict == Accepted {
			return trial.Version, err
		}
		if trial.Verdict == Skipped {
			newer = newer[:len(newer)-1]
		}
	}
	return s.bisect(start, newer, try)
}

// ceilings returns the terms that exclude a release for any reason but their floor.
func (s *search) ceilings(v pinning.Version) (terms require.Terms) {
	older := s.where(func(other pinning.Version) bool { return other.Compare(v) < 0 })
	for _, subject := range s.Subjects {
		for _, t := range s.termsOf(subject) {
			isKnown := slices.ContainsFunc(terms, func(known require.Term) bool { return known.Origin == t.Origin })
			isAbove := withoutCeiling(t.Constraint).Allows(v) || slices.ContainsFunc(older, t.Constraint.Allows)
			if !t.Constraint.Allows(v) && isAbove && !isKnown {
				terms = append(terms, t)
			}
		}
	}
	return terms
}

// CheckCeiling tries each subject with the newest release that it admits and that can be tried.
func (q Question) CheckCeiling(ctx context.Context, judge Judge) (Upper, error) {
	s, err := q.newSearch(ctx, judge, Everything)
	if err != nil {
		return Upper{}, err
	}
	descending := slices.Clone(s.releases)
	slices.Reverse(descending)
	b, _, err := s.check(ctx, descending)
	u := Upper{Bound: b}
	if !b.Holds {
		u.Refusing = s.trials[b.Version]
	}
	return u, err
}

// Limit is the first version that a ceiling should exclude.
func (u Upper) Limit() pinning.Version {
	if !u.Refusing.Version.IsZero() {
		return u.Refusing.Version
	}
	text, _, _ := strings.Cut(u.Version.String(), ".")
	major, _ := strconv.ParseUint(text, 10, 64)
	next, _ := pinning.ParseVersion(fmt.Sprintf("%d.0.0", major+1))
	return next
}

// Deprecated lists what the answer deprecates.
func (u Upper) Deprecated() []Complaint {
	i := slices.IndexFunc(u.Trials, func(t Trial) bool { return t.Version == u.Version })
	return slices.DeleteFunc(slices.Clone(u.Trials[i].Complaints), Complaint.refuses)
}
