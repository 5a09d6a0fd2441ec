package lock

import (
	"maps"
	"reflect"
	"slices"

	"github.com/tfsynth/tfsynth/internal/lang/addr"
	"github.com/tfsynth/tfsynth/internal/sys/sorted"
	"github.com/tfsynth/tfsynth/pinning"
)

// Each environment locks a whole State of its own, so no run in one can move another's versions. Only the files share anything:
// they hold what is common once, and for each environment what differs from that. A new environment starts from what is common.

// difference is what an environment has in place of the common entries.
type difference struct {
	Shared Entries `json:"shared,omitempty"`
	State
}

// over returns the state of the environment that has the difference.
func (d difference) over(common State) State {
	s := common.Clone()
	for p := range d.Shared {
		maps.DeleteFunc(s.Shared, func(other addr.Provider, _ Entry) bool { return other.Short() == p.Short() })
	}
	maps.Copy(s.Shared, d.Shared)
	maps.Copy(s.Providers, d.Providers)
	maps.Copy(s.Modules, d.Modules)
	maps.Copy(s.Platforms, d.Platforms)
	maps.Copy(s.Ceilings, d.Ceilings)
	return s
}

func (d difference) isEmpty() bool {
	return len(d.Shared)+len(d.Providers)+len(d.Modules)+len(d.Platforms)+len(d.Ceilings) == 0
}

// split is the reverse of over. Where versions differ the oldest is common, since that has come through the most environments.
func split(states []State) (common State, differences []difference) {
	differences = make([]difference, len(states))
	common.Shared = Entries{}
	shared, ownShared := part(states, sharedByProvider, oldestShared)
	for _, entries := range shared {
		maps.Copy(common.Shared, entries)
	}
	providers, ownProviders := part(states, func(s State) map[string]Entries { return s.Providers }, unanimous)
	modules, ownModules := part(states, func(s State) map[string]Module { return s.Modules }, oldestModule)
	platforms, ownPlatforms := part(states, func(s State) map[addr.Provider]map[pinning.Version][]string { return s.Platforms }, unanimous)
	ceilings, ownCeilings := part(states, func(s State) map[addr.Provider]map[string][]string { return s.Ceilings }, unanimous)
	common.Providers = providers
	common.Modules = modules
	common.Platforms = platforms
	common.Ceilings = ceilings
	for i := range states {
		differences[i] = difference{
			Shared: Entries{},
			State:  State{Providers: ownProviders[i], Modules: ownModules[i], Platforms: ownPlatforms[i], Ceilings: ownCeilings[i]},
		}
		for _, entries := range ownShared[i] {
			maps.Copy(differences[i].Shared, entries)
		}
	}
	return common, differences
}

// part splits one table of each state. Choose gets the values that a key has, and whether every state has one.
func part[K comparable, V any](states []State, tableOf func(State) map[K]V, choose func([]V, bool) (V, bool)) (map[K]V, []map[K]V) {
	values := map[K][]V{}
	for _, s := range states {
		for key, value := range tableOf(s) {
			values[key] = append(values[key], value)
		}
	}
	common := map[K]V{}
	for key, some := range values {
		if value, isCommon := choose(some, len(some) == len(states)); isCommon {
			common[key] = value
		}
	}
	own := make([]map[K]V, len(states))
	for i, s := range states {
		own[i] = maps.Clone(tableOf(s))
		maps.DeleteFunc(own[i], func(key K, value V) bool { return reflect.DeepEqual(value, common[key]) })
	}
	return common, own
}

// sharedByProvider keeps together the entries that the two engines have for one provider.
func sharedByProvider(s State) map[addr.Provider]Entries {
	groups := map[addr.Provider]Entries{}
	for p, entry := range s.Shared {
		if groups[p.Short()] == nil {
			groups[p.Short()] = Entries{}
		}
		groups[p.Short()][p] = Entry{Version: entry.Version, Hashes: sorted.Set(entry.Hashes)}
	}
	return groups
}

// oldestShared also serves the environments that lack the provider. They have no version of it that this could change.
func oldestShared(groups []Entries, _ bool) (Entries, bool) {
	version := func(group Entries) pinning.Version { return group[addr.SortedProviders(group)[0]].Version }
	return slices.MinFunc(groups, func(a, b Entries) int { return version(a).Compare(version(b)) }), true
}

// oldestModule needs the key in every environment, since one that lacks it may know the call by an earlier name.
func oldestModule(modules []Module, isEverywhere bool) (Module, bool) {
	return slices.MinFunc(modules, func(a, b Module) int { return a.Version.Compare(b.Version) }), isEverywhere
}

func unanimous[V any](values []V, isEverywhere bool) (V, bool) {
	differs := func(value V) bool { return !reflect.DeepEqual(value, values[0]) }
	return values[0], isEverywhere && !slices.ContainsFunc(values, differs)
}
