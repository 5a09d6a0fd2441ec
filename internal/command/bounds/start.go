package bounds

import (
	"cmp"
	"context"
	"slices"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/command/validate"
	"github.com/tfsynth/tfsynth/internal/engine"
	"github.com/tfsynth/tfsynth/internal/engine/schemacache"
	"github.com/tfsynth/tfsynth/internal/lang/addr"
	"github.com/tfsynth/tfsynth/internal/pipeline/modtree"
	"github.com/tfsynth/tfsynth/internal/pipeline/require"
	"github.com/tfsynth/tfsynth/internal/pipeline/resolve"
	"github.com/tfsynth/tfsynth/internal/project/lock"
	"github.com/tfsynth/tfsynth/internal/sys/textfile"
	"github.com/tfsynth/tfsynth/pinning"
)

// ByListing returns an engine that installs no release that has been tried before. It is for a run that writes no lock.
func (j ByEngine) ByListing() resolve.Engine {
	return withoutPlatforms{resolve.Listed{Engine: j.Engine, Registry: j.Registry, Entry: entryBesideSchema}}
}

func entryBesideSchema(ctx context.Context, e *engine.Engine, r engine.Release) (lock.Entry, error) {
	entry := lock.Entry{Version: r.Version}
	release, err := schemacache.Load(ctx, e, r.Provider, entry)
	if err != nil {
		return entry, err
	}
	return entry.Merge(release.Entry), nil
}

type withoutPlatforms struct{ resolve.Listed }

func (withoutPlatforms) LockPlatforms(_ context.Context, _ addr.Provider, entry lock.Entry, _ []string) (lock.Entry, error) {
	return entry, nil
}

// OfFolder starts each provider from the release in the folder's lock, or else from the newest that is admitted, or the newest of all.
func (j ByEngine) OfFolder(ctx context.Context, f validate.HandWritten) (Subject, error) {
	terms := map[addr.Provider]require.Terms{}
	for _, m := range append([]modtree.Module{f.Module}, f.Children.All...) {
		for _, file := range m.Files {
			if err := textfile.CheckForEngine(file.Path, file.Name); err != nil {
				return Subject{}, err
			}
		}
		for _, p := range m.Set.Providers {
			terms[p.Address] = append(terms[p.Address], p.Declared...)
		}
	}
	s := Subject{Configuration: f, Name: "folder " + f.Label, Set: f.Set}
	for _, p := range addr.SortedProviders(terms) {
		answer := resolve.Answer{Need: resolve.Need{Provider: p, Terms: terms[p]}}
		if !j.Engine.InDevelopment(p) {
			available, err := resolve.Available(ctx, j.Registry, p)
			if err != nil {
				return s, diag.Locate(terms[p][0].Origin.Where, err)
			}
			all := terms[p].Constraint()
			locked := f.Lock.Entries.Find(p).Version
			if !slices.Contains(available, locked) || !all.Allows(locked) {
				locked = pinning.Version{}
			}
			answer.Chosen.Version = cmp.Or(locked, all.Select(available), withoutCeiling(all).Select(available))
			if answer.Chosen.Version.IsZero() {
				const message = "no release of %s for %s is available at or above the lower bound"
				return s, diag.Errorf(terms[p][0].Origin.Where, message, p.Short(), engine.Platform).
					WithDetail(terms[p].String()).
					WithFix("check the provider's source and constraints, and the mirrors in your CLI configuration")
			}
		}
		s.Answers.Providers = append(s.Answers.Providers, answer)
	}
	return s, nil
}
