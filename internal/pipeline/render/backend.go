package render

import (
	"cmp"
	"slices"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/pipeline/require"
	"github.com/tfsynth/tfsynth/internal/pipeline/stack"
	"github.com/tfsynth/tfsynth/internal/project"
	"github.com/tfsynth/tfsynth/internal/project/state"
)

// placeFromApp is where the app put a stack's state, before any override.
func (c Context) placeFromApp(s Rendered) (place state.Place) {
	for _, backend := range stack.Backends(s.FromApp.Doc) {
		place = backend.Place(c.Previous.Around(s.Name))
	}
	return place
}

// settleBackend leaves a root stack with one backend, and warns if it is not the last run's.
func (c Context) settleBackend(s *Rendered) error {
	theirs := s.Set.Beside.Backends
	var own []require.Backend
	for _, b := range s.Set.Backends {
		if s.IsImplicit(b.Backend, c.Project) && len(theirs)+len(s.Set.Backends) > 1 {
			s.DropBackend(b.Type)
		} else {
			own = append(own, b)
		}
	}
	switch {
	case len(own) > 1:
		return diag.Errorf(own[0].Origin.Where, "stack %s has two backends, %s and %s", s.Name, own[0].Type, own[1].Type).
			WithFix("keep one; in the override file, null deletes the other")
	case len(own) == 1 && len(theirs) == 1 && !theirs[0].Replaces:
		const message = "declares a backend, but stack %s already has an explicit %s backend"
		return diag.Errorf(theirs[0].Origin.Where, message, s.Name, own[0].Type).
			WithFix("remove one of the two, keeping the one that holds the state")
	}
	var backend state.Backend
	if all := slices.Concat(theirs, own); len(all) > 0 {
		backend = all[0].Backend
	}
	s.Backend = backend
	s.Place = backend.Place(c.Previous.Around(s.Name))
	s.Last = c.Previous.LastPlace(s.Name, backend)
	s.Former = c.Previous.FormerPlace(s.Name)
	if s.Former.IsZero() {
		s.Former = s.Last
	}
	c.shelter(s)
	if s.Renamed && s.Last.Keeps(c.placeFromApp(*s), state.Default) {
		s.Last = s.Place
		s.Former = s.Place // refactor has found that place empty
	}
	if !s.Former.Moved(s.Place) {
		s.Former = state.Place{}
	}
	c.warnOfChange(*s)
	return nil
}

func (c Context) workspace() string {
	return cmp.Or(c.Env.Get(project.WorkspaceVariable), state.DefaultWorkspace)
}

func (c Context) warnOfChange(s Rendered) {
	workspace := c.workspace()
	last := s.Last
	group := s.Place.GroupOf(workspace)
	if last.IsZero() && !c.HasEnvironments {
		// With no record at all, state in one of the default places still tells.
		for _, place := range c.Previous.DefaultPlaces(s.Name) {
			if len(place.Occupied(c.Project, group)) > 0 && (last.IsZero() || place.Keeps(s.Place, group)) {
				last = place
			}
		}
	}
	if last.IsZero() || last.Keeps(s.Place, group) {
		return
	}
	const message = "its backend changed: its state is in %s, but it now uses %s"
	c.Report(diag.Warningf("stack "+s.Name, message, last.In(workspace), s.Place.In(workspace)).
		WithFix("`tfsynth plan %s` moves the state with --migrate-state, or switches without it with --reconfigure", s.Name))
}

// warnOfClashes names the stacks that share a state. Only plan and apply know all that decides it, so only they refuse.
func (c Context) warnOfClashes(stacks []Rendered) {
	locations := map[string]state.Location{}
	for _, s := range stacks {
		place := s.Place
		around := c.Previous.Around(s.Name)
		around.Getenv = c.Env.Get
		if !s.Selected {
			place = c.Previous.LastPlace(s.Name, state.Backend{})
		}
		if !s.IsModule() {
			locations[s.Name] = place.Completed(nil, around).In(c.workspace())
		}
	}
	for _, clash := range state.Clashes(locations) {
		c.Report(clash.Diagnostic(diag.Warning))
	}
}
