package deploy

import (
	"context"
	"errors"
	"os"
	"slices"

	"github.com/tfsynth/tfsynth/internal/diag"
	"github.com/tfsynth/tfsynth/internal/engine"
	"github.com/tfsynth/tfsynth/internal/grammar"
	"github.com/tfsynth/tfsynth/internal/jsondoc"
	"github.com/tfsynth/tfsynth/internal/state"
)

// backend is which state a stack means, and what that comes from.
type backend struct {
	declared state.Backend
	// partial is the settings beside the declared ones: those given now, or else those that the folder was initialised with.
	partial    *jsondoc.Node
	remembered bool
	place      state.Place

	// recorded is the backend that the folder was initialised with, and ours says that we did that.
	recorded state.Backend
	ours     bool
	stamp    stamp
}

func (b backend) settings() state.Backend { return b.declared.With(b.partial) }

func (t *target) location() state.Location { return t.place.In(t.workspace) }

func (r *run) usePartial(t *target, partial *jsondoc.Node, remembered bool) {
	t.partial, t.remembered = partial, remembered && len(partial.Fields) > 0
	t.place = t.settings().Place(t.site)
	if t.place.Type != state.Local || partial.Get("path") == nil || partial.Get(state.WorkspaceDir) != nil {
		return
	}
	// Named workspaces go beside the path that is given, or stages that differ only in that would share them.
	exposed := r.unsheltered(t.declared.Place(t.site), t.name)
	if exposed.Exposed(r.Project.Dir, r.Out.Path) {
		t.place = t.place.WithWorkspacesIn(exposed.Settings[state.WorkspaceDir]).Sheltered(r.Project.Dir, r.Out.Path)
		t.partial.Set(state.WorkspaceDir, r.forEngine(t.place.Backend(r.Project.Dir)).Get(state.WorkspaceDir))
	}
}

// remember uses settings from the engine's record, which holds no templates.
func (r *run) remember(t *target, settings *jsondoc.Node) {
	r.usePartial(t, r.forEngine(state.Backend{Config: settings, Literal: true}), true)
}

// locate works out each stack's backend, as far as that takes no engine.
func (r *run) locate() error {
	user, err := engine.UserArguments("init")
	if err != nil {
		return err
	}
	// The engine's own migration would copy over whatever the new backend holds.
	fromEnv, user := user.Take("backend-config")
	migrate, user := user.TakeSwitch("migrate-state", "force-copy")
	reconfigure, user := user.TakeSwitch("reconfigure")
	r.initArguments = user
	if !r.MigrateState && !r.Reconfigure {
		r.MigrateState, r.Reconfigure = migrate, reconfigure && !migrate
	}
	flags, err := state.ReadPartial(r.Start, r.BackendConfig, r.Engine.Tofu)
	if err != nil {
		return diag.Locate("--backend-config", err)
	}
	taken := len(r.BackendConfig) == 0
	// The chosen come first, since the flags are meant for them.
	for _, t := range slices.Concat(r.chosen, slices.DeleteFunc(slices.Clone(r.all), func(t *target) bool { return t.chosen })) {
		if t.module {
			continue
		}
		t.readBackend(r)
		given, err := r.givenTo(t, fromEnv, flags)
		if err != nil && t.chosen {
			return diag.Locate("stack "+t.name, err)
		}
		if len(given.Keys()) > 0 {
			r.usePartial(t, r.resolve(t, given), false)
			taken = taken || t.chosen
		} else if !t.chosen || !r.Reconfigure {
			r.remember(t, t.rememberedPartial())
		}
	}
	if !taken {
		return diag.Errorf("--backend-config", "no chosen stack has a backend that takes these settings").
			WithFix("give the stack a backend, which may be empty, in the app or the override file")
	}
	return nil
}

func (t *target) readBackend(r *run) {
	if declared := t.config.Backend; declared != nil {
		t.declared = state.Backend{Type: declared.Type, Config: r.resolve(t, declared.Config), Literal: !r.Engine.Tofu}
	}
	r.usePartial(t, jsondoc.NewObject(), false)
	t.readRecord()
}

func (t *target) readRecord() {
	record, _ := os.ReadFile(t.data.BackendFile())
	t.recorded, t.stamp = state.ParseInitialised(record), readStamp(t.data)
	t.ours = t.stamp.Record == digest(record)
}

// givenTo returns the partial configuration that this run has for a stack.
func (r *run) givenTo(t *target, fromEnv []string, flags state.Partial) (*jsondoc.Node, error) {
	// What the engine takes from the environment starts in the stack's folder.
	env, err := state.ReadPartial(t.folder, fromEnv, r.Engine.Tofu)
	if err != nil {
		return nil, diag.Locate("$TF_CLI_ARGS_init", err)
	}
	given, err := env.For(t.declared.Type)
	if err != nil {
		return nil, err
	}
	more, err := flags.For(t.declared.Type)
	if t.chosen {
		return state.Backend{Config: given}.With(more).Config, err
	}
	// A stack that is only looked at gets what it lacks, such as a shared bucket, unless that makes it a chosen one.
	for _, name := range t.declared.Config.Keys() {
		more.Delete(name)
	}
	completed := state.Backend{Config: given}.With(more).Config
	there := t.declared.With(completed).Place(t.site).In(t.workspace)
	if !slices.ContainsFunc(r.chosen, func(other *target) bool { return other.declared.Type == t.declared.Type }) ||
		slices.ContainsFunc(r.chosen, func(other *target) bool { return other.location().Same(there) }) {
		return given, err
	}
	return completed, err
}

