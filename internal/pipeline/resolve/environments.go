package resolve

import (
	"cmp"
	"slices"

	"github.com/tfsynth/tfsynth/internal/lang/addr"
	"github.com/tfsynth/tfsynth/internal/project/lock"
)

// Beside tells the resolver what the project's other environments have locked. What this one locks for the first time,
// or has to move, then goes to a version that one of them has, if any will do.
func (r *Resolver) Beside(others []lock.State) *Resolver {
	r.others = others
	return r
}

// lockedElsewhere returns the other environments' releases of a provider, the oldest first.
func (r *Resolver) lockedElsewhere(p addr.Provider) (entries []lock.Entry) {
	for _, other := range r.others {
		entries = append(entries, other.Ordinary(p)...)
	}
	slices.SortStableFunc(entries, func(a, b lock.Entry) int { return a.Version.Compare(b.Version) })
	return entries
}

// moduleElsewhere returns the oldest entry that suits a call, of those that other environments have.
func (r *Resolver) moduleElsewhere(n ModuleNeed) (oldest lock.Module) {
	for _, m := range moduleEntries(r.others, n) {
		if oldest.IsZero() || m.Compare(oldest.Revision) < 0 {
			oldest = m
		}
	}
	return oldest
}

// moduleEntries returns what a call has, or would start from, in each of some states where that suits it.
func moduleEntries(states []lock.State, n ModuleNeed) (entries []lock.Module) {
	n.outer = nil // whose inner entries are this environment's
	for _, s := range states {
		if m := indexModules(s.Modules, []ModuleNeed{n}).entryFor(n); n.takes(m.Revision) {
			entries = append(entries, m)
		}
	}
	return entries
}

// Newest returns the answers with the newest version that any environment has, and that suits them.
// All environments share one app, and so one set of bindings, which stays at those versions while they take turns.
func (a Answers) Newest(others []lock.State) Answers {
	newest := Answers{Providers: slices.Clone(a.Providers), Modules: slices.Clone(a.Modules)}
	for i := range newest.Providers {
		answer := &newest.Providers[i]
		for _, other := range others {
			entry := other.For(cmp.Or(answer.Stack, lock.BindingsKey), answer.Provider)
			if entry.Version.Compare(answer.Chosen.Version) > 0 && answer.Terms.Constraint().Allows(entry.Version) {
				answer.Chosen = entry
			}
		}
	}
	for i := range newest.Modules {
		answer := &newest.Modules[i]
		for _, m := range moduleEntries(others, answer.ModuleNeed) {
			if m.Compare(answer.Chosen) > 0 {
				answer.Chosen = m.Revision
			}
		}
	}
	return newest
}

// Behind returns the answers for which another environment has a newer version, as if they were moving down from that.
func (a Answers) Behind(other lock.State) (behind Answers) {
	for _, answer := range a.Providers {
		entries := other.Ordinary(answer.Provider)
		if i := slices.IndexFunc(entries, func(e lock.Entry) bool { return e.Version.Compare(answer.Chosen.Version) > 0 }); i >= 0 {
			answer.Previous = entries[i]
			behind.Providers = append(behind.Providers, answer)
		}
	}
	for _, answer := range a.Modules {
		answer.Previous = answer.Chosen
		for _, m := range other.Modules {
			if m.Source == answer.Module.Origin() && m.Compare(answer.Previous) > 0 {
				answer.Previous = m.Revision
			}
		}
		if answer.Previous != answer.Chosen {
			behind.Modules = append(behind.Modules, answer)
		}
	}
	return behind
}
