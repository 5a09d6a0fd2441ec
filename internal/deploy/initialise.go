package deploy

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/tfsynth/tfsynth/internal/diag"
	"github.com/tfsynth/tfsynth/internal/engine"
	"github.com/tfsynth/tfsynth/internal/fsutil"
	"github.com/tfsynth/tfsynth/internal/lock"
	"github.com/tfsynth/tfsynth/internal/secret"
	"github.com/tfsynth/tfsynth/internal/state"
	"github.com/tfsynth/tfsynth/internal/tfconfig"
)

// stamp is our note of the last init. It lies in the engine's data folder, so that it goes when that does.
type stamp struct {
	// Record is a digest of the engine's record of the backend, which tells whether anyone has run init since.
	Record string `json:"record"`
	// Inputs is a digest of all that init depends on.
	Inputs string `json:"inputs"`
	// Declared is a digest of the backend block, and Partial names the settings that came from elsewhere.
	Declared string   `json:"declared"`
	Partial  []string `json:"partial,omitempty"`
}

const stampFile = "tfsynth-init.json"

func readStamp(data engine.Data) (s stamp) {
	text, _ := os.ReadFile(data.Path(stampFile))
	_ = json.Unmarshal(text, &s) // without one, init runs
	return s
}

func digest(data []byte) string { return fsutil.Key(string(data)) }

func (t *target) declaredDigest() string {
	settings := t.declared.Config.Clone()
	settings.Delete(state.WorkspaceDir) // which synth adds, and the place shows
	return fsutil.Key(t.declared.Type, string(settings.Compact()))
}

// inputs changes whenever init has something new to do.
func (r *run) inputs(t *target) string {
	locked, _ := r.Out.Lock(t.name)
	place, _ := json.Marshal(t.place)
	parts := []string{r.Engine.Name(), t.declaredDigest(), string(place), t.workspace, string(r.Engine.Released(locked.Entries).Render()), fmt.Sprint(r.initArguments)}
	for _, m := range append([]*tfconfig.Module{t.config}, t.children...) {
		for _, name := range slices.Sorted(maps.Keys(m.Requirements)) {
			parts = append(parts, name, m.Requirements[name].Source, m.Requirements[name].Version)
		}
		for _, name := range slices.Sorted(maps.Keys(m.Calls)) {
			call := m.Calls[name]
			parts = append(parts, name, call.Source, call.Version)
			if call.Computed {
				parts = append(parts, m.Digest, t.variables.Digest())
			}
		}
	}
	return fsutil.Key(parts...)
}

// isWarm reports whether a stack's folder is initialised for just what it holds now.
func (r *run) isWarm(t *target) bool {
	locked, err := r.Out.Lock(t.name)
	upgrade, _ := r.initArguments.TakeSwitch("upgrade")
	return t.ours && err == nil && !upgrade && t.stamp.Inputs == r.inputs(t) && t.recordIsCurrent() && t.data.HasProviders(r.Engine.Released(locked.Entries)) &&
		(len(t.config.Calls) == 0 || fsutil.Exists(t.data.Path("modules", "modules.json")))
}

func (t *target) recordIsCurrent() bool {
	settings := t.settings()
	return settings.Type == "" && t.recorded.Type == "" || t.recorded.Completes(settings) && settings.Completes(t.recorded)
}

// initialise runs init for the stack's present backend. It never lets the engine see a change of backend:
// that is dealt with before, and the engine would refuse, or copy over what is there.
func (r *run) initialise(ctx context.Context, t *target) (err error) {
	r.Log.Announce("Initialising %s", t.name)
	if !t.recordIsCurrent() {
		restore := keep(t.data.BackendFile())
		defer func() {
			if err != nil {
				restore() // it may hold the only credentials for the old backend
			}
		}()
		if err := r.forgetBackend(ctx, t); err != nil {
			return err
		}
	}
	var partial secret.File
	if len(t.partial.Fields) > 0 {
		if partial, err = secret.WriteFile(r.Engine.Scratch, "--backend-config", t.partial, func(string) bool { return true }); err != nil {
			return err
		}
	}
	err = r.runInit(ctx, t, t.session, partial)
	t.lacksWorkspace = err != nil && r.initialisesInDefault(ctx, t, partial)
	if err != nil && !t.lacksWorkspace {
		return err
	}
	if t.session.Workspace == "" && t.place.Holds(state.Named) {
		t.workspace = cmp.Or(t.data.Selected(), t.workspace) // without a default one, init selects the only one that there is
	}
	// Templates in the backend's settings are the engine's to work out in the end.
	t.readRecord()
	if r.Engine.Tofu && t.recorded.Type != "" && t.recorded.Place(t.site).Moved(t.place) {
		return diag.Errorf("", "%s has initialised it with %s, where tfsynth expected %s", r.Engine.Name(), t.recorded.Place(t.site).In(t.workspace), t.location()).
			WithFix("give the variables that its backend depends on with --var or --var-file")
	}
	t.initialised = true
	return r.writeStamp(t)
}

