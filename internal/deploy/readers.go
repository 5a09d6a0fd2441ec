package deploy

import (
	"path/filepath"
	"strings"

	"github.com/tfsynth/tfsynth/internal/fsutil"
	"github.com/tfsynth/tfsynth/internal/grammar"
	"github.com/tfsynth/tfsynth/internal/jsondoc"
	"github.com/tfsynth/tfsynth/internal/protocol"
	"github.com/tfsynth/tfsynth/internal/state"
)

// A named workspace's local state lies in its backend's workspace_dir, whatever its path says. A stack that reads it by that path,
// as every reference across stacks does, would look in the reader's folder instead.

// localProducer returns the stack that such a read means, or nil.
func localProducer(read read, reader *target, index *state.Index, byName map[string]*target) *target {
	arguments := reader.config.RemoteStates[read.name]
	if !read.own || read.Place.Type != state.Local || read.Workspace == state.DefaultWorkspace || arguments.Get("config", "workspace_dir") != nil {
		return nil
	}
	names := index.Reached(state.Read{Place: read.Place, Workspace: state.DefaultWorkspace}, reader.name)
	if name, generated := strings.CutPrefix(read.name, protocol.RemoteStatePrefix); generated {
		names = []string{name}
	}
	for _, name := range names {
		if producer := byName[name]; producer != nil && producer.place.Type == state.Local && producer.workspace == read.Workspace {
			return producer
		}
	}
	return nil
}

// leadToProducers overrides those reads for as long as the run lasts. The output itself is the same for every workspace.
func (r *run) leadToProducers(t *target) error {
	if len(t.localReads) == 0 {
		return nil
	}
	doc := jsondoc.NewObject()
	for name, producer := range t.localReads {
		workspaces := filepath.Dir(filepath.Dir(fsutil.Abs(r.Project.Dir, producer.location().File())))
		relative, err := filepath.Rel(t.folder, workspaces)
		if err != nil {
			return err
		}
		doc.Ensure(grammar.Data, grammar.RemoteState, name, "config").Add("workspace_dir", jsondoc.NewString(grammar.Escape(filepath.ToSlash(relative))))
	}
	return r.records.WriteTemporary(t.name, protocol.ReadersFile, doc.Canonical())
}
