package backend

import (
	"maps"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/protocol"
	"github.com/tfsynth/tfsynth/internal/command/deploy/target"
	"github.com/tfsynth/tfsynth/internal/project/inventory"
	"github.com/tfsynth/tfsynth/internal/project/state"
)

// The part of Memory that keeps the inventory. A run goes on if it cannot, as in a checkout that is read-only.

// list brings a stack's record up to date with a state that was read, and has not vanished.
func (m *Memory) list(s *target.Stack, now state.Snapshot) {
	l := s.Location()
	own := m.inventories.Own
	switch isLeftOutOfClone := l.File() != "" && now.Data == nil && !m.givenUp[l.Key()]; {
	case l.Key() == "" || isLeftOutOfClone:
	case now.Empty():
		if own.Stacks[s.Name].Has(l) || s.Unclaimed.Has(l) { // a place that is only declared stays, since CI may yet use it
			m.unlist(l)
		}
	default:
		record := own.Stacks[s.Name].With(inventory.Entry{Place: s.Place, Workspace: s.Workspace, Lineage: now.Lineage()})
		if s.Declared.Same(l) {
			record.Declared = nil // the state is where the backend leads now, so the rest were slips or have been left
		}
		if s.Chosen {
			record.Protected = m.states.Histories[s.Name].Protected
			record.Suspects = m.states.Histories[s.Name].Suspects
		}
		m.put(own, s.Name, record)
		m.unlistIn(l, m.inventories.Orphans...)
	}
}

func (m *Memory) unlist(l state.Location) {
	m.unlistIn(l, m.inventories.Own)
	m.unlistIn(l, m.inventories.Orphans...)
}

func (m *Memory) unlistIn(l state.Location, inventories ...*inventory.Inventory) {
	for _, inv := range inventories {
		for stack, record := range maps.Clone(inv.Stacks) {
			if rest := record.Without(l); len(rest.All()) < len(record.All()) {
				m.put(inv, stack, rest)
			}
		}
	}
}

func (m *Memory) put(inv *inventory.Inventory, stack string, record inventory.Record) {
	hasChanged, err := inv.Put(stack, record)
	switch {
	case err != nil:
		m.log.Report(diag.Warningf(protocol.StatesFolder, "could not be brought up to date, so a fresh clone will know less").
			WithDetail(err.Error()))
	case hasChanged:
		m.hasListed = true
	}
}

// HasListed reports whether this run has changed the inventory.
func (m *Memory) HasListed() bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.hasListed
}

func (m *Memory) isListed(stack string, l state.Location) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.inventories.Own.Stacks[stack].Has(l)
}

// listedStacks has each stack's places, those in which a state was seen first.
func (m *Memory) listedStacks() map[string][]state.Place {
	m.mu.Lock()
	defer m.mu.Unlock()
	places := map[string][]state.Place{}
	for stack, record := range m.inventories.Own.Stacks {
		for _, e := range record.All() {
			places[stack] = append(places[stack], e.Place)
		}
	}
	return places
}

// noteEmpty takes a stack that is gone out of the inventory. A state that was seen must be the one that has been emptied.
func (m *Memory) noteEmpty(g target.Gone) {
	m.mu.Lock()
	defer m.mu.Unlock()
	record := m.inventories.Own.Stacks[g.Name]
	if e, wasSeen := record.At(g.Location); !wasSeen || e.Lineage == g.Snapshot.Lineage() {
		m.put(m.inventories.Own, g.Name, record.Without(g.Location))
	}
}
