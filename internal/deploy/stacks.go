package deploy

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"slices"
	"sync"

	"github.com/tfsynth/tfsynth/internal/addr"
	"github.com/tfsynth/tfsynth/internal/cycle"
	"github.com/tfsynth/tfsynth/internal/diag"
	"github.com/tfsynth/tfsynth/internal/engine"
	"github.com/tfsynth/tfsynth/internal/fsutil"
	"github.com/tfsynth/tfsynth/internal/glob"
	"github.com/tfsynth/tfsynth/internal/jsondoc"
	"github.com/tfsynth/tfsynth/internal/modtree"
	"github.com/tfsynth/tfsynth/internal/outdir"
	"github.com/tfsynth/tfsynth/internal/protocol"
	"github.com/tfsynth/tfsynth/internal/refactor"
	"github.com/tfsynth/tfsynth/internal/require"
	"github.com/tfsynth/tfsynth/internal/state"
	"github.com/tfsynth/tfsynth/internal/tfconfig"
	"github.com/tfsynth/tfsynth/internal/variables"
	"github.com/tfsynth/tfsynth/internal/workspace"
)

type run struct {
	Options
	*workspace.Workspace
	action Action
	screen *screen

	variables variables.Set
	// initArguments is what the user has the engine add to init, less the flags that we stand in for.
	initArguments engine.Arguments
	records       outdir.Records
	moved         *refactor.Record
	trails        outdir.Trails
	sightings     *sightings
	// startsAnew is --reconfigure itself. One that TF_CLI_ARGS gives to every init gives no vanished state up.
	startsAnew   bool
	otherOutputs func() []string
	modules      map[string]*tfconfig.Module // by folder
	loading      sync.Mutex                  // those

	all    []*target // by name
	chosen []*target // in the order in which they may start, once they are linked

	// outsideTurns is held while a stack's turn runs an init, in its own folder or for another stack's state.
	outsideTurns sync.Mutex

	gone []goneStack
	// proposing says that the plans are only looked through for moves, of which the user has given some.
	proposing bool
	given     []refactor.Move
}

// target is a stack during a run.
type target struct {
	name, folder   string
	module, chosen bool
	config         *tfconfig.Module
	// unreadable says why config may lack something.
	unreadable error
	data       engine.Data
	// selected is the folder's own workspace, or "", and workspace the one of this run.
	selected, workspace string
	variables           variables.Set
	scope               *variables.Scope
	// children are the modules that it calls from local folders, at any depth.
	children []*tfconfig.Module
	site     state.Site
	// session is set by start for a chosen stack, and for any other once its state is asked for.
	session engine.Session

	backend

	producers, consumers []*target
	// reads holds, for each producer, which of its outputs each data source reads.
	reads map[*target][]func() []string
	// perhaps holds the producers that a read only may mean, because it cannot be worked out.
	perhaps map[*target]bool
	// localReads are the reads that need help to find a named workspace, by name.
	localReads map[string]*target

	initErr error
	// initialised says that init has run in this run, and lacksWorkspace that it has worked only in the default workspace.
	initialised, lacksWorkspace bool
	// snapshot is the state as it was before this run changed it.
	snapshot func() (state.Snapshot, error)

	done chan struct{} // closed once outcome is set
	outcome
}

// outcome is what a stack's turn came to.
type outcome struct {
	status  Status
	detail  string
	effect  *effect // nil if unknown
	planned bool
	outputs map[string]engine.Output
	found   refactor.Findings
	// crossings leave the stack, and those that are arriving come from one that is not chosen.
	crossings, arriving []refactor.Crossing
	// endangered lists what apply refuses to destroy.
	endangered []string
	// suspects is what a narrowed plan spares while it may make a second of it.
	suspects []string
	// refusal says why a move that the user has given cannot be made.
	refusal error
}

func (t *target) title() string {
	if t.workspace == state.DefaultWorkspace {
		return t.name
	}
	return t.name + " in workspace " + t.workspace
}

func names(targets []*target) []string {
	all := make([]string, len(targets))
	for i, t := range targets {
		all[i] = t.name
	}
	return all
}

