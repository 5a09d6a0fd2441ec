package resolve

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/engine"
	"github.com/tfsynth/tfsynth/internal/project/lock"
	"github.com/tfsynth/tfsynth/pinning"
)

// coverPlatforms adds the hashes of the project's platforms to each chosen version that lacks some.
func (r *Resolver) coverPlatforms(ctx context.Context, answers []Answer) error {
	if len(r.project.Pinning.Platforms) == 0 {
		return nil
	}
	covered := map[engine.Release]lock.Entry{}
	for i, a := range answers {
		if a.Chosen.Version.IsZero() {
			continue
		}
		release := engine.Release{Provider: a.Provider, Version: a.Chosen.Version}
		if _, done := covered[release]; !done {
			entry, err := r.cover(ctx, release, a.Chosen)
			if err != nil {
				return err
			}
			covered[release] = entry
		}
		answers[i].Chosen = covered[release]
	}
	return nil
}

func hasHashes(entries []lock.Entry, v pinning.Version) bool {
	return slices.ContainsFunc(entries, func(e lock.Entry) bool { return e.Version == v && len(e.Hashes) > 0 })
}

func (r *Resolver) cover(ctx context.Context, release engine.Release, entry lock.Entry) (lock.Entry, error) {
	missing := slices.Clone(r.project.Pinning.Platforms)
	// The record counts only while the hashes that it speaks of are still in the lock.
	if hasHashes(r.old.All(release.Provider), release.Version) {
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
