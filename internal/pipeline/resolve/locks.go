package resolve

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/tfsynth/tfsynth/internal/lang/addr"
	"github.com/tfsynth/tfsynth/internal/pipeline/require"
	"github.com/tfsynth/tfsynth/internal/project/lock"
	"github.com/tfsynth/tfsynth/pinning"
)

// A run sees only some of a project's stacks: another stage or another app has others. So the next locks are the old ones
// with this run's answers entered, and what the run does not use stays until it is pruned.

// lockProviders answers the needs, and returns the locks that result. Bound are the providers that have bindings,
// and prune selects those whose absent users do not count.
func (r *Resolver) lockProviders(ctx context.Context, open, bound []Answer, prune Selector) ([]Answer, lock.State, error) {
	answers, err := r.choose(ctx, open)
	if err != nil {
		return nil, lock.State{}, err
	}
	if err := r.coverPlatforms(ctx, answers); err != nil {
		return nil, lock.State{}, err
	}
	byProvider := map[addr.Provider][]Answer{}
	for _, a := range answers {
		if !a.Chosen.Version.IsZero() {
			byProvider[a.Provider] = append(byProvider[a.Provider], a)
		}
	}
	next := recorder{r, r.old.Clone()}
	for _, p := range addr.SortedProviders(byProvider) {
		pruned := slices.ContainsFunc(byProvider[p], func(a Answer) bool { return prune.Matches(a.candidate()) })
		next.enter(p, byProvider[p], bound, pruned)
	}
	maps.DeleteFunc(next.Providers, func(_ string, entries lock.Entries) bool { return len(entries) == 0 })
	return answers, next.State, nil
}

// recorder is the next locks, while they are worked out.
type recorder struct {
	*Resolver
	lock.State
}

func (r recorder) enter(p addr.Provider, answers, bound []Answer, pruned bool) {
	var ordinary, forced []Answer
	for _, a := range answers {
		if r.isOrdinary(a) {
			ordinary = append(ordinary, a)
		} else {
			forced = append(forced, a)
		}
	}
	if shared := r.sharedEntry(p, ordinary, pruned); !shared.Version.IsZero() {
		r.set(sharedKey, p, shared)
	}
	for _, a := range ordinary {
		// An entry of its own that the shared one has caught up with stays, or a run without this stack would outdate the locks.
		unchanged := r.old.Providers[a.ownKey()].Find(p).Version == a.Chosen.Version && !a.Upgraded
		otherwise := r.Shared.Find(p)
		if a.stageKey != "" {
			otherwise = r.For(a.Stack, p)
		}
		if a.Stack != "" && (a.Chosen.Version != otherwise.Version || unchanged) {
			r.set(a.ownKey(), p, a.Chosen)
		} else {
			r.unset(a.ownKey(), p)
		}
	}
	if len(ordinary) > 0 && len(bound) > 0 {
		r.enterBindings(p, ordinary, bound, pruned)
	}
	for _, a := range forced {
		switch {
		case r.has(a.overrideKey(), a.Provider) || a.Chosen.Version != r.For(a.Stack, p).Version:
			r.set(a.overrideKey(), p, a.Chosen)
		case r.Providers[a.Stack].Find(p).Version.IsZero():
			r.set(sharedKey, p, a.Chosen) // the same version, perhaps with the hashes of another engine
		default:
			r.set(a.Stack, p, a.Chosen)
		}
	}
	if pruned {
		delete(r.Ceilings, p.Short())
	}
	r.keepUnderCeilings(p, answers)
	r.noteCeilings(p, answers)
	r.spreadHashes(p, answers)
}

// sharedKey stands for the shared entries, among the keys of tfsynth's own lock.
const sharedKey = ""

func (r recorder) table(key string) lock.Entries {
	if key == sharedKey {
		return r.Shared
	}
	if r.Providers[key] == nil {
		r.Providers[key] = lock.Entries{}
	}
	return r.Providers[key]
}

func (r recorder) set(key string, p addr.Provider, entry lock.Entry) {
	entries := r.table(key)
	if _, had := entries[p]; !had {
		maps.DeleteFunc(entries, func(other addr.Provider, _ lock.Entry) bool { return r.replaces(p, other) })
	}
	entries[p] = entry
}

func (r recorder) unset(key string, p addr.Provider) {
	maps.DeleteFunc(r.Providers[key], func(other addr.Provider, _ lock.Entry) bool { return other == p || r.replaces(p, other) })
}

// replaces reports whether other is what p was called before the engine changed.
func (r recorder) replaces(p, other addr.Provider) bool {
	return p.Host == r.engine.Host() && other.Short() == p.Short()
}

