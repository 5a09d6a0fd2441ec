package backend

import (
	"maps"
	"slices"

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
		m.unlist(l)
	default:
		record := own.Stacks[s.Name].With(inventory.Entry{Place: s.Place, Workspace: s.Workspace, Lineage: now.Lineage()})
		if s.Chosen {
			record.Protected = m.states.Histories[s.Name].Protected
			record.Suspects = m.states.Histories[s.Name].Suspects
		}
		m.put(own, s.Name, record)
		m.unlistIn(m.inventories.Common, l)
	}
}

func (m *Memory) unlist(l state.Location) {
	m.unlistIn(m.inventories.Own, l)
	m.unlistIn(m.inventories.Common, l)
}

func (m *Memory) unlistIn(inv *inventory.Inventory, l state.Location) {
	if inv == nil {
		return
	}
	for stack, record := range maps.Clone(inv.Stacks) {
		if record.Has(l) {
			m.put(inv, stack, record.Without(l))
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

// listedStacks has each stack's entry for a workspace, or else its first.
func (m *Memory) listedStacks(workspace string) map[string]inventory.Entry {
	m.mu.Lock()
	defer m.mu.Unlock()
	entries := map[string]inventory.Entry{}
	for stack, record := range m.inventories.Own.Stacks {
		for _, e := range slices.Backward(record.States) {
			if entries[stack].Workspace != workspace {
				entries[stack] = e
			}
		}
	}
	return entries
}

// noteDestroyed takes a stack that is gone out of the inventory, if its state is the listed one and has been emptied.
func (m *Memory) noteDestroyed(g target.Gone) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if e, isListed := m.inventories.Own.Stacks[g.Name].At(g.Location); isListed && e.Lineage == g.Snapshot.Lineage() {
		m.unlist(g.Location)
	}
}
