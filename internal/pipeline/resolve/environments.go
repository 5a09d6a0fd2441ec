package resolve

import (
	"cmp"
	"slices"

	"github.com/tfsynth/tfsynth/internal/lang/addr"
	"github.com/tfsynth/tfsynth/internal/project/lock"
	"github.com/tfsynth/tfsynth/pinning"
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

// moduleElsewhere returns the oldest version that suits a call, of those that other environments have.
func (r *Resolver) moduleElsewhere(n ModuleNeed) (oldest pinning.Version) {
	for _, v := range moduleVersions(r.others, n) {
		if n.Terms.Constraint().Allows(v) && (oldest.IsZero() || v.Compare(oldest) < 0) {
			oldest = v
		}
	}
	return oldest
}

// moduleVersions returns the version that a call has, or would start from, in each of some states.
func moduleVersions(states []lock.State, n ModuleNeed) (versions []pinning.Version) {
	for _, s := range states {
		if v := indexModules(s.Modules, []ModuleNeed{n}).versionFor(n); !v.IsZero() {
			versions = append(versions, v)
		}
	}
	return versions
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
		for _, v := range moduleVersions(others, answer.ModuleNeed) {
			if v.Compare(answer.Chosen) > 0 && answer.Terms.Constraint().Allows(v) {
				answer.Chosen = v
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
			if m.Source == answer.Module.Address() && m.Version.Compare(answer.Previous) > 0 {
				answer.Previous = m.Version
			}
		}
		if answer.Previous != answer.Chosen {
			behind.Modules = append(behind.Modules, answer)
		}
	}
	return behind
}