// isOrdinary reports whether an answer would be the same without its override, if it has one. That is so where the newest
// version was due and the override has no ceiling, and where a first lock adopts what the engine had chosen from a range.
func (r *Resolver) isOrdinary(a Answer) bool {
	if a.overrideKey() == "" {
		return true
	}
	if r.has(a.overrideKey(), a.Provider) || !a.suitsDeclarations() {
		return false
	}
	first := len(r.old.All(a.Provider)) == 0
	forced := a.Forced.Constraint()
	if first && a.Previous.Version == a.Chosen.Version {
		return forced.Exact().IsZero()
	}
	return (first || a.Upgraded) && !forced.HasCeiling()
}

func (a Answer) suitsDeclarations() bool {
	return len(a.Outranked) == 0 || a.Outranked.Constraint().Allows(a.Chosen.Version)
}

// sharedEntry returns the old one, unless the stacks have all left it for a reason that holds for absent stacks too.
func (r *Resolver) sharedEntry(p addr.Provider, answers []Answer, pruned bool) lock.Entry {
	old := r.old.Shared.Find(p)
	var movers []Answer
	for _, a := range answers {
		switch {
		case a.Chosen.Version == old.Version && a.suitsDeclarations():
			return a.Chosen
		case old.Version.IsZero() || pruned || a.suitsDeclarations() && r.movesShared(a, old.Version):
			movers = append(movers, a)
		}
	}
	if len(movers) > 0 {
		return mostFitting(movers).Chosen
	}
	for _, a := range answers {
		if a.Chosen.Version == old.Version {
			return a.Chosen
		}
	}
	return lock.Entry{}
}

func (r *Resolver) movesShared(a Answer, from pinning.Version) bool {
	wasApart := a.stageKey != "" && len(r.old.Constrained(a.Stack, a.Provider)) > 0
	usedShared := !wasApart && !r.has(cmp.Or(a.Stack, lock.BindingsKey), a.Provider)
	if usedShared && a.Upgraded && (a.Chosen.Version.Compare(from) > 0 || !a.promoted.Version.IsZero()) {
		return true
	}
	if declared := r.project.ProviderFor("", a.Provider, from); declared != nil && !declared.Constraint.Allows(from) {
		return true
	}
	// New bindings are the whole app's. But a stack that the last run did not have may be another app's.
	last := r.installed.Stacks()
	bound := a.Terms.From(require.Bindings)
	return len(bound) > 0 && usedShared && (len(last) == 0 || slices.Contains(last, a.Stack))
}

// mostFitting prefers the bindings' version, then one that the declarations allow, the one that most stacks use, and the newest.
func mostFitting(answers []Answer) Answer {
	users := map[pinning.Version]int{}
	for _, a := range answers {
		users[a.Chosen.Version]++
	}
	rank := func(a Answer) []int {
		return []int{count(a.Stack == ""), count(a.suitsDeclarations()), users[a.Chosen.Version]}
	}
	return slices.MaxFunc(answers, func(a, b Answer) int {
		return cmp.Or(slices.Compare(rank(a), rank(b)), a.Chosen.Version.Compare(b.Chosen.Version))
	})
}

// spreadHashes gives every entry of a version the same hashes, and records which platforms those cover.
func (r recorder) spreadHashes(p addr.Provider, answers []Answer) {
	chosen := map[pinning.Version]lock.Entry{}
	for _, a := range answers {
		chosen[a.Chosen.Version] = a.Chosen
		if platforms := r.project.Pinning.Platforms; len(platforms) > 0 {
			if r.Platforms[p] == nil {
				r.Platforms[p] = map[pinning.Version][]string{}
			}
			r.Platforms[p][a.Chosen.Version] = platforms
		}
	}
	for _, entries := range r.Tables() {
		if entry, has := entries[p]; has {
			entries[p] = entry.Merge(chosen[entry.Version])
		}
	}
	for other := range r.Platforms {
		if other.Short() == p.Short() {
			r.forgetPlatforms(other)
		}
	}
}

// forgetPlatforms drops the record of each version whose hashes are gone.
func (r recorder) forgetPlatforms(p addr.Provider) {
	entries := r.All(p)
	maps.DeleteFunc(r.Platforms[p], func(v pinning.Version, _ []string) bool { return !hasHashes(entries, v) })
	if len(r.Platforms[p]) == 0 {
		delete(r.Platforms, p)
	}
}

func count(b bool) int {
	if b {
		return 1
	}
	return 0
}
