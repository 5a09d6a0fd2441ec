package refactor

import (
	"hash/maphash"
	"maps"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/sys/sorted"
)

// To compare every old unit with every new one takes the square of their number. So units are compared where they share
// a feature that few have, such as a name. Of a feature that a crowd shares, each meets only two stand-ins: those are enough
// to show that it has rivals, and to tie the crowd into one ambiguity.

const (
	// few is how many comparisons a feature may cost for each unit that has it.
	few      = 32
	standIns = 2
	// mostShapes limits the sets of known arguments by which the units of a kind are told apart.
	mostShapes = 16
)

// feature is a hash of something that an old and a new unit may have in common.
type feature uint64

func featureOf(parts ...string) feature {
	return feature(maphash.String(seed, strings.Join(parts, separator)))
}

// crowd is the units that share a feature.
type crowd struct{ old, fresh []*side }

func (c *crowd) add(s *side) {
	if s.isNew {
		c.fresh = append(c.fresh, s)
	} else {
		c.old = append(c.old, s)
	}
}

func (c *crowd) isSmall() bool { return len(c.old)*len(c.fresh) <= few*(len(c.old)+len(c.fresh)) }

// link gives each unit that is not paired its candidates, and returns how much work that was.
func (m *matcher) link() (work int) {
	m.round++
	for _, kind := range m.kinds {
		open := &crowd{}
		for _, s := range slices.Concat(kind.old, kind.fresh) {
			s.candidates = nil
			if s.partner == nil {
				open.add(s)
			}
		}
		*kind = *open
		work += len(open.old) + len(open.fresh) + m.linkKind(open)
	}
	return work
}

func (m *matcher) linkKind(kind *crowd) (comparisons int) {
	compared := map[pair]bool{}
	compare := func(olds, freshes []*side, isStandIn bool) {
		for _, old := range olds {
			for _, fresh := range freshes {
				if both := (pair{old.unit, fresh.unit}); !compared[both] {
					compared[both] = true
					m.consider(old, fresh, isStandIn)
				}
			}
		}
	}
	crowds := []*crowd{kind}
	if !kind.isSmall() {
		crowds = append(m.byFeature(kind), kind)
	}
	for _, c := range crowds {
		if c.isSmall() {
			compare(c.old, c.fresh, false)
		}
	}
	for _, c := range crowds {
		if !c.isSmall() {
			compare(c.old, c.fresh[:standIns], true)
			compare(c.old[:standIns], c.fresh, true)
		}
	}
	return len(compared)
}

func (m *matcher) consider(old, fresh *side, isStandIn bool) {
	if fit := fitOf(old.unit, fresh.unit); fit != unlike && !m.onlyUnknown(old, fresh) {
		old.candidates = append(old.candidates, candidate{side: fresh, fit: fit, isStandIn: isStandIn})
		fresh.candidates = append(fresh.candidates, candidate{side: old, fit: fit, isStandIn: isStandIn})
	}
}

// byFeature keeps the order in which the old units come.
func (m *matcher) byFeature(kind *crowd) (crowds []*crowd) {
	if kind.old[0].features == nil {
		describe(kind)
	}
	index := map[feature]*crowd{}
	for _, s := range slices.Concat(kind.old, kind.fresh) {
		for _, f := range slices.Concat(s.features, m.surroundings(s)) {
			if index[f] == nil && !s.isNew {
				index[f] = &crowd{}
				crowds = append(crowds, index[f])
			}
			if index[f] != nil {
				index[f].add(s)
			}
		}
	}
	return crowds
}

// describe gives the units of a kind the features that never change: their names, each value, and all that is known of the new ones.
func describe(kind *crowd) {
	shapes := map[feature][]string{}
	for _, s := range kind.fresh {
		paths := slices.Sorted(maps.Keys(s.values))
		s.features = append(s.features, s.valuesAt(paths))
		if len(shapes) < mostShapes {
			shapes[featureOf(paths...)] = paths
		}
	}
	for _, s := range kind.old {
		for _, paths := range shapes {
			s.features = append(s.features, s.valuesAt(paths))
		}
	}
	for _, s := range slices.Concat(kind.old, kind.fresh) {
		for i, word := range s.words {
			s.features = append(s.features, featureOf("word", word), featureOf("ending", strings.Join(s.words[i:], "_")))
		}
		for path, value := range s.values {
			if value != "" {
				s.features = append(s.features, featureOf(path, value))
			}
		}
		s.features = sorted.Set(s.features)
	}
}

func (u *unit) valuesAt(paths []string) feature {
	parts := slices.Clone(paths)
	for _, path := range paths {
		parts = append(parts, u.values[path], u.providers[path])
	}
	return featureOf(parts...)
}

// surroundings are the features that each pair may change.
func (m *matcher) surroundings(s *side) []feature {
	m.prepare(s)
	needs, neededBy := s.place.needs, s.place.neededBy
	return []feature{
		featureOf("group", s.groupAfter),
		featureOf("home", s.homeAfter),
		feature(maphash.Comparable(seed, s.place)),
		feature(maphash.Comparable(seed, [2]uint64{0, needs.known})),
		feature(maphash.Comparable(seed, [2]uint64{1, neededBy.known})),
	}
}
