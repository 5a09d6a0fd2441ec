package deploy

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/state"
)

// clues returns what is on record about where a stack's state has been.
func (r *run) clues(t *target) state.Clues {
	clues := state.Clues{Used: r.trails[t.name].Places, Declared: r.Out.FormerPlace(t.name)}
	if clues.Declared.Type == t.declared.Type {
		clues.Declared = clues.Declared.Completed(t.partial, t.site)
	} else {
		clues.Declared = clues.Declared.Completed(nil, t.site)
	}
	if t.recorded.Type != "" && (!t.ours || clues.Used == nil) && !r.onlyMoved(t) {
		clues.Initialised = t.recorded.Place(t.site)
	}
	clues.Initialised = r.afterSheltering(clues.Initialised)
	if named, isKnown := clues.Used[state.Named]; isKnown {
		clues.Used = state.Trail{state.Default: clues.Used[state.Default], state.Named: r.afterSheltering(named)}
	}
	return clues
}

func (r *run) mayHold(t *target) func(state.Place, state.Group) bool {
	return func(p state.Place, group state.Group) bool {
		return len(p.OccupiedApartFrom(t.place, r.Project.Dir, group)) > 0
	}
}

// origins returns where a stack's state may have been left.
func (r *run) origins(t *target) []state.Origin {
	clues := r.clues(t)
	// State inside an output folder stays behind when the project takes another.
	if clues.Used == nil || r.inOutput(t.location()) && !slices.ContainsFunc(t.place.Occupied(r.Project.Dir, t.group()), t.location().Same) {
		clues.Likely = r.placesInOtherOutputs(t)
	}
	if clues.Used == nil {
		clues.Likely = append(clues.Likely, r.Out.DefaultPlaces(t.name)...)
	}
	return r.originsBy(clues, t)
}

func (r *run) originsBy(clues state.Clues, t *target) []state.Origin {
	return slices.DeleteFunc(clues.Origins(t.place, r.mayHold(t)), func(o state.Origin) bool { return o.Doubtful && r.ownerOf(o, t) != nil })
}

func (t *target) group() state.Group { return t.place.GroupOf(t.workspace) }

// onlyMoved reports whether the folder was initialised with its present state file, before the project was moved or copied.
func (r *run) onlyMoved(t *target) bool {
	before := t.recorded.Place(t.site)
	file, recorded := t.place.In(state.DefaultWorkspace).File(), before.In(state.DefaultWorkspace).File()
	if file == "" || filepath.IsAbs(file) || !filepath.IsAbs(recorded) || !strings.HasSuffix(filepath.ToSlash(recorded), "/"+file) {
		return false
	}
	return len(t.place.Occupied(r.Project.Dir, state.Default)) > 0 || len(before.Occupied(r.Project.Dir, state.Default)) == 0
}

// ownerOf returns the other stack whose backend is now at an origin, or nil.
func (r *run) ownerOf(o state.Origin, t *target) *target {
	for _, other := range r.all {
		if other != t && other.place.Holds(o.Group) && other.place.In(string(o.Group)).Same(o.Place.In(string(o.Group))) {
			return other
		}
	}
	return nil
}

// hasUsed reports whether a stack has been run with its present backend.
func (r *run) hasUsed(t *target, group state.Group) bool {
	return r.trails[t.name].Places[group].Keeps(t.place, group) || t.recorded.Type != "" && t.recorded.Place(t.site).Keeps(t.place, group)
}
