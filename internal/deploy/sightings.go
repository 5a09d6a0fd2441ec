package deploy

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/tfsynth/tfsynth/internal/diag"
	"github.com/tfsynth/tfsynth/internal/outdir"
	"github.com/tfsynth/tfsynth/internal/state"
)

// To the engine, a state that has vanished is a first deployment. Only a record of what it held tells the two apart.

// sightings is that record, for the stacks that run side by side.
type sightings struct {
	mu      sync.Mutex
	records outdir.Records
	states  outdir.States
}

// note takes in a state that was read, unless it has vanished.
func (s *sightings) note(t *target, now state.Snapshot) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.states.Sightings.Vanished(t.location(), now) {
		return diag.Errorf("", "its state in %s held resources, and has vanished; going on would make them again", t.location()).
			WithFix("restore it, or the credentials that led to it; to start anew, run `tfsynth plan %s --reconfigure`", t.name)
	}
	if s.states.Sightings.Note(t.location(), now) {
		return s.records.SaveStates(s.states)
	}
	return nil
}

// suspect records what a narrowed apply is about to go past.
func (s *sightings) suspect(t *target) error {
	if len(t.suspects) == 0 {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.states.Trails = maps.Clone(s.states.Trails) // other stacks are reading theirs
	trail := s.states.Trails[t.name]
	trail.Suspects = slices.Compact(slices.Sorted(slices.Values(slices.Concat(trail.Suspects, t.suspects))))
	s.states.Trails[t.name] = trail
	return s.records.SaveStates(s.states)
}

func (s *sightings) held(l state.Location) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.states.Sightings.Held(l)
}

func (s *sightings) seenEmpty(l state.Location) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.states.Sightings.SeenEmpty(l)
}

// forget is for a state that the user has given up, or that has moved away.
func (s *sightings) forget(l state.Location) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.states.Sightings, l.Key())
}

// checkNotVanished comes before a stack is planned. One that cannot be read is left to the engine, unless it is known to matter.
func (r *run) checkNotVanished(t *target) error {
	if _, err := t.snapshot(); err != nil && r.sightings.held(t.location()) {
		return err
	}
	return nil
}

// noteChange follows whatever may have changed a stack's state, also in part.
func (r *run) noteChange(ctx context.Context, t *target) {
	_, _ = r.readState(ctx, t) // the next run says what is wrong
}
