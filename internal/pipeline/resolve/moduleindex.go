package resolve

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/lang/addr"
	"github.com/tfsynth/tfsynth/internal/project/lock"
)

// moduleIndex is the locked modules at every depth, by source.
type moduleIndex struct {
	locked   lock.Modules
	bySource map[string][]string
	// live holds the keys of the calls that this run has, and of those below them.
	live map[string]bool
}

func indexModules(locked lock.Modules, needs []ModuleNeed) moduleIndex {
	index := moduleIndex{locked: locked.Flat(), bySource: map[string][]string{}, live: map[string]bool{}}
	for _, n := range needs {
		index.live[n.key()] = true
		for inner := range n.ownEntry(locked).Inner {
			index.live[n.key()+"."+inner] = true
		}
	}
	for _, key := range slices.Sorted(maps.Keys(index.locked)) {
		source := index.locked[key].Source
		index.bySource[source] = append(index.bySource[source], key)
	}
	return index
}

// entryFor finds what a call has used. A renamed call, or one in a renamed stack, takes what its old name has.
// A new call joins others with its constraint, or else one that is gone.
func (index moduleIndex) entryFor(n ModuleNeed) lock.Module {
	own := n.ownEntry(index.locked)
	if !own.IsZero() && (!n.Overridden || n.takes(own.Revision)) {
		return own
	}
	best := own
	var bestRank []int
	for _, key := range index.bySource[n.Module.Origin()] {
		m := index.locked[key]
		owner := lock.Owner(key)
		mine := owner == n.key()
		gone := !index.live[owner]
		alike := m.Constraint == n.Terms.Constraint().String()
		renamed := gone && (path.Dir(owner) == path.Dir(n.key()) || path.Base(owner) == n.Call)
		foreign := isBindings(owner) && n.Stack != "" || lock.IsOverrideKey(key) && !n.Overridden || !gone && !alike
		if !n.takes(m.Revision) || !mine && foreign {
			continue
		}
		rank := []int{count(mine), count(renamed), count(alike), count(!gone)}
		if cmp.Or(slices.Compare(rank, bestRank), m.Compare(best.Revision)) > 0 {
			best = m
			bestRank = rank
		}
	}
	return best
}

func isBindings(key string) bool { return !strings.Contains(key, "/") }

// acrossBindings gives a new call what its module's bindings have, and new bindings the newest that a call has.
func (index moduleIndex) acrossBindings(n ModuleNeed) (newest lock.Module) {
	for _, key := range index.bySource[n.Module.Origin()] {
		m := index.locked[key]
		isOfOtherKind := isBindings(lock.Owner(key)) != (n.Stack == "")
		if isOfOtherKind && !lock.IsOverrideKey(key) && n.takes(m.Revision) && m.Compare(newest.Revision) >= 0 {
			newest = m
		}
	}
	return newest
}

// withHash completes a version or a commit from any entry that has it.
func (index moduleIndex) withHash(m addr.Module, r lock.Revision) lock.Revision {
	for _, key := range index.bySource[m.Origin()] {
		if known := index.locked[key].Revision; r.Hash == "" && known.Is(r) {
			r = known
		}
	}
	return r
}
