package resolve

import (
	"maps"
	"path"
	"slices"

	"github.com/tfsynth/tfsynth/internal/lang/addr"
	"github.com/tfsynth/tfsynth/internal/project/lock"
	"github.com/tfsynth/tfsynth/pinning"
)

// Unused is an entry of the locks that a run had no use for.
type Unused struct {
	// Key is the entry's in tfsynth's own lock, and empty for a shared one.
	Key string
	// Provider is zero for a module.
	Provider addr.Provider
	Source   string
	Version  string
}

// IsModule reports whether it is a module's.
func (u Unused) IsModule() bool { return u.Provider == addr.Provider{} }

// IsSameEntry reports whether two environments have it under one key, at whatever versions.
func (u Unused) IsSameEntry(other Unused) bool { return u.Key == other.Key && u.Source == other.Source }

// IsSharedIn reports whether it is a shared entry, and one of some states still has one for its provider.
func (u Unused) IsSharedIn(states []lock.State) bool {
	return u.Key == sharedKey && slices.ContainsFunc(states, func(s lock.State) bool { return !s.Shared.Find(u.Provider).Version.IsZero() })
}

// unused lists the entries that no answer comes from. A declared provider keeps its shared one.
func (r *Resolver) unused(locks lock.State, answers Answers) (all []Unused) {
	type slot struct {
		key      string
		provider addr.Provider
	}
	used := map[slot]bool{}
	for _, a := range answers.Providers {
		key := sharedKey
		for _, stronger := range []string{a.Stack, a.stageKey, a.overrideKey()} {
			if !locks.Providers[stronger].Find(a.Provider).Version.IsZero() {
				key = stronger
			}
		}
		used[slot{key, a.Provider.Short()}] = true
	}
	for _, declared := range r.project.Providers {
		used[slot{sharedKey, declared.Address.Short()}] = true
		used[slot{lock.BindingsKey, declared.Address.Short()}] = true
	}
	list := func(key string, entries lock.Entries) {
		for _, p := range addr.SortedProviders(entries) {
			if !used[slot{key, p.Short()}] {
				all = append(all, Unused{Key: key, Provider: p, Source: p.Short().String(), Version: entries[p].Version.String()})
			}
		}
	}
	list(sharedKey, locks.Shared)
	for _, key := range slices.Sorted(maps.Keys(locks.Providers)) {
		list(key, locks.Providers[key])
	}
	for _, a := range answers.Modules {
		used[slot{key: a.entryIn(locks.Modules)}] = true
	}
	for _, key := range slices.Sorted(maps.Keys(locks.Modules)) {
		if m := locks.Modules[key]; !used[slot{key: key}] {
			all = append(all, Unused{Key: key, Source: m.Source, Version: m.String()})
		}
	}
	return all
}

func (r *Resolver) candidateOf(u Unused) Candidate {
	var names []string
	if !u.IsModule() {
		version, _ := pinning.ParseVersion(u.Version) // it has come from one
		if declared := r.project.ProviderFor("", u.Provider, version); declared != nil {
			names = append(names, declared.Name)
		}
		return ProviderCandidate(u.Provider, names...)
	}
	for _, declared := range r.project.Modules {
		if declared.Origin() == u.Source {
			names = append(names, declared.Name)
		}
	}
	return moduleCandidate(append(names, path.Base(lock.Owner(u.Key)), u.Source)...)
}

// prune takes the selected ones of the unused entries out of the locks.
func (r *Resolver) prune(locks lock.State, unused []Unused, selector Selector) (pruned, kept []Unused) {
	rest := recorder{r, locks}
	for _, u := range unused {
		if !selector.Matches(r.candidateOf(u)) {
			kept = append(kept, u)
			continue
		}
		pruned = append(pruned, u)
		if u.IsModule() {
			delete(rest.Modules, u.Key)
		} else {
			delete(rest.table(u.Key), u.Provider)
		}
		rest.forgetPlatforms(u.Provider)
		if len(rest.All(u.Provider)) == 0 {
			delete(rest.Ceilings, u.Provider.Short())
		}
	}
	maps.DeleteFunc(rest.Providers, func(_ string, entries lock.Entries) bool { return len(entries) == 0 })
	return pruned, kept
}
