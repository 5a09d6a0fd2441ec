package resolve

import (
	"cmp"
	"strings"

	"github.com/tfsynth/tfsynth/internal/pipeline/require"
	"github.com/tfsynth/tfsynth/internal/project/lock"
)

// key is a need's in the lock.
func (n ModuleNeed) key() string { return strings.TrimPrefix(n.Stack+"/"+n.Call, "/") }

func (n ModuleNeed) overrideKey() string { return lock.OverrideKey(n.key(), n.Terms.Constraint()) }

// under returns where the need's module is locked under a key, or "".
func (n ModuleNeed) under(key string, locked lock.Modules) string {
	source := n.Module.Origin()
	for _, key := range []string{key, lock.SourceKey(key, source)} {
		if locked[key].Source == source {
			return key
		}
	}
	return ""
}

// entryIn returns the key of the need's own entry, or "".
func (n ModuleNeed) entryIn(locked lock.Modules) string {
	if n.Overridden {
		return cmp.Or(n.under(n.overrideKey(), locked), n.under(n.key(), locked))
	}
	return cmp.Or(n.under(n.stageKey(), locked), n.under(n.key(), locked))
}

// ownEntry returns none for a need that the locks do not have.
func (n ModuleNeed) ownEntry(locked lock.Modules) lock.Module {
	if n.outer == nil {
		return locked[n.entryIn(locked)]
	}
	if entry := n.outer.inner[n.innerKey()]; entry.Source == n.Module.Origin() {
		return entry
	}
	return lock.Module{}
}

func (n ModuleNeed) innerKey() string { return strings.TrimPrefix(n.Call, n.outer.Call+".") }

// ownPart takes from a constraint what the project file adds, which is the same in every stage.
// It is false for one from before a change there.
func (n ModuleNeed) ownPart(constraint string) (own string, ok bool) {
	declared := n.Terms.From(require.ProjectFile).Constraint().String()
	own, ok = strings.CutPrefix(constraint+", ", declared+", ")
	return strings.TrimSuffix(own, ", "), ok || declared == ""
}

// stageKey is where the call's entry waits while the app asks for another constraint.
func (n ModuleNeed) stageKey() string {
	own, _ := n.ownPart(n.Terms.Constraint().String())
	return lock.ConstraintKey(n.key(), own)
}

// enterModules adds the answers to the locked modules.
func enterModules(locked lock.Modules, answers []ModuleAnswer) {
	inner := map[string]lock.Modules{}
	for _, a := range answers {
		if a.outer == nil {
			continue
		}
		if inner[a.outer.key()] == nil {
			inner[a.outer.key()] = lock.Modules{}
		}
		inner[a.outer.key()][a.innerKey()] = a.entry()
	}
	for _, a := range answers {
		if a.outer == nil {
			entry := a.entry()
			entry.Inner = inner[a.key()]
			a.enter(locked, entry)
		}
	}
}

func (a ModuleAnswer) entry() lock.Module {
	return lock.Module{Source: a.Module.Origin(), Constraint: a.Terms.Constraint().String(), Revision: a.Chosen}
}

func (n ModuleNeed) enter(locked lock.Modules, entry lock.Module) {
	key := n.overrideKey()
	if !n.Overridden {
		key = n.makeRoom(locked)
	} else if ordinary := locked[n.under(n.key(), locked)]; n.under(key, locked) == "" && ordinary.HasSameContent(entry) {
		return
	}
	if displaced, taken := locked[key]; taken && n.under(key, locked) == "" {
		locked[lock.SourceKey(key, displaced.Source)] = displaced
	}
	locked[cmp.Or(n.under(key, locked), key)] = entry
}

// makeRoom returns the key for a need's entry. The call's plain key is for its latest constraint, so an earlier one moves aside.
func (n ModuleNeed) makeRoom(locked lock.Modules) string {
	if n.under(n.stageKey(), locked) != "" {
		return n.stageKey()
	}
	latest, exists := locked[n.under(n.key(), locked)]
	own, _ := n.ownPart(n.Terms.Constraint().String())
	theirs, isCurrent := n.ownPart(latest.Constraint)
	isSame := theirs == own || !isCurrent && strings.HasSuffix(theirs, own)
	if n.fromApp && exists && !isSame {
		locked[lock.ConstraintKey(n.key(), theirs)] = latest
	}
	return n.key()
}
