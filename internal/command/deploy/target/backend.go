package target

import (
	"slices"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/command/deploy/request"
	"github.com/tfsynth/tfsynth/internal/pipeline/checkout"
	"github.com/tfsynth/tfsynth/internal/project/inventory"
	"github.com/tfsynth/tfsynth/internal/project/state"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
)

// Backend is which state a stack means, and what that comes from.
type Backend struct {
	// Block is the backend as the configuration declares it.
	Block state.Backend
	// Partial is the settings beside those: the ones given now, or else, if IsRemembered, the ones that the folder was initialised with.
	Partial      *jsondoc.Node
	IsRemembered bool
	Place        state.Place
}

// Settings are all that the backend has.
func (b Backend) Settings() state.Backend { return b.Block.With(b.Partial) }

// BlockDigest changes with the block.
func (b Backend) BlockDigest() string {
	settings := b.Block.Config.Clone()
	settings.Delete(state.WorkspaceDir) // which synth adds, and the place shows
	return fsutil.Key(b.Block.Type, string(settings.Compact()))
}

// completeBackends gives each root the partial configuration that it has in this run.
func completeBackends(all Stacks, r request.Request, co *checkout.Checkout) error {
	flags, err := state.ReadPartial(co.Start, r.BackendConfig, co.Engine.Tofu)
	if err != nil {
		return diag.Locate("--backend-config", err)
	}
	declared, err := declaredSettings(all, co)
	if err != nil && r.Action != request.List {
		return err
	}
	areFlagsTaken := len(r.BackendConfig) == 0
	chosen := all.Chosen()
	others := slices.DeleteFunc(slices.Clone(all), func(s *Stack) bool { return s.Chosen })
	// The chosen come first, since the flags are meant for them.
	for _, s := range slices.Concat(chosen, others) {
		if s.IsModule {
			continue
		}
		if entry, isKnown := inventory.DeclaredBy(s.Block, co.Environment, declared, s.Around); isKnown {
			s.Declared = entry.Location()
		}
		given, err := s.givenSettings(declared, r.Init.BackendConfig, flags, chosen)
		given = state.Backend{Config: r.Reviewed[s.Name]}.With(given).Config
		switch {
		case err != nil && s.Chosen:
			return diag.Locate(s.Where(), err)
		case len(given.Keys()) > 0:
			s.Backend = s.backendWith(s.resolve(given))
			taken, _ := flags.For(s.Block.Type) // givenSettings has checked them
			areFlagsTaken = areFlagsTaken || s.Chosen && len(taken.Keys()) > 0
		case co.Environment.Name != "": // it means the same in every clone
		case r.CourseFor(s.Chosen) != request.Reconfigure:
			s.Backend = s.Remembering(s.rememberedSettings())
		}
	}
	if !areFlagsTaken {
		return diag.Errorf("--backend-config", "no chosen stack has a backend that takes these settings").
			WithFix("give the stack a backend, which may be empty, in the app or the override file")
	}
	return nil
}

// declaredSettings returns the environment's, which every stack gets.
func declaredSettings(all Stacks, co *checkout.Checkout) (state.Partial, error) {
	e := co.Environment
	declared, err := state.ReadDeclared(co.Project.Dir, e.BackendConfig, e.Where, co.Engine.Tofu)
	takesSome := func(s *Stack) bool {
		settings, err := declared.For(s.Block.Type)
		return err != nil || len(settings.Keys()) > 0
	}
	if err == nil && len(e.BackendConfig) > 0 && !slices.ContainsFunc(all, takesSome) {
		err = diag.Errorf(e.Where, "no stack has a backend that takes the backendConfig of environment %s", e.Name).
			WithFix("give the stacks a backend, which may be empty, in the app or the override file")
	}
	return declared, err
}

