package convert

import (
	"os"
	"slices"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/command/relocate"
	"github.com/tfsynth/tfsynth/internal/lang/config"
	"github.com/tfsynth/tfsynth/internal/pipeline/outdir"
	"github.com/tfsynth/tfsynth/internal/project/state"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
)

// backends returns the one that the source declares, and the one that it was initialised with. Either may have no type.
func (c *Conversion) backends() (declared, initialised state.Backend) {
	if all := c.Source.Set.Backends; len(all) > 0 {
		declared = all[0].Backend
	}
	if data, err := os.ReadFile(c.Source.Data().BackendFile()); err == nil {
		initialised = state.ParseInitialised(data)
	}
	return declared, initialised
}

// place is where the source's state is.
func (c *Conversion) place() state.Place {
	backend, initialised := c.backends()
	if initialised.Type == backend.Type && initialised.Completes(backend) {
		backend = initialised
	}
	return backend.Place(state.Surroundings{Project: c.To, Folder: c.Source.Dir, Getenv: c.Source.Env.Get})
}

// keepState has the stack use the state that the source does. No state is copied or moved.
func (c *Conversion) keepState(move relocate.Move) error {
	declared, initialised := c.backends()
	place := c.place()
	where := c.Source.Label
	if declared.Type != "" {
		where = c.Source.Set.Backends[0].Origin.Where
	}
	if c.ModuleMode {
		if sign := state.SignOfUse(c.Source.Dir); sign != "" {
			c.Report(diag.Warningf(where, "has %s, but a module has no state, so the project does not use it", sign))
		}
		return nil
	}
	if initialised.Type != "" && initialised.Type != declared.Type && (initialised.Type != state.Local || declared.Type != "") {
		const message = "was initialised with the %s backend, which it no longer declares, so it is not known where its state is"
		return diag.Errorf(where, message, initialised.Type).
			WithFix("run the engine's `init -migrate-state` or `init -reconfigure` there first")
	}
	if place.Type != state.Local {
		isWhole := !declared.Place(state.Surroundings{Project: c.To, Folder: c.Source.Dir}).Partial
		if isWhole && initialised.Completes(declared) == declared.Completes(initialised) {
			return nil
		}
		c.Report(diag.Warningf(where, "the %s backend gets settings from outside its block, and those are not copied", place.Type).
			WithFix("give plan and apply the same ones, with --backend-config or the environment"))
		return nil
	}
	if declared.Type == "" && !place.HoldsAny(c.To) {
		c.Report(diag.Notef(where, "has no state, so the project starts with none"))
		return nil
	}
	backend, err := move.LocalBackend(place, where)
	if err != nil {
		return err
	}
	c.blocks = withBackend(c.blocks, backend)
	file := fsutil.Abs(c.To, place.In(state.DefaultWorkspace).File())
	c.Report(diag.Notef(where, "the project keeps using the local state %s, where it is", c.label(file)).
		WithFix("before you delete the source, change the backend and run `tfsynth apply --migrate-state`"))
	return nil
}

func withBackend(blocks []*config.Block, backend *config.Block) []*config.Block {
	for _, b := range config.OfType(blocks, grammar.Terraform) {
		if i := slices.Index(b.Blocks, b.Nested(grammar.Backend)); i >= 0 {
			backend.Position = b.Blocks[i].Position
			b.Blocks[i] = backend
			return blocks
		}
	}
	at := config.Position{File: "backend.tf"}
	return append(blocks, &config.Block{Position: at, Type: grammar.Terraform, Blocks: []*config.Block{backend}})
}

// History returns where the source's folder has had the engine keep its state, so that the project's first run goes on from there:
// it selects the same workspace, and stops if its backend's settings lead elsewhere. Own is the place of the project's stack.
func (c *Conversion) History(own state.Place) (history outdir.History, isKnown bool) {
	if selected := c.Source.Data().Selected(); selected != state.DefaultWorkspace {
		history.Selected = selected
	}
	place := own
	if _, initialised := c.backends(); initialised.Type != "" && initialised.Type != state.Local {
		place = initialised.Place(state.Surroundings{Project: c.To, Folder: c.Source.Dir, Getenv: c.Source.Env.Get})
	}
	history.Places = state.AllAt(place)
	return history, !c.ModuleMode && (history.Selected != "" || !place.Partial && !place.Keeps(own, state.Default))
}