// rememberedPartial returns the settings that an earlier init was given, which the engine would go on using too.
func (t *target) rememberedPartial() *jsondoc.Node {
	partial := jsondoc.NewObject()
	for name, value := range t.recorded.Config.Members() {
		declares := t.declared.Config.Get(name) != nil
		switch {
		case t.recorded.Type != t.declared.Type || t.declared.Type == state.Cloud:
		case t.ours && slices.Contains(t.stamp.Partial, name) && (!declares || t.stamp.Declared == t.declaredDigest()):
			partial.Add(name, value)
		case !t.ours && !declares && t.recorded.Completes(t.declared):
			partial.Add(name, value) // or it was declared once, which confirmBackend finds out
		}
	}
	return partial
}

// confirmBackend asks the engine what the files alone do not tell about a stack's backend.
func (r *run) confirmBackend(ctx context.Context, t *target) error {
	givenNow := len(t.partial.Fields) > 0 && !t.remembered
	alike := t.recorded.Completes(t.declared) && t.declared.Completes(t.recorded)
	if !t.ours && !givenNow && !alike && !r.Reconfigure && t.recorded.Type == t.declared.Type && t.recorded.Type != "" {
		// Only the engine knows whether someone's own init was given other settings, or the backend block has changed since.
		partial := jsondoc.NewObject()
		if r.initAsRecorded(ctx, t) == nil && t.declared.Type != state.Cloud {
			for name, value := range t.recorded.Config.Members() {
				if declared := t.declared.Config.Get(name); string(declared.Compact()) != string(value.Compact()) && !hasTemplate(declared) {
					partial.Add(name, value)
				}
			}
		}
		r.remember(t, partial)
	}
	if t.place.Partial && r.Engine.Tofu && hasTemplate(t.settings().Config) {
		probe, err := r.probe(ctx, t, t.settings(), t.place)
		if err != nil {
			return err
		}
		record, _ := os.ReadFile(probe.DataDir.BackendFile())
		t.place = state.ParseInitialised(record).Place(t.site)
	}
	if t.remembered {
		r.Log.Report(diag.Notef("stack "+t.name, "uses %s, with the settings that its folder was initialised with", t.location()))
	}
	return ctx.Err()
}

func hasTemplate(n *jsondoc.Node) (found bool) {
	n.EachString(func(n *jsondoc.Node) {
		found = found || grammar.HasTemplate(n.Text)
	})
	return found
}

// refuseClashes stops a run in which a chosen stack shares its state with another.
func (r *run) refuseClashes() error {
	if r.action == Output {
		return nil
	}
	locations := map[string]state.Location{}
	for _, t := range r.all {
		locations[t.name] = t.location()
	}
	var errs []error
	for _, clash := range state.Clashes(locations) {
		if slices.ContainsFunc(r.chosen, func(t *target) bool { return slices.Contains(clash.Stacks, t.name) }) {
			errs = append(errs, clash.Diagnostic(diag.Error))
		}
	}
	if len(errs) > 0 {
		return errors.Join(errs...)
	}
	for _, other := range r.all {
		errs = append(errs, r.refuseTakeover(other))
	}
	return errors.Join(errs...)
}

// refuseTakeover keeps the chosen stacks out of the places where another has state, apart from the one that this run would give it.
func (r *run) refuseTakeover(other *target) error {
	var errs []error
	taken := func(l state.Location, fix string) {
		for _, t := range r.chosen {
			if t != other && t.location().Same(l) {
				errs = append(errs, diag.Errorf("", "stack %s would take over the state of stack %s in %s, and destroy what that has made", t.name, other.name, l).
					WithFix("%s", fix))
			}
		}
	}
	if other.group() == state.Named {
		taken(other.place.In(state.DefaultWorkspace), "give each its own key or prefix")
	}
	if other.chosen && r.Reconfigure {
		return errors.Join(errs...) // it gives its old places up
	}
	for _, o := range r.clues(other).Origins(other.place, r.mayHold(other)) {
		workspace := map[state.Group]string{state.Default: state.DefaultWorkspace, state.Named: other.workspace}[o.Group]
		if !o.Doubtful && o.Place.GroupOf(workspace) == o.Group {
			taken(o.Place.In(workspace), "choose another place, or first run `tfsynth plan "+other.name+"` with --migrate-state or --reconfigure")
		}
	}
	return errors.Join(errs...)
}
