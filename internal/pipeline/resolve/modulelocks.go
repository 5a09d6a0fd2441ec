package resolve

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/pipeline/require"
	"github.com/tfsynth/tfsynth/internal/project/lock"
	"github.com/tfsynth/tfsynth/pinning"
)

// key is a need's in the lock.
func (n ModuleNeed) key() string { return strings.TrimPrefix(n.Stack+"/"+n.Call, "/") }

func (n ModuleNeed) overrideKey() string { return lock.OverrideKey(n.key(), n.Terms.Constraint()) }

// under returns where the need's module is locked under a key, or "".
func (n ModuleNeed) under(key string, locked map[string]lock.Module) string {
	source := n.Module.Address()
	for _, key := range []string{key, lock.SourceKey(key, source)} {
		if locked[key].Source == source {
			return key
		}
	}
	return ""
}

// entryIn returns the key of the need's own entry, or "".
func (n ModuleNeed) entryIn(locked map[string]lock.Module) string {
	if n.Overridden {
		return cmp.Or(n.under(n.overrideKey(), locked), n.under(n.key(), locked))
	}
	return cmp.Or(n.under(n.stageKey(), locked), n.under(n.key(), locked))
}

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
func enterModules(locked map[string]lock.Module, answers []ModuleAnswer) {
	for _, a := range answers {
		key := a.key()
		entry := lock.Module{Source: a.Module.Address(), Constraint: a.Terms.Constraint().String(), Version: a.Chosen}
		if a.Overridden {
			ordinary := locked[a.under(key, locked)]
			key = a.overrideKey()
			if a.under(key, locked) == "" && ordinary.Version == a.Chosen {
				continue
			}
		} else {
			key = a.makeRoom(locked)
		}
		if displaced, taken := locked[key]; taken && a.under(key, locked) == "" {
			locked[lock.SourceKey(key, displaced.Source)] = displaced
		}
		locked[cmp.Or(a.under(key, locked), key)] = entry
	}
}

// makeRoom returns the key for a need's entry. The call's plain key is for its latest constraint, so an earlier one moves aside.
func (n ModuleNeed) makeRoom(locked map[string]lock.Module) string {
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

// moduleIndex is the locked modules, by source.
type moduleIndex struct {
	locked   map[string]lock.Module
	bySource map[string][]string
	// live holds the keys of the calls that this run has.
	live map[string]bool
}

func indexModules(locked map[string]lock.Module, needs []ModuleNeed) moduleIndex {
	index := moduleIndex{locked: locked, bySource: map[string][]string{}, live: map[string]bool{}}
	for _, n := range needs {
		index.live[n.key()] = true
	}
	for key, m := range locked {
		index.bySource[m.Source] = append(index.bySource[m.Source], key)
	}
	return index
}

// versionFor finds the version that a call has used. A renamed call, or one in a renamed stack, takes the version that its
// old name has. A new call joins others with its constraint, or else one that is gone.
func (index moduleIndex) versionFor(n ModuleNeed) pinning.Version {
	own := index.locked[n.entryIn(index.locked)].Version
	constraint := n.Terms.Constraint()
	if !own.IsZero() && (!n.Overridden || constraint.Allows(own)) {
		return own
	}
	var best pinning.Version
	var bestRank []int
	for _, key := range index.bySource[n.Module.Address()] {
		m := index.locked[key]
		owner := lock.Owner(key)
		mine := owner == n.key()
		gone := !index.live[owner]
		alike := m.Constraint == constraint.String()
		renamed := gone && (path.Dir(owner) == path.Dir(n.key()) || path.Base(owner) == n.Call)
		foreign := isBindings(owner) && n.Stack != "" || lock.IsOverrideKey(key) && !n.Overridden || !gone && !alike
		if !constraint.Allows(m.Version) || !mine && foreign {
			continue
		}
		rank := []int{count(mine), count(renamed), count(alike), count(!gone)}
		if cmp.Or(slices.Compare(rank, bestRank), m.Version.Compare(best)) > 0 {
			best = m.Version
			bestRank = rank
		}
	}
	return cmp.Or(best, own)
}

func isBindings(key string) bool { return !strings.Contains(key, "/") }

// acrossBindings gives a new call the version of its module's bindings, and new bindings the newest that a call has.
func (index moduleIndex) acrossBindings(n ModuleNeed) (newest pinning.Version) {
	for _, key := range index.bySource[n.Module.Address()] {
		v := index.locked[key].Version
		isOfOtherKind := isBindings(lock.Owner(key)) != (n.Stack == "")
		if isOfOtherKind && !lock.IsOverrideKey(key) && n.Terms.Constraint().Allows(v) && v.Compare(newest) > 0 {
			newest = v
		}
	}
	return newest
}
