package outdir

import (
	"encoding/json"
	"strings"

	"github.com/tfsynth/tfsynth/internal/fsutil"
	"github.com/tfsynth/tfsynth/internal/jsondoc"
	"github.com/tfsynth/tfsynth/internal/stack"
	"github.com/tfsynth/tfsynth/internal/state"
)

// Site is where a stack's backend settings are read, apart from the environment.
func (d *Previous) Site(name string) state.Site {
	return state.Site{Project: d.projectDir, Folder: d.Folder(name)}
}

// LastPlace returns the place that a stack declared before this run, or no place if that is unknown.
// Present is the backend that it has now, which an older ledger may have a digest of.
func (d *Previous) LastPlace(name string, present state.Backend) state.Place {
	last := d.ledger.Stacks[name]
	if !last.Place.IsZero() {
		return last.Place
	}
	written := stack.Backends(d.Document(name))
	if last.Described.Place == "" {
		if len(written) == 0 {
			return state.Place{}
		}
		return written[0].Place(d.Site(name))
	}
	for _, b := range append(written, present) {
		if last.Described.Digest == fsutil.Key(b.Type, string(b.Config.Compact())) {
			return b.Place(d.Site(name))
		}
	}
	return d.describedPlace(name, last.Described)
}

// FormerPlace returns the place that a stack declared before its backend changed, until a run has dealt with that.
func (d *Previous) FormerPlace(name string) state.Place {
	last := d.ledger.Stacks[name]
	if last.Left == "" {
		return last.Former
	}
	return d.describedPlace(name, described{Place: last.Left})
}

// described is how older ledgers give a backend: in a sentence that leaves some settings out, and a digest of them all.
type described struct {
	Place  string `json:"place"`
	Digest string `json:"digest,omitempty"`
}

func (d *Previous) describedPlace(name string, old described) state.Place {
	config := jsondoc.NewObject()
	if file, ok := strings.CutPrefix(old.Place, "the file "); ok {
		// For a local backend, the digest is its workspace_dir.
		config.Add("path", jsondoc.NewString(fsutil.Abs(d.projectDir, file))).Add("workspace_dir", jsondoc.NewString(old.Digest))
		return state.Backend{Type: state.Local, Config: config, Literal: true}.Place(d.Site(name))
	}
	kind, settings, _ := strings.Cut(strings.TrimPrefix(old.Place, "the backend "), " ")
	for setting := range strings.FieldsSeq(settings) {
		key, value, _ := strings.Cut(setting, "=")
		if key == "workspaces" && json.Valid([]byte(value)) {
			config.Set(key, jsondoc.FromValid([]byte(value)))
		} else {
			config.Set(key, jsondoc.NewString(value))
		}
	}
	place := state.Backend{Type: kind, Config: config}.Place(d.Site(name))
	place.Vague = true
	return place
}

// DefaultPlaces are where a stack's state is if it was ever left to tfsynth's default, or to the engine's.
func (d *Previous) DefaultPlaces(name string) []state.Place {
	return []state.Place{d.ImplicitPlace(name), state.Backend{}.Place(d.Site(name))}
}

// ImplicitPlace is where the workspaces of a stack that asks for no backend are, once they have left the output folder.
func (d *Previous) ImplicitPlace(name string) state.Place {
	return state.Implicit(d.projectDir, name).Place(d.Site(name)).Sheltered(d.projectDir, d.Path)
}
