package resolve

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/diag"
	"github.com/tfsynth/tfsynth/internal/engine"
	"github.com/tfsynth/tfsynth/internal/lock"
)

// withPlatforms adds the hashes of the project's platforms to each chosen version that lacks some.
func (r *Resolver) withPlatforms(ctx context.Context, answers []Answer) ([]Answer, error) {
	if len(r.project.Pinning.Platforms) == 0 {
		return answers, nil
	}
	answers = slices.Clone(answers)
	covered := map[engine.Release]lock.Entry{}
	for i, a := range answers {
		if a.Chosen.Version.IsZero() {
			continue
		}
		if _, done := covered[a.release()]; !done {
			entry, err := r.cover(ctx, a.release(), a.Chosen)
			if err != nil {
				return nil, err
			}
			covered[a.release()] = entry
		}
		answers[i].Chosen = covered[a.release()]
	}
	return answers, nil
}

func (r *Resolver) cover(ctx context.Context, release engine.Release, entry lock.Entry) (lock.Entry, error) {
	missing := slices.Clone(r.project.Pinning.Platforms)
	// The record counts only while the hashes that it speaks of are still in the lock.
	hasHashes := func(e lock.Entry) bool { return e.Version == release.Version && len(e.Hashes) > 0 }
	if slices.ContainsFunc(r.old.All(release.Provider), hasHashes) {
		missing = slices.DeleteFunc(missing, func(platform string) bool {
			return slices.Contains(r.old.Platforms[release.Provider][release.Version], platform)
		})
	}
	if len(missing) == 0 {
		return entry, nil
	}
	defer r.engine.Step("Locking %s for %s", release, strings.Join(missing, ", "))()
	entry, err := r.engine.LockPlatforms(ctx, release.Provider, entry, missing)
	if failure, ok := errors.AsType[*engine.Failure](err); ok {
		err = diag.Errorf("", "cannot lock %s for %s", release, strings.Join(missing, ", ")).WithDetail(failure.Output).
			WithFix("add the missing package to the mirror, or remove that platform from pinning.platforms")
	}
	return entry, err
}