// open reads the stacks, and what they are to be run with. It starts no engine.
func open(w *workspace.Workspace, o Options, action Action) (*run, error) {
	r := &run{Options: o, Workspace: w, action: action, records: outdir.Records{Previous: w.Out}, modules: map[string]*tfconfig.Module{}}
	r.startsAnew = o.Reconfigure
	r.otherOutputs = sync.OnceValue(r.findOtherOutputs)
	stacks := w.Out.Stacks()
	if len(stacks) == 0 {
		return nil, diag.Errorf(fsutil.Show(w.Project.Dir, w.Out.Path), "holds no synthesized stacks").
			WithFix("run `tfsynth synth` in a project that has an app or stacks, or leave out --skip-synth")
	}
	if loop := cycle.Find(stacks, func(name string) []string { return w.Out.Manifest.Stacks[name].Dependencies }); loop != nil {
		return nil, diag.Errorf(protocol.ManifestFile, "stacks depend on each other in a cycle: %v", loop).WithFix("run `tfsynth synth`")
	}
	var err error
	if r.variables, err = w.Variables(o.VarFiles, o.Vars); err != nil && action != list {
		return nil, err
	}
	if r.moved, err = refactor.Load(w.Project.Dir); err != nil {
		return nil, err
	}
	states, err := r.records.States()
	if err != nil {
		return nil, err
	}
	r.trails = states.Trails
	r.sightings = &sightings{records: r.records, states: states}
	selected, err := glob.Select(o.Stacks, stacks)
	errs := []error{err}
	if action == Apply || action == Destroy {
		errs = append(errs, glob.CheckSpared(o.Stacks, stacks))
	}
	for _, name := range stacks {
		t, err := r.load(name, selected[name])
		r.all = append(r.all, t)
		if t.chosen {
			r.chosen, errs = append(r.chosen, t), append(errs, err)
		}
	}
	if err := errors.Join(errs...); err != nil {
		return nil, err
	}
	return r, r.locate()
}

func (r *run) load(name string, chosen bool) (*target, error) {
	t := &target{name: name, folder: r.Out.Folder(name), chosen: chosen, module: r.Out.Manifest.Stacks[name].ModuleMode, done: make(chan struct{})}
	t.data, t.site = engine.DataOf(t.folder), r.Out.Site(name)
	t.site.Getenv = os.Getenv
	t.selected = t.chosenWorkspace()
	if t.selected == "" && !fsutil.Exists(t.data.BackendFile()) {
		t.selected = r.trails[name].Selected
	}
	t.workspace = cmp.Or(os.Getenv("TF_WORKSPACE"), t.selected, state.DefaultWorkspace)
	if t.module {
		t.config = &tfconfig.Module{}
		return t, nil
	}
	var argumentsErr error
	t.config, t.unreadable = tfconfig.Load(tfconfig.Files(t.folder, r.Out.Label(name), r.Engine.Tofu))
	t.children = r.localChildren(t.config, t.folder, nil)
	t.variables, argumentsErr = r.variablesOf(t)
	t.scope = t.variables.Scope(t.config, t.folder, t.workspace)
	if r.action == list {
		return t, nil
	}
	return t, errors.Join(t.unreadable, diag.Locate("$TF_CLI_ARGS", argumentsErr))
}

// chosenWorkspace is the one that the folder has selected, or "". The name in a cloud block, which init selects, is no choice.
func (t *target) chosenWorkspace() string {
	if recorded := recordIn(t.folder); recorded.Type == state.Cloud && !recorded.Place(t.site).Holds(state.Named) {
		return ""
	}
	return t.data.Selected()
}

// variablesOf takes in the variables that TF_CLI_ARGS gives to the commands which this run stands for.
func (r *run) variablesOf(t *target) (variables.Set, error) {
	commands := []string{"init", "plan", cmp.Or(r.command, string(r.action))}
	if r.standsForAChange() {
		commands = []string{"init", r.command}
	}
	var all engine.Arguments
	for _, command := range commands {
		user, err := engine.UserArguments(command)
		if err != nil {
			return r.variables, err
		}
		taken, _ := user.TakeVariables()
		all = append(all, taken...)
	}
	return r.variables.WithArguments(t.folder, all)
}

// localChildren adds to found the modules that m calls from local folders.
func (r *run) localChildren(m *tfconfig.Module, dir string, found []*tfconfig.Module) []*tfconfig.Module {
	for _, name := range slices.Sorted(maps.Keys(m.Calls)) {
		child := modtree.TargetOf(require.Call{Source: addr.Module{Source: m.Calls[name].Source}}, dir, "").Dir
		if child != "" && !slices.Contains(found, r.moduleIn(child)) {
			found = r.localChildren(r.moduleIn(child), child, append(found, r.moduleIn(child)))
		}
	}
	return found
}

