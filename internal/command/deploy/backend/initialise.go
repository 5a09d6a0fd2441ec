package backend

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/command/deploy/request"
	"github.com/tfsynth/tfsynth/internal/command/deploy/target"
	"github.com/tfsynth/tfsynth/internal/engine"
	"github.com/tfsynth/tfsynth/internal/engine/modulecache"
	"github.com/tfsynth/tfsynth/internal/lang/summary"
	"github.com/tfsynth/tfsynth/internal/project/lock"
	"github.com/tfsynth/tfsynth/internal/project/state"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
	"github.com/tfsynth/tfsynth/internal/sys/secret"
)

var noPartial secret.File

// inputs changes whenever init has something new to do.
func (f Folder) inputs() string {
	co := f.backends.co
	locked, _ := co.Out.Lock(f.Name)
	released := co.Engine.Released(locked.Entries).Render()
	place, _ := json.Marshal(f.Place)
	parts := []string{co.Engine.Name(), f.BlockDigest(), string(place), f.Workspace, string(released)}
	parts = append(parts, fmt.Sprint(f.backends.request.Init.Arguments, f.Hashes()))
	for _, m := range append([]*summary.Module{f.Config}, f.Children...) {
		for _, name := range slices.Sorted(maps.Keys(m.Requirements)) {
			parts = append(parts, name, m.Requirements[name].Source, m.Requirements[name].Version)
		}
		for _, name := range slices.Sorted(maps.Keys(m.Calls)) {
			call := m.Calls[name]
			parts = append(parts, name, call.Source, call.Version)
			if call.Computed {
				parts = append(parts, m.Digest, f.Variables.Digest())
			}
		}
	}
	return fsutil.Key(parts...)
}

// isWarm reports whether the folder is initialised for just what it holds now.
func (f Folder) isWarm() bool {
	co := f.backends.co
	locked, err := co.Out.Lock(f.Name)
	if err != nil || !f.LastInit.IsOurs || f.backends.request.Init.Upgrades() {
		return false
	}
	if f.LastInit.Receipt.Inputs != f.inputs() || !f.LastInit.IsFor(f.Settings()) {
		return false
	}
	hasModules := len(f.Config.Calls) == 0 || f.Data.HasRecords()
	return hasModules && f.Data.HasProviders(co.Engine.Released(locked.Entries))
}

// initialise runs init for the stack's present backend. It never lets the engine see a change of backend:
// that is dealt with before, and the engine would refuse, or copy over what is there.
func (f Folder) initialise(ctx context.Context) (_ Folder, err error) {
	co := f.backends.co
	co.Log.Announce("Initialising %s", f.Name)
	if !f.LastInit.IsFor(f.Settings()) {
		restore := keep(f.Data.BackendFile())
		defer func() {
			if err != nil {
				restore() // it may hold the only credentials for the old backend
			}
		}()
		if err := f.forgetBackend(ctx); err != nil {
			return f, err
		}
	}
	partial := noPartial
	if len(f.Partial.Fields) > 0 {
		isSecret := func(string) bool { return true }
		if partial, err = secret.WriteFile(co.Engine.Scratch, "--backend-config", f.Partial, isSecret); err != nil {
			return f, err
		}
	}
	if err := f.runInit(ctx, f.Session, partial); err != nil {
		if f.lacksWorkspace = f.initialisesInDefault(ctx, partial); !f.lacksWorkspace {
			return f, err
		}
	}
	if f.lacksWorkspace && f.Workspace == co.Environment.Workspace && !f.backends.request.Proving {
		f.lacksWorkspace = false
		if err := f.createWorkspace(ctx); err != nil {
			return f, err
		}
	}
	if f.Place.Type == state.Postgres && !f.lacksWorkspace && f.backends.request.Action != request.Exec {
		// The first read makes the state's row, under a lock on the whole database for which stacks side by side would not wait.
		_, _ = f.Session.Pull(ctx) // the next says what is wrong
	}
	return f.afterInit()
}

// afterInit takes in what init has chosen, and writes the receipt.
func (f Folder) afterInit() (Folder, error) {
	e := f.backends.co.Engine
	f = f.edited()
	if f.Session.Workspace == "" && f.Place.Holds(state.Named) {
		f.Workspace = cmp.Or(f.Data.Selected(), f.Workspace) // without a default one, init selects the only one that there is
	}
	// Templates in the backend's settings are the engine's to work out in the end.
	last := target.ReadLastInit(f.Data)
	if used := last.Backend.Place(f.Around); e.Tofu && last.Backend.Type != "" && used.Moved(f.Place) {
		return f, diag.Errorf("", "%s has initialised it with %s, where tfsynth expected %s", e.Name(), used.In(f.Workspace), f.Location()).
			WithFix("give the variables that its backend depends on with --var or --var-file")
	}
	receipt := target.Receipt{Record: last.Digest, Declared: f.BlockDigest(), Partial: f.Partial.Keys()}
	if !f.lacksWorkspace {
		receipt.Inputs = f.inputs()
	}
	data, err := json.Marshal(receipt)
	if err != nil {
		return f, err
	}
	f.IsInitialised = true
	f.LastInit = target.LastInit{Backend: last.Backend, Digest: last.Digest, IsOurs: true, Receipt: receipt}
	return f, fsutil.Replace(f.Data.Path(target.ReceiptFile), data, 0o644, false)
}

