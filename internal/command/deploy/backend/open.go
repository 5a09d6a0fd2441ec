// Package backend brings each stack's folder and its state together: it finds out where the state is, decides what to do
// if the backend has changed, moves the state if the user has asked for that, and runs init.
package backend

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/base/protocol"
	"github.com/tfsynth/tfsynth/internal/command/deploy/request"
	"github.com/tfsynth/tfsynth/internal/command/deploy/target"
	"github.com/tfsynth/tfsynth/internal/engine"
	"github.com/tfsynth/tfsynth/internal/engine/modulecache"
	"github.com/tfsynth/tfsynth/internal/pipeline/checkout"
	"github.com/tfsynth/tfsynth/internal/pipeline/refactor"
	"github.com/tfsynth/tfsynth/internal/project/state"
	"github.com/tfsynth/tfsynth/internal/project/variables"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
)

// Backends reaches those of one run.
type Backends struct {
	Memory *Memory

	co           *checkout.Checkout
	request      request.Request
	inventories  target.Inventories
	moved        *refactor.Record
	otherOutputs func() []string
	// These are the other environments'. Foreseeing theirs runs the app for each, so that waits until something is in doubt.
	listedClaims   []target.Claim
	foreseenClaims func() []target.Claim
	// unseen names an environment for which that has failed.
	unseen string
	// lateInit is held by an init that runs while stacks are being planned.
	lateInit sync.Mutex
}

// New takes what earlier runs have recorded, and keeps that up to date.
func New(ctx context.Context, co *checkout.Checkout, r request.Request, known target.Output) *Backends {
	b := &Backends{
		Memory:       newMemory(co, known),
		co:           co,
		request:      r,
		inventories:  known.Inventories,
		moved:        known.Moved,
		listedClaims: known.Claims(),
	}
	b.otherOutputs = sync.OnceValue(b.findOtherOutputs)
	b.foreseenClaims = sync.OnceValue(func() []target.Claim { return b.foresee(ctx) })
	return b
}

// Folder is a stack with the means to run the engine there. A step that changes the folder returns a new value.
type Folder struct {
	*target.Stack
	// Session is set only for a chosen stack.
	Session engine.Session
	// InitErr is the engine's, which fails only this stack.
	InitErr error
	// IsInitialised says that init has run in this run.
	IsInitialised bool
	// IsCopy says that Session works in a copy of the folder, where a plan is only a preview.
	IsCopy bool

	// modules are the locked ones.
	modules modulecache.Calls
	// lacksWorkspace says that it has worked only in the default workspace.
	lacksWorkspace bool
	backends       *Backends
}

// edited returns f with a copy of its stack, which the caller may change.
func (f Folder) edited() Folder {
	f.Stack = new(*f.Stack)
	return f
}

// Folders are those of all stacks, by name.
type Folders []Folder

// Stacks returns them as they are now.
func (all Folders) Stacks() target.Stacks {
	stacks := make(target.Stacks, len(all))
	for i, f := range all {
		stacks[i] = f.Stack
	}
	return stacks
}

// Named takes the name of one of them.
func (all Folders) Named(name string) Folder {
	i, _ := slices.BinarySearchFunc(all, name, func(f Folder, name string) int { return cmp.Compare(f.Name, name) })
	return all[i]
}

// Open finds out which state each chosen stack means. It asks the engine only what the files do not tell.
func (b *Backends) Open(ctx context.Context, stacks target.Stacks) (Folders, error) {
	all := make(Folders, len(stacks))
	var errs []error
	for i, s := range stacks {
		all[i] = Folder{Stack: s, backends: b}
		if s.Chosen {
			var err error
			all[i], err = all[i].open(ctx)
			errs = append(errs, diag.Locate(s.Where(), err))
		}
	}
	return all, errors.Join(errs...)
}