func (r *run) moduleIn(dir string) *tfconfig.Module {
	r.loading.Lock()
	defer r.loading.Unlock()
	if r.modules[dir] == nil {
		r.modules[dir], _ = tfconfig.Load(tfconfig.Files(dir, "", r.Engine.Tofu)) // the engine will say what is wrong
	}
	return r.modules[dir]
}

// start checks what the user gave against the chosen stacks, and finds out which state each of them means.
func (r *run) start(ctx context.Context) error {
	if err := cmp.Or(r.Engine.Missing(), r.dropModules(), r.checkVariables()); err != nil {
		return err
	}
	var errs []error
	for _, t := range r.all {
		t.snapshot = sync.OnceValues(func() (state.Snapshot, error) { return r.readState(ctx, t) })
	}
	for _, t := range r.chosen {
		err := cmp.Or(r.reselect(t), r.openSession(ctx, t))
		if err == nil {
			err = r.confirmBackend(ctx, t)
		}
		errs = append(errs, diag.Locate("stack "+t.name, err))
	}
	return cmp.Or(ctx.Err(), errors.Join(errs...))
}

// reselect gives a folder back the workspace that it had before its .terraform was deleted. The engine would go on in the default one.
func (r *run) reselect(t *target) error {
	if t.selected == t.chosenWorkspace() || !t.place.Holds(state.Named) {
		return nil
	}
	r.Log.Report(diag.Notef("stack "+t.name, "workspace %s is selected again, as it was in the last run", t.selected))
	return fsutil.Replace(t.data.WorkspaceFile(), []byte(t.selected), 0o644, false)
}

func (r *run) dropModules() error {
	var errs []error
	r.chosen = slices.DeleteFunc(r.chosen, func(t *target) bool {
		if t.module && slices.Contains(r.Stacks, t.name) {
			errs = append(errs, diag.Errorf("", "stack %s is a module, so it has no state of its own", t.name).
				WithFix("call it from a root module, or check it with `tfsynth validate`"))
		} else if t.module {
			r.Log.Report(diag.Notef("", "stack %s is a module, so it is left out", t.name))
		}
		t.chosen = !t.module
		return t.module
	})
	if len(r.chosen) == 0 && len(errs) == 0 {
		return diag.Errorf("", "there is nothing to %s: every chosen stack is a module", r.action)
	}
	return errors.Join(errs...)
}

func (r *run) checkVariables() error {
	var chosen, all []string
	for _, t := range r.all {
		all = slices.AppendSeq(all, maps.Keys(t.config.Variables))
		if t.chosen {
			chosen = slices.AppendSeq(chosen, maps.Keys(t.config.Variables))
		}
	}
	return r.variables.Check(chosen, all, r.Log.Report)
}

// openSession prepares to run the engine in a stack's folder.
func (r *run) openSession(ctx context.Context, t *target) (err error) {
	if home := r.Out.WrittenElsewhere(t.name); home != "" {
		return diag.Errorf("", "it was synthesized in %s, and would use the files there, such as that project's state", home).WithFix("leave out --skip-synth")
	}
	if t.session, err = r.Engine.Session(ctx, t.folder); err != nil {
		return err
	}
	// Init would quietly select another workspace if the folder's own is not in the backend.
	t.session.Workspace = os.Getenv("TF_WORKSPACE")
	if t.place.Holds(state.Named) {
		t.session.Workspace = cmp.Or(os.Getenv("TF_WORKSPACE"), t.selected)
	}
	if t.session.Variables, err = t.variables.Give(t.config.Variables, r.Engine.Scratch); err != nil || t.place.Type != state.Remote {
		return err
	}
	// That backend refuses -var-file, and takes to a remote run only the files that need no flag.
	values := t.session.Variables.All
	t.session.Variables = (variables.Given{})
	if len(values.Fields) == 0 {
		return nil
	}
	return r.records.WriteTemporary(t.name, protocol.VariablesFile, values.Canonical())
}

func (r *run) clean() { outdir.Sweep(r.Out.Path) }

// resolve works out the templates in a backend's settings. Only OpenTofu has any there.
func (r *run) resolve(t *target, settings *jsondoc.Node) *jsondoc.Node {
	if r.Engine.Tofu {
		return t.scope.Resolve(settings)
	}
	return settings
}
