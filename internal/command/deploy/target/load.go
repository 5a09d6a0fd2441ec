package target

import (
	"cmp"
	"errors"
	"slices"
	"sync"

	"github.com/tfsynth/tfsynth/internal/base/cycle"
	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/base/protocol"
	"github.com/tfsynth/tfsynth/internal/command/deploy/request"
	"github.com/tfsynth/tfsynth/internal/engine"
	"github.com/tfsynth/tfsynth/internal/lang/config"
	"github.com/tfsynth/tfsynth/internal/lang/summary"
	"github.com/tfsynth/tfsynth/internal/pipeline/checkout"
	"github.com/tfsynth/tfsynth/internal/pipeline/outdir"
	"github.com/tfsynth/tfsynth/internal/pipeline/refactor"
	"github.com/tfsynth/tfsynth/internal/project/state"
	"github.com/tfsynth/tfsynth/internal/project/variables"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
	"github.com/tfsynth/tfsynth/internal/sys/glob"
)

// Output is the stacks, and what is on file about them.
type Output struct {
	Stacks Stacks
	// Variables are the project's and the request's.
	Variables variables.Set
	Moved     *refactor.Record
	States    outdir.States
	Inventories
}

// Load reads the output folder. For a list, no fault of the configuration or of the project's own variables counts.
func Load(co *checkout.Checkout, r request.Request) (o Output, err error) {
	names := co.Out.Stacks()
	if err := checkManifest(co, names); err != nil {
		return o, err
	}
	needsVariables := r.Action != request.List || len(r.VarFiles)+len(r.Vars) > 0
	if o.Variables, err = co.Variables(r.VarFiles, r.Vars); err != nil && needsVariables {
		return o, err
	}
	if o.Moved, err = refactor.Load(co.Project.Dir); err != nil {
		return o, err
	}
	if o.States, err = co.Records().States(); err != nil {
		return o, err
	}
	followRenames(o.States.Histories, names, o.Moved)
	if o.Inventories, err = loadInventories(co, names, o.Moved); err != nil && r.Action != request.List {
		return o, err
	}
	chosen, err := glob.Select(r.Stacks, names)
	if co.IsOneOfAll() {
		err = nil // they may be another environment's
	}
	errs := []error{err}
	if r.Action == request.Apply || r.Action == request.Destroy {
		errs = append(errs, glob.CheckSpared(r.Stacks, names))
	}
	shared := newModules(co)
	for _, name := range names {
		s := readFolder(co.Out, name, r.Environment, o.States.Histories[name])
		s.Chosen = chosen[name]
		s.modules = shared
		err := s.readConfiguration(summary.Files(s.Folder, co.Out.Label(name), co.Engine.Tofu), o.Variables, r.Assignments)
		s.takeRecord(o.Inventories)
		if s.Chosen && r.Action != request.List {
			errs = append(errs, err)
		}
		o.Stacks = append(o.Stacks, s)
	}
	if err := errors.Join(errs...); err != nil {
		return o, err
	}
	return o, completeBackends(o.Stacks, r, co)
}

// followRenames hands a stack's history on to its new name, where that was recorded in another clone or environment.
func followRenames(histories outdir.Histories, stacks []string, moved *refactor.Record) {
	for name, former := range moved.FormerNames() {
		for _, old := range slices.Backward(former) {
			_, hasOwn := histories[name]
			if history, isKnown := histories[old]; isKnown && !hasOwn && slices.Contains(stacks, name) && !slices.Contains(stacks, old) {
				histories[name] = history
				delete(histories, old)
			}
		}
	}
}

func checkManifest(co *checkout.Checkout, names []string) error {
	if len(names) == 0 {
		return diag.Errorf(co.Project.Label(co.Out.Path), "holds no synthesized stacks").
			WithFix("run `tfsynth synth` in a project that has an app or stacks, or leave out --skip-synth")
	}
	loop := cycle.Find(names, func(name string) []string { return co.Out.Manifest.Stacks[name].Dependencies })
	if loop != nil {
		return diag.Errorf(protocol.ManifestFile, "stacks depend on each other in a cycle: %v", loop).WithFix("run `tfsynth synth`")
	}
	return nil
}

func readFolder(out *outdir.Previous, name string, env request.Environment, history outdir.History) *Stack {
	s := &Stack{
		Name:         name,
		Folder:       out.Folder(name),
		IsModule:     out.Manifest.Stacks[name].ModuleMode,
		Dependencies: out.Manifest.Stacks[name].Dependencies,
		Config:       &summary.Module{},
		Document:     sync.OnceValue(func() *jsondoc.Node { return out.Document(name) }),
		Around:       out.Around(name),
		Data:         out.Data(name),
		History:      history,
		output:       out.Path,
		label:        out.Label(name),
	}
	s.Around.Getenv = env.Env.Get
	s.Selected = s.SelectedInFolder()
	if s.Selected == "" && !fsutil.Exists(s.Data.BackendFile()) {
		s.Selected = history.Selected
	}
	s.Workspace = cmp.Or(env.Workspace, s.Selected, state.DefaultWorkspace)
	return s
}

func (s *Stack) readConfiguration(files []config.File, values variables.Set, assignments engine.Arguments) (err error) {
	if s.IsModule {
		return nil
	}
	s.Config, s.Unreadable = summary.Load(files)
	s.Children = s.modules.localBelow(s.Config, s.Folder, nil)
	s.Variables, err = values.WithArguments(s.Folder, assignments)
	s.scope = s.Variables.Scope(s.Config, s.Folder, s.Workspace)
	if declared := s.Config.Backend; declared != nil {
		s.Block = state.Backend{Type: declared.Type, Config: s.resolve(declared.Config), Literal: !s.modules.tofu}
	}
	s.Backend = s.backendWith(jsondoc.NewObject())
	s.LastInit = ReadLastInit(s.Data)
	return errors.Join(s.Unreadable, diag.Locate("$TF_CLI_ARGS", err))
}

// SelectedInFolder is the workspace that the folder has selected now, or "". The name in a cloud block, which init selects, is no choice.
func (s *Stack) SelectedInFolder() string {
	selected := s.Data.Selected()
	if selected == "" {
		return ""
	}
	if recorded := ReadLastInit(s.Data).Backend; recorded.Type == state.Cloud && !recorded.Place(s.Around).Holds(state.Named) {
		return ""
	}
	return selected
}