func (f Folder) open(ctx context.Context) (_ Folder, err error) {
	if err := f.reselect(); err != nil {
		return f, err
	}
	if f.Session, err = f.newSession(ctx); err != nil {
		return f, err
	}
	if f.modules, err = f.Locked(ctx); err != nil {
		return f, err
	}
	if f.mayHaveOtherSettings() {
		f = f.withSettingsOfLastInit(ctx)
	}
	if f.Place.Partial && f.backends.co.Engine.Tofu && hasTemplate(f.Settings().Config) {
		probe, err := f.probe(ctx, f.Settings(), f.Place)
		if err != nil {
			return f, err
		}
		f = f.edited()
		f.Place = target.ReadLastInit(probe.DataDir).Backend.Place(f.Around)
	}
	if f.IsRemembered {
		f.note("uses %s, with the settings that its folder was initialised with", f.Location())
	}
	return f, ctx.Err()
}

func (f Folder) note(format string, args ...any) {
	f.backends.co.Log.Report(diag.Notef(f.Where(), format, args...))
}

// reselect gives a folder back the workspace that it had before its .terraform was deleted. The engine would go on in the default one.
func (f Folder) reselect() error {
	if f.Selected == f.SelectedInFolder() || !f.Place.Holds(state.Named) {
		return nil
	}
	f.note("workspace %s is selected again, as it was in the last run", f.Selected)
	return fsutil.Replace(f.Data.WorkspaceFile(), []byte(f.Selected), 0o644, false)
}

func (f Folder) newSession(ctx context.Context) (engine.Session, error) {
	co := f.backends.co
	if home := co.Out.WrittenElsewhere(f.Name); home != "" {
		const message = "it was synthesized in %s, and would use the files there, such as that project's state"
		return engine.Session{}, diag.Errorf("", message, home).
			WithFix("leave out --skip-synth")
	}
	session, err := co.Engine.Session(ctx, f.Folder)
	if err != nil {
		return session, err
	}
	session.Workspace = f.backends.request.Workspace
	if f.Place.Holds(state.Named) {
		// Init would quietly select another workspace if the folder's own is not in the backend.
		session.Workspace = cmp.Or(session.Workspace, f.Selected)
	}
	session.Variables, err = f.Variables.Give(f.Config.Variables, co.Engine.Scratch)
	if err != nil || f.Place.Type != state.Remote {
		return session, err
	}
	// That backend refuses -var-file, and takes to a remote run only the files that need no flag.
	values := session.Variables.All
	session.Variables = variables.Given{}
	if len(values.Fields) == 0 {
		return session, nil
	}
	return session, co.Records().WriteTemporary(f.Name, protocol.VariablesFile, values.Canonical())
}

// mayHaveOtherSettings holds if someone's own init was given other settings, or else the backend block has changed since.
func (f Folder) mayHaveOtherSettings() bool {
	last := f.LastInit
	areGivenNow := len(f.Partial.Fields) > 0 && !f.IsRemembered
	if last.IsOurs || areGivenNow || f.backends.request.Init.Course == request.Reconfigure {
		return false
	}
	return last.Backend.Type == f.Block.Type && !last.IsFor(f.Block)
}

// withSettingsOfLastInit has the engine tell the two apart: init with the backend that the folder has fails if the block has changed.
func (f Folder) withSettingsOfLastInit(ctx context.Context) Folder {
	f.backends.co.Log.Announce("Initialising %s", f.Name)
	isBlockUnchanged := f.runInit(ctx, f.Session, noPartial) == nil
	f = f.edited()
	f.LastInit = target.ReadLastInit(f.Data)
	partial := jsondoc.NewObject()
	for name, value := range f.LastInit.Backend.Config.Members() {
		declared := f.Block.Config.Get(name)
		differs := string(declared.Compact()) != string(value.Compact()) && !hasTemplate(declared)
		if differs && isBlockUnchanged && f.Block.Type != state.Cloud {
			partial.Add(name, value)
		}
	}
	f.Backend = f.Remembering(partial)
	return f
}

func hasTemplate(n *jsondoc.Node) (found bool) {
	n.EachString(func(n *jsondoc.Node) {
		found = found || grammar.HasTemplate(n.Text)
	})
	return found
}
