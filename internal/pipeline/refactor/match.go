package refactor

import (
	"cmp"
	"slices"

	"github.com/tfsynth/tfsynth/internal/lang/addr"
)

// side is a unit while it is being matched.
type side struct {
	*unit
	isNew      bool
	candidates []candidate
	partner    *side
	features   []feature
	// These are worked out for a round, and only where candidates must be told apart.
	round int
	place placement
	// groupAfter and homeAfter are where the rest of its group, and of its instance of a module, have gone.
	groupAfter, homeAfter string
}

// whereabouts is its instance of a module, or else its group.
func (s *side) whereabouts() string { return cmp.Or(s.home, s.group) }

type candidate struct {
	*side
	fit fit
	// isStandIn says that it stands for a crowd, and so can only be a rival.
	isStandIn bool
}

// matcher pairs what is gone with what is new. Each pair is evidence for the next: of where a group went, and of who refers to whom.
type matcher struct {
	crowd  // of all
	graphs func() graphs
	kinds  map[string]*crowd
	// renamed has the new address of each old one that is paired, regrouped likewise their groups, and rehomed their whereabouts.
	renamed, regrouped, rehomed map[string]string
	open                        map[string]bool // the addresses on either side that are not paired
	round                       int
}

// outcome is what a matcher found, and the units that fit nothing.
type outcome struct {
	pairs      []pair
	ambiguous  []rivals
	old, fresh []*unit
}

// pair is a unit that is gone, and the one that it has become.
type pair struct{ old, fresh *unit }

// rivals are units of which any old one may have become any new one.
type rivals struct{ old, fresh []*unit }

// addresses has those that are paired or ambiguous.
func (o outcome) addresses() map[string]bool {
	all := map[string]bool{}
	for _, pair := range o.pairs {
		all[pair.old.address] = true
		all[pair.fresh.address] = true
	}
	for _, rivals := range o.ambiguous {
		for _, u := range slices.Concat(rivals.old, rivals.fresh) {
			all[u.address] = true
		}
	}
	return all
}

func newMatcher(old, fresh []*unit, graphs func() graphs) *matcher {
	m := &matcher{
		graphs:    graphs,
		kinds:     map[string]*crowd{},
		renamed:   map[string]string{},
		regrouped: map[string]string{},
		rehomed:   map[string]string{},
		open:      map[string]bool{},
	}
	for i, u := range slices.Concat(old, fresh) {
		s := &side{unit: u, isNew: i >= len(old)}
		m.add(s)
		m.kinds[s.kind] = cmp.Or(m.kinds[s.kind], &crowd{})
		m.kinds[s.kind].add(s)
		m.open[s.address] = true
	}
	return m
}

// A long chain of look-alikes gives up one pair a round. The rounds after the first may cost a few times as much as that,
// and a little more, so that no stack of a usual size meets the limit. What is left then stays ambiguous.
const (
	laterWorkFactor = 4
	laterWorkExtra  = 500_000
)

// match takes units in a stable order. Settled are moves that are known already.
func match(old, fresh []*unit, settled []Move, graphs func() graphs) outcome {
	m := newMatcher(old, fresh, graphs)
	for _, move := range settled {
		m.renamed[addr.TopOf(move.From)] = addr.TopOf(move.To)
		m.rehome(homeOf(move.From), homeOf(move.To))
	}
	for budget := laterWorkFactor*m.link() + laterWorkExtra; budget > 0 && m.pairSome(); {
		budget -= m.link()
	}
	return m.outcome()
}

// fitting returns old and new units that fit exactly. Each unit that has any such partner is in at least one pair.
func fitting(old, fresh []*unit) (pairs []pair) {
	m := newMatcher(old, fresh, noGraphs)
	m.link()
	for _, s := range m.old {
		for _, c := range s.candidates {
			if c.fit == exact {
				pairs = append(pairs, pair{s.unit, c.unit})
			}
		}
	}
	return pairs
}

// rehome notes where a part of a module's instance has gone. Parts that go different ways tell nothing about the rest.
func (m *matcher) rehome(from, to string) {
	if before, known := m.rehomed[from]; known && before != to {
		to = separator
	}
	if from != "" {
		m.rehomed[from] = to
	}
}

// onlyUnknown holds for a new unit that fits only because its arguments come from something that is new too,
// where the old one took nothing from anything that is gone.
func (m *matcher) onlyUnknown(old, fresh *side) bool {
	if sameName, _ := compareIdentity(old.unit, fresh.unit); sameName || commonEnding(old.words, fresh.words) > 0 {
		return false
	}
	m.prepare(old)
	m.prepare(fresh)
	return fresh.place.needs.open > 0 && old.place.needs.open == 0
}

