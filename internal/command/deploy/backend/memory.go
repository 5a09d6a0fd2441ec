package backend

import (
	"maps"
	"slices"
	"sync"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/command/deploy/target"
	"github.com/tfsynth/tfsynth/internal/pipeline/checkout"
	"github.com/tfsynth/tfsynth/internal/pipeline/outdir"
	"github.com/tfsynth/tfsynth/internal/project/state"
	"github.com/tfsynth/tfsynth/internal/sys/console"
	"github.com/tfsynth/tfsynth/internal/sys/sorted"
)

// Memory is what later runs are to know of the stacks' states. Stacks that run side by side share it.
// To the engine, a state that has vanished is a first deployment. Only a record of what it held tells the two apart.
type Memory struct {
	records outdir.Records
	log     *console.Console

	mu          sync.Mutex
	states      outdir.States
	inventories target.Inventories
	// givenUp has the keys of the locations whose state the user no longer expects.
	givenUp   map[string]bool
	hasListed bool
}

// newMemory takes the inventory's word for a state that this clone has not seen hold anything. A local file need not be in every clone.
func newMemory(co *checkout.Checkout, known target.Output) *Memory {
	m := &Memory{records: co.Records(), log: co.Log, states: known.States, inventories: known.Inventories, givenUp: map[string]bool{}}
	for _, s := range known.Stacks {
		for _, e := range slices.Concat(s.Listed.States, s.Unclaimed.States) {
			if l := e.Location(); l.File() == "" && l.Key() != "" && !m.states.Sightings.Held(l) {
				m.states.Sightings[l.Key()] = e.Lineage
			}
		}
	}
	return m
}

// note takes in a state that was read, unless it has vanished.
func (m *Memory) note(s *target.Stack, now state.Snapshot) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.states.Sightings.Vanished(s.Location(), now) {
		return diag.Errorf("", "its state in %s held resources, and has vanished; going on would make them again", s.Location()).
			WithFix("restore it, or the credentials that led to it; to start anew, run `tfsynth plan %s --reconfigure`", s.Name)
	}
	m.list(s, now)
	if m.states.Sightings.Note(s.Location(), now) {
		return m.records.SaveStates(m.states)
	}
	return nil
}

func (m *Memory) hasHeld(l state.Location) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.states.Sightings.Held(l)
}

func (m *Memory) wasSeenEmpty(l state.Location) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.states.Sightings.SeenEmpty(l)
}

// giveUp is for a state that the user no longer expects. The inventory keeps it until it is seen to be empty.
func (m *Memory) giveUp(l state.Location) {
	m.mu.Lock()
	defer m.mu.Unlock()
	delete(m.states.Sightings, l.Key())
	m.givenUp[l.Key()] = true
}

// move is for a state that has been copied to its new place.
func (m *Memory) move(stack string, c state.Copy) {
	m.mu.Lock()
	defer m.mu.Unlock()
	delete(m.states.Sightings, c.Old().Key())
	m.put(m.inventories.Own, stack, m.inventories.Own.Stacks[stack].After(c))
	if !c.Old().Same(c.New()) { // as it is where only credentials tell the two apart
		m.unlist(c.Old())
	}
}

func (m *Memory) histories() outdir.Histories {
	m.mu.Lock()
	defer m.mu.Unlock()
	return maps.Clone(m.states.Histories)
}

// settle records the histories of the stacks whose changes of backend are dealt with.
func (m *Memory) settle(histories outdir.Histories) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	maps.Copy(m.states.Histories, histories)
	return m.records.Settle(m.states, slices.Collect(maps.Keys(histories)))
}

// Suspect records the resources that a narrowed apply is about to go past.
func (m *Memory) Suspect(stack string, resources []string) error {
	if len(resources) == 0 {
		return nil
	}
	return m.edit(stack, stack, func(history *outdir.History) { history.Suspects = sorted.Set(history.Suspects, resources) })
}

// Select records the workspace that a stack's folder has selected.
func (m *Memory) Select(stack, workspace string) error {
	if m.histories()[stack].Selected == workspace {
		return nil
	}
	return m.edit(stack, stack, func(history *outdir.History) { history.Selected = workspace })
}

// Rename hands a stack's history on to its new name, with its state in a place.
func (m *Memory) Rename(from, to string, place state.Place) error {
	return m.edit(from, to, func(history *outdir.History) { history.Places = state.AllAt(place) })
}

func (m *Memory) edit(name, newName string, change func(*outdir.History)) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	history := m.states.Histories[name]
	change(&history)
	delete(m.states.Histories, name)
	m.states.Histories[newName] = history
	return m.records.SaveStates(m.states)
}
