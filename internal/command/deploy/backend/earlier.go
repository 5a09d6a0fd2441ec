package backend

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/command/deploy/target"
	"github.com/tfsynth/tfsynth/internal/project/state"
)

// earlier is a place that a stack may have left its state in.
type earlier struct {
	state.EarlierPlace
	// occupied are the locations there that may hold state.
	occupied []state.Location
	// only is the one workspace that counts, or "" for the whole group.
	only string
	// owner is the other stack whose backend is there now, or nil.
	owner *target.Stack
}

// Left returns the places that a stack is on record to have left.
func (b *Backends) Left(s *target.Stack) []state.EarlierPlace {
	places := earlierBy(b.clues(s), s)
	for _, e := range b.listedElsewhere(s, s.Listed.States) {
		places = append(places, state.EarlierPlace{Place: e.Place, Group: e.Place.GroupOf(e.Workspace)})
	}
	return places
}

func earlierBy(clues state.Clues, s *target.Stack) []state.EarlierPlace {
	return clues.EarlierPlaces(s.Place, func(p state.Place, group state.Group) bool {
		return len(p.OccupiedApartFrom(s.Place, s.Around.Project, group)) > 0 && !isMigrated(s, p)
	})
}

// earlierAmong leaves out the places that only might be the stack's, and are another's.
func earlierAmong(all target.Stacks, clues state.Clues, s *target.Stack) (places []earlier) {
	for _, o := range earlierBy(clues, s) {
		if owner := ownerOf(o, s, all); !o.Doubtful || owner == nil {
			places = append(places, earlier{EarlierPlace: o, occupied: o.Place.Occupied(s.Around.Project, o.Group), owner: owner})
		}
	}
	return places
}

func ownerOf(o state.EarlierPlace, s *target.Stack, all target.Stacks) *target.Stack {
	there := o.Place.In(string(o.Group))
	for _, other := range all {
		if other.Name != s.Name && other.Place.Holds(o.Group) && other.Place.In(string(o.Group)).Same(there) {
			return other
		}
	}
	return nil
}

// clues returns what is on record about where a stack's state has been.
func (b *Backends) clues(s *target.Stack) state.Clues {
	clues := state.Clues{Used: s.History.Places, Declared: b.co.Out.FormerPlace(s.Name)}
	if len(s.Listed.States) > 0 {
		clues.Declared = state.Place{} // it may be a slip that synth has seen, and the inventory knows where the state is
	}
	if clues.Declared.Type == s.Block.Type {
		clues.Declared = clues.Declared.Completed(s.Partial, s.Around)
	} else {
		clues.Declared = clues.Declared.Completed(nil, s.Around)
	}
	if last := s.LastInit; last.Backend.Type != "" && (!last.IsOurs || clues.Used == nil) && !hasOnlyMoved(s) {
		clues.Initialised = b.afterSheltering(last.Backend.Place(s.Around))
	}
	if named, isKnown := clues.Used[state.Named]; isKnown {
		clues.Used = state.LastPlaces{state.Default: clues.Used[state.Default], state.Named: b.afterSheltering(named)}
	}
	return clues
}

// cluesAndGuesses adds the places that nothing points to.
func (b *Backends) cluesAndGuesses(s *target.Stack) state.Clues {
	clues := b.clues(s)
	// State inside an output folder stays behind when the project takes another.
	if clues.Used == nil || s.HasStateInOutput() && !slices.ContainsFunc(s.Place.Occupied(s.Around.Project, s.Group()), s.Location().Same) {
		clues.Likely = b.placesInOtherOutputs(s)
	}
	if clues.Used == nil {
		clues.Likely = append(clues.Likely, b.co.Out.DefaultPlaces(s.Name)...)
	}
	return clues
}

// hasOnlyMoved reports whether the folder was initialised with its present state file, before the project was moved or copied.
func hasOnlyMoved(s *target.Stack) bool {
	before := s.LastInit.Backend.Place(s.Around)
	file := s.Place.In(state.DefaultWorkspace).File()
	recorded := before.In(state.DefaultWorkspace).File()
	if file == "" || filepath.IsAbs(file) || !filepath.IsAbs(recorded) || !strings.HasSuffix(filepath.ToSlash(recorded), "/"+file) {
		return false
	}
	return len(s.Place.Occupied(s.Around.Project, state.Default)) > 0 || len(before.Occupied(s.Around.Project, state.Default)) == 0
}

// afterSheltering follows the named workspaces of an earlier place out of the output folder, if synth has taken them from there since.
func (b *Backends) afterSheltering(p state.Place) state.Place {
	project := b.co.Project.Dir
	if !p.Exposed(project, b.co.Out.Path) || len(p.Occupied(project, state.Named)) > 0 {
		return p
	}
	return p.Sheltered(project, b.co.Out.Path)
}
