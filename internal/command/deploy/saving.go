package deploy

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/command/deploy/backend"
	"github.com/tfsynth/tfsynth/internal/command/deploy/inputs"
	"github.com/tfsynth/tfsynth/internal/command/deploy/plan"
	"github.com/tfsynth/tfsynth/internal/command/deploy/saved"
	"github.com/tfsynth/tfsynth/internal/command/deploy/target"
	"github.com/tfsynth/tfsynth/internal/pipeline/checkout"
	"github.com/tfsynth/tfsynth/internal/project/lock"
	"github.com/tfsynth/tfsynth/internal/project/state"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
	"github.com/tfsynth/tfsynth/internal/sys/secret"
)

// savedStack is one stack's part of a saved plan.
type savedStack struct {
	saved.Stack
	// states are its own, and those that it reads of stacks which the run does not plan.
	states map[string]saved.State
	// secrets names the variables that are.
	secrets     []string
	isEncrypted bool
}

// showAndSave reads the inputs and the states first, so that an edit during the plan has the file refused, and not applied.
func (s step) showAndSave(ctx context.Context) (outcome, error) {
	in, err := s.inputs.Of(s.folder.Stack, true)
	if err != nil {
		return outcome{}, err
	}
	entry := s.entryOf(in)
	if entry.states, err = s.statesToSave(); err != nil {
		return outcome{}, err
	}
	made := in.Watch()
	planned, o, err := s.showAndDescribe(ctx)
	if err != nil || !o.status.OK() {
		return o, err
	}
	if planned.File == "" && o.status != Unchanged {
		return o, diag.Errorf("", "its backend cannot save a plan, so nothing could hold an apply to what is shown").
			WithFix("leave this stack out, and apply it without --plan")
	}
	if planned.File != "" {
		if entry.Plan, err = os.ReadFile(planned.File); err != nil {
			return o, err
		}
	}
	entry.isEncrypted = plan.IsEncrypted(entry.Plan)
	entry.IsWhole = !o.isPreview && o.status != Waiting
	entry.HasChanges = planned.HasChanges
	entry.Detail = planned.Detail
	entry.Made = made()
	entry.Setting = settingOf(s.folder, in.NamesHome || s.namesHome(planned))
	o.saved = entry
	return o, nil
}

func (s step) entryOf(in inputs.Inputs) *savedStack {
	entry := &savedStack{Stack: saved.Stack{
		Files:     in.Files,
		Providers: in.Providers,
		Variables: in.Variables.Compact(),
		Env:       saved.EnvOf(in),
	}}
	for _, name := range in.Variables.Keys() {
		if in.IsEphemeral(name) {
			entry.Withhold(name)
		} else if s.folder.Config.Variables[name].Sensitive || secret.Named(name) {
			entry.secrets = append(entry.secrets, name)
		}
	}
	return entry
}

func (s step) namesHome(planned plan.Planned) (names bool) {
	if planned.Shown != nil {
		planned.Shown.EachValue(func(value json.RawMessage) json.RawMessage {
			names = names || s.inputs.NamesHome(value)
			return value
		})
	}
	return names
}

func settingOf(f backend.Folder, namesHome bool) (setting saved.Setting) {
	setting.Lock, _ = fsutil.DigestFile(filepath.Join(f.Folder, lock.ProviderFile)) // a stack without providers has none
	if namesHome {
		setting.Folder = f.Folder
	}
	return setting
}

func (s step) statesToSave() (map[string]saved.State, error) {
	snapshot, err := s.states.Of(s.folder.Name)
	states := map[string]saved.State{s.folder.Name: stateToSave(s.folder.Stack, snapshot.Version())}
	errs := []error{err}
	for _, e := range s.Graph.Producers(s.folder.Name) {
		isPlanned := e.Producer.MayRun() && s.earlier[e.Producer.Name].status != leftOut
		if len(e.Reads) == 0 || e.IsGuess || isPlanned || s.Request.IgnoreMissing || s.Request.Destroying {
			continue
		}
		snapshot, err := s.states.Of(e.Producer.Name)
		states[e.Producer.Name] = stateToSave(e.Producer, versionOfOutputs(snapshot))
		errs = append(errs, err)
	}
	return states, errors.Join(errs...)
}

func versionOfOutputs(snapshot state.Snapshot) string {
	return fsutil.Key(string(snapshot.Outputs().Compact()))
}

func stateToSave(s *target.Stack, version string) saved.State {
	entry := saved.State{Place: s.Place, Workspace: s.Workspace, Version: version}
	if len(s.Partial.Keys()) > 0 {
		entry.Partial = s.Partial.Compact()
	}
	return entry
}

func engineOf(co *checkout.Checkout) (string, error) {
	if err := co.Engine.Missing(); err != nil {
		return "", err
	}
	version, err := co.Engine.Version()
	return co.Engine.Name() + " " + version.String(), err
}

// save writes the file. If OpenTofu has encrypted a plan, no secret lies in clear beside it.
func (p *prepared) save(ended []outcome) error {
	engine, err := engineOf(p.co)
	if err != nil {
		return err
	}
	file := &saved.Plan{
		Environment: p.co.Environment.Name,
		Engine:      engine,
		Homes:       p.inputs.Homes(),
		Context:     p.job.Synthesis.Context,
		Scope:       p.Request.Scope(),
		Stacks:      map[string]saved.Stack{},
		States:      map[string]saved.State{},
	}
	isEncrypted := slices.ContainsFunc(ended, func(o outcome) bool { return o.saved.isEncrypted })
	for _, o := range ended {
		if isEncrypted {
			o.saved.withholdSecrets()
		}
		file.Stacks[o.stack.Name] = o.saved.Stack
		maps.Copy(file.States, o.saved.states)
		if o.status == Waiting {
			p.co.Log.Report(diag.Warningf(o.stack.Where(), "is waiting, so the apply stops there if it needs more than is shown"))
		}
	}
	return diag.Locate(p.Request.SavedPlan, file.Write(fsutil.Abs(p.co.Start, p.Request.SavedPlan)))
}

func (entry *savedStack) withholdSecrets() {
	for _, name := range entry.secrets {
		entry.Withhold(name)
	}
	for name, s := range entry.states {
		s.Partial = nil
		entry.states[name] = s
	}
}