// initialisesInDefault tells whether it was only the workspace that a failed init has refused.
func (r *run) initialisesInDefault(ctx context.Context, t *target, partial secret.File) bool {
	if !t.place.Holds(state.Default) || t.group() == state.Default {
		return false
	}
	inDefault := t.session
	inDefault.Workspace = state.DefaultWorkspace
	return r.runInit(ctx, t, inDefault, partial) == nil
}

// checkWorkspace passes init's refusal on, since a plan would make the workspace, and a second of everything in it.
func (r *run) checkWorkspace(t *target) error {
	if !t.lacksWorkspace || r.command == "workspace" {
		return nil
	}
	return diag.Errorf("stack "+t.name, "its backend has no workspace %s", t.workspace).
		WithFix("see those that exist with `tfsynth exec %s -- workspace list`, or make it with `tfsynth exec %[1]s -- workspace new %s`",
			t.name, t.workspace)
}

// forgetBackend makes a folder look as if it had never had another backend.
func (r *run) forgetBackend(ctx context.Context, t *target) error {
	if t.chosenWorkspace() == "" {
		_ = os.Remove(t.data.WorkspaceFile()) // if it is there, a cloud block has put it there
	}
	if err := os.RemoveAll(t.data.BackendFile()); err != nil || t.declared.Type == "" || !(state.Backend{}).Place(t.site).HoldsAny(r.Project.Dir) {
		return err
	}
	// A first init insists on migrating any state in the engine's default files, even to where it already is.
	// So the backend is initialised in a folder without those.
	probe, err := r.probe(ctx, t, t.settings(), t.place)
	if err != nil {
		return err
	}
	record, err := os.ReadFile(probe.DataDir.BackendFile())
	return cmp.Or(err, fsutil.Replace(t.data.BackendFile(), record, 0o600, false))
}

// initAsRecorded runs init with the backend that the folder has, which fails if the backend block has changed since.
func (r *run) initAsRecorded(ctx context.Context, t *target) error {
	r.Log.Announce("Initialising %s", t.name)
	err := r.runInit(ctx, t, t.session, secret.File{})
	t.readRecord()
	return err
}

func (r *run) runInit(ctx context.Context, t *target, session engine.Session, partial secret.File) error {
	seeds, err := r.seeds(ctx, t)
	if err != nil {
		return err
	}
	restoreLock, err := r.records.SeedLock(t.name, seeds)
	if err != nil {
		return err
	}
	defer restoreLock()
	if t.place.Holds(state.Named) && session.Workspace != "" {
		defer keep(t.data.WorkspaceFile())()
	}
	return session.Init(ctx, partial, r.initArguments)
}

// seeds is the lock that init starts from: the folder's, with this platform's hashes, and the entries that only state may need.
func (r *run) seeds(ctx context.Context, t *target) (lock.Entries, error) {
	seeds := r.records.Seeds(t.name, r.Locks.Shared)
	if upgrade, _ := r.initArguments.TakeSwitch("upgrade"); upgrade {
		return seeds, nil
	}
	own, _ := r.Out.Lock(t.name) // the engine reports a damaged one
	needed, err := r.Engine.WithLocalHashes(ctx, own.Entries)
	maps.Copy(seeds, needed)
	return r.Engine.WithRememberedHashes(seeds), err
}

// keep returns what puts a file back as it is now.
func keep(path string) (restore func()) {
	content, missing := os.ReadFile(path)
	return func() {
		if missing != nil {
			_ = os.Remove(path)
		} else {
			_ = fsutil.Replace(path, content, 0o600, false)
		}
	}
}

func (r *run) writeStamp(t *target) error {
	record, _ := os.ReadFile(t.data.BackendFile())
	s := stamp{Record: digest(record), Declared: t.declaredDigest(), Partial: t.partial.Keys()}
	if !t.lacksWorkspace {
		s.Inputs = r.inputs(t)
	}
	data, err := json.Marshal(s)
	err = cmp.Or(err, fsutil.Replace(t.data.Path(stampFile), data, 0o644, false))
	t.readRecord()
	return err
}
