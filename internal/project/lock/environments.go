package lock

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/lang/addr"
	"github.com/tfsynth/tfsynth/internal/sys/sorted"
)

// Each environment locks a whole State of its own, so neither a run in another nor a merge can move its versions.
// The entries outside any environment are where one starts that has none yet.

// section is an environment's state as the file has it.
type section struct {
	Shared Entries `json:"shared,omitempty"`
	State
}

func sectionOf(s State) section {
	shared := Entries{}
	for p, entry := range s.Shared {
		shared[p] = Entry{Version: entry.Version, Hashes: sorted.Set(entry.Hashes)}
	}
	s.Copies = nil // which are the whole project's
	return section{Shared: shared, State: s}
}

func (s section) state() State {
	state := s.State
	state.Shared = s.Shared
	return state
}

func (s section) text() string {
	data, _ := json.Marshal(s) // strings only
	return string(data)
}

// startOf returns the oldest shared entry and module of some states, since those have come through the most environments,
// and whatever else they all have alike.
func startOf(states []State) State {
	start := states[0].Clone()
	for _, s := range states[1:] {
		for p, entry := range s.Shared {
			if oldest := start.Shared.Find(p).Version; oldest.IsZero() || entry.Version.Compare(oldest) < 0 {
				maps.DeleteFunc(start.Shared, func(other addr.Provider, _ Entry) bool { return other.Short() == p.Short() })
				start.Shared[p] = entry
			}
		}
		for key, m := range s.Modules {
			if oldest, has := start.Modules[key]; !has || m.Compare(oldest.Revision) < 0 {
				start.Modules[key] = m
			}
		}
		keepAlike(start.Providers, s.Providers)
		keepAlike(start.Platforms, s.Platforms)
		keepAlike(start.Ceilings, s.Ceilings)
	}
	return start
}

func keepAlike[K comparable, V any](kept, other map[K]V) {
	maps.DeleteFunc(kept, func(key K, value V) bool { return !reflect.DeepEqual(value, other[key]) })
}

// checkRenamed refuses to start an environment on other versions than it may have had under an earlier name.
func (p *Project) checkRenamed(declared []string) error {
	isNew := func(name string) bool {
		_, has := p.stored.Environments[name]
		return !has
	}
	i := slices.IndexFunc(declared, isNew)
	for _, name := range p.Undeclared() {
		if i >= 0 && p.stored.Environments[name].text() != sectionOf(p.stored.State).text() {
			const message = "has the versions of environment %s, which is not declared, and none of environment %s"
			return diag.Errorf(OwnFile, message, name, declared[i]).
				WithFix("if it was renamed, rename its key under \"environments\" here too; if it is gone, delete that key")
		}
	}
	return nil
}