func (s *Stack) givenSettings(declared state.Partial, ofInit []string, flags state.Partial, chosen Stacks) (*jsondoc.Node, error) {
	fromEnv, err := state.ReadPartial(s.Folder, ofInit, s.modules.tofu)
	if err != nil {
		return nil, diag.Locate("$TF_CLI_ARGS_init", err)
	}
	given, err := declared.For(s.Block.Type)
	if err != nil {
		return nil, err
	}
	arguments, err := fromEnv.For(s.Block.Type)
	if err != nil {
		return nil, err
	}
	given = state.Backend{Config: given}.With(arguments).Config
	more, err := flags.For(s.Block.Type)
	if s.Chosen {
		return state.Backend{Config: given}.With(more).Config, err
	}
	// A stack that is only looked at gets what it lacks, such as a shared bucket, unless that makes it a chosen one.
	for _, name := range s.Block.Config.Keys() {
		more.Delete(name)
	}
	completed := state.Backend{Config: given}.With(more).Config
	there := s.Block.With(completed).Place(s.Around).In(s.Workspace)
	isOfItsType := func(other *Stack) bool { return other.Block.Type == s.Block.Type }
	isThere := func(other *Stack) bool { return other.Location().Same(there) }
	if !slices.ContainsFunc(chosen, isOfItsType) || slices.ContainsFunc(chosen, isThere) {
		return given, err
	}
	return completed, err
}

// rememberedSettings returns those that an earlier init was given, which the engine would go on using too.
func (s *Stack) rememberedSettings() *jsondoc.Node {
	partial := jsondoc.NewObject()
	last := s.LastInit
	if last.Backend.Type != s.Block.Type || s.Block.Type == state.Cloud {
		return partial
	}
	for name, value := range last.Backend.Config.Members() {
		isDeclared := s.Block.Config.Get(name) != nil
		switch {
		case last.IsOurs && slices.Contains(last.Receipt.Partial, name) && (!isDeclared || last.Receipt.Declared == s.BlockDigest()):
			partial.Add(name, value)
		case !last.IsOurs && !isDeclared && last.Backend.Completes(s.Block):
			partial.Add(name, value) // or it was declared once, which only the engine can tell
		}
	}
	return partial
}

// Remembering returns the backend with settings from the engine's record, which holds no templates.
func (s *Stack) Remembering(settings *jsondoc.Node) Backend {
	b := s.backendWith(s.ForEngine(state.Backend{Config: settings, Literal: true}))
	b.IsRemembered = len(settings.Fields) > 0
	return b
}

func (s *Stack) backendWith(partial *jsondoc.Node) Backend {
	b := Backend{Block: s.Block, Partial: partial}
	b.Place = b.Settings().Place(s.Around)
	if b.Place.Type != state.Local || partial.Get("path") == nil || partial.Get(state.WorkspaceDir) != nil {
		return b
	}
	// Named workspaces go beside the path that is given, or stages that differ only in that would share them.
	exposed := Unsheltered(s.Block.Place(s.Around), s.Around, s.output)
	if exposed.Exposed(s.Around.Project, s.output) {
		b.Place = b.Place.WithWorkspacesIn(exposed.Settings[state.WorkspaceDir]).Sheltered(s.Around.Project, s.output)
		b.Partial.Set(state.WorkspaceDir, s.ForEngine(b.Place.Backend(s.Around.Project)).Get(state.WorkspaceDir))
	}
	return b
}

// Unsheltered returns a place as the app declares it. Synth takes named workspaces out of the output only once there are any.
func Unsheltered(place state.Place, around state.Surroundings, output string) state.Place {
	if place.Type != state.Local {
		return place
	}
	exposed := place.WithWorkspacesIn(state.Backend{}.Place(around).Settings[state.WorkspaceDir])
	if exposed.Sheltered(around.Project, output).Moved(place) {
		return place
	}
	return exposed
}

// resolve works out the templates in a backend's settings. Only OpenTofu has any there.
func (s *Stack) resolve(settings *jsondoc.Node) *jsondoc.Node {
	if s.modules.tofu {
		return s.scope.Resolve(settings)
	}
	return settings
}

// ForEngine returns a backend's settings so that this run's engine reads them as they are meant.
func (s *Stack) ForEngine(b state.Backend) *jsondoc.Node {
	settings := b.With(nil).Config
	if b.Literal && s.modules.tofu {
		settings.EachString(func(n *jsondoc.Node) { n.Text = grammar.Escape(n.Text) })
	}
	return settings
}
