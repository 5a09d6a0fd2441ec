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

// ByListing is an engine that selects releases from their list, and so installs none that has been tried before.
// It is for a run that writes no lock.
type ByListing struct {
	*engine.Engine
	Judge ByEngine
}

// Select leaves it to the engine to explain a constraint that nothing meets.
func (l ByListing) Select(ctx context.Context, constraints map[addr.Provider]string, locked lock.Entries) (lock.Entries, error) {
	selected := lock.Entries{}
	for p, text := range constraints {
		c, _ := pinning.Parse(pinning.Provider, text) // none gives the zero value
		available, _ := l.Judge.available(ctx, p)
		v := c.Select(available)
		if v.IsZero() {
			return l.Engine.Select(ctx, constraints, locked)
		}
		release, err := schemacache.Load(ctx, l.Engine, p, lock.Entry{Version: v})
		if err != nil {
			return l.Engine.Select(ctx, constraints, locked)
		}
		selected[p] = lock.Entry{Version: v}.Merge(release.Entry)
	}
	return selected, nil
}

// LockPlatforms has no need to download anything.
func (ByListing) LockPlatforms(_ context.Context, _ addr.Provider, entry lock.Entry, _ []string) (lock.Entry, error) {
	return entry, nil
}

// Step is silent, since Select starts no init.
func (ByListing) Step(string, ...any) (done func()) { return func() {} }

func (j ByEngine) available(ctx context.Context, p addr.Provider) (versions []pinning.Version, err error) {
	releases, err := j.Releases(ctx, p)
	for _, r := range releases {
		if r.Here {
			versions = append(versions, r.Version)
		}
	}
	return versions, err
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
			available, err := j.available(ctx, p)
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
