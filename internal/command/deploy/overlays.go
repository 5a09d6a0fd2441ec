package deploy

import (
	"path/filepath"

	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/base/protocol"
	"github.com/tfsynth/tfsynth/internal/command/deploy/backend"
	"github.com/tfsynth/tfsynth/internal/command/deploy/graph"
	"github.com/tfsynth/tfsynth/internal/command/deploy/target"
	"github.com/tfsynth/tfsynth/internal/engine"
	"github.com/tfsynth/tfsynth/internal/pipeline/checkout"
	"github.com/tfsynth/tfsynth/internal/pipeline/refactor"
	"github.com/tfsynth/tfsynth/internal/project/state"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
)

// The output is the same for every workspace and state. What only this run's call for is added in files that last as long as the run.

// redirectReads leads the chosen stacks' reads to the states that their producers have in this run.
func redirectReads(co *checkout.Checkout, g graph.Graph) error {
	overrides := jsondoc.NewObject()
	for _, link := range g.Redirects {
		if !link.Reader.MayRun() {
			continue
		}
		settings, err := settingsToRead(co, link)
		if err != nil {
			return err
		}
		overrides.Ensure(link.Reader.Name, grammar.Data, grammar.RemoteState, link.Read).Add("config", settings)
	}
	for stack, doc := range overrides.Members() {
		if err := co.Records().WriteTemporary(stack, protocol.ReadersFile, doc.Canonical()); err != nil {
			return err
		}
	}
	return nil
}

func settingsToRead(co *checkout.Checkout, link graph.Link) (*jsondoc.Node, error) {
	producer := link.Producer
	if producer.Place.Type == state.Local && producer.Group() == state.Named {
		file := fsutil.Abs(co.Project.Dir, producer.Location().File())
		workspaces, err := filepath.Rel(link.Reader.Folder, filepath.Dir(filepath.Dir(file)))
		return jsondoc.NewObject().Add(state.WorkspaceDir, jsondoc.NewString(grammar.Escape(filepath.ToSlash(workspaces)))), err
	}
	partial := producer.Partial.Clone()
	if !co.Engine.Tofu { // for which they are templates already
		partial.EachString(func(n *jsondoc.Node) { n.Text = grammar.Escape(n.Text) })
	}
	written := link.Reader.Document().Get(grammar.Data, grammar.RemoteState, link.Read, "config")
	return state.Backend{Config: written}.With(partial).Config, nil
}

// addMovesInInstances repeats the moves inside a module for the instances of it that only this state has.
func addMovesInInstances(co *checkout.Checkout, moved *refactor.Record, s *target.Stack, states backend.States) error {
	if !moved.MovesInsideModules(s.Name) {
		return nil
	}
	snapshot, err := states.Of(s.Name)
	if err != nil {
		return err
	}
	modules := s.Installed(func(engine.Module) bool { return true })
	blocks := moved.ForOtherInstances(s.Name, s.Document(), modules, snapshot)
	if blocks == nil {
		return nil
	}
	return co.Records().WriteTemporary(s.Name, protocol.MovesFile, blocks.Canonical())
}
