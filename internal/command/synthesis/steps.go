package synthesis

import (
	"context"
	"slices"

	"github.com/tfsynth/tfsynth/internal/pipeline/resolve"
	"github.com/tfsynth/tfsynth/internal/project/lock"
	"github.com/tfsynth/tfsynth/pinning"
)

// Steps has, for each subject in use, the releases that lead to its newest, in order. One that does not move has none.
// One that can only go all the way has a single step, with no version.
type Steps map[resolve.Subject][]pinning.Version

var allTheWay = pinning.Version{}

func (steps Steps) add(s resolve.Subject, more ...pinning.Version) {
	steps[s] = slices.Compact(slices.SortedFunc(slices.Values(append(more, steps[s]...)), pinning.Version.Compare))
}

// way is that of one use of a subject.
type way struct {
	resolve.Subject
	from, to  lock.Revision
	allowed   pinning.Constraint
	isOneStep bool
	published func() ([]pinning.Version, error)
}

// waysIn leaves out what is new.
func waysIn(ctx context.Context, parts []part) (ways []way) {
	for _, p := range parts {
		for _, a := range p.solution.All.Providers {
			ways = append(ways, way{
				Subject:   a.Subject(),
				from:      lock.Revision{Version: a.Previous.Version},
				to:        lock.Revision{Version: a.Chosen.Version},
				allowed:   a.Terms.Constraint(),
				isOneStep: p.From != "",
				published: func() ([]pinning.Version, error) { return resolve.Available(ctx, p.registry, a.Provider) },
			})
		}
		for _, a := range p.solution.All.Modules {
			published := func() ([]pinning.Version, error) {
				client, err := p.registry()
				if err != nil {
					return nil, err
				}
				return client.ModuleVersions(ctx, a.Module)
			}
			ways = append(ways, way{
				Subject:   a.Subject(),
				from:      a.Previous,
				to:        a.Chosen,
				allowed:   a.Terms.Constraint(),
				isOneStep: p.From != "" || !a.Module.IsRegistry(),
				published: published,
			})
		}
	}
	return slices.DeleteFunc(ways, func(w way) bool { return w.from.IsZero() })
}

// upTo has releases that the constraint refuses too, since it may come from a module that is held back.
func (w way) upTo(last pinning.Version, published []pinning.Version) []pinning.Version {
	between := slices.DeleteFunc(slices.Clone(published), func(v pinning.Version) bool {
		return v.Compare(w.from.Version) <= 0 || v.Compare(last) >= 0 || v.IsPrerelease()
	})
	return append(between, last)
}

// stepsTo takes releases that cannot be listed for none.
func stepsTo(ctx context.Context, newest []part) Steps {
	steps := Steps{}
	for _, w := range waysIn(ctx, newest) {
		switch {
		case w.from.Is(w.to):
			steps.add(w.Subject)
		case w.isOneStep:
			steps.add(w.Subject, allTheWay)
		default:
			published, _ := w.published()
			steps.add(w.Subject, w.upTo(w.to.Version, published)...)
		}
	}
	return steps
}

// stepsBeyond has only the lists of releases to go by, and is nil if one cannot be had.
func stepsBeyond(ctx context.Context, locked []part) Steps {
	steps := Steps{}
	for _, w := range waysIn(ctx, locked) {
		if w.isOneStep {
			steps.add(w.Subject, allTheWay)
			continue
		}
		published, err := w.published()
		if err != nil {
			return nil
		}
		steps.add(w.Subject)
		if newest := w.allowed.Select(published); newest.Compare(w.from.Version) > 0 {
			steps.add(w.Subject, w.upTo(newest, published)...)
		}
	}
	return steps
}