// pairSome pairs each two units that are each other's best candidate.
func (m *matcher) pairSome() bool {
	bestOf := map[*side]*side{}
	var found []*side
	for _, s := range m.old {
		best := m.best(s)
		if _, known := bestOf[best]; best != nil && !known {
			bestOf[best] = m.best(best)
		}
		if best != nil && bestOf[best] == s {
			s.partner = best
			found = append(found, s)
		}
	}
	for _, old := range found {
		fresh := old.partner
		fresh.partner = old
		m.renamed[old.address] = fresh.address
		m.regrouped[old.group] = fresh.group
		if old.home != "" || fresh.home != "" {
			m.rehome(old.whereabouts(), fresh.whereabouts())
		}
		delete(m.open, old.address)
		delete(m.open, fresh.address)
	}
	return len(found) > 0
}

// best returns the candidate that beats every other, or nil.
func (m *matcher) best(s *side) *side {
	if len(s.candidates) == 0 {
		return nil
	}
	if only := s.candidates[0]; len(s.candidates) == 1 && !only.isStandIn {
		return only.side
	}
	all := make([]evidence, len(s.candidates))
	leader := 0
	for i, c := range s.candidates {
		all[i] = m.evidence(s, c)
		if all[i].beats(all[leader]) {
			leader = i
		}
	}
	for i, e := range all {
		if i != leader && !all[leader].beats(e) {
			return nil
		}
	}
	if s.candidates[leader].isStandIn {
		return nil
	}
	return s.candidates[leader].side
}

// evidence is what speaks for a pair. Where its kinds disagree, nothing is chosen.
type evidence struct {
	fit        fit
	name       int
	references int
	// shape counts only where all else is equal.
	shape int
}

func (e evidence) beats(other evidence) bool {
	if e.fit < other.fit || e.name < other.name || e.references < other.references {
		return false
	}
	return e.fit > other.fit || e.name > other.name || e.references > other.references || e.shape > other.shape
}

func (m *matcher) evidence(s *side, c candidate) evidence {
	old := s
	fresh := c.side
	if s.isNew {
		old, fresh = fresh, old
	}
	m.prepare(old)
	m.prepare(fresh)
	// Its own id counts for more than any of its groups'. Where a sibling has gone outweighs the name of the module's call.
	const perEnding, sameGroup, sameHome = 100, 10, 150
	e := evidence{fit: c.fit, name: perEnding * commonEnding(old.words, fresh.words)}
	for _, word := range old.words {
		if slices.Contains(fresh.words, word) {
			e.name++
		}
	}
	if old.group != "" && old.groupAfter == fresh.group {
		e.name += sameGroup
	}
	if old.homeAfter != "" && old.homeAfter == fresh.homeAfter {
		e.name += sameHome
	}
	compare := func(before, after neighbours) {
		if before.known == after.known {
			e.references++
		}
		if before.open == after.open {
			e.shape++
		}
	}
	compare(old.place.needs, fresh.place.needs)
	compare(old.place.neededBy, fresh.place.neededBy)
	return e
}

func (m *matcher) prepare(s *side) {
	if s.round == m.round {
		return
	}
	s.round = m.round
	if s.isNew {
		s.groupAfter = s.group
		s.homeAfter = s.whereabouts()
		s.place = m.graphs().after.placementOf(s.address, m.open, nil)
	} else {
		s.groupAfter = cmp.Or(m.regrouped[s.group], s.group)
		s.homeAfter = m.rehomed[s.whereabouts()]
		s.place = m.graphs().before.placementOf(s.address, m.open, m.renamed)
	}
}

func (m *matcher) outcome() (o outcome) {
	seen := map[*side]bool{}
	for _, s := range m.old {
		switch {
		case s.partner != nil:
			o.pairs = append(o.pairs, pair{s.unit, s.partner.unit})
		case len(s.candidates) == 0:
			o.old = append(o.old, s.unit)
		case !seen[s]:
			o.ambiguous = append(o.ambiguous, rivalsOf(s, seen))
		}
	}
	for _, s := range m.fresh {
		if s.partner == nil && len(s.candidates) == 0 {
			o.fresh = append(o.fresh, s.unit)
		}
	}
	return o
}

// rivalsOf returns all the old and the new units that candidates lead to from one.
func rivalsOf(start *side, seen map[*side]bool) (units rivals) {
	seen[start] = true
	for queue := []*side{start}; len(queue) > 0; queue = queue[1:] {
		if s := queue[0]; s.isNew {
			units.fresh = append(units.fresh, s.unit)
		} else {
			units.old = append(units.old, s.unit)
		}
		for _, c := range queue[0].candidates {
			if !seen[c.side] {
				seen[c.side] = true
				queue = append(queue, c.side)
			}
		}
	}
	return units
}
