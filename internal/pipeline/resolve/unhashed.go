package resolve

import (
	"maps"
	"slices"

	"github.com/tfsynth/tfsynth/internal/project/lock"
)

// A lock of format 1 may have only the versions of the registry modules that stacks call themselves.
// A run that may not write it takes that for complete.

// OnlyComparing says whether the run is such a one.
func (r *Resolver) OnlyComparing(is bool) *Resolver {
	r.onlyCompares = is
	return r
}

func (n ModuleNeed) hasAlwaysBeenLocked() bool { return n.Module.IsRegistry() && !n.isIndirect }

// lockModules enters a solution's answers in its locks.
func (r *Resolver) lockModules(s *Solution) {
	s.Modules = maps.Clone(s.Locks.Modules)
	enterModules(s.Modules, s.All.Modules)
	isHashed := hashesCalls(r.old.Modules)
	var entered []ModuleAnswer
	for _, a := range s.All.Modules {
		if !r.onlyCompares || !r.predatesHashes(a.ModuleNeed, isHashed) {
			entered = append(entered, a)
			continue
		}
		s.Unlocked = append(s.Unlocked, a)
		if a.hasAlwaysBeenLocked() {
			a.Chosen.Hash = ""
			entered = append(entered, a)
		}
	}
	enterModules(s.Locks.Modules, entered)
}

func (r *Resolver) predatesHashes(n ModuleNeed, isHashed bool) bool {
	if n.outer != nil {
		n = n.outer.ModuleNeed
	}
	if own := n.ownEntry(r.old.Modules); !own.IsZero() {
		return own.Hash == ""
	}
	return !isHashed && !n.hasAlwaysBeenLocked()
}

// hashesCalls reports whether some stack's call has a hash.
func hashesCalls(locked lock.Modules) bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(locked)), func(key string) bool {
		return !isBindings(lock.Owner(key)) && locked[key].Hash != ""
	})
}

// LeavesUnlocked reports whether an answer is among the Unlocked ones.
func (s Solution) LeavesUnlocked(a ModuleAnswer) bool {
	return slices.ContainsFunc(s.Unlocked, func(other ModuleAnswer) bool { return other.key() == a.key() })
}