// InitialiseAgain is for a folder that looked warm, and in which the engine asks for init.
func (f Folder) InitialiseAgain(ctx context.Context) (Folder, error) {
	f.backends.lateInit.Lock()
	defer f.backends.lateInit.Unlock()
	f, err := f.initialise(ctx)
	if err != nil {
		return f, err
	}
	return f, f.checkWorkspace()
}

// initialisesInDefault tells whether it was only the workspace that a failed init has refused.
func (f Folder) initialisesInDefault(ctx context.Context, partial secret.File) bool {
	if !f.Place.Holds(state.Default) || f.Group() == state.Default {
		return false
	}
	inDefault := f.Session
	inDefault.Workspace = state.DefaultWorkspace
	return f.runInit(ctx, inDefault, partial) == nil
}

// checkWorkspace passes init's refusal on, since a plan would make the workspace, and a second of everything in it.
func (f Folder) checkWorkspace() error {
	if !f.lacksWorkspace || f.backends.request.Command == "workspace" {
		return nil
	}
	return diag.Errorf(f.Where(), "its backend has no workspace %s", f.Workspace).
		WithFix("see those that exist with `tfsynth exec %s -- workspace list`, or make it with `tfsynth exec %[1]s -- workspace new %s`",
			f.Name, f.Workspace)
}

// forgetBackend makes the folder look as if it had never had another backend.
func (f Folder) forgetBackend(ctx context.Context) error {
	if f.SelectedInFolder() == "" {
		_ = os.Remove(f.Data.WorkspaceFile()) // if it is there, a cloud block has put it there
	}
	if err := os.RemoveAll(f.Data.BackendFile()); err != nil {
		return err
	}
	enginesDefault := state.Backend{}.Place(f.Around)
	if f.Block.Type == "" || !enginesDefault.HoldsAny(f.Around.Project) {
		return nil
	}
	// A first init insists on migrating any state in the engine's default files, even to where it already is.
	// So the backend is initialised in a folder without those.
	probe, err := f.probe(ctx, f.Settings(), f.Place)
	if err != nil {
		return err
	}
	record, err := os.ReadFile(probe.DataDir.BackendFile())
	if err != nil {
		return err
	}
	return fsutil.Replace(f.Data.BackendFile(), record, 0o600, false)
}

func (f Folder) runInit(ctx context.Context, session engine.Session, partial secret.File) error {
	seeds, err := f.backends.seeds(ctx, f.Name)
	if err != nil {
		return err
	}
	restoreLock, err := f.backends.co.Records().SeedLock(f.Name, seeds)
	if err != nil {
		return err
	}
	defer restoreLock()
	if f.Place.Holds(state.Named) && session.Workspace != "" {
		restoreSelection := keep(f.Data.WorkspaceFile())
		defer restoreSelection()
	}
	return initWith(ctx, session, f.modules, partial, f.backends.request.Init.Arguments)
}

// initWith runs init with some modules in place, and sees that it has kept them.
func initWith(ctx context.Context, s engine.Session, modules modulecache.Calls, partial secret.File, user engine.Arguments) error {
	if err := modules.Install(s.Root()); err != nil {
		return err
	}
	if err := s.Init(ctx, partial, user); err != nil {
		return err
	}
	if missing := modules.Missing(s.Root()); len(missing) > 0 {
		return diag.Errorf("", "init has put other content in place of the locked %s", engine.AddressOf(missing[0].Key)).
			WithFix("take -upgrade out of TF_CLI_ARGS_init; `tfsynth upgrade` moves modules")
	}
	return nil
}

// seeds is the lock that init starts from: the folder's, with this platform's hashes, and the entries that only state may need.
func (b *Backends) seeds(ctx context.Context, stack string) (lock.Entries, error) {
	seeds := b.co.Records().Seeds(stack, b.co.Locks.Shared)
	if b.request.Init.Upgrades() {
		return seeds, nil
	}
	own, _ := b.co.Out.Lock(stack) // the engine reports a damaged one
	needed, err := b.co.Engine.WithLocalHashes(ctx, own.Entries)
	maps.Copy(seeds, needed)
	return b.co.Engine.WithRememberedHashes(seeds), err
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
