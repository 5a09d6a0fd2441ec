package outdir

import (
	"github.com/tfsynth/tfsynth/internal/pipeline/stack"
	"github.com/tfsynth/tfsynth/internal/project/state"
)

// Around returns the surroundings of a stack's backend, apart from the environment.
func (d *Previous) Around(name string) state.Surroundings {
	return state.Surroundings{Project: d.projectDir, Folder: d.Folder(name)}
}

// LastPlace returns the place that a stack declared before this run, or no place if that is unknown.
// Present is the backend that it has now, which the ledger may know by no more than a digest.
func (d *Previous) LastPlace(name string, present state.Backend) state.Place {
	switch last := d.ledger.Stacks[name]; {
	case last.wasMadeFrom(present):
		return present.Place(d.Around(name))
	case !last.Place.IsZero():
		return last.Place
	}
	written := stack.Backends(d.Document(name))
	if len(written) == 0 {
		return state.Place{}
	}
	return written[0].Place(d.Around(name))
}

// FormerPlace returns the place that a stack declared before its backend changed, until a run has dealt with that.
func (d *Previous) FormerPlace(name string) state.Place { return d.ledger.Stacks[name].Former }

// DefaultPlaces are where a stack's state is if it was ever left to tfsynth's default, or to the engine's.
func (d *Previous) DefaultPlaces(name string) []state.Place {
	return []state.Place{d.ImplicitPlace(name), state.Backend{}.Place(d.Around(name))}
}

// ImplicitPlace is where the workspaces of a stack that asks for no backend are, once they have left the output folder.
func (d *Previous) ImplicitPlace(name string) state.Place {
	return state.Implicit(d.projectDir, name).Place(d.Around(name)).Sheltered(d.projectDir, d.Path)
}
