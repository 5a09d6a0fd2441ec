package resolve

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/tfsynth/tfsynth/internal/project/lock"
	"github.com/tfsynth/tfsynth/pinning"
)

// A lock of format 1 may have only the versions of the registry modules that stacks call themselves.
// A run that may not write it takes that for complete.

// OnlyComparing says whether the run is such a one.
func (r *Resolver) OnlyComparing(is bool) *Resolver {
	r.onlyCompares = is
	return r
}

func (n ModuleNeed) hasAlwaysBeenLocked() bool { return n.Module.IsRegistry() && !n.isIndirect }

// wasLeftToEngine holds for a call that such a lock has a version for, but that init has been free to give another.
func (r *Resolver) wasLeftToEngine(a ModuleAnswer) bool {
	own := a.ownEntry(r.old.Modules)
	return a.isRange && a.hasAlwaysBeenLocked() && !a.IsSwapped && own.Hash == "" && own.Is(a.Chosen)
}

// followEngine gives such a call what may be in its state: what init has installed, or else what init would choose.
func (r *Resolver) followEngine(ctx context.Context, a *ModuleAnswer) (isSettled bool) {
	if r.onlyCompares {
		a.kept = a.Chosen.Version
	}
	installed := r.installedModule(ctx, a.ModuleNeed)
	if a.takes(installed) && installed.Compare(a.Chosen) > 0 {
		a.Chosen = installed
	}
	return !installed.IsZero() || !a.Terms.Constraint().Exact().IsZero()
}

func (a ModuleAnswer) pinned() pinning.Version { return cmp.Or(a.kept, a.Chosen.Version) }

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
			a.Chosen = lock.Revision{Version: a.pinned()}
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
